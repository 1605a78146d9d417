"""The items: their ids, the text of their columns, and what a design carries along."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import show, some, suggest
from msapandas.design.cells import as_written
from msapandas.design.naming import repeated
from msapandas.schema.columns import TEXT
from msapandas.schema.ids import as_ids

MOST_BYTES_COPIED = 32_000_000


class Items:
    def __init__(self, frame: pd.DataFrame, item_id: Hashable | None) -> None:
        _check_shape(frame)
        self._frame = frame
        self._item_id = item_id
        self.ids = _read_ids(frame, item_id)
        # By the names that templates use.
        self.columns = {str(name): column for name, column in frame.items()}
        self.columns.setdefault("item_id", self.ids)

    def texts(self, names: Iterable[str]) -> "dict[str, pd.Series[str]]":
        """Each item's text for each of the placeholders `names`."""
        return {name: self._text(name) for name in names}

    def carried(self, taken: Collection[str]) -> pd.DataFrame:
        """The columns that the design keeps, renamed where their name is `taken`."""
        dropped = ["text"]
        if self._item_id in (None, "item_id"):
            dropped.append("item_id")
        kept = self._frame.drop(columns=dropped, errors="ignore")
        renamed = {}
        for name in kept.columns.intersection(list(taken)):
            renamed[name] = f"item_{name}"
            while renamed[name] in kept.columns or renamed[name] in taken:
                renamed[name] = f"item_{renamed[name]}"
        return kept.rename(columns=renamed)

    def _text(self, name: str) -> "pd.Series[str]":
        column = self.columns[name]
        missing = np.flatnonzero(column.isna())
        if len(missing):
            raise ValueError(
                f"A template uses {{{name}}}, but that column is missing for the items "
                f"{some(self.ids.iloc[missing])}. Drop them with "
                f".dropna(subset=[{name!r}]), or fill them in."
            )
        try:
            return as_written(column)
        except UnicodeDecodeError as error:
            raise ValueError(
                f"A template uses {{{name}}}, but that column holds bytes that are not "
                f"UTF-8 text: {show(error.object)}. Decode them first."
            ) from None


def share_long_text(carried: pd.DataFrame, rows_per_item: int) -> pd.DataFrame:
    """Store long text as Python strings, which rows share. Arrow would copy each.

    The columns are still `str` or `string`, with the same missing value.
    """
    dtypes = {}
    for name, column in carried.items():
        dtype = column.dtype
        if not isinstance(dtype, pd.StringDtype) or dtype.storage != "pyarrow":
            continue
        if column.array.nbytes * rows_per_item > MOST_BYTES_COPIED:
            dtypes[name] = pd.StringDtype("python", na_value=dtype.na_value)
    return carried.astype(dtypes)


def _check_shape(frame: pd.DataFrame) -> None:
    if frame.empty:
        raise ValueError(
            f"The items frame is empty (shape {frame.shape}). Give it one row for each "
            "item."
        )
    if frame.columns.nlevels > 1:
        raise ValueError(
            "The items' columns have several levels. Give each column a single name "
            "first."
        )
    if twice := repeated(frame.columns):
        raise ValueError(
            f"The items have more than one column named {some(twice)}. Rename or drop "
            "the others."
        )


def _read_ids(frame: pd.DataFrame, item_id: Hashable | None) -> "pd.Series[str]":
    name: Any = "item_id" if item_id is None else item_id
    if isinstance(name, Hashable) and name in frame.columns:
        source = f"The column {name!r}"
        column = frame[name]
    elif name in frame.index.names:
        source = f"The index {name!r}"
        column = frame.index.get_level_values(name).to_series()
    elif item_id is None:
        source = "The index"
        column = frame.index.to_flat_index().to_series()
    else:
        raise ValueError(
            f"item_id={show(item_id)} is not a column of the items. "
            f"{suggest(item_id, frame)}"
        )
    text = as_ids(column, f"item_id ({source.lower()})")
    ids: pd.Series[str] = text.to_pandas(types_mapper=lambda _: TEXT)
    if ids.nunique() < len(ids):
        raise ValueError(
            f"{source} gives each item its item_id, but has duplicates: "
            f"{some(repeated(ids))}. Drop the duplicate rows, or name a column of "
            "unique ids with item_id=."
        )
    return ids
