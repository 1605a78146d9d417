"""The Parquet store. Rows go to a CSV journal beside it, which is folded in when the run ends."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from msapandas.schema.columns import KEY, STORED
from msapandas.schema.tables import SCHEMA, Row, lookup, to_frame
from msapandas.stores.base import Store, sync_path
from msapandas.stores.conform import conform
from msapandas.stores.csv import CsvStore


class ParquetStore(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._journal = CsvStore(self.beside(".journal"))
        self._folded = (
            SCHEMA.empty_table()
        )  # The Parquet file, with any columns that a user added.

    def exists(self) -> bool:
        return self._journal.exists() or self.path.exists()

    def read(self) -> pa.Table:
        # The journal comes first: if a run folds it in meanwhile, its rows are then in the file.
        journal = self._journal.read()
        self._folded = self._read_file()
        return pa.concat_tables(
            [self._folded.select(STORED), self._not_folded(journal)]
        )

    def _read_file(self) -> pa.Table:
        import pyarrow.parquet as pq

        if not self.path.exists() or not self.path.stat().st_size:
            return SCHEMA.empty_table()
        with self.path.open("rb") as file:
            if file.read(4) != b"PAR1":
                raise self.not_a_store("it is not a Parquet file")
            try:
                table = pq.ParquetFile(file, page_checksum_verification=True).read()
            except (pa.ArrowException, OSError) as error:
                raise self.damaged(str(error).strip().rstrip(".")) from None
        self.check_columns(table.column_names)
        stored = conform(self, table)
        for name in table.column_names:
            if name not in STORED and not name.startswith("__index_level_"):
                stored = stored.append_column(name, table[name])
        return stored

    def _not_folded(self, journal: pa.Table) -> pa.Table:
        """A crash just after a fold leaves the journal's rows in both places."""
        if not len(journal):
            return journal
        suspects = self._folded.filter(
            pc.is_in(self._folded["timestamp"], journal["timestamp"].unique())
        )
        return journal.filter(
            lookup(journal, suspects, [*KEY, "timestamp", "latency_s", "error"]) < 0
        )

    def _open(self) -> None:
        self._journal._open()

    def _write(self, rows: list[Row]) -> None:
        self._journal._write(rows)

    def _sync(self) -> None:
        self._journal._sync()

    def _close(self) -> None:
        self._journal._close()
        new = self._not_folded(self._journal.read())
        if len(new) or not len(self._folded):
            self._replace_file(
                pa.concat_tables([self._folded, new], promote_options="default")
            )
        self._journal.path.unlink()

    def _replace_file(self, table: pa.Table) -> None:
        import pyarrow.parquet as pq

        # With pandas' own notes on dtypes, pd.read_parquet gives the same frame as read_runs.
        notes = pa.Schema.from_pandas(
            to_frame(table.slice(0, 0)), preserve_index=False
        ).metadata
        draft = self.beside(".tmp")
        try:
            with draft.open("wb") as file:
                pq.write_table(
                    table.replace_schema_metadata(notes), file, write_page_checksum=True
                )
            if self.path.exists():
                shutil.copymode(self.path, draft)
            sync_path(draft)
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)
        sync_path(self.path)
