"""The CSV store, which is also the Parquet store's journal."""

import codecs
import csv
import json
import logging
import os
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from msapandas.schema.columns import STORED
from msapandas.schema.tables import SCHEMA, Mask, Row
from msapandas.stores import csv_records, resaved
from msapandas.stores.base import Store, sync_path
from msapandas.stores.conform import conform

HEADER = csv_records.encode(STORED).encode()


class CsvStore(Store):
    _end = 0  # Where the last whole record ends.
    _torn = b""  # What comes after it.

    def read(self) -> pa.Table:
        self._end, self._torn = 0, b""
        try:
            file = self.path.open("rb")
        except FileNotFoundError:
            return SCHEMA.empty_table()
        with file:
            header = self._read_header(file)
            if not header:
                return SCHEMA.empty_table()
            parts = []
            self._end, size = (
                file.tell(),
                os.fstat(file.fileno()).st_size,
            )  # A run may be adding more.
            for records in csv_records.batches(file, size):
                parts.append(self._parse(records, header))
                self._end = file.tell()
            if tail := file.read(size - self._end):
                parts += self._read_tail(tail, header)
        if not parts:
            return SCHEMA.empty_table()
        table = pa.concat_tables(table for table, _ in parts)
        rewritten = np.concatenate([rewritten for _, rewritten in parts])
        if "run_id" in self.columns:  # llmsa has its own quoting.
            return table
        self.resaved = bool(rewritten.any())
        resaved.check_unaltered(
            self.path, table, rewritten, crlf=header.endswith(b"\r")
        )
        return table

    def _read_header(self, file: BinaryIO) -> bytes:
        """The header with its first line-break character, or nothing if it was never written in full."""
        start = file.read(1 << 16)
        text = start.removeprefix(codecs.BOM_UTF8)
        if len(text) < len(HEADER) and HEADER.startswith(text.rstrip(b"\0\r\n")):
            return b""
        line = text.splitlines(keepends=True)[0].removesuffix(b"\n").removesuffix(b"\r")
        header = text[: len(line) + 1]
        if cause := resaved.foreign_format(start, line):
            raise self.not_a_store(cause)
        self.check_columns(
            next(csv.reader([line.decode(errors="replace").replace("\0", "")]), [])
        )
        file.seek(len(start) - len(text) + len(header))
        return header

    def _parse(self, records: pa.Array, header: bytes) -> tuple[pa.Table, Mask]:
        """The rows of `records`, and which of them another program has rewritten."""
        import pyarrow.csv

        native = csv_records.are_native(records, self.columns)
        kept = records
        if not native.all():
            filled = ~csv_records.are_blank(records)
            if (broken := filled & ~csv_records.are_whole(records, self.columns)).any():
                offset = csv_records.joined(records[: broken.argmax()]).size
                raise self._damaged_at(
                    offset,
                    f"a record does not have {len(self.columns)} well-quoted fields",
                )
            kept, native = records.filter(pa.array(filled)), native[filled]
        if not len(kept):
            return SCHEMA.empty_table(), ~native
        try:
            codecs.decode(csv_records.joined(records))
        except UnicodeDecodeError as error:
            raise self._damaged_at(error.start, resaved.NOT_UTF8) from None
        data = csv_records.joined(kept)
        table = pyarrow.csv.read_csv(
            data,
            pyarrow.csv.ReadOptions(
                column_names=self.columns, block_size=data.size + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(STORED, pa.large_string()),
                include_columns=STORED,
                # Where all text is quoted, as R does it, a bare NA can only mean missing.
                null_values=["", "NA"] if b'"timestamp"' in header else [""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                check_utf8=False,
            ),
        )
        return conform(
            self, table, lambda row: self._place(csv_records.joined(kept[:row]).size)
        ), ~native

    def _read_tail(self, tail: bytes, header: bytes) -> list[tuple[pa.Table, Mask]]:
        """Keep a last record that lacks only its line break. Anything less is a write that was cut short."""
        # A power cut can leave zeros where the data was to go.
        record = pa.array([tail.rstrip(b"\0")], pa.large_binary())
        if csv_records.are_whole(record, self.columns)[0] and not tail.endswith(b"\0"):
            table, rewritten = self._parse(record, header)
            if rewritten.all() or _is_json(table["meta"][0].as_py()):
                self._end += len(tail)
                return [(table, rewritten)]
        if not csv_records.are_beginnings(record, self.columns)[0]:
            raise self._damaged_at(
                0, "a quote is stray or missing in the record that starts there"
            )
        self._torn = tail
        return []

    def _place(self, offset: int) -> str:
        with self.path.open("rb") as file:
            line = file.read(self._end + offset).count(b"\n") + 1
        return f"line {line} (byte {self._end + offset})"

    def _damaged_at(self, offset: int, what: str) -> Exception:
        return self.damaged(f"at {self._place(offset)}, {what}")

    def _open(self) -> None:
        if self._torn:
            aside = self.beside(".torn")
            with aside.open("ab") as file:
                file.write(self._torn + b"\n")
            logging.getLogger("msapandas").warning(
                "A half-written last record was moved to '%s'.", aside
            )
        self._file = self.path.open("ab+", buffering=0)
        try:
            self._file.truncate(self._end)
            self._file.seek(max(self._end - 1, 0))
            if self._file.read(1) != b"\n":
                self._add(b"\n" if self._end else HEADER)
            sync_path(self.path)
        except BaseException:
            self._file.close()
            raise

    def _write(self, rows: list[Row]) -> None:
        if (
            self.columns != STORED
        ):  # A file that was saved again may have more columns, or another order.
            rows = [
                tuple(map(dict(zip(STORED, row, strict=True)).get, self.columns))
                for row in rows
            ]
        self._add("".join(map(csv_records.encode, rows)).encode())

    def _add(self, data: bytes) -> None:
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except BaseException:
            self._file.truncate(self._end)
            raise
        self._end += written

    def _sync(self) -> None:
        os.fsync(self._file.fileno())

    def _close(self) -> None:
        with self._file:
            self._sync()


def _is_json(text: str | None) -> bool:
    try:
        return isinstance(json.loads(text or ""), dict)
    except ValueError:
        return False
