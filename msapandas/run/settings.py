"""The record, in `meta`, of the system message and sampling settings that a call was made with."""

from typing import Any

from msapandas.backends.base import Ask, ModelBackend, fingerprint
from msapandas.backends.mock import Mock

FIELD = "msa_settings"
# It is a flat object, so it can be cut out of a million rows without decoding them.
PATTERN = '"' + FIELD + '":(?P<settings>{[^{}]*})'
COMPLETE = (
    "complete"  # Marks the settings of a built-in backend. Of a user's function only `system` is known.
)


def settings_of(backend: Ask, model_id: str, row_system: str | None) -> dict[str, Any]:
    known = {**backend.settings(model_id), COMPLETE: True} if isinstance(backend, ModelBackend) else {}
    return fingerprint(known | ({"system": row_system} if row_system else {}))


def differences(then: dict[str, Any], was_mock: bool, now: dict[str, Any], backend: Ask) -> list[str]:
    """What has changed, of all that is known on both sides."""
    if (was_mock and COMPLETE in now) or (COMPLETE in then and isinstance(backend, Mock)):
        return ["the backend (the mock's answers can't be mixed with a real model's)"]
    names = [
        name
        for name in sorted(then.keys() | now.keys())
        if all(COMPLETE in side or name in side for side in (then, now))
        or (name == "system" and COMPLETE not in then | now)
    ]
    return [_phrase(name, then.get(name), now.get(name)) for name in names if then.get(name) != now.get(name)]


def _phrase(name: str, then: Any, now: Any) -> str:
    if name == "system":
        return "the system message"
    if isinstance(then, str) or isinstance(now, str):  # Only a digest was kept.
        return f"the setting {name}"
    return f"{name} (it was {then}, and is now {now})"
