"""Giving the rows that were read from a file the store's types."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from msapandas.schema.columns import KEY, NUMBERS
from msapandas.schema.tables import SCHEMA, restore_missing, where
from msapandas.stores.base import Store

PATTERNS = {
    "int64": r"^\d{1,15}(\.0*)?$",
    "float64": r"^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$|^$",
}


def conform(
    store: Store,
    table: pa.Table,
    place: Callable[[int], str] = lambda row: f"row {row + 1}",
) -> pa.Table:
    """The stored columns of `table`. Raises, with the `place` of the row, if one can't be what it should."""
    columns = []
    for field in SCHEMA:
        column = table[field.name]
        if field.name in (*KEY, "position") and column.null_count:
            row = int(where(column.is_null()).argmax())
            raise store.damaged(
                f"at {place(row)}, {field.name} is empty or unreadable (pandas drops an id such as NA)"
            )
        if field.name in ("response", "value") and _is_retyped(column):
            raise store.damaged(
                f"another program has turned the text of {field.name} into {column.type}"
            )
        try:
            columns.append(column.cast(field.type))
        except pa.ArrowException as error:
            if field.name not in NUMBERS:
                raise store.not_a_store(
                    f"its column {field.name} is not text ({error})"
                ) from None
            text = column.cast(pa.large_string())
            odd = where(
                pc.invert(pc.match_substring_regex(text, PATTERNS[NUMBERS[field.name]]))
            )
            if odd.any():
                row = int(odd.argmax())
                raise store.damaged(
                    f"at {place(row)}, {field.name} is {text[row].as_py()!r}, not a number"
                ) from None
            # Saved again by another program: 1.0 for 1, or "" for missing.
            columns.append(
                pc.if_else(pc.equal(text, ""), None, text)
                .cast("float64")
                .cast(field.type)
            )
    return restore_missing(pa.table(columns, schema=SCHEMA))


def _is_retyped(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_primitive(column.type) and column.null_count < len(column))
