"""The `meta` column: a JSON object as text."""

import pandas as pd

CUT_OFF_REASONS = ("length", "max_tokens")


def cut_off(meta: "pd.Series[str]") -> "pd.Series[bool]":
    """Which rows ended at the token limit."""
    pattern = rf'"finish_reason":\s*"(?:{"|".join(CUT_OFF_REASONS)})"'
    return meta.astype("string").str.contains(pattern, na=False).astype(bool)
