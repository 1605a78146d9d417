"""The CSV format, one record at a time: writing it, finding where it ends, and checking its shape."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.schema.columns import NUMBERS
from msapandas.schema.tables import Mask, where

READ_SIZE = 8 << 20
QUOTED = '"(?:[^"]|"")*"'
BARE = '[^",\r\n]*'
FIELD = f"(?:{QUOTED}|{BARE})"


def encode(values: Iterable[object]) -> str:
    """Text is always quoted and missing is left bare, which keeps the two apart."""
    fields = [
        '"' + value.replace('"', '""') + '"'
        if isinstance(value, str)
        else ""
        if value is None
        else repr(value)
        for value in values
    ]
    return ",".join(fields) + "\n"


def batches(file: BinaryIO, stop: int) -> Iterator[pa.Array]:
    """The whole records before byte `stop`, some megabytes at a time. Leaves `file` just after the last.

    pyarrow's own splitting drops the LF of a quoted CRLF that straddles two blocks.
    """
    size = READ_SIZE
    while True:
        data = file.read(min(size, stop - file.tell()))
        octets = np.frombuffer(data, np.uint8)
        breaks = np.flatnonzero((octets == ord("\n")) | (octets == ord("\r")))
        quotes_before = np.searchsorted(np.flatnonzero(octets == ord('"')), breaks)
        ends = np.concatenate([[0], breaks[quotes_before % 2 == 0] + 1]).astype(
            np.int64
        )
        file.seek(int(ends[-1]) - len(data), 1)
        if len(ends) > 1:
            buffers = [None, pa.py_buffer(ends), pa.py_buffer(data)]
            yield pa.Array.from_buffers(pa.large_binary(), len(ends) - 1, buffers)
        if len(data) < size:
            return
        size = READ_SIZE if len(ends) > 1 else size * 4


def joined(records: pa.Array) -> pa.Buffer:
    """The bytes of `records`, end to end."""
    offsets = np.frombuffer(records.buffers()[1], np.int64)[records.offset :]
    return records.buffers()[2][offsets[0] : offsets[len(records)]]


def are_native(records: pa.Array, columns: list[str]) -> Mask:
    """Which records are as `encode` writes them, and so were not retyped by another program."""
    special = dict.fromkeys(NUMBERS, "[0-9]+") | {
        "latency_s": "[-+.e0-9]*",
        "error": '(?:"(?:[^"]|"")+")?',
    }
    fields = [special.get(name, f"(?:{QUOTED})?") for name in columns]
    return _match(records, ",".join(fields) + "[\r\n]?")


def are_whole(records: pa.Array, columns: list[str]) -> Mask:
    return _match(records, f"(?:{FIELD},){{{len(columns) - 1}}}{FIELD}[\r\n]?")


def are_blank(records: pa.Array) -> Mask:
    return _match(records, '(?:(?:"")?[, \t])*(?:"")?[\r\n]?')


def are_beginnings(records: pa.Array, columns: list[str]) -> Mask:
    """Which could be the start of one record."""
    return _match(records, f"(?:{FIELD},){{0,{len(columns) - 1}}}(?:{QUOTED}?|{BARE})")


def _match(records: pa.Array, pattern: str) -> Mask:
    return where(pc.match_substring_regex(records, rf"\A{pattern}\z"))
