"""A user's own `f(prompt, model, row)` as a backend."""

import inspect
from collections.abc import Mapping, Sized
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from msapandas.backends.failures import Failure
from msapandas.backends.protocol import Ask, Backend, CallFailed, Row
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request, text_in
from msapandas.backends.secrets import Secrets
from msapandas.backends.stop import Stop
from msapandas.schema.columns import EARLIER_TURNS
from msapandas.schema.text import is_missing


def as_backend(function: Ask) -> Backend:
    """A built-in backend stays itself, also inside a `partial` that adds nothing."""
    while isinstance(function, partial) and not (function.args or function.keywords):
        function = function.func
    return function if isinstance(function, Backend) else Function(function)


class Function(Backend):
    simulated = None

    def __init__(self, function: Ask) -> None:
        self._function = function

    def ask(self, request: Request, stop: Stop) -> Reply:
        row = self.build(request)
        row.stop = stop
        reply = self.attempt(row)
        reply.latency_s = max((reply.latency_s or 0) - row.waited_s, 0)
        return reply

    def build(self, request: Request) -> Row:
        row = Row(request.row)
        row.update(request.settings)
        row["prompt"] = str(request.prompt)
        if text_in(row, EARLIER_TURNS):
            last = {"role": "user", "content": row["prompt"]}
            row["messages"] = [*map(dict, request.turns), last]
        return row

    def send(self, payload: Row) -> Any:
        return self._function(payload["prompt"], payload["model"], payload)

    def read(self, received: Any) -> Reply:
        if isinstance(received, Mapping) and ("text" in received or "meta" in received):
            return _reply(received.get("text"), _meta(received.get("meta")))
        return _reply(received, {})

    def read_error(self, error: Exception) -> Reply:
        if isinstance(error, CallFailed):
            return error.reply
        failure = super().read_error(error).failure
        assert failure
        failure.message = Secrets().from_error(failure.message)
        # The function may have put its own exception in place of a backend's.
        cause = error.__cause__ or error.__context__
        if isinstance(cause, CallFailed) and cause.reply.failure:
            failure.exhausted = cause.reply.failure.exhausted
        return Reply(failure=failure)


def _meta(given: Any) -> dict[Any, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    return {} if is_missing(given) else {"value": given}


def _reply(text: Any, meta: dict[Any, Any]) -> Reply:
    if isinstance(text, list | tuple | np.ndarray | pd.Series) and len(text) == 1:
        (text,) = text
    if isinstance(text, bytes):
        text = text.decode(errors="surrogateescape")
    if isinstance(text, str):
        # A subclass, such as an enum, as its text.
        return Reply(str.__str__(text), meta)
    if is_missing(text) or (isinstance(text, Sized) and not len(text)):
        return Reply(None, meta)
    if isinstance(text, Number | np.bool_):
        return Reply(str(text), meta)
    if inspect.iscoroutine(text):
        text.close()
        message = "the backend is async, and was never awaited. Give a plain function."
        return Reply(None, meta, Failure(message, kind="TypeError"))
    # It may have been paid for, so it is kept.
    message = (
        f"the backend returned a {type(text).__name__}, kept in meta. "
        "Return text, or a mapping with 'text'."
    )
    return Reply(None, meta | {"returned": text}, Failure(message, kind="TypeError"))
