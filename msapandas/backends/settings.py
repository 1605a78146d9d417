"""The record, in `meta`, of all but the prompt that shaped an answer."""

from collections.abc import Mapping
from typing import Any

from msapandas.backends.protocol import Backend
from msapandas.backends.request import TOKEN_LIMITS, Request
from msapandas.schema.prompts import digest

# Marks the record of a built-in backend. A user's function may have settings of its
# own.
COMPLETE = "complete"
# The seed that a chatlas Chat was made with. Not every store of format 1 records it.
CHAT_SEED = "chat_seed"
# Marks a system message as the row's own, which may differ from item to item.
OWN_SYSTEM = "own_system"
# A backend's fields that may change within a study. Any other shapes the answer.
FREE_TO_CHANGE = {
    *TOKEN_LIMITS,
    "extra_headers",
    "keep_alive",
    "metadata",
    "prompt_cache_key",
    "safety_identifier",
    "service_tier",
    "store",
    "stream",
    "timeout",
    "usage",
    "user",
}


def as_record(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A built-in backend's own settings, as they are recorded."""
    binding = {
        name: value for name, value in settings.items() if name not in FREE_TO_CHANGE
    }
    return _digested(binding | {COMPLETE: True})


def settings_record(backend: Backend, request: Request) -> dict[str, Any]:
    """The backend's record, with whatever the design sets for this call."""
    record = backend.settings(request) or {}
    if not (request.settings or request.system or request.turns):
        return record
    # A token limit that a design sets is a factor of the study, so it binds too.
    overrides = dict(request.settings)
    if request.turns:
        overrides["turns"] = request.turns
    if request.system or (request.turns and request.turns[0]["role"] == "system"):
        overrides |= {"system": request.system, OWN_SYSTEM: True}
    kept = {name: value for name, value in record.items() if name not in overrides}
    return dict(sorted((kept | _digested(overrides)).items()))


def _digested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """All but numbers are digested, as they may be long or private."""
    return {
        name: value if isinstance(value, int | float) else digest(value)
        for name, value in sorted(settings.items())
        if value is not None
    }
