"""Refusing a parser whose picks could not be traced to a rotated design's options."""

from typing import Any

import pandas as pd

from msapandas.arguments import some
from msapandas.picks import as_word
from msapandas.schema.columns import SHOWN_LABELS
from msapandas.schema.ids import as_id
from msapandas.schema.meta.fields import decode
from msapandas.values import Parser, Parsers

POSITIONS = [{"first", "second"}, {"left", "right"}, {"former", "latter"}]


def check_rotated_labels(frame: pd.DataFrame, parsers: Parsers) -> None:
    """A pick that is not spelled as in rotate= stays as it is, and names a position.

    Labels that have nothing to do with the options, such as scores, are fine.
    """
    if SHOWN_LABELS not in frame:
        return
    pairs = frame[["prompt_id", SHOWN_LABELS]].dropna().drop_duplicates().to_numpy()
    names = {parsers.name_for(as_id(name)): rotation for name, rotation in pairs}
    for name, rotation in names.items():
        labels = list(decode(rotation))
        for levels in _choices(parsers.of(name)):
            is_near = all(_is_near_miss(label, levels) for label in labels)
            if is_near or _name_positions(levels, labels):
                raise ValueError(
                    f"rotate= has the labels {some(labels)}, but the parser's are "
                    f"{some(levels)}, so its picks could not be traced to the options. "
                    "Use the same labels in both, and in a field make them words."
                )


def _choices(parser: Parser) -> list[list[Any]]:
    """The labels of a built-in parser, or of each of its fields."""
    try:
        wrapped = parser.response_format  # type: ignore[attr-defined]
    except AttributeError, ValueError:
        return []
    fields = wrapped["json_schema"]["schema"]["properties"]
    choices = []
    for schema in fields.values():
        options = schema.get("anyOf", [schema])
        choices.append(
            [level for option in options for level in option.get("enum", [])]
        )
    if list(fields) == ["answer"]:  # A single value is traced whatever its type.
        return [list(map(as_id, choices[0]))]
    return choices


def _name_positions(levels: list[Any], labels: list[str]) -> bool:
    others = {str(level).casefold() for level in levels}
    others -= {label.casefold() for label in labels}
    return any(pair <= others for pair in POSITIONS)


def _is_near_miss(label: str, levels: list[Any]) -> bool:
    if label.casefold() in [
        level.casefold() for level in levels if isinstance(level, str)
    ]:
        return False
    return any(
        as_word(label).search(str(level)) or as_word(str(level)).search(label)
        for level in levels
    )
