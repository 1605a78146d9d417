"""The fields that a run adds to a backend's own, and one row's `meta` as text."""

import json
from collections.abc import Mapping
from typing import Any

from msapandas.schema.meta.usage import read_usage
from msapandas.schema.text import to_json

PARSER_ERROR = "parser_error"
ORIGINAL_RESPONSE = "response_original"
# How the call was asked, for the check on resuming.
SETTINGS = "msa_settings"
TEMPLATE = "msa_template"
# For each label as it was shown, first position first: its label in rotation 0.
ROTATION = "msa_rotation"
# The usage of the call's other attempts, where they have no row beside this one.
RETRIED = "msa_retried"
# The most that attempts whose replies never came may have cost. A budget counts it.
UNCONFIRMED = "msa_unconfirmed"
# Marks an answer that another parser read than the one that read the store's earlier
# rows.
NEW_PARSER = "msa_new_parser"


def encode(fields: Mapping[Any, Any]) -> str | None:
    return to_json(fields) if fields else None


def decode(text: object) -> dict[str, Any]:
    """The fields of one row. Anything but a JSON object has none."""
    if isinstance(text, dict):
        return text
    try:
        fields = json.loads(text) if isinstance(text, str) else None
    except ValueError, RecursionError:
        return {}
    return fields if isinstance(fields, dict) else {}


def with_parser_error(text: object, problem: str | None) -> str | None:
    """One row's `meta`, with `problem` in place of any earlier parser's."""
    fields = dict(decode(text))
    fields.pop(PARSER_ERROR, None)
    if problem:
        fields[PARSER_ERROR] = problem
    return encode(fields)


def with_other_attempts(text: object, amounts: dict[Any, Any]) -> str | None:
    """One row's `meta`, with `amounts` added to the usage of its other attempts."""
    fields = decode(text)
    total = read_usage(fields.get(RETRIED)).plus(read_usage(amounts))
    return encode(fields | {RETRIED: total.as_fields()})
