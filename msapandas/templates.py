"""Filling the `{column}` placeholders of a prompt template."""

import re
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import pandas as pd

from msapandas.arguments import show, some, suggest

BRACES = re.compile(r"\{([^{}]*)\}")
# One name, perhaps with a format after it, as in an f-string. JSON and sets of options look different.
MEANT_AS_PLACEHOLDER = re.compile(r"\s*([^\W\d]\w*)\s*(?:![rsa]|:[<>^,]?\d*\.\d+[fge%]?)?")


def split(prompt_id: str, template: str, columns: Iterable[str]) -> list[str]:
    """The template's pieces: literal text at even places, column names at odd ones."""
    names = list(columns)
    loosely = {name.lower().replace("_", " ").strip() for name in names}
    pieces, start = [], 0
    for match in BRACES.finditer(template):
        inside = match[1]
        meant = MEANT_AS_PLACEHOLDER.fullmatch(inside)
        doubled = template[match.start() - 1 : match.end() + 1] == "{" + match[0] + "}"
        if inside in names:
            pieces += [template[start : match.start()], inside]
            start = match.end()
        elif meant and doubled:
            pieces += [template[start : match.start() - 1] + match[0], ""]
            start = match.end() + 1
        elif meant or inside.lower().replace("_", " ").strip() in loosely:
            raise ValueError(
                f"prompts: {prompt_id!r} has the placeholder {match[0]}, but the items have no such column. "
                f"{suggest(meant[1] if meant else inside, names)} To send it as it is, write {{{match[0]}}}."
            )
    if not any(pieces[1::2]):
        raise ValueError(
            f"prompts: {prompt_id!r} has no placeholder, so every item would get the same prompt: "
            f"{show(template)}. Put a column's name in braces; the items have {some(names)}."
        )
    return [*pieces, template[start:]]


def fill(pieces: list[str], columns: "dict[str, pd.Series[Any]]", ids: list[str]) -> list[str]:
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
    # tolist() would widen a float32, and 0.1 would be sent as 0.10000000149011612.
    return map(str, column.to_numpy() if column.dtype.kind == "f" else column.tolist())
