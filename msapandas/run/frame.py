"""Reading calls and results out of the user's frame, and writing results back."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from msapandas.arguments import some
from msapandas.schema import tables
from msapandas.schema.columns import DESIGN, KEY, NUMBERS, RESULTS, TEXT, require
from msapandas.schema.groups import Ints, group_codes
from msapandas.schema.ids import as_ids
from msapandas.schema.prompts import prompt_hash
from msapandas.schema.tables import Mask, describe_call, finished, where
from msapandas.schema.text import to_text

SMALLEST_CHUNK = 2000
MOST_CHUNKS = 50
MAX_EXACT_WHOLE = 2**53


def read_calls(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame's rows as a table, whatever merging or saving made of their types."""
    _check_design(frame)
    columns = [_column(frame, field) for field in tables.SCHEMA]
    calls = tables.from_arrow(pa.table(columns, schema=tables.SCHEMA))
    repeats = pd.Index(group_codes(calls, KEY)).duplicated()
    if repeats.any():
        raise ValueError(
            f"The frame has duplicate calls, {repeats.sum()} in all, such as "
            f"{describe_call(calls, repeats.argmax())}. Use .drop_duplicates({KEY}), "
            "or give the copies another rep or block."
        )
    return tables.restore_missing(calls)


def has_own_values(frame: pd.DataFrame) -> bool:
    """Whether its values are those of `run` or `parse`, or the user's edit of those.

    Saving as CSV and `tidy()` spoil values, and show it in the other columns' types.
    """
    types = [
        frame.dtypes.get(name)
        for name in ("timestamp", "prompt_hash", "response", "meta")
    ]
    are_text = [
        isinstance(kind, pd.StringDtype) and kind.na_value is pd.NA for kind in types
    ]
    return "value" in frame and all(are_text)


def check_exact(frame: pd.DataFrame, calls: pd.DataFrame, relied_on: Mask) -> None:
    """Raise if a row that only the frame speaks for is not as a run left it."""
    relied_on = relied_on & where(calls["error"].isna())
    was_run = relied_on & where(calls["prompt_hash"].notna())
    has_result = relied_on & finished(calls)
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    is_numeric = kinds.get("response", "O") in "biuf"
    is_tidy = kinds.get("timestamp") == "M"
    signs = {
        "has neither response nor error, though it was run": was_run & ~has_result,
        "has a number, not text, as its response": has_result & is_numeric,
        "has been through tidy()": has_result & is_tidy,
    }
    for sign, rows in signs.items():
        if rows.any():
            raise ValueError(
                f"The row for {describe_call(calls, rows.argmax())} {sign}, and no "
                "store has the original. Resume with the store, or from the frame as "
                "run() left it. A merge can rename columns, and read_csv needs "
                "dtype=str, keep_default_na=False. To ask a row again, clear all its "
                "result columns."
            )


def write_column(frame: pd.DataFrame, name: str, column: "pd.Series[Any]") -> None:
    """By position, which never warns, and never reaches a slice's parent."""
    values: Any = column.to_numpy() if name in NUMBERS else column.astype(TEXT).array
    if name in frame.columns:
        frame.isetitem(list(frame.columns).index(name), values)
    else:
        frame.insert(len(frame.columns), name, values)


def in_chunks(places: Ints) -> Iterator[Ints]:
    # Taking from a column in many pieces, as after a concat, costs its whole length.
    size = max(SMALLEST_CHUNK, len(places) // MOST_CHUNKS)
    return (places[start : start + size] for start in range(0, len(places), size))


def prompt_hashes(frame: pd.DataFrame, places: Ints) -> "pd.Series[str]":
    hash_of = cache(prompt_hash)  # Replicates and models share their prompts.
    hashes: list[str] = []
    for chunk in in_chunks(places):
        hashes += map(hash_of, frame["prompt"].iloc[chunk].tolist())
    return pd.Series(hashes, dtype=tables.ARROW_TEXT)


def _check_design(frame: pd.DataFrame) -> None:
    fix = (
        "Make a design with items.msa.design(...), or undo the set_index() or merge "
        "that hid them."
    )
    require(frame, DESIGN, "run", fix)
    names = list(frame.columns)
    if twice := [name for name in (*DESIGN, *RESULTS) if names.count(name) > 1]:
        raise ValueError(
            f"The frame has more than one column named {some(twice)}. Rename or drop "
            "the others."
        )
    if not len(frame):
        raise ValueError(
            "The design is empty, so there is nothing to run. Check the filter that "
            "made it."
        )
    has_run = "prompt_hash" in names or ("response" in names and "error" in names)
    taken = (
        []
        if has_run
        else [name for name in RESULTS if name in names and frame[name].notna().any()]
    )
    if taken:
        raise ValueError(
            f"run() would overwrite the column {some(taken)}, which no run made. "
            "Rename or drop it."
        )
    prompts = frame["prompt"]
    if prompts.dtype == "category":
        prompts = prompts.astype(object)
    if prompts.isna().any() or pd.api.types.infer_dtype(prompts) != "string":
        raise ValueError(
            "The column 'prompt' must be text in every row. Drop or fill the rows "
            "where it is not."
        )


def _column(frame: pd.DataFrame, field: pa.Field) -> pa.Array:
    if field.name not in frame:
        return pa.nulls(len(frame), field.type)
    column = frame[field.name]
    if field.name in NUMBERS:
        return _numbers(column).cast(field.type)
    if field.name in DESIGN:
        return as_ids(column, f"The column {field.name!r}")
    is_text = isinstance(column.dtype, pd.StringDtype)
    return pa.array(column if is_text else map(to_text, column.tolist()), field.type)


def _numbers(column: "pd.Series[Any]") -> pa.Array:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    is_whole = (
        (numbers >= 0) & (numbers < MAX_EXACT_WHOLE) & (numbers == np.floor(numbers))
    )
    if column.name in DESIGN and not is_whole.all():
        raise ValueError(
            f"The column {column.name!r} must hold whole numbers, but has "
            f"{some(column[~is_whole])}."
        )
    return pa.array(numbers, from_pandas=True)
