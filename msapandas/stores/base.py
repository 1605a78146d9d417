"""What every store does: one writer, each row with the OS at once, and on disk within a second."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from msapandas.errors import StoreError
from msapandas.schema.columns import STORED
from msapandas.schema.tables import Row, describe_call, finished

SYNC_EVERY_S = 0.5


class Store(ABC):
    """A file of attempts.

    To write: `with store.locked()`, then `read_to_append`, `open`, `append` and `close`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.columns = STORED  # After `read`, those of the file.
        self.resaved = (
            False  # After `read`, whether another program has rewritten rows.
        )
        self._lock = threading.Lock()
        self._waiting: list[Row] = []
        self._failure: Exception | None = None
        self._unsynced = False
        self._closing = threading.Event()
        self._syncer = threading.Thread(
            target=self._keep_synced, name="msapandas-sync", daemon=True
        )

    @abstractmethod
    def read(self) -> pa.Table:
        """Every attempt, oldest first. Writes nothing, but notes where a writer would go on."""

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _write(self, rows: list[Row]) -> None:
        """Hand `rows` to the OS, leaving no part of a row behind if that fails."""

    @abstractmethod
    def _sync(self) -> None: ...

    @abstractmethod
    def _close(self) -> None: ...

    def exists(self) -> bool:
        return self.path.exists()

    def beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The OS drops the lock if this process dies."""
        import filelock

        self._check_writable()
        lock = filelock.FileLock(self.beside(".lock"), timeout=0)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise StoreError(
                f"store='{self.path}' is locked: another run is writing to it. Wait for that run to end, or "
                "use another store. msa.read_runs() can read it meanwhile."
            ) from None
        try:
            yield
        finally:
            with suppress(
                OSError
            ):  # Windows won't delete an open file; there, filelock does it on release.
                self.beside(".lock").unlink()
            lock.release()

    def open(self) -> None:
        self._open()
        self._syncer.start()

    def append(self, rows: list[Row]) -> None:
        """Return once `rows` are with the OS. Whichever thread has the lock writes for all that wait."""
        self._waiting.extend(rows)
        with self._lock:
            if self._failure:
                raise self._failure
            if (batch := self._waiting[:]) and not self._closing.is_set():
                del self._waiting[: len(batch)]  # More may have come since.
                try:
                    self._write(batch)
                except Exception as error:
                    self._failure = error
                    raise
                self._unsynced = True

    def close(self) -> None:
        try:
            self.append([])
        finally:
            with self._lock:
                self._closing.set()
            self._syncer.join()
            self._close()

    def check_columns(self, names: list[str]) -> None:
        """Note the file's columns, and raise unless they are a store's."""
        if absent := [name for name in STORED if names.count(name) != 1]:
            raise self.not_a_store(f"it lacks the columns {absent}")
        self.columns = names

    def read_to_append(self) -> pa.Table:
        attempts = self.read()
        if "run_id" in self.columns:
            raise StoreError(
                f"store='{self.path}' was written by llmsa, whose prompt hashes can't be checked here. "
                "msa.read_runs() reads it; give new calls a store of their own."
            )
        if "prompt" in self.columns:
            raise self.not_a_store(
                "it has a prompt column, so it is a saved frame. Load it with pandas and run that frame with "
                "resume=True and a new store, which takes over its answers"
            )
        if (emptied := ~finished(attempts)).any():
            call = describe_call(attempts, int(emptied.argmax()))
            raise self.damaged(
                f"{call} has lost its answer, and would be paid for again if its row were deleted"
            )
        return attempts

    def not_a_store(self, why: str) -> StoreError:
        return StoreError(
            f"'{self.path}' is not a store: {why}. It was left as it is; name another file."
        )

    def damaged(self, where: str) -> StoreError:
        return StoreError(
            f"The store '{self.path}' is damaged: {where}. It was left as it is. Mend it, or restore a copy."
        )

    def _check_writable(self) -> None:
        folder, start = self.path.parent, f"store='{self.path}' can't be written"
        if not folder.is_dir():
            raise FileNotFoundError(
                f"{start}: there is no folder '{folder}'. Create it, or give another path."
            )
        if self.path.exists() and not self.path.is_file():
            raise IsADirectoryError(
                f"{start}: it is not a file. Give a path such as 'runs.parquet'."
            )
        if not all(
            os.access(place, os.W_OK) for place in (folder, self.path) if place.exists()
        ):
            raise PermissionError(
                f"{start}: it, or its folder, is read-only. Give another path."
            )

    def _keep_synced(self) -> None:
        while not self._closing.wait(SYNC_EVERY_S):
            if self._unsynced:
                self._unsynced = False
                try:
                    self._sync()
                except OSError as error:
                    self._failure = error


def sync_path(path: Path) -> None:
    """Put a file's contents, and its name, on disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    with suppress(OSError):  # Windows can't open a folder, and needs no such step.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
