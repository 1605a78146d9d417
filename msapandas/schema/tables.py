"""Tables of attempts, as stores and runs pass them around.

They are frames with the STORED columns and a plain index. Their text is held by Arrow
on every version of pandas, which keeps it exact and small at millions of rows. A
"place" is the number of a row, and -1 is none.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from msapandas.schema.columns import EMPTY_RESPONSE, KEY, NUMBERS, STORED, TEXT
from msapandas.schema.groups import Ints

type Mask = NDArray[np.bool_]

SCHEMA = pa.schema([(name, NUMBERS.get(name, "large_string")) for name in STORED])
ARROW_TEXT = pd.StringDtype("pyarrow")


class Attempt(NamedTuple):
    """One row of a store."""

    timestamp: str | None
    block: int
    position: int
    item_id: str
    prompt_id: str
    model_id: str
    rep: int
    model: str
    prompt_hash: str | None
    response: str | None
    value: str | None
    latency_s: float | None
    error: str | None
    meta: str | None


def from_arrow(table: pa.Table) -> pd.DataFrame:
    types = {pa.large_string(): ARROW_TEXT}
    frame: pd.DataFrame = table.to_pandas(types_mapper=types.get, ignore_metadata=True)
    return frame


def to_arrow(table: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(table, SCHEMA, preserve_index=False, nthreads=1)


def rows_to_arrow(rows: Sequence[tuple[Any, ...]]) -> pa.Table:
    return sharing_text(pa.Table.from_struct_array(pa.array(rows, pa.struct(SCHEMA))))


def sharing_text(table: pa.Table) -> pa.Table:
    """With no parser the value is the response, which need not be held twice."""
    if table["value"].equals(table["response"]):
        return table.set_column(STORED.index("value"), "value", table["response"])
    return table


def from_attempts(attempts: Sequence[Attempt]) -> pd.DataFrame:
    return from_arrow(rows_to_arrow(attempts))


def to_attempts(table: pd.DataFrame) -> list[Attempt]:
    return [Attempt(**row) for row in to_arrow(table).to_pylist()]


def joined(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The rows of all `tables`, without a copy of their text."""
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else from_attempts([])


def for_users(table: pd.DataFrame) -> pd.DataFrame:
    """With the text dtype of results."""
    return table.astype({name: TEXT for name in table if name not in NUMBERS})


def where(condition: "pd.Series[Any]") -> Mask:
    """A condition as a NumPy mask, with missing as false."""
    return condition.to_numpy(dtype=bool, na_value=False, copy=True)


def keep(table: pd.DataFrame, rows: Mask) -> pd.DataFrame:
    """The `rows` of `table`, without a copy if that is all of them."""
    return table if rows.all() else table[rows].reset_index(drop=True)


def answered(table: pd.DataFrame) -> Mask:
    return where(table["response"].notna() & table["error"].isna())


def finished(table: pd.DataFrame) -> Mask:
    return where(table["response"].notna() | table["error"].notna())


def restore_missing(table: pd.DataFrame) -> pd.DataFrame:
    """Undo what CSV writers and `fillna("")` do: make "" missing, and the reverse."""
    # No run writes an empty error, and none gives an error row a value.
    has_error_text = where(table["error"].notna())
    for name in ("timestamp", "prompt_hash", "response", "value", "error", "meta"):
        blank = where(table[name] == "")
        if name in ("response", "value"):
            blank &= has_error_text
        if blank.any():
            table[name] = table[name].mask(blank)
    if has_error_text.any():
        was_empty = where(table["error"].str.startswith(EMPTY_RESPONSE))
        if was_empty.any():
            table["response"] = table["response"].mask(was_empty, "")
    return table


def match(rows: pd.DataFrame, among: pd.DataFrame, names: list[str]) -> Ints:
    """For each of `rows`, the place of a row in `among` with the same `names`."""
    if rows.empty or among.empty:
        return np.full(len(rows), -1)
    places = among[names].assign(place=np.arange(len(among))).drop_duplicates(names)
    merged = rows[names].merge(places, on=names, how="left")
    return merged["place"].fillna(-1).to_numpy(dtype=np.intp, copy=True)


def describe_call(table: pd.DataFrame, place: int | np.integer[Any]) -> str:
    (row,) = table[KEY].iloc[[int(place)]].to_dict("records")
    return ", ".join(f"{name} {value!r}" for name, value in row.items())
