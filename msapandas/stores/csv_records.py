"""The CSV format, a record at a time: writing it, finding its end, and checking it."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.schema.columns import NUMBERS
from msapandas.schema.tables import Mask

READ_SIZE = 8 << 20
QUOTED = '"(?:[^"]|"")*"'
BARE = '[^",\r\n]*'
FIELD = f"(?:{QUOTED}|{BARE})"
END = "[\r\n]?"


def encode(values: Iterable[object]) -> str:
    """Text is always quoted and missing is left bare, which keeps the two apart."""
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_STRINGS, lineterminator="\n").writerow(values)
    return line.getvalue()


def batches(file: BinaryIO, stop: int) -> Iterator[list[bytes]]:
    """The whole records before byte `stop`, some megabytes at a time.

    It leaves `file` just after the last. pyarrow's own splitting drops the LF of a
    quoted CRLF that straddles two blocks.
    """
    size = READ_SIZE
    while True:
        start = file.tell()
        data = file.read(min(size, stop - start))
        edges = [0, *_record_ends(data)]
        file.seek(start + edges[-1])
        records = [data[first:last] for first, last in pairwise(edges)]
        if records:
            yield records
        if len(data) < size:
            return
        size = READ_SIZE if records else size * 4


def _record_ends(data: bytes) -> list[int]:
    """A line break ends a record if an even number of quotes come before it."""
    octets = np.frombuffer(data, np.uint8)
    breaks = np.flatnonzero((octets == ord("\n")) | (octets == ord("\r")))
    quotes_before = np.searchsorted(np.flatnonzero(octets == ord('"')), breaks)
    ends: list[int] = (breaks[quotes_before % 2 == 0] + 1).tolist()
    return ends


def are_native(records: list[bytes], columns: list[str]) -> Mask:
    """Which records are as `encode` writes them, so that nothing has retyped them."""
    special = dict.fromkeys(NUMBERS, "[0-9]+")
    special["latency_s"] = "[-+.e0-9]*"
    special["error"] = '(?:"(?:[^"]|"")+")?'
    fields = [special.get(name, f"(?:{QUOTED})?") for name in columns]
    return _match(records, ",".join(fields) + END)


def are_whole(records: list[bytes], columns: list[str]) -> Mask:
    return _match(records, f"(?:{FIELD},){{{len(columns) - 1}}}{FIELD}{END}")


def are_blank(records: list[bytes]) -> Mask:
    return _match(records, f'(?:(?:"")?[, \t])*(?:"")?{END}')


def are_beginnings(records: list[bytes], columns: list[str]) -> Mask:
    """Which could be the start of one record."""
    return _match(records, f"(?:{FIELD},){{0,{len(columns) - 1}}}(?:{QUOTED}?|{BARE})")


def _match(records: list[bytes], pattern: str) -> Mask:
    texts = pa.array(records, pa.large_binary())
    return np.array(pc.match_substring_regex(texts, rf"\A{pattern}\z"), dtype=bool)
