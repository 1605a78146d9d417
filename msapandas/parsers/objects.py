"""Find and decode the JSON objects in a reply, in one pass."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msapandas.parsers.reasoning import drop_reasoning

MOST_MEMBERS = 100  # That are taken from a damaged object.

_START = re.compile(r'\{\s*+"')
# A string, a run of braces, or a sign that the object was abandoned: a code fence, or
# prose at the margin.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\{++|\}++|```|\n(?=[A-Z])', re.DOTALL)

# LaTeX commands that begin like one of JSON's escapes: \b, \f, \n, \r or \t.
_LATEX = (
    r"(?:b(?:ar|egin|eta|f|igg?[lr]?|inom|mod|oldsymbol|oxed|ullet)|f(?:box|orall|rac)"
    r"|n(?:abla|eq|otin)|r(?:angle|ceil|floor|ho|ight|ightarrow|m)"
    r"|t(?:an|au|ext(?:bf|it|rm)?|frac|heta|ilde|imes|riangle))(?![a-z])"
    r"|(?<=[ $(]\\)(?:ne|neg|nu|to)(?=[ $\\])"
)
_BACKSLASH = re.compile(
    rf'(?P<escape>\\(?!{_LATEX})(?:["\\/bfnrt]|u[0-9a-fA-F]{{4}}))|\\'
)
_MEMBER_LINE = re.compile(r'\s*+"[\w -]++": ?[^\[{].*')


class Span(NamedTuple):
    """An outermost object. `value` is ``None`` if it is malformed or never closes."""

    start: int
    end: int
    value: dict[str, Any] | None


class Reply(NamedTuple):
    """A reply without its reasoning, and the objects in it."""

    text: str
    spans: list[Span]


def split(text: str) -> Reply:
    # A reasoning mark inside a JSON string is data, so pure JSON is decoded first.
    bare = text.strip().removeprefix("```json").strip("`\n")
    if bare.startswith("{") and (value := _decode(bare)):
        return Reply(bare, [Span(0, len(bare), value)])
    text = drop_reasoning(text)
    spans = list(_spans(text))
    if len(spans) <= 1 and not any(span.value for span in spans):
        spans = _closing_members(text) or spans
    return Reply(text, spans)


def _spans(text: str) -> Iterator[Span]:
    # Matching braces first, rather than trying the decoder at each one, keeps this
    # linear, and keeps an inner object from passing for a broken outer one.
    end = 0
    while opening := _START.search(text, end):
        span = _span_from(text, opening.start())
        yield span
        end = span.end


def _span_from(text: str, start: int) -> Span:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        kind = token[0][0]
        if kind == "{":
            depth += len(token[0])
        elif kind == "}" and len(token[0]) < depth:
            depth -= len(token[0])
        elif kind == "}":
            end = token.start() + depth
            return Span(start, end, _decode(text[start:end]))
        elif kind != '"':
            return Span(start, token.start(), None)
    return Span(start, len(text), None)


def _closing_members(text: str) -> list[Span]:
    """The last members of a damaged flat object, if each has a line of its own.

    A quotation mark in a long "reasoning" string breaks the object, but leaves the
    "answer" line after it in no doubt.
    """
    end = text.rfind("\n}")
    if end < 0 or len(_START.findall(text)) > 1:
        return []
    lines = text[:end].rstrip().split("\n")
    members: list[str] = []
    while lines and len(members) < MOST_MEMBERS and _is_member(lines[-1]):
        members.append(lines.pop().rstrip(", \r"))
    value = _decode("{" + ",".join(members) + "}") or {}
    damaged = "\n".join(lines)
    for member in members:
        key = member.partition(":")[0].strip()
        if damaged.count(f"{key}:") > damaged.count(member.strip()):
            return []  # The key had another value too.
    opening = _START.search(text)
    start = opening.start() if opening else 0
    return [Span(start, end + 2, value)] if value and start < end else []


def _is_member(line: str) -> bool:
    if not _MEMBER_LINE.fullmatch(line):
        return False
    return _decode("{" + line.rstrip(", \r") + "}") is not None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object in which a key given two different values has none."""
    result = dict(pairs)
    if len(result) < len(pairs):
        result.update({key: None for key, value in pairs if result[key] != value})
    return result


def _finite(text: str) -> float | None:
    value = float(text)
    return value if math.isfinite(value) else None


_DECODER = json.JSONDecoder(
    strict=False,  # Models put real line breaks inside strings.
    object_pairs_hook=_without_conflicts,
    parse_float=_finite,
    parse_constant=_finite,
)


def _decode(text: str) -> dict[str, Any] | None:
    # Models write LaTeX into strings without doubling its backslashes.
    if "\\" in text:
        text = _BACKSLASH.sub(lambda match: match["escape"] or r"\\", text)
    try:
        value = _DECODER.decode(text)
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None
