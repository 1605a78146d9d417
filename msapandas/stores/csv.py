"""The CSV store, which is also the Parquet store's journal."""

import codecs
import csv
import logging
import os
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from msapandas.schema.columns import STORED
from msapandas.schema.meta.fields import decode
from msapandas.schema.tables import Attempt, Mask, joined
from msapandas.stores import csv_records, files, resaved
from msapandas.stores.base import Store
from msapandas.stores.conform import conform

HEADER = csv_records.encode(STORED).encode()
LONGEST_HEADER = 1 << 16


class Part(NamedTuple):
    """Some megabytes of the store."""

    attempts: pd.DataFrame
    rewritten: Mask  # Which of them another program has saved.


class CsvStore(Store):
    def __init__(self, path: Path, opening: bytes = HEADER) -> None:
        super().__init__(path)
        self._opening = opening  # What a new file starts with.
        self._header = b""  # As read, with its first line-break character.
        self._end = 0  # Where the last whole record ends.
        self._torn = b""  # What comes after it.

    def read(self) -> pd.DataFrame:
        parts = list(self.parts())
        attempts = joined([part.attempts for part in parts])
        if parts and "run_id" not in self.columns:  # llmsa has its own quoting.
            rewritten = np.concatenate([part.rewritten for part in parts])
            self.resaved = bool(rewritten.any())
            crlf = self._header.endswith(b"\r")
            resaved.check_unaltered(self.path, attempts, rewritten, crlf=crlf)
        return attempts

    def parts(self) -> Iterator[Part]:
        self._end, self._torn = 0, b""
        try:
            file = self.path.open("rb")
        except FileNotFoundError:
            return
        with file:
            self._header = self._read_header(file)
            if not self._header:
                return
            self._end = file.tell()
            size = os.fstat(file.fileno()).st_size  # A run may be adding more.
            for records in csv_records.batches(file, size):
                yield self._parse(records)
                self._end = file.tell()
            if tail := file.read(size - self._end):
                yield from self._read_tail(tail)

    def _read_header(self, file: BinaryIO) -> bytes:
        """Nothing, if the header was never written in full."""
        start = file.read(LONGEST_HEADER)
        text = start.removeprefix(codecs.BOM_UTF8)
        if len(text) < len(HEADER) and HEADER.startswith(text.rstrip(b"\0\r\n")):
            return b""
        line = text.splitlines()[0]
        if cause := resaved.foreign_format(start, line):
            raise self.not_a_store(cause)
        names = line.decode(errors="replace").replace("\0", "")
        self.check_columns(next(csv.reader([names]), []))
        header = text[: len(line) + 1]
        file.seek(len(start) - len(text) + len(header))
        return header

    def _parse(self, records: list[bytes]) -> Part:
        native = csv_records.are_native(records, self.columns)
        filled = native if native.all() else ~csv_records.are_blank(records)
        if (filled & ~native).any():
            self._check_shapes(records, filled)
        try:
            b"".join(records).decode()
        except UnicodeDecodeError as error:
            raise self._damaged_at(error.start, resaved.NOT_UTF8) from None
        if not filled.any():
            return Part(joined([]), filled[:0])

        def place(row: int) -> str:
            before = records[: np.flatnonzero(filled)[row]]
            return self._place(sum(map(len, before)))

        table = self._read_text(b"".join(compress(records, filled.tolist())))
        return Part(conform(self, table, place), ~native[filled])

    def _check_shapes(self, records: list[bytes], filled: Mask) -> None:
        broken = filled & ~csv_records.are_whole(records, self.columns)
        if broken.any():
            offset = sum(map(len, records[: broken.argmax()]))
            what = f"a record does not have {len(self.columns)} well-quoted fields"
            raise self._damaged_at(offset, what)

    def _read_text(self, data: bytes) -> pa.Table:
        import pyarrow.csv

        # Where all text is quoted, as R does it, a bare NA can only mean missing.
        missing = ["", "NA"] if b'"timestamp"' in self._header else [""]
        return pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=self.columns, block_size=len(data) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(STORED, pa.large_string()),
                include_columns=STORED,
                null_values=missing,
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                check_utf8=False,
            ),
        )

    def _read_tail(self, tail: bytes) -> Iterator[Part]:
        """Keep a last record that lacks only its line break. Less is a torn write."""
        record = tail.rstrip(b"\0")  # A power cut can leave zeros in place of the data.
        if record == tail and csv_records.are_whole([record], self.columns)[0]:
            part = self._parse([record])
            # Our own record may have been cut inside or just before its last field.
            if part.rewritten.all() or decode(part.attempts["meta"][0]):
                self._end += len(tail)
                yield part
                return
        if not csv_records.are_beginnings([record], self.columns)[0]:
            what = "a quote is stray or missing in the record that starts there"
            raise self._damaged_at(0, what)
        self._torn = tail

    def _place(self, offset: int) -> str:
        with self.path.open("rb") as file:
            line = file.read(self._end + offset).count(b"\n") + 1
        return f"line {line} (byte {self._end + offset})"

    def _damaged_at(self, offset: int, what: str) -> Exception:
        return self.damaged(f"at {self._place(offset)}, {what}")

    def open(self) -> None:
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
                self._add(b"\n" if self._end else self._opening)
            files.sync_path(self.path)
        except BaseException:
            self._file.close()
            raise

    def write(self, attempts: list[Attempt]) -> None:
        records = [csv_records.encode(self._fields(attempt)) for attempt in attempts]
        self._add("".join(records).encode())

    def _fields(self, attempt: Attempt) -> tuple[object, ...]:
        if self.columns == STORED:
            return attempt
        # A file that was saved again may have more columns, or another order.
        return tuple(map(attempt._asdict().get, self.columns))

    def _add(self, data: bytes) -> None:
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except BaseException:
            self._file.truncate(self._end)
            raise
        self._end += written

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def put_back(self) -> None:
        ours = os.fstat(self._file.fileno())
        if ours.st_size != self._end:
            raise files.changed_by_another(self.path)
        if not files.is_at(ours, self.path):
            files.copy_back(self._file, self.path)
            self._file.close()
            self._file = self.path.open("ab+", buffering=0)

    def close(self) -> None:
        with self._file:
            self.sync()
