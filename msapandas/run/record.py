"""Keeping each finished call, and stopping the run when that fails or only errors come."""

import threading
from collections import Counter
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from msapandas.errors import RunStopped, StoreFailed
from msapandas.stores.base import Store
from msapandas.tables import Row, to_rows


class Recorder:
    def __init__(self, store: Store | None, max_consecutive_errors: int | None) -> None:
        self.made: list[tuple[int, tuple[Any, ...]]] = []
        self._store, self._limit = store, max_consecutive_errors
        self._errors_in_a_row: Counter[str] = Counter()
        self._lock = threading.Lock()

    def open(self) -> None:
        if self._store:
            try:
                self._store.open()
            except OSError as error:
                message = f"store='{self._store.path}' can't be written ({error}). No call was made."
                raise OSError(message) from error

    def adopt(self, rows: pa.Table) -> None:
        """Store rows that were made before this run."""
        for start in range(0, len(rows), 10_000):
            self._write(Store.append, to_rows(rows.slice(start, 10_000)))

    def add(self, place: int, row: Row) -> None:
        # First, so that the frame has the answer even if the store fails. The garbage collector stops
        # visiting a plain tuple, but never a named one.
        self.made.append((place, tuple(row)))
        self._write(Store.append, [row])
        with self._lock:
            errors = self._errors_in_a_row[row.model_id] + 1 if row.error else 0
            self._errors_in_a_row[row.model_id] = errors
        if errors == self._limit:
            raise RunStopped(
                f"Stopped after {errors} errors in a row for model {row.model_id!r}. The last was:\n"
                f"{row.error}\n"
                "Every answer so far is kept, and the calls not made are pending. Fix the cause, then run "
                "again with resume=True, retry_errors=True. If only these items are at fault, leave out "
                "retry_errors, or pass max_consecutive_errors=None."
            )

    def close(self) -> None:
        self._write(Store.close)

    def _write(self, step: Callable[..., None], *arguments: Any) -> None:
        try:
            if self._store:
                step(self._store, *arguments)
        except Exception as error:
            failed = StoreFailed(
                f"Stopped: the store could not be written ({error}). It is still readable, and the frame "
                "(also this error's .frame) holds every answer. If the disk is full, make room. Then run "
                "that same frame again with resume=True, which stores what is missing."
            )
            failed.errno = getattr(error, "errno", None)
            raise failed from error
