"""Ids are text, and the same text whichever dtype they arrive in."""

import re
from collections.abc import Container, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.arguments import some

ROTATION_LEVEL = re.compile(
    r"\[rotation=\d+\]$|,rotation=\d+(?=[,\]])|(?<=\[)rotation=\d+,"
)


def as_id(value: object) -> str:
    """`7` and `7.0` give "7", and "007" stays. "/" joins the levels of a MultiIndex."""
    if isinstance(value, tuple):
        return "/".join(map(as_id, value))
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def id_among(given: str, known: Container[str]) -> str | None:
    """`given` if it is known, else its known plain id, as "gpt" for "gpt[seed=1]"."""
    if given in known:
        return given
    brackets = [place for place, mark in enumerate(given) if mark == "["]
    plain_ids = [given[:place] for place in reversed(brackets) if given.endswith("]")]
    return next((plain for plain in plain_ids if plain in known), None)


def without_rotation(prompt_id: object) -> str:
    return ROTATION_LEVEL.sub("", str(prompt_id))


def scalars(column: "pd.Series[Any]") -> Iterable[Any]:
    """The values, ready to print. `tolist` alone would spoil a float32's 0.1."""
    return column.to_numpy() if column.dtype.kind == "f" else column.tolist()


def as_ids(column: "pd.Series[Any]", name: str) -> pa.Array:
    """`column` as Arrow text. Raises if an id is missing or empty."""
    missing = column.isna().to_numpy()
    if not missing.any():
        is_text = pd.api.types.infer_dtype(column) == "string"
        ids = pa.array(
            column if is_text else map(as_id, scalars(column)), pa.large_string()
        )
        missing = np.asarray(pc.equal(ids, ""))
    if missing.any():
        raise ValueError(
            f"{name} is missing in {missing.sum()} of the rows (index "
            f"{some(column.index[missing])}). Fill it in, or drop those rows."
        )
    return ids
