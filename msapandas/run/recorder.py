"""Keeping each finished call, and stopping if that fails or only errors come."""

import errno
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd

from msapandas.errors import RunStopped, StoreFailed
from msapandas.schema import tables
from msapandas.schema.groups import Ints
from msapandas.schema.tables import Attempt
from msapandas.stores import Store
from msapandas.stores.writer import Writer

# Python objects are several times the size of a table, so rows are packed as they come.
PACK_ROWS = 10_000
PACK_CHARACTERS = 4_000_000


class Made(NamedTuple):
    places: Ints  # In the frame.
    attempts: pd.DataFrame


class Recorder:
    def __init__(self, store: Store | None, max_consecutive_errors: int | None) -> None:
        self._limit = max_consecutive_errors
        self._errors_in_a_row: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._places: list[int] = []
        self._packed: list[pd.DataFrame] = []
        self._loose: list[Attempt] = []
        self._loose_characters = 0
        try:
            self._writer = Writer(store) if store else None
        except OSError as error:
            assert store
            raise OSError(
                f"store='{store.path}' can't be written ({error}). No call was made."
            ) from error

    def __len__(self) -> int:
        return len(self._places)

    def adopt(self, rows: pd.DataFrame) -> None:
        """Store rows that were made before this run."""
        for start in range(0, len(rows), PACK_ROWS):
            self._store(tables.to_attempts(rows.iloc[start : start + PACK_ROWS]))

    def add(self, place: int, attempt: Attempt) -> None:
        """As `keep`, and stops the run after too many errors in a row."""
        self.keep(place, attempt)
        self._count_errors(attempt)

    def keep(self, place: int, attempt: Attempt) -> None:
        # First, so that the frame has the answer even if the store fails.
        with self._lock:
            self._loose.append(attempt)
            self._places.append(place)
            self._loose_characters += len(attempt.response or "") + len(
                attempt.meta or ""
            )
            if (
                len(self._loose) >= PACK_ROWS
                or self._loose_characters >= PACK_CHARACTERS
            ):
                self._pack()
        self._store([attempt])

    def sync(self) -> None:
        """Return once every row so far is on disk."""
        if self._writer:
            with _as_store_failure():
                self._writer.sync()

    def close(self) -> None:
        if self._writer:
            with _as_store_failure():
                self._writer.close()

    def hand_over(self) -> Made:
        """All that was added, which the recorder then lets go of."""
        with self._lock:  # After a second interrupt, abandoned calls may still come in.
            self._pack()
            places = np.array(self._places, dtype=np.intp)
            attempts = tables.joined(self._packed)
            self._packed = []
        # A batch job may have calls that this frame lacks.
        return Made(places[places >= 0], tables.keep(attempts, places >= 0))

    def _pack(self) -> None:
        # One statement, so that an interrupt can't leave the rows in both places.
        self._packed, self._loose = (
            [*self._packed, tables.from_attempts(self._loose)],
            [],
        )
        self._loose_characters = 0

    def _store(self, attempts: list[Attempt]) -> None:
        if self._writer:
            try:
                self._writer.append(attempts)
            except Exception as error:
                raise _store_failed(error) from error

    def _count_errors(self, attempt: Attempt) -> None:
        with self._lock:
            errors = self._errors_in_a_row[attempt.model_id] + 1 if attempt.error else 0
            self._errors_in_a_row[attempt.model_id] = errors
        if errors == self._limit:
            raise RunStopped(
                f"Stopped after {errors} errors in a row for model "
                f"{attempt.model_id!r}. The last was:\n{attempt.error}\n"
                "Every answer so far is kept, and the calls not made are pending. Fix "
                "the cause, then run again with resume=True, retry_errors=True. If "
                "only these items are at fault, leave out retry_errors, or pass "
                "max_consecutive_errors=None."
            )


@contextmanager
def _as_store_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _store_failed(error) from error


def _store_failed(error: Exception) -> StoreFailed:
    code = getattr(error, "errno", None)
    is_full = code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or "disk" in str(error)
    first = (
        "The store is still readable. Make room on its disk" if is_full else "Mend that"
    )
    failed = StoreFailed(
        f"Stopped: the store could not be written ({error}). The frame (also this "
        f"error's .frame) holds every answer. {first}, then run that same frame again "
        "with resume=True, which stores what is missing."
    )
    failed.errno = code
    return failed
