"""Calls and their results as Arrow tables, which stay exact and quick at millions of rows."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.columns import EMPTY_RESPONSE, KEY, NUMBERS, STORED, TEXT

Indices: TypeAlias = npt.NDArray[np.intp]
Mask: TypeAlias = npt.NDArray[np.bool_]
Row: TypeAlias = tuple[Any, ...]  # One attempt at one call: a value for each of the STORED columns.

SCHEMA = pa.schema([(name, NUMBERS.get(name, "large_string")) for name in STORED])


def from_rows(rows: Sequence[Row]) -> pa.Table:
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(SCHEMA)))


def to_rows(table: pa.Table) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def to_frame(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(types_mapper={pa.large_string(): TEXT}.get, ignore_metadata=True)
    return frame


def where(condition: pa.ChunkedArray) -> Mask:
    """A condition as a NumPy mask, with missing as false."""
    return np.asarray(pc.fill_null(condition, False), dtype=bool)


def answered(table: pa.Table) -> Mask:
    return where(table["response"].is_valid()) & where(table["error"].is_null())


def finished(table: pa.Table) -> Mask:
    return where(table["response"].is_valid()) | where(table["error"].is_valid())


def restore_missing(table: pa.Table) -> pa.Table:
    """Undo what CSV writers and `fillna("")` do: the one makes "" missing, the other the reverse."""
    filled = where(pc.equal(table["error"], ""))  # No run writes that.
    failed = where(pc.not_equal(table["error"], ""))
    for name in ("timestamp", "prompt_hash", "response", "value", "error", "meta"):
        blank = where(pc.equal(table[name], ""))
        if name in ("response", "value"):
            blank &= filled | failed
        if blank.any():
            table = table.set_column(STORED.index(name), name, pc.if_else(blank, None, table[name]))
    if (empty := where(pc.starts_with(table["error"], EMPTY_RESPONSE))).any():
        table = table.set_column(
            STORED.index("response"), "response", pc.if_else(empty, "", table["response"])
        )
    return table


def group_codes(table: pa.Table, names: Iterable[str]) -> Indices:
    """A number for each row, counting from 0, that is shared by the rows that agree on `names`."""
    codes, most = np.zeros(len(table), dtype=np.int64), 1
    for name in names:
        encoded = table[name].combine_chunks().dictionary_encode(null_encoding="encode")
        if (most := most * len(encoded.dictionary)) >= 2**63:
            codes, most = pd.factorize(codes)[0].astype(np.int64), len(table) * len(encoded.dictionary)
        codes = codes * len(encoded.dictionary) + encoded.indices.to_numpy()
    return pd.factorize(codes)[0]


def distinct(table: pa.Table) -> list[dict[str, Any]]:
    """The different rows, in the order of their `group_codes`."""
    firsts = ~pd.Index(group_codes(table, table.column_names)).duplicated()
    return list(table.filter(firsts).to_pylist())


def lookup(rows: pa.Table, among: pa.Table, names: list[str]) -> Indices:
    """For each of `rows`, the place of a row in `among` that agrees with it on `names`, or -1."""
    if not len(rows) or not len(among):
        return np.full(len(rows), -1)
    codes = group_codes(pa.concat_tables([rows.select(names), among.select(names)]), names)
    places = np.full(len(codes), -1)
    places[codes[len(rows) :]] = np.arange(len(among))
    return places[codes[: len(rows)]]


def is_latest(attempts: pa.Table) -> Mask:
    """Which attempts stand for their call: the last answer or, failing that, the last error."""
    order = np.argsort(answered(attempts), kind="stable")
    latest = np.zeros(len(attempts), dtype=bool)
    latest[order] = ~pd.Index(group_codes(attempts, KEY)[order]).duplicated(keep="last")
    return latest


def describe_call(table: pa.Table, place: int) -> str:
    return ", ".join(f"{name} {table[name][int(place)].as_py()!r}" for name in KEY)
