"""Checking the request fields that a user gave."""

import json
from collections.abc import Mapping
from typing import Any

from msapandas.arguments import number, show, whole_number

NOT_FIELDS = {
    "model": "name the models in design(models=)",
    "messages": "give the prompts to design(prompts=), and a system message as system=",
    "extra_headers": "pass them as headers=",
    "extra_body": "pass its fields as keywords, as in **extra_body",
    "extra_query": "put the query in base_url",
    "stream": "answers are read whole",
    "n": "only one answer to a call is kept; ask for more with design(reps=)",
}


def checked_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `fields` that is plain JSON."""
    for name, instead in NOT_FIELDS.items():
        if fields.get(name) and (name, fields[name]) != ("n", 1):
            raise ValueError(f"{name}= won't work here: {instead}.")
    if "temperature" in fields:
        number("temperature", fields["temperature"])
    if "max_tokens" in fields:
        # Local servers take -1 for no limit.
        whole_number("max_tokens", fields["max_tokens"], least=-1)
    return {name: _as_json(name, value) for name, value in fields.items()}


def _as_json(name: str, value: Any) -> Any:
    try:
        text = json.dumps(value, allow_nan=False, default=lambda array: array.tolist())
    except AttributeError, TypeError, ValueError:
        raise TypeError(
            f"{name}={show(value)} can't be sent: give a value that JSON can hold."
        ) from None
    return json.loads(text)
