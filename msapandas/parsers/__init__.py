"""Parsers: functions from a model's reply to a value, or to ``None`` when in doubt."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

__all__ = ["parse_choice", "parse_identity", "parse_json_field", "parse_number"]


def parse_identity(text: str) -> str:
    """Keep the reply as it is."""
    return text


def parse_choice(levels: Iterable[Any], *, aliases: Mapping[Any, Any] | None = None) -> Callable[[str], Any]:
    """Make a parser that reads the only label in a reply."""
    return partial(_choice, {str(level).lower(): level for level in levels})


def parse_number(*, decimal: str = ".") -> Callable[[str], float | None]:
    """Make a parser that reads the only number in a reply."""
    return _number


def parse_json_field(field: str) -> Callable[[str], Any]:
    """Make a parser that reads one field of a JSON reply."""
    return partial(_field, field)


def _choice(levels: dict[str, Any], text: str) -> Any:
    words = "|".join(re.escape(word) for word in sorted(levels, key=len, reverse=True))
    found = set(re.findall(rf"(?<!\w)(?:{words})(?!\w)", text.lower()))
    return levels[found.pop()] if len(found) == 1 else None


def _number(text: str) -> float | None:
    found = re.findall(r"-?\d+(?:\.\d+)?", text)
    return float(found[0]) if len(found) == 1 else None


def _field(field: str, text: str) -> Any:
    try:
        return json.loads(text)[field]
    except (ValueError, KeyError, TypeError):
        return None
