"""The Parquet store. Rows go to a CSV journal beside it, folded in at a run's end."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from msapandas.errors import StoreError
from msapandas.schema import tables
from msapandas.schema.columns import KEY, STORED
from msapandas.schema.tables import Attempt, Mask
from msapandas.stores import csv, files
from msapandas.stores.base import Store
from msapandas.stores.conform import conform, row_number

# The blank line says that the Parquet file was made first. Without it, a journal on its
# own may be all that a store ever was.
JOURNAL_OPENING = csv.HEADER + b"\n"
BATCH_BYTES = 16 * 2**20
BATCH_ROWS = 2**17
READER_PATIENCE_S = 3

log = logging.getLogger("msapandas")


class Part(NamedTuple):
    attempts: pd.DataFrame
    added: pa.Table  # Any columns that a user gave the file.


class ParquetStore(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._journal = csv.CsvStore(self.beside(".journal"), JOURNAL_OPENING)
        # For the journal's rows when it was read: which are in the file too, as after a
        # crash just after a fold.
        self._folded: Mask = np.zeros(0, dtype=bool)
        self._has_news = False

    def exists(self) -> bool:
        return self._journal.exists() or self.path.exists()

    def read(self) -> pd.DataFrame:
        # The journal comes first: if a run folds it meanwhile, the file has its rows.
        journal = self._journal.read()
        if len(journal) and not self.path.exists():
            self._explain_lone_journal(len(journal))
        in_file = self._read_file()
        same_attempt = [*KEY, "timestamp", "latency_s", "error"]
        self._folded = tables.match(journal, in_file, same_attempt) >= 0
        self._has_news = not self._folded.all()
        return tables.joined([in_file, tables.keep(journal, ~self._folded)])

    def _explain_lone_journal(self, rows: int) -> None:
        journal = self._journal.path
        with journal.open("rb") as file:
            was_deleted = file.read(len(JOURNAL_OPENING)) == JOURNAL_OPENING
        if was_deleted:
            raise StoreError(
                f"'{self.path}' is gone, but its journal '{journal}' still holds "
                f"{rows:,} rows of a run that crashed. To start afresh, delete the "
                "journal too. To keep them, put the Parquet file back, or an empty "
                "file of that name."
            )
        log.warning(
            "The store's %d rows all come from its journal, '%s'.", rows, journal
        )

    def _read_file(self) -> pd.DataFrame:
        import pyarrow.parquet as pq

        if self._is_new():
            return tables.joined([])
        with self.path.open("rb") as file:
            if file.read(4) != b"PAR1":
                raise self.not_a_store("it is not a Parquet file")
            try:
                parquet = pq.ParquetFile(
                    file, page_checksum_verification=True, pre_buffer=False
                )
                self.check_columns(parquet.schema_arrow.names)
                parts = [part.attempts for part in self._parts(parquet)]
            except (pa.ArrowException, OSError) as error:
                raise self.damaged(str(error).strip().rstrip(".")) from None
        return tables.joined(parts)

    def _parts(self, parquet: Any) -> Iterator[Part]:
        """Some megabytes at a time. The first has no rows."""
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        rows_at_once = min(
            parquet.metadata.num_rows * BATCH_BYTES // (size + 1) + 1, BATCH_ROWS
        )
        schema = parquet.schema_arrow
        added = [
            name
            for name in schema.names
            if name not in STORED and not name.startswith("__index_level_")
        ]
        batches = (
            pa.Table.from_batches([batch])
            for batch in parquet.iter_batches(rows_at_once)
        )
        start = 0
        for table in chain([schema.empty_table()], batches):
            yield Part(
                conform(self, table, partial(row_number, start=start)),
                table.select(added),
            )
            start += len(table)

    def _is_new(self) -> bool:
        return not self.path.exists() or not self.path.stat().st_size

    def open(self) -> None:
        if self._is_new():
            with files.draft_of(self.path) as draft:
                _write(draft, iter([tables.to_arrow(tables.joined([]))]))
                files.publish(draft, self.path)
        self._journal.open()
        # While it is open, its rows outlive its name.
        self._file = self.path.open("rb")

    def write(self, attempts: list[Attempt]) -> None:
        self._journal.write(attempts)
        self._has_news = True

    def sync(self) -> None:
        self._journal.sync()

    def put_back(self) -> None:
        self._journal.put_back()
        if not self._is_in_place():
            files.copy_back(self._file, self.path)
            self._file.close()
            self._file = self.path.open("rb")

    def _is_in_place(self) -> bool:
        return files.is_at(os.fstat(self._file.fileno()), self.path)

    def close(self) -> None:
        with files.draft_of(self.path) as draft:
            with self._file:
                self._journal.close()
                if not self._is_in_place():
                    raise files.changed_by_another(self.path)
                if self._has_news:
                    _write(draft, chain(self._old_rows(self._file), self._new_rows()))
            if self._has_news and not self._publish(draft):
                return
        with suppress(PermissionError):  # A reader has it. Its rows won't count twice.
            self._journal.path.unlink(missing_ok=True)

    def _old_rows(self, file: BinaryIO) -> Iterator[pa.Table]:
        """With any columns that a user added. The first table has no rows."""
        import pyarrow.parquet as pq

        for part in self._parts(pq.ParquetFile(file, pre_buffer=False)):
            table = tables.to_arrow(part.attempts)
            for name in part.added.column_names:
                table = table.append_column(name, part.added[name])
            yield table

    def _new_rows(self) -> Iterator[pa.Table]:
        start = 0
        for part in self._journal.parts():
            is_new = np.ones(len(part.attempts), dtype=bool)
            folded = self._folded[start : start + len(is_new)]
            is_new[: len(folded)] = ~folded
            start += len(is_new)
            yield tables.to_arrow(tables.keep(part.attempts, is_new))

    def _publish(self, draft: Path) -> bool:
        """Windows won't replace a file that another program has open."""
        deadline = time.monotonic() + READER_PATIENCE_S
        while time.monotonic() < deadline:
            with suppress(PermissionError):
                files.publish(draft, self.path)
                return True
            time.sleep(0.1)
        log.warning(
            "Another program has '%s' open, so the newest rows stay in the journal "
            "'%s'. Keep it: msa.read_runs() includes it, and the next run folds it in.",
            self.path,
            self._journal.path,
        )
        return False


def _write(path: Path, parts: Iterator[pa.Table]) -> None:
    """The first of `parts` has all the columns."""
    import pyarrow.parquet as pq

    first = next(parts)
    # With pandas' own notes on dtypes, pd.read_parquet gives the frame that read_runs
    # does.
    notes = pa.Schema.from_pandas(
        tables.from_arrow(first), preserve_index=False
    ).metadata
    schema = first.schema.with_metadata(notes)
    with (
        path.open("wb") as file,
        pq.ParquetWriter(file, schema, write_page_checksum=True) as writer,
    ):
        for part in filter(len, parts):
            writer.write_table(
                pa.concat_tables([first, part], promote_options="default")
            )
