"""The SQLite store: one table, `runs`."""

import sqlite3
from contextlib import closing, suppress
from itertools import chain

import pandas as pd
import pyarrow as pa

from msapandas.schema.columns import NUMBERS, STORED
from msapandas.schema.tables import SCHEMA, Attempt, rows_to_arrow
from msapandas.stores import files
from msapandas.stores.base import Store
from msapandas.stores.conform import conform

SQL_TYPES = {"int64": "INTEGER", "float64": "REAL", None: "TEXT"}
TYPES = {name: SQL_TYPES[NUMBERS.get(name)] for name in STORED}
DECLARED = ", ".join(f"{name} {kind}" for name, kind in TYPES.items())
CREATE = f"CREATE TABLE IF NOT EXISTS runs ({DECLARED})"
INSERT = f"INSERT INTO runs ({', '.join(STORED)}) VALUES "
VALUES = f"({', '.join('?' * len(STORED))})"
ROWS_PER_INSERT = 64  # Old builds of SQLite take 999 parameters at most.
BYTES_PER_FETCH = 2**18
# With WAL a commit reaches the OS without waiting for the disk, and readers never block
# it. Each commit writes a whole page, so small pages are quicker.
PRAGMAS = """
    PRAGMA page_size=2048;
    PRAGMA journal_mode=WAL;
    PRAGMA synchronous=NORMAL;
    PRAGMA wal_autocheckpoint=10000;
"""
# Back to a single file, which can be copied, or read from a read-only folder.
ONE_FILE = "PRAGMA busy_timeout=0; PRAGMA wal_checkpoint; PRAGMA journal_mode=DELETE"


class SqliteStore(Store):
    _rows = 0  # Those that were read, and those written since.

    def read(self) -> pd.DataFrame:
        parts = [SCHEMA.empty_table()]
        try:
            if self.path.exists():
                with closing(self._connect()) as database:
                    rows = self._select(database)
                    count = 1
                    while rows and (batch := rows.fetchmany(count)):
                        parts.append(rows_to_arrow(batch))
                        count = len(batch) * BYTES_PER_FETCH // parts[-1].nbytes + 1
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise self.not_a_store("it is not a SQLite database") from None
            raise self.damaged(f"after row {sum(map(len, parts))}, {error}") from None
        self._rows = sum(map(len, parts))
        return conform(self, pa.concat_tables(parts))

    def _select(self, database: sqlite3.Connection) -> sqlite3.Cursor | None:
        if _is_empty(database):
            return None
        names = [name for _, name, *_ in database.execute("PRAGMA table_info(runs)")]
        if not names:
            raise self.not_a_store("it has no table named runs")
        self.check_columns(names)
        columns = ", ".join(map(_typed, STORED))
        return database.execute(f"SELECT {columns} FROM runs ORDER BY rowid")

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self.path, timeout=30, isolation_level=None, check_same_thread=False
        )

    def open(self) -> None:
        self._database = self._connect()
        try:
            self._database.executescript(PRAGMAS + CREATE)
            # A read makes the log file, so that it is watched.
            _is_empty(self._database)
        except sqlite3.Error as error:
            self._database.close()
            raise OSError(str(error)) from None
        paths = [self.path, self.beside("-wal")]
        self._watched = {path: path.stat() for path in paths if path.exists()}

    def write(self, attempts: list[Attempt]) -> None:
        # One statement for many rows gives up the GIL once; executemany does for each.
        for start in range(0, len(attempts), ROWS_PER_INSERT):
            batch = attempts[start : start + ROWS_PER_INSERT]
            statement = INSERT + ",".join([VALUES] * len(batch))
            values = list(chain.from_iterable(batch))
            self._database.execute(statement, values)
            self._rows += len(batch)

    def sync(self) -> None:
        # Some network file systems have no WAL; there each commit syncs.
        with suppress(FileNotFoundError):
            files.sync_path(self.beside("-wal"))

    def put_back(self) -> None:
        if all(files.is_at(known, path) for path, known in self._watched.items()):
            return
        is_another = self.path.exists() and not files.is_at(
            self._watched[self.path], self.path
        )
        if is_another and not self._is_earlier_copy():
            self._drop_log()  # SQLite would apply it to the other database.
            raise files.changed_by_another(self.path)
        with files.draft_of(self.path) as draft:
            with closing(sqlite3.connect(draft)) as copy:
                self._database.backup(copy)
            self._database.close()
            self._drop_log()
            files.publish(draft, self.path)
        self.open()

    def _is_earlier_copy(self) -> bool:
        last_row = "SELECT rowid, * FROM runs ORDER BY rowid DESC LIMIT 1"
        same_row = "SELECT rowid, * FROM runs WHERE rowid = ?"
        # As immutable, it is read without the log beside it, which is ours.
        address = f"{self.path.as_uri()}?immutable=1"
        try:
            with closing(sqlite3.connect(address, uri=True)) as other:
                theirs = (
                    None if _is_empty(other) else other.execute(last_row).fetchone()
                )
        except sqlite3.Error:
            return False
        return (
            not theirs
            or theirs == self._database.execute(same_row, theirs[:1]).fetchone()
        )

    def _drop_log(self) -> None:
        for suffix in ("-wal", "-shm"):
            self.beside(suffix).unlink(missing_ok=True)

    def close(self) -> None:
        with closing(self._database):
            self.sync()
            # This fails if a reader is connected. The last to leave then tidies up.
            with suppress(sqlite3.Error):
                self._database.executescript(ONE_FILE)
        if not self._has_every_row():
            raise files.changed_by_another(self.path)

    def _has_every_row(self) -> bool:
        """A program that writes into the files themselves leaves no other sign."""
        try:
            with closing(self._connect()) as database:
                (count,) = database.execute("SELECT count(*) FROM runs").fetchone()
        except sqlite3.DatabaseError:
            return False
        return bool(count >= self._rows)


def _is_empty(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM sqlite_master").fetchall()


def _typed(name: str) -> str:
    """SQL for a column in its own type. A table that was re-saved may have others."""
    cast = f"CAST({name} AS {TYPES[name]})"
    # CAST would make 0 of a word, so that becomes NULL.
    return f"CASE {name} WHEN {cast} THEN {cast} END" if name in NUMBERS else cast
