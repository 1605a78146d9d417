"""The SQLite store: one table, `runs`."""

import sqlite3
from contextlib import closing, suppress
from itertools import chain

import pyarrow as pa

from msapandas.schema.columns import NUMBERS, STORED
from msapandas.schema.tables import SCHEMA, Row, from_rows
from msapandas.stores.base import Store, sync_path
from msapandas.stores.conform import conform

TYPES = {
    name: {"int64": "INTEGER", "float64": "REAL"}.get(NUMBERS.get(name, ""), "TEXT")
    for name in STORED
}
CREATE = f"CREATE TABLE IF NOT EXISTS runs ({', '.join(f'{name} {kind}' for name, kind in TYPES.items())})"
# A table that was saved again may have other types. CAST would make 0 of a word, so that becomes NULL.
TYPED = [
    f"CAST({name} AS TEXT)"
    if kind == "TEXT"
    else f"CASE {name} WHEN CAST({name} AS {kind}) THEN CAST({name} AS {kind}) END"
    for name, kind in TYPES.items()
]
SELECT = f"SELECT {', '.join(TYPED)} FROM runs ORDER BY rowid"
VALUES = f"({', '.join('?' * len(STORED))})"
INSERT_ONE = f"INSERT INTO runs ({', '.join(STORED)}) VALUES {VALUES}"
# With WAL a commit reaches the OS without waiting for the disk, and readers never block it. Each commit
# writes a whole page, so small pages are quicker.
PRAGMAS = [
    "page_size=2048",
    "journal_mode=WAL",
    "synchronous=NORMAL",
    "wal_autocheckpoint=10000",
]
ROWS_PER_INSERT = 64  # Old builds of SQLite take 999 parameters at most.


class SqliteStore(Store):
    def read(self) -> pa.Table:
        parts = [SCHEMA.empty_table()]
        if not self.path.exists():
            return parts[0]
        try:
            with closing(self._connect()) as database:
                if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                    return parts[0]
                names = [
                    name for _, name, *_ in database.execute("PRAGMA table_info(runs)")
                ]
                if not names:
                    raise self.not_a_store("it has no table named runs")
                self.check_columns(names)
                rows = database.execute(SELECT)
                while batch := rows.fetchmany(2000):
                    parts.append(from_rows(batch))
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise self.not_a_store("it is not a SQLite database") from None
            raise self.damaged(f"after row {sum(map(len, parts))}, {error}") from None
        return conform(self, pa.concat_tables(parts))

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self.path, timeout=30, isolation_level=None, check_same_thread=False
        )

    def _open(self) -> None:
        self._database = self._connect()
        try:
            self._database.executescript(
                "".join(f"PRAGMA {pragma};" for pragma in PRAGMAS) + CREATE
            )
        except sqlite3.Error as error:
            self._database.close()
            raise OSError(str(error)) from None

    def _write(self, rows: list[Row]) -> None:
        if len(rows) == 1:
            self._database.execute(INSERT_ONE, rows[0])
            return
        # One statement for many rows gives up the GIL once, where executemany would for each row.
        for start in range(0, len(rows), ROWS_PER_INSERT):
            batch = rows[start : start + ROWS_PER_INSERT]
            self._database.execute(
                INSERT_ONE + f",{VALUES}" * (len(batch) - 1), [*chain(*batch)]
            )

    def _sync(self) -> None:
        with suppress(
            FileNotFoundError
        ):  # Some network file systems have no WAL; there each commit syncs.
            sync_path(self.beside("-wal"))

    def _close(self) -> None:
        with closing(self._database):
            self._sync()
            with suppress(
                sqlite3.OperationalError
            ):  # A reader is connected; the last to leave tidies up.
                # Back to a single file, which can be copied, or read from a read-only folder.
                self._database.executescript(
                    "PRAGMA busy_timeout=0; PRAGMA wal_checkpoint; PRAGMA journal_mode=DELETE"
                )
