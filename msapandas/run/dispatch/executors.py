"""Asking on an executor. It schedules, and this process still parses and stores."""

import os
import signal
import threading
import uuid
from concurrent import futures
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from msapandas.backends.protocol import Backend
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.backends.secrets import Secrets
from msapandas.backends.stop import POLL_S, Cancelled, Stop
from msapandas.errors import RunStopped
from msapandas.schema.meta.fields import decode, encode
from msapandas.schema.text import describe


class BackendName(NamedTuple):
    run: str
    backend: int


# On a worker: the first copy of each backend that arrived, so that a model it has
# loaded, or a connection it has opened, lasts from one call to the next.
_KEPT: dict[BackendName, Backend] = {}


class Remote:
    def __init__(self, executor: futures.Executor) -> None:
        self._executor = executor
        # It also keeps Dask from answering with the result of an earlier run.
        self._run = uuid.uuid4().hex
        self._numbers: dict[Backend, int] = {}
        self._lock = threading.Lock()

    def ask(self, backend: Backend, request: Request, stop: Stop) -> Reply:
        with self._lock:
            number = self._numbers.setdefault(backend, len(self._numbers))
        task = Task(backend, BackendName(self._run, number), request, stop)
        try:
            future = self._executor.submit(task.run)
            # Dask lets a running call be cancelled, which would lose its answer.
            can_cancel = isinstance(
                self._executor, futures.ThreadPoolExecutor | futures.ProcessPoolExecutor
            )
            while can_cancel and futures.wait([future], POLL_S).not_done:
                if stop.requested and future.cancel():
                    raise Cancelled
            reply = future.result()
        except Exception as error:
            raise RunStopped(
                f"The executor could not make a call ({describe(error)}). Every answer "
                "so far is kept. Check that its workers are alive and that the backend "
                "can be pickled, then run again with resume=True."
            ) from error
        if reply.failure:
            # A worker does not know the keys in this process's environment.
            message = Secrets().from_error(reply.failure.message)
            reply.failure = replace(reply.failure, message=message)
        return reply


@dataclass
class Task:
    backend: Backend
    name: BackendName
    request: Request
    stop: Stop
    is_copy: bool = False  # A thread pool gets the task itself.

    def __reduce__(self) -> tuple[Any, ...]:
        return Task, (self.backend, self.name, self.request, self.stop, True)

    def run(self) -> Reply:
        if not self.is_copy:
            return self.backend.ask(self.request, self.stop)
        if threading.current_thread() is threading.main_thread():
            # A terminal's Ctrl-C reaches a pool's workers too.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        for name in list(_KEPT):
            if name.run != self.name.run:
                _KEPT.pop(name, None)
        reply = _KEPT.setdefault(self.name, self.backend).ask(self.request, self.stop)
        reply.meta = decode(encode(reply.meta))  # An odd value might not pickle.
        return reply


def capacity(executor: Any) -> int:
    """How many calls `executor` can make at once.

    There is no public way to ask. Tests fail if these attributes move.
    """
    if dask_client := getattr(executor, "_client", None):
        return max(int(sum(dask_client.nthreads().values())), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1
