"""Filling templates with the items' text, making each different text only once."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pandas as pd

from msapandas.design.messages import Turn
from msapandas.design.templates import Template, join, literal
from msapandas.schema.groups import Ints
from msapandas.schema.prompts import Prompt
from msapandas.schema.text import to_json

type Strings = npt.NDArray[np.object_]

# Arrow text must be copied to be used, and this many items' worth is held at a time.
ITEMS_AT_A_TIME = 25_000


class Form(NamedTuple):
    """How one variant's text is made. With a `digest`, each text is a `Prompt`."""

    template: Template
    digest: str | None = None


def fill(
    forms: Sequence[Form], grid: Ints, texts: "Mapping[str, pd.Series[str]]"
) -> Strings:
    """The filled text for each cell of `grid`, whose rows are the items.

    A cell gives the number of its form. Cells with the same form and item share one
    string, as do all those whose form shows nothing of the item.
    """
    distinct, form_numbers = _number(forms)
    names = {name for form in distinct for name in form.template.names}
    filled = np.empty(grid.shape, dtype=object)
    for start in range(0, len(grid), ITEMS_AT_A_TIME):
        batch = slice(start, start + ITEMS_AT_A_TIME)
        values = {name: texts[name].iloc[batch].to_numpy(object) for name in names}
        filled[batch] = _fill_batch(distinct, form_numbers[grid[batch]], values)
    return filled


def turns_as_json(turns: Iterable[Turn]) -> Template:
    """A template for the JSON text of `turns`, to be filled with `escaped` text."""
    parts = [literal("[")]
    for number, turn in enumerate(turns):
        pieces = list(turn.content.pieces)
        pieces[::2] = map(_escape, pieces[::2])
        comma = "," if number else ""
        opening = literal(comma + '{"role":"' + turn.role + '","content":"')
        parts += [opening, Template(tuple(pieces)), literal('"}')]
    return join([*parts, literal("]")])


def escaped(texts: "pd.Series[str]") -> "pd.Series[Any]":
    return pd.Series(map(_escape, texts), dtype=object)


def _escape(text: str) -> str:
    """`text` as it stands between the quotes of a JSON string."""
    return to_json(text)[1:-1]


def _number(values: Iterable[Hashable]) -> tuple[list[Any], Ints]:
    """The different values, and the place of each of `values` among them."""
    places: dict[Hashable, int] = {}
    numbers = [places.setdefault(value, len(places)) for value in values]
    return list(places), np.array(numbers, dtype=np.intp)


def _fill_batch(forms: list[Form], grid: Ints, values: dict[str, Strings]) -> Strings:
    # Sorting the pairs of form and item lets each form fill all its items at once.
    count = len(grid)
    pairs = grid * count + np.arange(count)[:, np.newaxis]
    distinct, places = np.unique(pairs.ravel(), return_inverse=True)
    form_of, item_of = np.divmod(distinct, count)
    starts = np.flatnonzero(np.diff(form_of, prepend=-1)).tolist()

    texts: list[str] = []
    for start, stop in pairwise([*starts, len(distinct)]):
        texts += _fill_form(forms[form_of[start]], item_of[start:stop], values)
    filled: Strings = np.array(texts, dtype=object)[places].reshape(grid.shape)
    return filled


def _fill_form(form: Form, items: Ints, values: dict[str, Strings]) -> Iterable[str]:
    pieces = form.template.pieces
    parts = [
        values[piece][items] if place % 2 else repeat(piece, len(items))
        for place, piece in enumerate(pieces)
    ]
    # Joining one string gives that same string, so a constant text is never copied.
    texts = map("".join, zip(*parts, strict=True))
    return texts if form.digest is None else _as_prompts(texts, form.digest)


def _as_prompts(texts: Iterable[str], digest: str) -> Iterator[Prompt]:
    for text in texts:
        prompt = Prompt(text)
        prompt.template = digest
        yield prompt
