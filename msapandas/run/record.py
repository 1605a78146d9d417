"""Keeping each finished call, and stopping the run when that fails or only errors come."""

import threading
from collections import Counter

import pyarrow as pa

from msapandas.errors import RunStopped, StoreFailed
from msapandas.stores.base import Store
from msapandas.tables import Row, to_rows


class Recorder:
    def __init__(self, store: Store | None, max_consecutive_errors: int | None) -> None:
        self.made: list[tuple[int, Row]] = []
        self._store, self._limit = store, max_consecutive_errors
        self._errors_in_a_row: Counter[str] = Counter()
        self._lock = threading.Lock()

    def open(self, only_in_frame: pa.Table) -> None:
        if self._store:
            try:
                self._store.open()
            except OSError as error:
                raise OSError(
                    f"store='{self._store.path}' can't be written ({error}). No call was made."
                ) from error
            try:
                for start in range(0, len(only_in_frame), 10_000):
                    self._store.append(to_rows(only_in_frame.slice(start, 10_000)))
            except Exception:
                self.close()

    def add(self, place: int, row: Row) -> None:
        self.made.append((place, row))  # First, so that the frame has the answer even if the store fails.
        if self._store:
            try:
                self._store.append([row])
            except Exception as error:
                raise self._store_failed(error) from error
        with self._lock:
            errors = self._errors_in_a_row[row.model_id] = (
                self._errors_in_a_row[row.model_id] + 1 if row.error else 0
            )
        if errors == self._limit:
            raise RunStopped(
                f"Stopped after {errors} errors in a row for model {row.model_id!r}. The last "
                f"was:\n{row.error}\nEvery answer so far is kept, and the calls not made are pending. Fix "
                "the cause, then run again with resume=True, retry_errors=True. To go on regardless, pass "
                "max_consecutive_errors=None."
            )

    def close(self) -> None:
        if self._store:
            try:
                self._store.close()
            except Exception as error:
                raise self._store_failed(error) from error

    def _store_failed(self, error: Exception) -> StoreFailed:
        failed = StoreFailed(
            f"Stopped: the store could not be written ({error}). It is still readable, and the frame (also "
            "this error's .frame) holds every answer. If the disk is full, make room. Then run that same "
            "frame again with resume=True, which stores what is missing."
        )
        failed.errno = getattr(error, "errno", None)
        return failed
