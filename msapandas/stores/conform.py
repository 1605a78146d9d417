"""Giving the rows that were read from a file the store's types."""

from collections.abc import Callable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.schema.columns import KEY, NUMBERS
from msapandas.schema.tables import SCHEMA, from_arrow, restore_missing, sharing_text
from msapandas.stores.base import Store

# As another program may save them: 1.0 for 1, and "" for missing.
PATTERNS = {
    "int64": r"^\d{1,15}(\.0*)?$",
    "float64": r"^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$|^$",
}


def row_number(row: int, start: int = 0) -> str:
    return f"row {start + row + 1}"


def conform(
    store: Store,
    table: pa.Table,
    place: Callable[[int], str] = row_number,
) -> pd.DataFrame:
    """The stored columns of `table`. `place` names a faulty row for the message."""
    columns = [_column(store, table[field.name], field, place) for field in SCHEMA]
    return restore_missing(from_arrow(sharing_text(pa.table(columns, schema=SCHEMA))))


def _column(
    store: Store, column: pa.ChunkedArray, field: pa.Field, place: Callable[[int], str]
) -> pa.ChunkedArray:
    name = field.name
    if name in (*KEY, "position") and column.null_count:
        row = pc.index(column.is_null(), True).as_py()
        raise store.damaged(
            f"at {place(row)}, {name} is empty or unreadable (pandas drops an id such "
            "as NA)"
        )
    has_values = column.null_count < len(column)
    if (
        name in ("response", "value")
        and has_values
        and pa.types.is_primitive(column.type)
    ):
        raise store.damaged(
            f"another program has turned the text of {name} into {column.type}"
        )
    try:
        return column.cast(field.type)
    except pa.ArrowException as error:
        if name not in NUMBERS:
            raise store.not_a_store(
                f"its column {name} is not text ({error})"
            ) from None

    text = column.cast(pa.large_string())
    is_number = pc.match_substring_regex(text, PATTERNS[NUMBERS[name]])
    if (row := pc.index(is_number, False).as_py()) >= 0:
        raise store.damaged(
            f"at {place(row)}, {name} is {text[row].as_py()!r}, not a number"
        )
    filled = pc.if_else(pc.equal(text, ""), None, text)
    return filled.cast("float64").cast(field.type)
