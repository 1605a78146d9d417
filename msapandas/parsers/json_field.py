"""Read one field of a JSON reply."""

import re
from dataclasses import dataclass
from typing import Any

from msapandas.parsers import objects
from msapandas.parsers.prose import words

_ABSENT = object()
_SUPERSEDING = re.compile(
    rf"\b(?:final|{'|'.join(words.ANSWER_NOUNS)}|{words.CORRECTING})"
)


@dataclass(frozen=True, repr=False)
class FieldReader:
    """The parser that `parse_json_field` makes."""

    field: str

    def __repr__(self) -> str:
        return f"parse_json_field({self.field!r})"

    def __call__(self, text: str) -> Any:
        """Give the field's value, or ``None``."""
        if not isinstance(text, str):
            return None
        text, spans = objects.split(text)
        key = f'"{self.field.partition(".")[0]}'
        answer, previous_end = _ABSENT, 0
        for span in spans:
            if span.value is not None:
                value = _look_up(span.value, self.field)
            else:  # A broken object that has the key, or might have come to have it, casts doubt.
                broken = span.end == len(text) or key in text[span.start : span.end]
                value = None if broken and answer is not _ABSENT else _ABSENT
            if value is _ABSENT:
                continue
            before = text[previous_end : span.start]
            if objects.is_supposed(before):  # It competes, but cannot win.
                answer = answer if value == answer else None
            elif answer is _ABSENT or _SUPERSEDING.search(before.lower()):
                answer = value
            elif value != answer or isinstance(value, bool) != isinstance(answer, bool):
                answer = None
            previous_end = span.end
        return None if answer is _ABSENT else answer

    def cut_off(self, text: str) -> Any:
        """Read a reply that ended at the token limit: only complete JSON that it was not rethinking."""
        value = self(text)
        if value is None:
            return None
        text, spans = objects.split(text)
        return (
            None
            if re.search(rf"\b{words.CORRECTING}", text[spans[-1].end :].lower())
            else value
        )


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
            return _ABSENT
        if not dot:
            return node


def parse_json_field(field: str) -> FieldReader:
    """Make a parser that reads one field from bare, fenced or embedded JSON.

    Parameters
    ----------
    field
        The key, in its exact case. Dots reach into objects and lists: ``"scores.0.value"``.

    Returns
    -------
    A function from a reply to the field's value as JSON has it, or to ``None`` if the field is absent or
    null, the JSON is broken, or two objects disagree.

    Examples
    --------
    >>> parse = parse_json_field("result.score")
    >>> parse('Here you are: {"result": {"score": 4}}')
    4
    >>> parse('{"result": {"score": 4') is None
    True
    """
    if not isinstance(field, str):
        raise TypeError(
            f"field must be a key as text, such as 'score' or 'result.score'; got {field!r}."
        )
    if not field:
        raise ValueError(
            "field is ''; give the key to read, such as 'score' or 'result.score'."
        )
    return FieldReader(field)
