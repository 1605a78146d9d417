"""The `meta` column: a JSON object as text."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

CUT_OFF_REASONS = ("length", "max_tokens")


def cut_off(meta: "pd.Series[str]") -> "pd.Series[bool]":
    """Which rows ended at the token limit."""
    pattern = rf'"finish_reason":\s*"(?:{"|".join(CUT_OFF_REASONS)})"'
    return meta.astype("string").str.contains(pattern, na=False).astype(bool)


def from_mock(meta: pa.ChunkedArray) -> pa.ChunkedArray:
    """Which rows the mock answered. It says so in its first field."""
    return pc.fill_null(pc.starts_with(meta, '{"mock":true'), False)
