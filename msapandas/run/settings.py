"""The record, in `meta`, of the system message and sampling settings that a call was made with."""

import hashlib
import json
from functools import partial
from typing import Any

from msapandas.backends.base import Ask, ModelBackend
from msapandas.backends.mock import Mock

FIELD = "msa_settings"
# It is a flat object, so it can be cut out of a million rows without decoding them.
PATTERN = '"' + FIELD + '":(?P<settings>{[^{}]*})'
COMPLETE = "complete"  # Marks the settings of a built-in backend. Of a user's function only `system` is known.

# Request fields that may change within a study. Any other is taken to shape the answer.
FREE_TO_CHANGE = {
    *(
        "max_tokens",
        "max_completion_tokens",
        "max_output_tokens",
        "n_predict",
        "num_predict",
    ),
    *(
        "timeout",
        "keep_alive",
        "stream",
        "usage",
        "extra_headers",
        "metadata",
        "service_tier",
        "store",
    ),
    *("prompt_cache_key", "safety_identifier", "user"),
}


def settings_of(backend: Ask, model_id: str, row_system: str | None) -> dict[str, Any]:
    """All but numbers are digested, as they may be long or private."""
    inner = backend.func if isinstance(backend, partial) else backend
    known = (
        {**inner.settings(model_id), COMPLETE: True}
        if isinstance(inner, ModelBackend)
        else {}
    )
    known["system"] = row_system or known.get("system")
    return {
        name: value if isinstance(value, int | float) else _digest(value)
        for name, value in sorted(known.items())
        if value is not None and name not in FREE_TO_CHANGE
    }


def differences(
    then: dict[str, Any], now: dict[str, Any], was_mock: bool, backend: Ask
) -> list[str]:
    """What has changed, of all that is known on both sides."""
    if (was_mock and COMPLETE in now) or (
        COMPLETE in then and isinstance(backend, Mock)
    ):
        return ["the backend (the mock's answers can't be mixed with a real model's)"]
    # A user's function may wrap a built-in backend, so between the two kinds an absent setting means nothing.
    same_kind = (COMPLETE in then) == (COMPLETE in now)
    names = then.keys() | now.keys() if same_kind else then.keys() & now.keys()
    changed = [name for name in sorted(names) if then.get(name) != now.get(name)]
    return [_phrase(name, then.get(name), now.get(name)) for name in changed]


def _phrase(name: str, then: Any, now: Any) -> str:
    if name == "system":
        return "the system message"
    if isinstance(then, str) or isinstance(now, str):  # Only a digest was kept.
        return f"the setting {name}"
    return f"{name} (it was {then}, and is now {now})"


def _digest(value: object) -> str:
    return hashlib.sha256(
        json.dumps(value, sort_keys=True, default=str).encode()
    ).hexdigest()[:12]
