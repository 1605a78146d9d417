"""Read one field of a JSON reply."""

import re
from dataclasses import dataclass
from typing import Any

from msapandas.parsers import objects
from msapandas.parsers.prose import words

ABSENT = object()  # Unlike None, which is a field that is null or disputed.

_SUPERSEDING = re.compile(rf"\b(?:final|answer|verdict|{words.CORRECTING})")
_NEXT_ITEM = re.compile(words.NEXT_ITEM, re.MULTILINE)
_RETHINKING = re.compile(rf"\b{words.CORRECTING}")
_SUPPOSING = (
    r"\b(?:if|unless|otherwise)\b[^.!?\n]*\b(?:would(?! like)|could|might)\b"
    r"|\b(?:alternative(?:ly)?|another answer)\b"
    r"|(?:^|[.!?\n])\W{0,4}"
    r"(?:(?:for )?example|(?:the )?(?:expected|required) (?:format|schema))\b"
)
_SUPPOSED = re.compile(rf"(?:{_SUPPOSING})[^.!?\n]*+\s*+(?:```\w*+\s*+)?\[?$")


def parse_json_field(field: str) -> "JsonFieldParser":
    """Make a parser that reads one field from bare, fenced or embedded JSON.

    Parameters
    ----------
    field
        The key, in its exact case. Dots reach into objects and lists:
        ``"scores.0.value"``.

    Returns
    -------
    A function from a reply to the field's value as JSON has it, or to ``None`` if the
    field is absent or null, the JSON is broken, or two objects disagree.

    Examples
    --------
    >>> parse = parse_json_field("result.score")
    >>> parse('Here you are: {"result": {"score": 4}}')
    4
    >>> parse('{"result": {"score": 4') is None
    True
    """
    example = "such as 'score' or 'result.score'"
    if not isinstance(field, str):
        raise TypeError(f"field must be a key as text, {example}; got {field!r}.")
    if not field:
        raise ValueError(f"field is ''; give the key to read, {example}.")
    return JsonFieldParser(field)


@dataclass(frozen=True, repr=False)
class JsonFieldParser:
    """The parser that `parse_json_field` makes."""

    field: str

    def __repr__(self) -> str:
        return f"parse_json_field({self.field!r})"

    def __call__(self, text: str) -> Any:
        """Give the field's value, or ``None``."""
        if not isinstance(text, str):
            return None
        value = find_field(objects.split(text), self.field)
        return None if value is ABSENT else value

    def cut_off(self, text: str) -> Any:
        """Read a reply that stopped early: only JSON that it had finished with."""
        return self(text) if is_settled(text) else None


def find_field(reply: objects.Reply, field: str) -> Any:
    """The value that the reply's objects give `field`: None if they disagree."""
    quoted_key = '"' + field.partition(".")[0]
    answer = ABSENT
    previous_end = 0
    for span in reply.spans:
        if span.value is not None:
            value = _look_up(span.value, field)
        else:
            # A broken object casts doubt if it has the key, or might have come to.
            has_key = quoted_key in reply.text[span.start : span.end]
            doubtful = has_key or span.end == len(reply.text)
            value = None if doubtful and answer is not ABSENT else ABSENT
        if value is ABSENT:
            continue
        before = reply.text[previous_end : span.start]
        previous_end = span.end
        if is_supposed(before):  # It competes, but cannot win.
            if answer is not ABSENT and not _same(value, answer):
                answer = None
        elif answer is ABSENT or _supersedes(before.lower()):
            answer = value
        elif not _same(value, answer):
            answer = None
    return answer


def is_supposed(before: str) -> bool:
    """Whether `before` leads up to an object that is an example or an alternative."""
    return bool(_SUPPOSED.search(before[-200:].lower()))


def is_settled(text: object) -> bool:
    """Whether a reply that stopped early has JSON that it was not rethinking."""
    if not isinstance(text, str):
        return False
    reply = objects.split(text)
    if not reply.spans:
        return False
    return not _RETHINKING.search(reply.text[reply.spans[-1].end :].lower())


def _supersedes(before: str) -> bool:
    return bool(_SUPERSEDING.search(before)) and not _NEXT_ITEM.search(before)


def _same(left: Any, right: Any) -> bool:
    # To Python, True is 1.
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def _look_up(node: Any, path: str) -> Any:
    while True:
        if isinstance(node, dict) and path in node:  # A key may itself hold dots.
            return node[path]
        step, dot, path = path.partition(".")
        if isinstance(node, dict) and step in node:
            node = node[step]
        elif isinstance(node, list) and step.isdecimal() and int(step) < len(node):
            node = node[int(step)]
        else:
            return ABSENT
        if not dot:
            return node
