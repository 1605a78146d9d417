"""Stores: the audit trail that a run writes and resumes from. They know nothing of backends."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msapandas.arguments import show
from msapandas.stores.base import Store
from msapandas.stores.csv import CsvStore
from msapandas.stores.parquet import ParquetStore
from msapandas.stores.sqlite import SqliteStore
from msapandas.tables import is_latest, to_frame

if TYPE_CHECKING:
    from msapandas.accessor import Frame

__all__ = ["Store", "read_runs", "store_at"]


def store_at(path: str | os.PathLike[str]) -> Store:
    if not isinstance(path, str | os.PathLike) or "://" in str(path):
        raise TypeError(f"store={show(path)} won't work: give the path of a file, such as 'runs.parquet'.")
    name, file = Path(path).name.lower(), Path(path).expanduser().resolve()
    if name.endswith(".parquet"):
        return ParquetStore(file)
    return SqliteStore(file) if name.endswith((".sqlite", ".sqlite3", ".db")) else CsvStore(file)


def read_runs(path: str | os.PathLike[str], *, history: bool = False) -> "Frame":
    """Read a store, with its text exactly as it was written. Works while a run is writing to it.

    Parameters
    ----------
    path
        A Parquet, SQLite or CSV store. llmsa's CSV and SQLite stores can be read too.
    history
        Give every attempt, including errors that were retried, instead of the latest row of each call.

    Returns
    -------
    DataFrame
        The columns `timestamp, block, position, item_id, prompt_id, model_id, rep, model, prompt_hash,
        response, value, latency_s, error, meta`, in the order in which the rows were written.
    """
    store = store_at(path)
    if not store.exists():
        raise FileNotFoundError(
            f"There is no store at '{store.path}'. Give the path that run() had as store=."
        )
    attempts = store.read()
    return cast("Frame", to_frame(attempts if history else attempts.filter(is_latest(attempts))))
