"""The one definition of column names, keys and dtypes."""

from collections.abc import Iterable

import pandas as pd

KEY = ["block", "item_id", "prompt_id", "model_id", "rep"]
DESIGN = [
    "block",
    "position",
    "item_id",
    "prompt_id",
    "model_id",
    "rep",
    "prompt",
    "model",
]
RESULTS = [
    "timestamp",
    "prompt_hash",
    "response",
    "value",
    "latency_s",
    "error",
    "meta",
]
IDENTITY = [name for name in DESIGN if name != "prompt"]
STORED = ["timestamp", *IDENTITY, *RESULTS[1:]]
CELL = ["item_id", "prompt_id", "model_id"]

# A design with factors says in these how each call is made. Each holds JSON as text, so
# that it survives Parquet and CSV, and no item column can be mistaken for one.
EARLIER_TURNS = "msa_turns"  # The messages before `prompt`: [{"role", "content"}, ...].
REQUEST_SETTINGS = "msa_settings"  # The request's fields: {name: value}.
SHOWN_LABELS = "msa_rotation"  # {label as shown: its label in rotation 0}, in order.
INSTRUCTIONS = [EARLIER_TURNS, REQUEST_SETTINGS, SHOWN_LABELS]

TEXT = pd.StringDtype()
NUMBERS = {
    "block": "int64",
    "position": "int64",
    "rep": "int64",
    "latency_s": "float64",
}

EMPTY_RESPONSE_KIND = "EmptyResponse"
# How the `error` begins that stands beside the response "".
EMPTY_RESPONSE = f"{EMPTY_RESPONSE_KIND}: the backend returned empty text"


def require(frame: pd.DataFrame, columns: Iterable[str], method: str, fix: str) -> None:
    """Raise unless `frame` has every one of `columns`."""
    if absent := [name for name in columns if name not in frame.columns]:
        raise ValueError(
            f"msa.{method}() needs the columns {absent}, which this frame lacks. {fix}"
        )
