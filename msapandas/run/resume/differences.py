"""Saying how two calls were made differently."""

from collections.abc import Container
from typing import Any, NamedTuple, Self

import pandas as pd

from msapandas.backends.settings import CHAT_SEED, COMPLETE, OWN_SYSTEM
from msapandas.schema.meta.fields import decode
from msapandas.schema.tables import Mask, describe_call

MOCK = "the backend (the mock's answers can't be mixed with a real model's)"
PHRASES = {
    "system": "the system message",
    "turns": "an earlier turn of the prompt",
    "simulation": "one of the mock's arguments",
    CHAT_SEED: "the seed",
}
WAYS_OUT = (
    "Change it back, give the changed prompt or model a new id, or use a new design "
    "and store."
)


class Made(NamedTuple):
    settings: dict[str, Any]
    simulated: bool | None  # None for a user's function that has not answered yet.

    @classmethod
    def from_facts(cls, settings: object, mock: object) -> Self:
        return cls(decode(settings), bool(mock))

    @property
    def is_complete(self) -> bool:
        return COMPLETE in self.settings

    @property
    def item_messages(self) -> tuple[str, ...]:
        """The settings that can't be compared with those of another item."""
        return ("turns", "system") if OWN_SYSTEM in self.settings else ("turns",)


def differences(then: Made, now: Made, ignored: Container[str] = ()) -> str:
    """What has changed, of all that is known on both sides. Empty if nothing has."""
    if now.simulated is None:
        # A function is taken for a real model, unless a function gave the mock's
        # answers.
        if then.simulated and then.is_complete:
            return MOCK
    elif now.simulated != then.simulated:
        return MOCK

    names = then.settings.keys() | now.settings.keys()
    if then.is_complete != now.is_complete:
        # A function may wrap a built-in backend, so an absent setting means nothing.
        names = then.settings.keys() & now.settings.keys()
    names.discard(OWN_SYSTEM)
    if CHAT_SEED not in then.settings:
        names.discard(CHAT_SEED)
    return " and ".join(
        _phrase(name, then.settings.get(name), now.settings.get(name))
        for name in sorted(names)
        if name not in ignored and then.settings.get(name) != now.settings.get(name)
    )


def mixed_study(answers: pd.DataFrame, changed: Mask, what: str) -> ValueError:
    return ValueError(
        f"This would mix two studies: {what} changed since {changed.sum():,} calls "
        f"were made, such as {describe_call(answers, changed.argmax())}. No call was "
        f"made. {WAYS_OUT}"
    )


def _phrase(name: str, then: Any, now: Any) -> str:
    if name in PHRASES:
        return PHRASES[name]
    if isinstance(then, str) or isinstance(now, str):  # Only a digest was kept.
        return f"the setting {name}"
    return f"{name} (it was {then}, and is now {now})"
