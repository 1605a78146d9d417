"""A typed copy of a study, for other statistics tools."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa

from msapandas.analysis.scale import Levels, read_scale
from msapandas.analysis.study import RUN_FIRST
from msapandas.schema.columns import TEXT, require
from msapandas.schema.meta.spread import as_text, column_name, spread


def tidy(frame: pd.DataFrame, levels: Levels, numeric: bool) -> pd.DataFrame:
    require(frame, ["value"], "tidy", RUN_FIRST)
    names = _distinct(map(as_text, frame.columns))
    columns = {
        name: frame.iloc[:, i].reset_index(drop=True) for i, name in enumerate(names)
    }
    if numeric or levels is not None:
        columns["value"] = _value(columns["value"], levels, numeric)
    if "timestamp" in columns:
        columns["timestamp"] = _datetimes(columns["timestamp"])
    if "meta" in columns:
        fields, whole = spread(columns["meta"])
        if whole:
            del columns["meta"]
        names = _distinct([*columns, *map(column_name, fields)])[len(columns) :]
        columns |= {
            name: pd.Series(field)
            for name, field in zip(names, fields.values(), strict=True)
        }
    table = pd.DataFrame({name: _writable(column) for name, column in columns.items()})
    table.index = frame.index
    if frame.index.nlevels == 1 and frame.index.dtype == object:
        table.index = pd.Index(
            _writable(frame.index.to_series()), name=frame.index.name
        )
    return table


def _value(values: "pd.Series[Any]", levels: Levels, numeric: bool) -> "pd.Series[Any]":
    scale = read_scale(values, levels)
    if numeric:
        return pd.Series(scale.by_row(scale.scores("numeric=True")))
    return pd.Series(
        pd.Categorical.from_codes(scale.codes, pd.Index(scale.labels), ordered=True)
    )


def _datetimes(stamps: "pd.Series[Any]") -> "pd.Series[Any]":
    if stamps.notna().any() and not pd.api.types.is_string_dtype(stamps.dropna()):
        return stamps
    kind = pa.timestamp("ms", "UTC")
    try:  # Arrow is many times faster than pandas, but reads fewer forms.
        times: pd.Series[Any] = pa.array(stamps.astype(TEXT)).cast(kind).to_pandas()
    except pa.ArrowException:
        times = pd.to_datetime(stamps, utc=True, format="ISO8601", errors="coerce")
    if len(unread := stamps[times.isna() & stamps.notna()]):
        raise ValueError(
            f"Column 'timestamp' holds {unread.iloc[0]!r}, which is not an ISO 8601 time such as "
            "'2025-01-31T09:30:00Z'. Convert the column with pd.to_datetime, or rename it."
        )
    return times


def _distinct(names: Iterable[str]) -> list[str]:
    """`names`, with underscores added to any that came before."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)


def _writable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """`column`, turned to text if Parquet can't hold it as it is."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if isinstance(column.dtype, pd.CategoricalDtype):
        if _fits_parquet(column.cat.categories):
            return column
        return column.cat.rename_categories(
            _distinct(map(as_text, column.cat.categories))
        )
    if column.dtype.kind == "c" or (
        column.dtype == object and not _fits_parquet(column)
    ):
        return column.map(as_text, na_action="ignore").astype(TEXT)
    return column


def _fits_parquet(values: "pd.Series[Any] | pd.Index[Any]") -> bool:
    import pyarrow.parquet as pq

    if pd.api.types.infer_dtype(values) == "string":
        values = pd.Index(
            list(set(values.tolist())), dtype=object
        )  # Long prompts repeat.
    try:
        pq.write_table(
            pa.table({"values": pa.array(values, from_pandas=True)}),
            pa.MockOutputStream(),
        )
    except (OverflowError, TypeError, ValueError, pa.ArrowException):
        return False
    return True
