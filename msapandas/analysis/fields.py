"""Values that are JSON objects, taken apart into their fields."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from msapandas.analysis.scale import NO_VALUE
from msapandas.arguments import show, suggest
from msapandas.schema.columns import TEXT, require
from msapandas.schema.groups import Ints
from msapandas.schema.text import to_text

MAX_FIELDS = 1000  # More keys than this are data, not the names of fields.
READ_FIELDS = (
    "Run the design with msa.parse_fields(...), or read the answers again with "
    ".msa.parse(msa.parse_fields(...))."
)


@dataclass(frozen=True)
class Objects:
    """A column of JSON objects. Rows often share one, so each is decoded once."""

    codes: Ints  # Each row's place in `distinct`.
    distinct: list[dict[str, Any]]  # A missing value is an empty object.
    names: list[str]  # Every key, sorted.

    def field(self, name: str) -> list[Any]:
        """The value of one field in each of the distinct objects."""
        return [fields.get(name) for fields in self.distinct]


def read_objects(column: "pd.Series[Any]") -> Objects:
    """Decode `column`. Raises ValueError if it holds anything but objects."""
    if _may_be_nested(column):
        column = pd.Series(
            map(to_text, column.tolist()), dtype=object, name=column.name
        )
    codes, texts = pd.factorize(column, use_na_sentinel=False)
    distinct = [_decode(text, column.name) for text in texts.tolist()]
    names = sorted({name for fields in distinct for name in fields})
    if len(names) > MAX_FIELDS:
        raise ValueError(
            f"Column {column.name!r} holds {len(names):,} different fields, and the "
            f"limit is {MAX_FIELDS:,}. {READ_FIELDS}"
        )
    return Objects(codes, distinct, names)


def find_objects(column: "pd.Series[Any]") -> Objects | None:
    """Decode `column`, if it holds objects with fields and nothing else."""
    try:
        objects = read_objects(column)
    except ValueError:
        return None
    return objects if objects.names else None


def fields(frame: pd.DataFrame, references: Mapping[str, Any] | None) -> pd.DataFrame:
    require(frame, ["value"], "fields", READ_FIELDS)
    objects = read_objects(frame["value"])
    _check_references(references, frame, objects.names)
    # Before any answer has been read, only the references tell the fields.
    names = objects.names or sorted(references or ())
    if not names:
        raise ValueError(f"No row's value has any fields. {READ_FIELDS}")

    values = [_field_as_text(objects, name) for name in names]
    truths = _references(frame, references, names)
    calls = _make_room(frame)
    table = calls.take(np.repeat(np.arange(len(frame)), len(names)))
    table = table.reset_index(drop=True)
    table["value"] = _interleaved(values)
    place = list(table.columns).index("value")
    field = pd.array(names, TEXT).take(np.tile(np.arange(len(names)), len(frame)))
    table.insert(place, "field", pd.Series(field))
    table.insert(place + 2, "reference", _interleaved(truths))
    return table


def _may_be_nested(column: "pd.Series[Any]") -> bool:
    """Whether it may hold lists or dicts, which can't be hashed."""
    dtype = column.dtype
    if isinstance(dtype, pd.ArrowDtype):
        return bool(pa.types.is_nested(dtype.pyarrow_dtype))
    return bool(pd.api.types.is_object_dtype(dtype))


def _decode(text: Any, column: object) -> dict[str, Any]:
    if pd.isna(text) or text == "":
        return {}
    try:
        decoded = json.loads(text)
    except TypeError, ValueError, RecursionError:
        decoded = None
    if not isinstance(decoded, dict):
        raise ValueError(
            f"Column {column!r} holds {show(text)}, which is not a JSON object. "
            + READ_FIELDS
        )
    return decoded


def _check_references(references: Any, frame: pd.DataFrame, names: list[str]) -> None:
    if references is None:
        return
    if not isinstance(references, Mapping):
        raise TypeError(
            "references must map each field to the column with its true values, such "
            f"as {{'total': 'true_total'}}; got {show(references)}."
        )
    for name, column in references.items():
        if names and name not in names:
            raise ValueError(
                f"references names the field {show(name)}, which no value has. "
                + suggest(name, names)
            )
        if column not in list(frame.columns):
            raise ValueError(
                f"references[{name!r}]={show(column)} is not a column of this frame. "
                f"{suggest(column, frame.columns)} A store has none of the items' "
                "columns: merge them in on 'item_id'."
            )


def _references(
    frame: pd.DataFrame, columns: Mapping[str, Any] | None, names: list[str]
) -> "list[pd.Series[Any]]":
    """For each field, the reference of each call."""
    if columns is None and "reference" in frame:
        whole = find_objects(frame["reference"])
        if whole is not None:
            return [_true_field(whole, name) for name in names]
    columns = columns or {}
    nothing = pd.Series(pd.NA, index=range(len(frame)), dtype=TEXT)
    return [
        _column_as_text(frame[columns[name]]) if name in columns else nothing
        for name in names
    ]


def _make_room(frame: pd.DataFrame) -> pd.DataFrame:
    """Carry the items' own `field` and `reference` as `item_field` and so on."""
    renamed = {}
    for name in ("field", "reference"):
        renamed[name] = f"item_{name}"
        while renamed[name] in frame:
            renamed[name] += "_"
    return frame.rename(columns=renamed)


def _field_as_text(objects: Objects, name: str) -> "pd.Series[Any]":
    texts = pd.array([to_text(value) for value in objects.field(name)], TEXT)
    return pd.Series(texts.take(objects.codes))


def _true_field(records: Objects, name: str) -> "pd.Series[Any]":
    """In a true record, a null says that the item has no such thing."""
    texts = _field_as_text(records, name)
    if texts.isna().all():  # Nobody has labelled this field.
        return texts
    is_named = np.array([name in record for record in records.distinct])
    return texts.mask(texts.isna() & is_named[records.codes], NO_VALUE)


def _column_as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column of references, written as a parser's results are."""
    if _may_be_nested(column):
        return pd.Series([_cell_as_text(cell) for cell in column], dtype=TEXT)
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    if str(column.dtype).lower() == "float32":  # Or 13.1 would be 13.100000381.
        narrow = cells.to_numpy("float32", na_value=np.nan)
        cells = pd.Index(narrow.astype(str).astype(float))
    return pd.Series(pd.array([_cell_as_text(c) for c in cells], TEXT).take(codes))


def _cell_as_text(cell: Any) -> str | None:
    # pandas holds a date as its midnight.
    if isinstance(cell, datetime) and pd.notna(cell) and cell.time() == time():
        return cell.date().isoformat()
    return to_text(cell)


def _interleaved(columns: "list[pd.Series[Any]]") -> Any:
    """The first row of each column, then the second of each, and so on."""
    stacked = pd.concat(columns, ignore_index=True)
    order = np.arange(len(stacked)).reshape(len(columns), -1).T.ravel()
    return stacked.array.take(order)
