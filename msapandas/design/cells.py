"""Writing an item's values as a person would, for a model to read."""

import json
import math
from collections.abc import Mapping
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from msapandas.schema.ids import scalars
from msapandas.schema.text import is_missing

FLOATS = (float, np.floating)
SEQUENCES = (list, tuple, np.ndarray, pd.Series, pd.Index)
SETS = (set, frozenset)
COLLECTIONS = (Mapping, *SEQUENCES, *SETS)
LARGEST_EXACT_WHOLE = 2.0**53  # Above this, a float is whole by rounding alone.


def as_written(column: "pd.Series[Any]") -> "pd.Series[str]":
    """The text for each value of a column that has none missing.

    `.0` and `00:00:00` are left off only if they say nothing in the whole column, so
    that 4.0 beside 4.5, or midnight among other times, is written like its neighbours.
    """
    if pd.api.types.is_string_dtype(column) and isinstance(column.iloc[0], str):
        return column
    if column.dtype.kind == "M":
        # Timestamps are slow to make and dates repeat, so each is written once.
        places, distinct = column.factorize()
        return _texts(distinct.tolist()).take(places)
    return _texts(list(scalars(column)))


def _texts(values: list[Any]) -> "pd.Series[Any]":
    if all(_is_whole(value) for value in values if isinstance(value, FLOATS)):
        values = [int(v) if isinstance(v, FLOATS) else v for v in values]
    if all(_is_midnight(value) for value in values if isinstance(value, datetime)):
        values = [v.date() if isinstance(v, datetime) else v for v in values]
    texts: pd.Series[Any] = pd.Series(map(_text, values), dtype=object)
    return texts


def _is_whole(value: Any) -> bool:
    return float(value).is_integer() and abs(float(value)) <= LARGEST_EXACT_WHOLE


def _is_midnight(value: datetime) -> bool:
    return value.time() == time.min


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, COLLECTIONS):
        return json.dumps(_for_json(value), ensure_ascii=False)
    return str(value)


def _for_json(value: Any) -> Any:
    """Parquet gives NumPy arrays for lists, at any depth, and `str` shortens those."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {_text(key): _for_json(inner) for key, inner in value.items()}
    if isinstance(value, SEQUENCES):
        return [_for_json(inner) for inner in value]
    if isinstance(value, SETS):
        return [_for_json(inner) for inner in sorted(value, key=str)]
    if is_missing(value):
        return None
    if isinstance(value, FLOATS) and math.isfinite(value):
        return float(str(value))  # By way of text, a float32's 0.1 stays 0.1.
    if isinstance(value, datetime | np.datetime64):
        moment = pd.Timestamp(value)
        return str(moment.date() if _is_midnight(moment) else moment)
    if isinstance(value, np.timedelta64):
        return str(pd.Timedelta(value))
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    return _text(value)
