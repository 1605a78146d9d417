"""The reading that `parse_choice` and `parse_number` share: bare value, then JSON, then prose."""

import re
from collections.abc import Iterator
from typing import Any

from msapandas.parsers import objects, words
from msapandas.parsers.mentions import ANSWER, FINAL, NAMED, UNANNOUNCED, Finder
from msapandas.parsers.rules import commitment


class Reader:
    """A parser. Call it on a reply, or call `cut_off` on one that ended at the token limit."""

    def __init__(self, finder: Finder, description: str) -> None:
        self._finder = finder
        self._description = description

    def __repr__(self) -> str:
        return self._description

    def __call__(self, text: str) -> Any:
        """Give the value that `text` commits to, or ``None``."""
        if not isinstance(text, str):
            return None
        value = self._finder.exact(text)
        return self._read(text, cut_off=False) if value is None else value

    def cut_off(self, text: str) -> Any:
        """Give only a value that `text` had committed to before it was cut off."""
        return self._read(text, cut_off=True) if isinstance(text, str) else None

    def _read(self, text: str, *, cut_off: bool) -> Any:
        text, spans = objects.split(text)
        complete = [span for span in spans if span.value]
        if complete:
            edges = [0, *(edge for span in complete for edge in (span.start, span.end)), len(text)]
            text = "\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        stated = commitment(text, self._finder, cut_off=cut_off) if text.strip() else None
        if complete and not (stated and stated.rank >= ANSWER):
            rank, values = self._fields([span.value for span in complete])
            if rank or values:
                if stated and stated.rank:
                    values.add(stated.value)
                return values.pop() if len(values) == 1 and spans[-1].value else None
        return stated.value if stated else None

    def _fields(self, documents: list[Any]) -> tuple[int, set[Any]]:
        """Read the fields whose keys announce an answer most strongly, else those that are a bare value."""
        fields = {
            (key, str(value))
            for key, value in _leaves(documents)
            if self._finder.numeric or isinstance(value, bool) or not isinstance(value, int | float)
        }
        ranks = {key: _key_rank(key) for key, _ in fields}
        top = max(ranks.values(), default=UNANNOUNCED)
        texts = {text for key, text in fields if ranks[key] == top and "confidence" not in key.lower()}
        values = {self._finder.exact(text) for text in texts}
        if None in values and (top or len(fields) == 1) and len(texts) < 10:
            found = (commitment(text, self._finder, cut_off=False) for text in texts)
            values = {mention.value if mention else None for mention in found}
        return top, values - {None}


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
    parts = [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", key)]
    if not parts or parts[-1] not in words.NOUNS | {"result"} or not words.OTHER.isdisjoint(parts):
        return UNANNOUNCED
    if "final" in parts or "overall" in parts:
        return FINAL
    return ANSWER if parts[-1] in words.ANSWER_NOUNS else NAMED if "confidence" not in parts else UNANNOUNCED
