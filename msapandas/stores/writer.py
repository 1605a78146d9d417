"""Writing from many threads: each row with the OS at once, and soon on disk."""

import threading
from collections import deque

from msapandas.schema.tables import Attempt
from msapandas.stores.base import Store

SYNC_EVERY_S = 0.5


class Writer:
    """After a failure, every further step raises it again."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._waiting: deque[Attempt] = deque()
        self._failure: Exception | None = None
        self._unsynced = False
        self._closing = threading.Event()
        self._keeper = threading.Thread(
            target=self._keep_safe, name="msapandas-sync", daemon=True
        )
        store.open()
        self._keeper.start()

    def append(self, attempts: list[Attempt]) -> None:
        """Return once `attempts` are with the OS."""
        self._waiting.extend(attempts)
        with self._lock:
            if self._failure:
                raise self._failure
            # Whichever thread has the lock writes for all that wait.
            batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
            if not batch or self._closing.is_set():
                return
            try:
                self._store.write(batch)
            except Exception as error:
                self._failure = error
                raise
            self._unsynced = True

    def sync(self) -> None:
        self.append([])
        with self._lock:
            self._store.put_back()
            self._store.sync()

    def close(self) -> None:
        try:
            self.append([])
            with self._lock:
                self._store.put_back()
        finally:
            with self._lock:
                self._closing.set()
            self._keeper.join()
            self._store.close()

    def _keep_safe(self) -> None:
        while not self._closing.wait(SYNC_EVERY_S):
            try:
                with self._lock:
                    self._store.put_back()
                    unsynced, self._unsynced = self._unsynced, False
                if unsynced:
                    self._store.sync()
            except Exception as error:
                self._failure = self._failure or error
                return
