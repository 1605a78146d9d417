"""Being a store's only writer."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msapandas.errors import StoreError
from msapandas.stores.base import Store


def is_read_only(store: Store) -> bool:
    """Raises if no store can be at its path."""
    folder = store.path.parent
    start = f"store='{store.path}' can't be written"
    if not folder.is_dir():
        raise FileNotFoundError(
            f"{start}: there is no folder '{folder}'. Create it, or give another path."
        )
    if store.path.exists() and not store.path.is_file():
        raise IsADirectoryError(
            f"{start}: it is not a file. Give a path such as 'runs.parquet'."
        )
    places = [place for place in (folder, store.path) if place.exists()]
    return not all(os.access(place, os.W_OK) for place in places)


@contextmanager
def locked(store: Store) -> Iterator[None]:
    """The OS drops the lock if this process dies."""
    import filelock

    path = store.beside(".lock")
    lock = filelock.FileLock(path, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise StoreError(
            f"store='{store.path}' is locked: another run is writing to it. Wait for "
            "that run to end, or use another store. msa.read_runs() can read it "
            "meanwhile."
        ) from None
    try:
        yield
    finally:
        # Windows won't delete an open file; there, filelock does it on release.
        with suppress(OSError):
            path.unlink()
        lock.release()
