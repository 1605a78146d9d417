"""Stores: the audit trail that a run writes and resumes from. They know nothing of backends."""

import os
from pathlib import Path

from msapandas.arguments import show
from msapandas.stores.base import Store
from msapandas.stores.csv import CsvStore
from msapandas.stores.parquet import ParquetStore
from msapandas.stores.sqlite import SqliteStore

__all__ = ["Store", "store_at"]


def store_at(path: str | os.PathLike[str]) -> Store:
    if not isinstance(path, str | os.PathLike) or "://" in str(path):
        raise TypeError(
            f"store={show(path)} won't work: give the path of a file, such as 'runs.parquet'."
        )
    name, file = Path(path).name.lower(), Path(path).expanduser().resolve()
    if name.endswith(".parquet"):
        return ParquetStore(file)
    return (
        SqliteStore(file)
        if name.endswith((".sqlite", ".sqlite3", ".db"))
        else CsvStore(file)
    )
