"""Filling the `{column}` placeholders of a prompt template."""

import difflib
import re
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import show, some, suggest
from msapandas.schema.ids import scalars

BRACES = re.compile(r"\{([^{}]*)\}")
NAME = re.compile(r"\s*[^\W\d]\w*\s*")


def split(prompt_id: str, template: str, columns: Iterable[str]) -> list[str]:
    """The template's pieces: literal text at even places, column names at odd ones."""
    names = list(columns)
    pieces, start = [], 0
    for match in BRACES.finditer(template):
        inside = match[1]
        if inside in names:
            pieces += [template[start : match.start()], inside]
            start = match.end()
        elif _looks_like_placeholder(inside, names):
            doubled = (
                template[match.start() - 1 : match.end() + 1] == "{" + match[0] + "}"
            )
            if not doubled or inside.strip() in names:
                raise ValueError(
                    f"prompts: {prompt_id!r} has the placeholder {match[0]}, but the items have no such "
                    f"column. {suggest(inside, names)} Braces around a name that is to be sent as it is must "
                    "be doubled."
                )
            pieces += [template[start : match.start() - 1] + match[0], ""]
            start = match.end() + 1
    if not any(pieces[1::2]):
        raise ValueError(
            f"prompts: {prompt_id!r} has no placeholder, so every item would get the same prompt: "
            f"{show(template)}. Put a column's name in braces; the items have {some(names)}."
        )
    return [*pieces, template[start:]]


def _looks_like_placeholder(inside: str, names: list[str]) -> bool:
    """One name, a near miss, or a column as an f-string would use it. JSON and lists of options are not."""
    if re.fullmatch(r"[\w -]{1,100}", inside) and difflib.get_close_matches(
        inside.lower(), [name.lower() for name in names], 1, 0.75
    ):
        return True
    expression = re.fullmatch(r"(\w+)[.:!\[]\S+", inside)
    return bool(
        NAME.fullmatch(inside)
        or (expression and expression[1] in (*names, "row", "item"))
    )


def fill(
    pieces: list[str], columns: "dict[str, pd.Series[Any]]", ids: list[str]
) -> list[str]:
    """One prompt for each item."""
    parts = [
        _texts(piece, columns[piece], ids) if place % 2 and piece else repeat(piece)
        for place, piece in enumerate(pieces)
    ]
    return list(map("".join, zip(*parts, strict=False)))


def _texts(name: str, column: "pd.Series[Any]", ids: list[str]) -> Iterable[str]:
    missing = column.isna().to_numpy().nonzero()[0]
    if len(missing):
        raise ValueError(
            f"prompts use {{{name}}}, but that column is missing for the items "
            f"{some(ids[i] for i in missing)}. Drop them with .dropna(subset=[{name!r}]), or fill them in."
        )
    return map(_text, scalars(column))


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return str(
        value.tolist() if isinstance(value, np.ndarray) else value
    )  # NumPy would shorten a long one.
