"""Turning whatever a backend or parser returns into text that every store can hold."""

import json
import math
from _json import encode_basestring, make_encoder
from collections.abc import Mapping
from datetime import date, time
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

MAX_DEPTH = 50
# The encoder behind json.dumps, which would build it again for each row: a twelfth of a mock run's time.
_encode = make_encoder(
    markers=None,
    default=json.JSONEncoder().default,
    encoder=encode_basestring,
    indent=None,
    key_separator=":",
    item_separator=",",
    sort_keys=False,
    skipkeys=False,
    allow_nan=False,
)


def storable(text: str) -> str:
    """`text` with U+FFFD for each unpaired surrogate, which UTF-8 can't hold."""
    return (
        text
        if text.isascii()
        else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )


def is_missing(value: object) -> bool:
    return value is None or (pd.api.types.is_scalar(value) and bool(pd.isna(value)))


def to_json(value: object) -> str:
    """Valid JSON for any value. NaN becomes null, and an object that JSON lacks becomes its text."""
    try:
        text = "".join(_encode(value, 0))
    except Exception:
        text = "".join(_encode(_plain(value, ()), 0))
    # Surrogates occur only inside JSON strings, where Python's escape for them is JSON's too.
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def to_text(value: object) -> str | None:
    """A parser's result as the `value` column holds it."""
    if type(value) is str:
        return storable(value)
    plain = _plain(value, (), infinite=str)
    if isinstance(plain, float) and plain.is_integer() and abs(plain) < 1e15:
        plain = int(plain)
    if plain is None:
        return None
    return storable(plain) if isinstance(plain, str) else to_json(plain)


def describe(error: BaseException) -> str:
    """An exception's type and message."""
    return storable(f"{type(error).__name__}: {_str(error)}".removesuffix(": "))


def _plain(value: Any, parents: tuple[int, ...], infinite: Any = None) -> Any:
    if id(value) in parents or len(parents) > MAX_DEPTH:
        return "..."
    inside = (*parents, id(value))
    try:
        if isinstance(value, Enum):
            return _plain(value.value, inside)
        if isinstance(value, str):
            return str.__str__(value)
        if is_missing(value):
            return None
        if isinstance(value, float):
            return (
                float(value) if math.isfinite(value) else infinite and infinite(value)
            )
        if isinstance(value, int):
            return (
                value if value.bit_length() < 10_000 else hex(value)
            )  # Python won't print a longer one.
        if isinstance(value, date | time):
            return value.isoformat()
        if isinstance(value, Mapping):
            return {_str(key): _plain(item, inside) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            items = (
                value if isinstance(value, list | tuple) else sorted(value, key=_str)
            )
            return [_plain(item, inside) for item in items]
        if isinstance(value, np.ndarray | np.number | np.bool_ | pd.Series | pd.Index):
            return _plain(
                float(value) if isinstance(value, np.floating) else value.tolist(),
                inside,
            )
        if hasattr(
            value, "model_dump"
        ):  # The providers' clients return pydantic models.
            return _plain(value.model_dump(), inside)
    except Exception:
        pass
    return _str(value)


def _str(value: object) -> str:
    try:
        return str(value)
    except Exception:
        return f"<{type(value).__name__}>"
