"""Stores: the audit trail that a run writes and resumes from."""

import os
from pathlib import Path

from msapandas.arguments import show
from msapandas.errors import StoreError
from msapandas.stores.base import Store
from msapandas.stores.csv import CsvStore
from msapandas.stores.parquet import ParquetStore
from msapandas.stores.sqlite import SqliteStore

__all__ = ["Store", "refuse_misleading_name", "store_at"]

OTHER_FORMATS = """
    7z arrow avro bz2 docx dta duckdb feather gz h5 hdf5 html ipynb json jsonl md ndjson
    npy npz ods orc parq pdf pickle pkl pq py rda rdata rds sav tar tgz toml tsv xls
    xlsb xlsm xlsx xml xz yaml yml zip zst
"""


def store_at(path: str | os.PathLike[str]) -> Store:
    if not isinstance(path, str | os.PathLike) or "://" in str(path):
        raise TypeError(
            f"store={show(path)} won't work: give the path of a file, such as "
            "'runs.parquet'."
        )
    name = Path(path).name.lower()
    file = Path(path).expanduser().resolve()
    if name.endswith(".parquet"):
        return ParquetStore(file)
    if name.endswith((".sqlite", ".sqlite3", ".db")):
        return SqliteStore(file)
    return CsvStore(file)


def refuse_misleading_name(store: Store) -> None:
    """A new store would be CSV under a name that promises something else."""
    suffix = store.path.suffix.lower()
    is_new = isinstance(store, CsvStore) and not store.exists()
    if is_new and suffix.removeprefix(".") in OTHER_FORMATS.split():
        raise StoreError(
            f"store='{store.path}' won't work: a store can't be a {suffix} file. End "
            "its name in .parquet, .sqlite or .csv, and export the results afterwards."
        )
