"""What `parse_choice` and `parse_number` share: a bare value, then JSON, then prose."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msapandas.parsers import objects, strict_schema
from msapandas.parsers.json_field import is_supposed
from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import Finder, Rank
from msapandas.parsers.prose.rules import commitment

MOST_FIELDS = 20  # More answers than this are a list, not a verdict.

# The commonest replies are a bare value, alone or just announced, and need no rules.
_ANNOUNCED = re.compile(
    rf"(?:the )?(?:final )?(?:result|{words.NOUN})(?: is:?|:) (.{{1,40}}?)\.?",
    re.IGNORECASE,
)
# The keys that announce a value, strongest first.
_KEYS = [
    re.compile(rf"\b(?:final|overall) {words.NOUN}$"),
    re.compile(rf"(?:^{words.ANSWER_NOUN}|{words.APPROVING} {words.NOUN})$"),
    re.compile(rf"(?:{words.NOUN}|\bresult)$"),
]
_DISOWNED_KEY = re.compile(words.DISOWNING)
_KEY_SEPARATOR = re.compile(r"[_-]|(?<=[a-z])(?=[A-Z])")
_ANSWER_KEY = re.compile(r"(?!final)\w+ answer")
_GRADE_KEY = re.compile(rf"{words.GRADE_NOUN}$")


class Reader:
    """A parser. Call it on a reply, or call `cut_off` on one that stopped early."""

    def __init__(
        self, finder: Finder, description: str, value_schema: strict_schema.Schema
    ) -> None:
        self._finder = finder
        self._description = description
        self.value_schema = value_schema

    def __repr__(self) -> str:
        return self._description

    def __call__(self, text: str) -> Any:
        """Give the value that `text` commits to, or ``None``."""
        if not isinstance(text, str):
            return None
        value = self._finder.exact(text)
        if value is None and (announced := _ANNOUNCED.fullmatch(text)):
            value = self._finder.exact(announced[1])
        return self._read(text, cut_off=False) if value is None else value

    def cut_off(self, text: str) -> Any:
        """Give only a value that `text` had committed to before it stopped."""
        return self._read(text, cut_off=True) if isinstance(text, str) else None

    @property
    def response_format(self) -> dict[str, Any]:
        """A strict JSON schema whose replies this parser reads."""
        schema = strict_schema.object_of({"answer": self.value_schema})
        return strict_schema.response_format("answer", schema)

    def read_json(self, value: Any) -> Any:
        """Read one decoded JSON value."""
        if type(value) in (int, float):
            return self._finder.from_number(value)
        if isinstance(value, str):
            return self(value)
        return self(json.dumps(value, ensure_ascii=False))

    def _read(self, text: str, *, cut_off: bool) -> Any:
        reply = objects.split(text)
        spans = [span for span in reply.spans if span.value]
        starts = [0, *(span.end for span in spans)]
        ends = [*(span.start for span in spans), len(reply.text)]
        prose = [reply.text[start:end] for start, end in zip(starts, ends, strict=True)]
        stated = commitment("{...}\n".join(prose), self._finder, cut_off=cut_off)

        fields = _fields([span.value for span in spans])
        keys = _announcing_keys(fields)
        values = self._read_fields([fields[key] for key in keys or fields], bool(keys))
        # An object that announces a value and closes the reply is a set form too.
        is_closing = keys and not prose[-1].strip("`]. \n")
        if stated and (not values or (stated.rank >= Rank.ANSWER and not is_closing)):
            return stated.value
        if stated and stated.rank >= (Rank.SET_FORM if is_closing else Rank.NAMED):
            values.add(stated.value)
        if len(values) != 1 or all(map(is_supposed, prose[:-1])):
            return None
        return values.pop() if reply.spans[-1].value else None

    def _read_fields(self, fields: list[list[Any]], announced: bool) -> set[Any]:
        """Among keys that announce nothing, only a bare value counts."""
        if not announced and len(fields) != 1:
            bare = {self._read_bare(value) for values in fields for value in values}
            return bare - {None}
        if sum(map(len, fields)) > MOST_FIELDS:
            return {None}
        readings = [{self.read_json(value) for value in values} for values in fields]
        # A key with no candidate, such as "category" beside "sentiment", is off topic.
        found = set().union(*(reading for reading in readings if reading != {None}))
        return found or ({None} if announced else set())

    def _read_bare(self, value: Any) -> Any:
        if type(value) in (int, float):
            return self._finder.from_number(value)
        return self._finder.exact(str(value))


def _fields(documents: list[Any]) -> dict[str, list[Any]]:
    """The scalars under each key, at any depth, with the keys in plain words."""
    fields = defaultdict(list)
    stack: list[tuple[str, Any]] = [("", documents)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, dict):
            stack.extend(value.items())
        elif isinstance(value, list):
            stack.extend((key, item) for item in value)
        elif "confidence" not in key.lower():
            plain_key = _KEY_SEPARATOR.sub(" ", key).lower()
            fields[plain_key].append("" if value is None else value)
    return fields


def _announcing_keys(keys: Iterable[str]) -> list[str]:
    own_keys = [key for key in keys if not _DISOWNED_KEY.search(key)]
    for pattern in _KEYS:
        if strongest := [key for key in own_keys if pattern.search(key)]:
            # A judge may give the right answer beside its own score.
            if any(_ANSWER_KEY.fullmatch(key) for key in strongest):
                strongest += [key for key in own_keys if _GRADE_KEY.search(key)]
            return strongest
    return []
