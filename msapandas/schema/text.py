"""Turning whatever a backend or parser returns into text that every store can hold."""

import json
import math
from collections.abc import Mapping
from datetime import date, time
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

MAX_DEPTH = 50
MAX_INTEGER_BITS = 10_000  # Python refuses to print a much longer one in decimal.
MAX_EXACT_WHOLE = 1e15
ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def storable(text: str) -> str:
    """`text` with U+FFFD for each unpaired surrogate, which UTF-8 can't hold."""
    if text.isascii():
        return text
    mended = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text if mended == text else mended  # A long answer is not held twice.


def is_missing(value: object) -> bool:
    if value is None or isinstance(value, str | int):
        return value is None
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def to_json(value: object) -> str:
    """Valid JSON for any value. NaN becomes null, and an odd object its text."""
    try:
        text = ENCODER.encode(value)
    except Exception:
        text = ENCODER.encode(_plain(value, ()))
    # Surrogates occur only in JSON strings, where Python's escape for them is JSON's.
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def to_text(value: object) -> str | None:
    """A parser's result as the `value` column holds it."""
    if type(value) is str:
        return storable(value)
    if isinstance(value, float | np.floating) and math.isinf(value):
        return str(float(value))
    plain = _plain(value, ())
    if isinstance(plain, float) and plain.is_integer() and abs(plain) < MAX_EXACT_WHOLE:
        plain = int(plain)
    if plain is None:
        return None
    return storable(plain) if isinstance(plain, str) else to_json(plain)


def describe(error: BaseException) -> str:
    """An exception's type and message."""
    return storable(f"{type(error).__name__}: {safe_str(error)}".removesuffix(": "))


def safe_str(value: object) -> str:
    try:
        return str(value)
    except Exception:
        return f"<{type(value).__name__}>"


def _plain(value: Any, parents: tuple[Any, ...]) -> Any:
    """`value` in JSON's own types. `parents` are the containers that it is inside."""
    if len(parents) > MAX_DEPTH or any(value is parent for parent in parents):
        return "..."
    try:
        return _converted(value, (*parents, value))
    except Exception:
        return safe_str(value)


def _converted(value: Any, inside: tuple[Any, ...]) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value, inside)
    if isinstance(value, str):
        return str.__str__(value)
    if is_missing(value):
        return None
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, int):
        return value if value.bit_length() < MAX_INTEGER_BITS else hex(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {safe_str(key): _plain(item, inside) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=safe_str)
    if isinstance(value, list | tuple):
        return [_plain(item, inside) for item in value]
    if isinstance(value, np.ndarray | np.number | np.bool_ | pd.Series | pd.Index):
        return _plain(value.tolist(), inside)
    if hasattr(value, "model_dump"):  # The providers' clients return pydantic models.
        return _plain(value.model_dump(), inside)
    return safe_str(value)
