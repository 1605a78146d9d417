"""Asking a backend once, here or on a worker, and turning whatever it does into plain data."""

import inspect
import time
from collections.abc import Mapping, Sized
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msapandas.backends.base import ATTEMPT, Ask, Attempt, CallFailed, Stop
from msapandas.schema.columns import EMPTY_RESPONSE
from msapandas.schema.text import describe, is_missing

MAPPINGS = (dict, Mapping)  # dict is far quicker to recognise.

Reply: TypeAlias = tuple[
    str | None, dict[Any, Any], str | None, float
]  # Text, meta, error and latency.


def ask(backend: Ask, row: dict[str, Any], stop: Stop) -> Reply:
    attempt = Attempt(stop)
    token = ATTEMPT.set(attempt)
    try:
        returned = backend(row["prompt"], row["model"], row)
        latency = time.perf_counter() - attempt.started
        text, meta, problem = _unpack(returned)
        return text, meta, problem, latency
    except Exception as error:
        kept = error.meta if isinstance(error, CallFailed) else None
        return None, kept or {}, describe(error), time.perf_counter() - attempt.started
    finally:
        ATTEMPT.reset(token)


def _unpack(returned: Any) -> tuple[str | None, dict[Any, Any], str | None]:
    text, meta = returned, {}
    if isinstance(returned, MAPPINGS) and ("text" in returned or "meta" in returned):
        text, given = returned.get("text"), returned.get("meta")
        meta = (
            dict(given)
            if isinstance(given, MAPPINGS)
            else {}
            if is_missing(given)
            else {"value": given}
        )
    if type(text) is str and text:
        return text, meta, None
    if isinstance(text, list | tuple | np.ndarray | pd.Series) and len(text) == 1:
        (text,) = text
    if isinstance(text, bytes):
        text = text.decode(errors="surrogateescape")
    if isinstance(text, str):
        return str.__str__(text), meta, None if text else EMPTY_RESPONSE
    if is_missing(text) or (isinstance(text, Sized) and not len(text)):
        return None, meta, "EmptyResponse: the backend returned no text"
    if isinstance(text, Number | np.bool_):
        return str(text), meta, None
    if inspect.iscoroutine(text):
        text.close()
        return (
            None,
            meta,
            "TypeError: the backend is async, and was never awaited. Give a plain function.",
        )
    # It may have been paid for, so it is kept.
    kind = type(text).__name__
    error = f"TypeError: the backend returned a {kind}, kept in meta. Return text, or a mapping with 'text'."
    return None, meta | {"returned": text}, error
