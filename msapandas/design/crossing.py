"""Crossing items, prompts, models and replicates into one row for each call."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msapandas.arguments import show, some, suggest, whole_number
from msapandas.design import templates
from msapandas.r_random import shuffles
from msapandas.schema.columns import DESIGN, RESULTS, TEXT
from msapandas.schema.ids import as_id, as_ids

Named: TypeAlias = str | Iterable[str] | Mapping[Any, str]

MAX_ROWS = 50_000_000


def design(
    items: pd.DataFrame,
    prompts: Named,
    models: Named,
    *,
    reps: int,
    blocks: int,
    order: str,
    seed: int,
    item_id: Hashable | None,
) -> pd.DataFrame:
    prompts, models = _by_id("prompts", prompts), _by_id("models", models)
    reps, blocks = whole_number("reps", reps), whole_number("blocks", blocks)
    seed = whole_number("seed", seed, least=-math.inf)
    if order not in ("random", "fixed"):
        raise ValueError(f"order={show(order)} won't work: give 'random' or 'fixed'.")
    shape = (len(items), len(prompts), len(models), reps)
    size = math.prod(shape)
    _check_items(items, shape, blocks)
    ids = _item_ids(items, item_id)
    texts = _prompt_texts(items, prompts, ids)

    if order == "fixed":
        rows = np.tile(np.arange(size), blocks)
    else:
        rows = np.concatenate(list(islice(shuffles(seed, size), blocks)))
    item, prompt, model, rep = np.unravel_index(rows, shape)
    calls = {
        "block": np.repeat(np.arange(1, blocks + 1, dtype="int64"), size),
        "position": np.tile(np.arange(1, size + 1, dtype="int64"), blocks),
        "item_id": pd.array(ids, TEXT).take(item),
        "prompt_id": pd.array(list(prompts), TEXT).take(prompt),
        "model_id": pd.array(list(models), TEXT).take(model),
        "rep": rep.astype("int64") + 1,
        # Python strings are shared between the rows that repeat them; Arrow would copy each.
        "prompt": pd.array(texts, pd.StringDtype("python")).take(
            prompt * len(items) + item
        ),
        "model": pd.array(list(models.values()), TEXT).take(model),
    }
    carried = _carried(items, item_id).take(item).reset_index(drop=True)
    return pd.concat([pd.DataFrame(calls, copy=False), pd.DataFrame(carried)], axis=1)


def _by_id(argument: str, given: Any) -> dict[str, str]:
    if isinstance(given, Mapping) or (
        isinstance(given, pd.Series) and given.index.inferred_type == "string"
    ):
        pairs = [(as_id(key), text) for key, text in given.items()]
    else:
        # A set is refused: its order, and with it the ids and the shuffle, changes between processes.
        texts = (
            given
            if isinstance(given, Iterable)
            and not isinstance(given, str | set | frozenset)
            else [given]
        )
        pairs = [
            (f"P{n}" if argument == "prompts" else str(text), text)
            for n, text in enumerate(texts, 1)
        ]
    if not pairs or not all(
        key and isinstance(text, str) and text for key, text in pairs
    ):
        raise ValueError(
            f"{argument}={show(given)} won't work: give a string, a list of strings or a mapping from id "
            "to string, with none of them empty."
        )
    if twice := _repeated(key for key, _ in pairs):
        raise ValueError(
            f"{argument} has the id {some(twice)} more than once. Give a mapping with distinct ids."
        )
    return dict(pairs)


def _repeated(values: Iterable[Hashable]) -> list[Hashable]:
    return [value for value, count in Counter(values).items() if count > 1]


def _check_items(items: pd.DataFrame, shape: tuple[int, ...], blocks: int) -> None:
    if items.empty:
        raise ValueError(
            f"The items frame is empty (shape {items.shape}). Give it one row for each item."
        )
    if (total := math.prod(shape) * blocks) > MAX_ROWS:
        crossing = "{:,} items x {:,} prompts x {:,} models x {:,} reps".format(*shape)
        raise ValueError(
            f"This design would have {total:,} rows ({crossing} x {blocks:,} blocks), and the limit is "
            f"{MAX_ROWS:,}. Use a sample of the items, or fewer reps."
        )
    if items.columns.nlevels > 1:
        raise ValueError(
            "The items' columns have several levels. Give each column a single name first."
        )
    if twice := _repeated(items.columns):
        raise ValueError(
            f"The items have more than one column named {some(twice)}. Rename or drop the others."
        )


def _item_ids(items: pd.DataFrame, item_id: Hashable | None) -> list[str]:
    name: Any = "item_id" if item_id is None else item_id
    if isinstance(name, Hashable) and name in items.columns:
        source, column = f"The column {name!r}", items[name]
    elif name in items.index.names:
        source, column = (
            f"The index {name!r}",
            items.index.get_level_values(name).to_series(),
        )
    elif item_id is None:
        source, column = "The index", items.index.to_flat_index().to_series()
    else:
        raise ValueError(
            f"item_id={show(item_id)} is not a column of the items. {suggest(item_id, items)}"
        )
    ids: list[str] = as_ids(column, f"item_id ({source.lower()})").to_pylist()
    if twice := _repeated(ids):
        raise ValueError(
            f"{source} gives each item its item_id, but has duplicates: {some(twice)}. "
            "Drop the duplicate rows, or name a column of unique ids with item_id=."
        )
    return ids


def _prompt_texts(
    items: pd.DataFrame, prompts: dict[str, str], ids: list[str]
) -> list[str]:
    """Every item's text for the first prompt, then for the second, and so on."""
    columns = {str(name): column for name, column in items.items()}
    columns.setdefault("item_id", pd.Series(ids, dtype=object))
    split = [
        templates.split(prompt_id, template, columns)
        for prompt_id, template in prompts.items()
    ]
    return [text for pieces in split for text in templates.fill(pieces, columns, ids)]


def _carried(items: pd.DataFrame, item_id: Hashable | None) -> pd.DataFrame:
    """The item columns that the design keeps, renamed where the design or its results need the name."""
    dropped = ["text", "item_id"] if item_id in (None, "item_id") else ["text"]
    kept = items.drop(columns=dropped, errors="ignore")
    renamed = {}
    for name in kept.columns.intersection([*DESIGN, *RESULTS]):
        renamed[name] = f"item_{name}"
        while renamed[name] in kept.columns:
            renamed[name] = f"item_{renamed[name]}"
    return kept.rename(columns=renamed)
