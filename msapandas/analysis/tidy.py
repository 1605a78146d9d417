"""A typed copy of a study, for other statistics tools."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa

from msapandas.analysis.fields import Objects, find_objects
from msapandas.analysis.scale import Levels, read_scale
from msapandas.analysis.study import RUN_FIRST
from msapandas.schema.columns import TEXT, require
from msapandas.schema.levels import checked_levels
from msapandas.schema.meta.spread import as_text, column_name, spread, typed_array

type Column = pd.Series[Any]


def tidy(frame: pd.DataFrame, levels: Levels, numeric: bool) -> pd.DataFrame:
    require(frame, ["value"], "tidy", RUN_FIRST)
    if levels is not None:  # An iterator would serve only the first field.
        levels = checked_levels(levels, ordered=True)
    names = _distinct(map(as_text, frame.columns))
    columns = {
        name: frame.iloc[:, i].reset_index(drop=True) for i, name in enumerate(names)
    }
    if objects := find_objects(columns["value"]):
        _add_fields(columns, objects, levels, numeric)
    else:
        columns["value"] = _on_scale(columns["value"], levels, numeric)
    if "timestamp" in columns:
        columns["timestamp"] = _datetimes(columns["timestamp"])
    if "meta" in columns:
        _add_meta(columns)

    table = pd.DataFrame({name: _writable(column) for name, column in columns.items()})
    table.index = frame.index
    if frame.index.nlevels == 1 and frame.index.dtype == object:
        labels = _writable(frame.index.to_series())
        table.index = pd.Index(labels, name=frame.index.name)
    return table


def _add_fields(
    columns: dict[str, Column], objects: Objects, levels: Levels, numeric: bool
) -> None:
    for field in objects.names:
        name = as_text(f"value_{field}")
        values = typed_array(objects.field(field)).take(objects.codes)
        column = _on_scale(pd.Series(values, name=name), levels, numeric)
        # A frame that was tidied before has this very column already.
        if name not in columns or not column.equals(columns[name]):
            _add(columns, name, column)


def _add_meta(columns: dict[str, Column]) -> None:
    meta = spread(columns["meta"])
    if meta.is_whole:
        del columns["meta"]
    for path, values in meta.columns.items():
        _add(columns, column_name(path), pd.Series(values))


def _add(columns: dict[str, Column], name: str, column: Column) -> None:
    """Add `column`, with underscores after its name if that is taken."""
    while name in columns:
        name += "_"
    columns[name] = column


def _on_scale(values: Column, levels: Levels, numeric: bool) -> Column:
    if levels is None and not numeric:
        return values
    scale = read_scale(values, levels)
    if numeric:
        return pd.Series(scale.by_row(scale.scores("numeric=True")))
    labels = pd.Index(scale.labels)
    return pd.Series(pd.Categorical.from_codes(scale.codes, labels, ordered=True))


def _datetimes(stamps: Column) -> Column:
    if stamps.notna().any() and not pd.api.types.is_string_dtype(stamps.dropna()):
        return stamps
    kind = pa.timestamp("ms", "UTC")
    try:  # Arrow is many times faster than pandas, but reads fewer forms.
        times: Column = pa.array(stamps.astype(TEXT)).cast(kind).to_pandas()
    except pa.ArrowException:
        times = pd.to_datetime(stamps, utc=True, format="ISO8601", errors="coerce")
    unread = stamps[times.isna() & stamps.notna()]
    if len(unread):
        raise ValueError(
            f"Column 'timestamp' holds {unread.iloc[0]!r}, which is not an ISO 8601 "
            "time such as '2025-01-31T09:30:00Z'. Convert the column with "
            "pd.to_datetime, or rename it."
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


def _writable(column: Column) -> Column:
    """`column`, turned to text if Parquet can't hold it as it is."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if isinstance(column.dtype, pd.CategoricalDtype):
        if _fits_parquet(column.cat.categories):
            return column
        texts = _distinct(map(as_text, column.cat.categories))
        return column.cat.rename_categories(texts)
    is_complex = column.dtype.kind == "c"
    if is_complex or (column.dtype == object and not _fits_parquet(column)):
        return column.map(as_text, na_action="ignore").astype(TEXT)
    return column


def _fits_parquet(values: "pd.Series[Any] | pd.Index[Any]") -> bool:
    import pyarrow.parquet as pq

    if pd.api.types.infer_dtype(values) == "string":
        # Long prompts repeat, and one copy of each is trial enough.
        values = pd.Index(list(set(values.tolist())), dtype=object)
    try:
        table = pa.table({"values": pa.array(values, from_pandas=True)})
        pq.write_table(table, pa.MockOutputStream())
    except OverflowError, TypeError, ValueError, pa.ArrowException:
        return False
    return True
