"""Asking on an executor. It does the scheduling; this process still parses and stores."""

import json
import os
import signal
import threading
import uuid
from concurrent.futures import Executor, wait
from typing import Any

from msapandas.backends.base import POLL_S, Ask, Cancelled, Stop
from msapandas.errors import RunStopped
from msapandas.run.ask import Reply, ask
from msapandas.schema.text import describe, to_json

# On a worker: the first copy of each backend that arrived, so that a model it has loaded, or a
# connection it has opened, lasts from one call to the next.
_KEPT: dict[tuple[str, int], Ask] = {}


class Remote:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._run = (
            uuid.uuid4().hex
        )  # Also keeps Dask from answering with the result of an earlier run.

    def ask(self, backend: Ask, row: dict[str, Any], stop: Stop) -> Reply:
        task = _Task(backend, (self._run, id(backend)), row, stop)
        try:
            future = self._executor.submit(task.run)
            # Dask's futures let a running call be cancelled, which would lose its answer.
            while (
                hasattr(self._executor, "_max_workers")
                and wait([future], POLL_S).not_done
            ):
                if stop.requested and future.cancel():
                    raise Cancelled
            return future.result()
        except Exception as error:
            raise RunStopped(
                f"The executor could not make a call ({describe(error)}). Every answer so far is kept. Check "
                "that its workers are alive and that the backend can be pickled, then run again with "
                "resume=True."
            ) from error


class _Task:
    def __init__(
        self, backend: Ask, name: tuple[str, int], row: dict[str, Any], stop: Stop
    ) -> None:
        self._backend, self._name, self._row, self._stop = backend, name, row, stop
        self._origin = id(self), os.getpid()

    def run(self) -> Reply:
        if self._origin == (
            id(self),
            os.getpid(),
        ):  # A thread pool: nothing was copied.
            return ask(self._backend, self._row, self._stop)
        if threading.current_thread() is threading.main_thread():
            signal.signal(
                signal.SIGINT, signal.SIG_IGN
            )  # A terminal's Ctrl-C reaches a pool's workers too.
        for name in [
            name for name in list(_KEPT) if name[0] != self._name[0]
        ]:  # Of earlier runs.
            _KEPT.pop(name, None)
        text, meta, error, latency = ask(
            _KEPT.setdefault(self._name, self._backend), self._row, self._stop
        )
        return (
            text,
            json.loads(to_json(meta)),
            error,
            latency,
        )  # An odd value in meta might not pickle.


def capacity(executor: Any) -> int:
    """How many calls `executor` can make at once."""
    if client := getattr(executor, "_client", None):
        return max(sum(client.nthreads().values()), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1
