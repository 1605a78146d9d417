"""Find the JSON objects in a reply, in one pass."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msapandas.parsers.prose import words
from msapandas.parsers.prose.cleaning import drop_reasoning

_START = re.compile(r'\{\s*+"')
# A string, a run of braces, or a sign that the object was abandoned: a fence, or prose at the margin.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\{++|\}++|```|\n(?=[A-Z])', re.DOTALL)
_SUPPOSED = re.compile(rf"(?:{words.SUPPOSING})[^.!?\n]*+\s*+(?:```\w*+\s*+)?\[?$")


class Span(NamedTuple):
    """An outermost object. `value` is ``None`` if it is malformed or never closes."""

    start: int
    end: int
    value: dict[str, Any] | None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object in which a key given two different values has none."""
    result = dict(pairs)
    if len(result) < len(pairs):
        result.update({key: None for key, value in pairs if result[key] != value})
    return result


def _finite(text: str) -> float | None:
    return value if math.isfinite(value := float(text)) else None


# Not strict, as models put real line breaks inside strings. NaN and Infinity are no answer.
_DECODER = json.JSONDecoder(
    strict=False,
    object_pairs_hook=_without_conflicts,
    parse_float=_finite,
    parse_constant=_finite,
)


def _decode(text: str) -> dict[str, Any] | None:
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def split(text: str) -> tuple[str, list[Span]]:
    """Give the reply without its reasoning, and the outermost objects in that."""
    if "{" not in text:
        return drop_reasoning(text), []
    # A think tag inside a JSON string is data, so a reply that is all JSON is decoded first.
    bare = text.strip().removeprefix("```json").strip("`\n")
    if bare.startswith("{") and (value := _decode(bare)):
        return bare, [Span(0, len(bare), value)]
    text = drop_reasoning(text)
    return text, list(_spans(text))


def is_supposed(before: str) -> bool:
    """Say whether `before` leads up to an object that is only an illustration or an alternative."""
    return len(before) > 7 and bool(_SUPPOSED.search(before[-200:].lower()))


def _spans(text: str) -> Iterator[Span]:
    # Matching braces first, rather than trying the decoder at each one, keeps this linear
    # and keeps an inner object from passing for the whole when the outer one is broken.
    end = 0
    while opening := _START.search(text, end):
        start, end, depth = opening.start(), len(text), 0
        for token in _TOKEN.finditer(text, start):
            kind = token[0][0]
            if kind == "{":
                depth += len(token[0])
            elif kind == "}" and len(token[0]) < depth:
                depth -= len(token[0])
            elif kind != '"':
                end, depth = (
                    (token.start() + depth, 0)
                    if kind == "}"
                    else (token.start(), depth)
                )
                break
        yield Span(start, end, None if depth else _decode(text[start:end]))
