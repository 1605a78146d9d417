"""Keeping each finished call, and stopping the run when that fails or only errors come."""

import threading
from collections import Counter

import pyarrow as pa

from msapandas.errors import RunStopped, StoreFailed
from msapandas.schema.columns import STORED
from msapandas.schema.tables import Row, to_rows
from msapandas.stores.base import Store

MODEL_ID, ERROR = STORED.index("model_id"), STORED.index("error")


class Recorder:
    def __init__(self, store: Store | None, max_consecutive_errors: int | None) -> None:
        self.made: dict[int, Row] = {}  # By place in the frame.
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
            self._append(to_rows(rows.slice(start, 10_000)))

    def add(self, place: int, row: Row) -> None:
        self.made[place] = (
            row  # First, so that the frame has the answer even if the store fails.
        )
        self._append([row])
        if row[ERROR]:
            self._count_error(row[MODEL_ID], row[ERROR])
        elif self._errors_in_a_row:
            with self._lock:
                self._errors_in_a_row.pop(row[MODEL_ID], None)

    def close(self) -> None:
        try:
            if self._store:
                self._store.close()
        except Exception as error:
            raise _store_failed(error) from error

    def _append(self, rows: list[Row]) -> None:
        try:
            if self._store:
                self._store.append(rows)
        except Exception as error:
            raise _store_failed(error) from error

    def _count_error(self, model_id: str, error: str) -> None:
        with self._lock:
            errors = self._errors_in_a_row[model_id] = (
                self._errors_in_a_row[model_id] + 1
            )
        if errors == self._limit:
            raise RunStopped(
                f"Stopped after {errors} errors in a row for model {model_id!r}. The last was:\n{error}\n"
                "Every answer so far is kept, and the calls not made are pending. Fix the cause, then run "
                "again with resume=True, retry_errors=True. If only these items are at fault, leave out "
                "retry_errors, or pass max_consecutive_errors=None."
            )


def _store_failed(error: Exception) -> StoreFailed:
    failed = StoreFailed(
        f"Stopped: the store could not be written ({error}). It is still readable, and the frame "
        "(also this error's .frame) holds every answer. If the disk is full, make room. Then run "
        "that same frame again with resume=True, which stores what is missing."
    )
    failed.errno = getattr(error, "errno", None)
    return failed
