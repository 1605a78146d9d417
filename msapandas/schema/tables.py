"""Calls and their results as Arrow tables, which stay exact and quick at millions of rows."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.schema.columns import EMPTY_RESPONSE, KEY, NUMBERS, STORED, TEXT

Indices: TypeAlias = npt.NDArray[np.intp]
Mask: TypeAlias = npt.NDArray[np.bool_]
Row: TypeAlias = tuple[
    Any, ...
]  # One attempt at one call: a value for each of the STORED columns.

SCHEMA = pa.schema([(name, NUMBERS.get(name, "large_string")) for name in STORED])


def from_rows(rows: Sequence[Row]) -> pa.Table:
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(SCHEMA)))


def to_rows(table: pa.Table) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def to_frame(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(
        types_mapper={pa.large_string(): TEXT}.get, ignore_metadata=True
    )
    return frame


def where(condition: pa.ChunkedArray) -> Mask:
    """A condition as a NumPy mask, with missing as false."""
    return np.asarray(pc.fill_null(condition, False), dtype=bool)


def keep(table: pa.Table, rows: Mask) -> pa.Table:
    """`table.filter`, without its copy when that keeps every row."""
    return table if rows.all() else table.filter(rows)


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
            table = table.set_column(
                STORED.index(name), name, pc.if_else(blank, None, table[name])
            )
    if (empty := where(pc.starts_with(table["error"], EMPTY_RESPONSE))).any():
        table = table.set_column(
            STORED.index("response"),
            "response",
            pc.if_else(empty, "", table["response"]),
        )
    return table


def group_codes(table: pa.Table, names: Iterable[str]) -> Indices:
    """A number for each row, small enough to index by, that the rows which agree on `names` share."""
    codes, most = np.zeros(len(table), dtype=np.intp), 1
    for name in names if len(table) else ():
        chunks = table[name].dictionary_encode(null_encoding="encode").chunks
        codes *= len(chunks[-1].dictionary)
        codes += np.concatenate([chunk.indices for chunk in chunks])
        most *= len(chunks[-1].dictionary)
        if most > 4 * len(
            table
        ):  # A crossed design fills its grid, and is spared this slow step.
            codes, seen = pd.factorize(codes)
            most = len(seen)
    return codes


def distinct(table: pa.Table) -> list[dict[str, Any]]:
    """The different rows, in the order of their `group_codes`."""
    places = _last_places(group_codes(table, table.column_names), 0)
    return list(table.take(places[places >= 0]).to_pylist())


def lookup(
    rows: pa.Table, among: pa.Table, names: list[str], preferred: Mask | None = None
) -> Indices:
    """For each of `rows`, the place of the last row in `among` that agrees with it on `names`, or -1.

    One that is `preferred` beats any that is not.
    """
    if not len(rows) or not len(among):
        return np.full(len(rows), -1)
    codes = group_codes(
        pa.concat_tables([rows.select(names), among.select(names)]), names
    )
    return _last_places(codes, len(rows), preferred)[codes[: len(rows)]]


def is_latest(attempts: pa.Table) -> Mask:
    """Which attempts stand for their call: the last answer or, failing that, the last error."""
    codes = group_codes(attempts, KEY)
    return np.asarray(
        _last_places(codes, 0, answered(attempts))[codes] == np.arange(len(codes))
    )


def _last_places(codes: Indices, start: int, preferred: Mask | None = None) -> Indices:
    """For each code, the last place in `codes[start:]` that has it, or -1."""
    places = np.full(codes.max(initial=-1) + 1, -1)
    places[codes[start:]] = np.arange(len(codes) - start)
    if preferred is not None and not preferred.all():
        places[codes[start:][preferred]] = np.flatnonzero(preferred)
    return places


def describe_call(table: pa.Table, place: int) -> str:
    return ", ".join(f"{name} {table[name][int(place)].as_py()!r}" for name in KEY)
