"""The reading that `parse_choice` and `parse_number` share: bare value, then JSON, then prose."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msapandas.parsers import objects, strict_schema
from msapandas.parsers.json_field import is_supposed
from msapandas.parsers.prose import words
from msapandas.parsers.prose.lead import noun_rank
from msapandas.parsers.prose.mentions import ANSWER, MENTIONED, NAMED, Finder
from msapandas.parsers.prose.rules import commitment

# The commonest replies are a bare value, alone or just announced. They need none of the rules.
_ANNOUNCED = re.compile(
    rf"(?:the )?(?:final |correct )?(?:result|{'|'.join(words.ANSWER_NOUNS | words.VALUE_NOUNS)})"
    r"(?: is:?|:) (.{1,40}?)\.?",
    re.IGNORECASE,
)
_MOST_FIELDS = 20  # More answers than this are a list, not a verdict.


class Reader:
    """A parser. Call it on a reply, or call `cut_off` on one that ended at the token limit."""

    def __init__(
        self, finder: Finder, description: str, value_schema: dict[str, Any]
    ) -> None:
        self.value_schema = value_schema
        self._finder = finder
        self._description = description

    def __repr__(self) -> str:
        return self._description

    def __call__(self, text: str) -> Any:
        """Give the value that `text` commits to, or ``None``."""
        if not isinstance(text, str):
            return None
        announced = _ANNOUNCED.fullmatch(text)
        value = self._finder.exact(announced[1] if announced else text)
        return self._read(text, cut_off=False) if value is None else value

    def cut_off(self, text: str) -> Any:
        """Give only a value that `text` had committed to before it was cut off."""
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
        return self(value if isinstance(value, str) else json.dumps(value))

    def _read(self, text: str, *, cut_off: bool) -> Any:
        text, spans = objects.split(text)
        complete = [span for span in spans if span.value]
        if not complete:
            return self._prose(text, cut_off=cut_off)
        if len(text) == spans[0].end and list(spans[0].value or ()) == ["answer"]:
            return self.read_json((spans[0].value or {})["answer"])
        edges = [
            0,
            *(edge for span in complete for edge in (span.start, span.end)),
            len(text),
        ]
        prose = [
            text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
        ]
        text = "\n".join(prose)
        stated = (
            commitment(text, self._finder, cut_off=cut_off) if text.strip() else None
        )
        values = self._fields([span.value for span in complete])
        if stated and (stated.rank >= ANSWER or not values):
            return stated.value
        if all(map(is_supposed, prose[:-1])):
            return None
        if stated and stated.rank >= NAMED:
            values.add(stated.value)
        return values.pop() if len(values) == 1 and spans[-1].value else None

    def _prose(self, text: str, *, cut_off: bool = False) -> Any:
        mention = commitment(text, self._finder, cut_off=cut_off)
        return mention.value if mention else None

    def _fields(self, documents: list[Any]) -> set[Any]:
        """Read the fields whose keys announce an answer most strongly, else those that are a bare value."""
        fields: dict[str, set[str]] = {}
        for key, value in _leaves(documents):
            if type(value) not in (int, float):
                fields.setdefault(key, set()).add(str(value))
            elif self._finder.numeric:
                fields.setdefault(key, set()).add(
                    str(value).replace(".", self._finder.decimal)
                )
        ranks = {
            key: _key_rank(key) for key in fields if "confidence" not in key.lower()
        }
        top = max(ranks.values(), default=MENTIONED)
        chosen = [fields[key] for key, rank in ranks.items() if rank == top]
        if not top and len(chosen) != 1:
            return {self._finder.exact(text) for texts in chosen for text in texts} - {
                None
            }
        if sum(map(len, chosen)) > _MOST_FIELDS:
            return {None}
        readings = [{self._exact_or_prose(text) for text in texts} for texts in chosen]
        # A key that never holds a candidate, such as "category" beside "sentiment", is about something else.
        values = set().union(*(reading for reading in readings if reading != {None}))
        return values or ({None} if top else set())

    def _exact_or_prose(self, text: str) -> Any:
        value = self._finder.exact(text)
        return self._prose(text) if value is None else value


def _leaves(documents: list[Any]) -> Iterator[tuple[str, Any]]:
    """Give each scalar with the nearest key above it. A JSON null becomes empty text."""
    stack: list[tuple[str, Any]] = [("", documents)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, dict):
            stack.extend(value.items())
        elif isinstance(value, list):
            stack.extend((key, item) for item in value)
        else:
            yield key, "" if value is None else value


def _key_rank(key: str) -> int:
    *qualifiers, noun = [
        part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", key)
    ] or [""]
    return noun_rank(tuple(qualifiers), "label" if noun == "result" else noun)
