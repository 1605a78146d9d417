"""A CSV store that pandas or a spreadsheet has saved again: read the same, or refused with the cause."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from msapandas.columns import EMPTY_RESPONSE
from msapandas.errors import StoreError
from msapandas.tables import Mask, describe_call, where

NOT_UTF8 = "the text is not UTF-8 (if a spreadsheet saved it, save it again as 'CSV UTF-8')"
# As a program prints a number or a truth value. 007 and 1.50 are not, so they show that text stayed text.
PRINTED = r"^(-?(0|[1-9]\d*)(\.0|\.\d*[1-9])?([eE][-+]\d+)?|True|False|TRUE|FALSE)$"


def foreign_format(start: bytes, header: bytes) -> str | None:
    """Why a file that begins with `start` can't be read as comma-separated UTF-8, if that is so."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it is UTF-16 text. Save it again as 'CSV UTF-8'"
    for separator, name in ((b";", "semicolons"), (b"\t", "tabs"), (b"|", "bars")):
        if header.startswith(b"sep=") or (
            separator in header and b"prompt_hash" in header and b"," not in header
        ):
            what = (
                "it starts with a sep= line" if header.startswith(b"sep=") else f"its separators are {name}"
            )
            return f"{what}, as some spreadsheets save a CSV. Save it again as plain comma-separated UTF-8"
    return None


def restore(path: Path, table: pa.Table, rewritten: Mask, *, crlf: bool) -> pa.Table:
    """`table` as it was first written. `rewritten` marks the rows whose quoting is another program's."""
    if rewritten.any():
        for name in ("timestamp", "prompt_hash", "response", "value", "error", "meta"):
            blank = rewritten & where(pc.equal(table[name], ""))
            table = _with(table, name, pc.if_else(blank, None, table[name]))
        empty = rewritten & where(pc.starts_with(table["error"], EMPTY_RESPONSE))
        table = _with(table, "response", pc.if_else(empty, "", table["response"]))
    for altered, how in _alterations(table, rewritten, crlf):
        if altered.any():
            raise StoreError(
                f"The store '{path}' was saved again by another program, and {how} (first at "
                f"{describe_call(table, int(altered.argmax()))}). It was left as it is. Restore the "
                "original, or accept it as it now reads: pd.read_csv(path, "
                "dtype=str).to_parquet('accepted.parquet') is a store."
            )
    return table


def _alterations(table: pa.Table, rewritten: Mask, crlf: bool) -> Iterator[tuple[Mask, str]]:
    def matches(name: str, pattern: str) -> Mask:
        return where(pc.match_substring_regex(table[name], pattern))

    if crlf and not any(matches(name, r"(^|[^\r])\n").any() for name in ("response", "error")):
        yield matches("response", "\r\n"), "the line breaks inside its answers may have been changed to CRLF"
    if not rewritten.any():
        return
    answer, error = rewritten & matches("response", "(?s)."), where(table["error"].is_valid())
    yield rewritten & ~answer & ~error, "an answer such as NA or None was dropped as missing"
    yield answer & error, "missing cells were filled with text"
    yield (
        rewritten & matches("response", r"^(#(NAME\?|VALUE!|REF!|DIV/0!)|Err:\d+)$"),
        "an answer was run as a formula",
    )
    yield (
        rewritten & (matches("timestamp", "") & ~matches("timestamp", r"^\d{4}-.*T.*Z$")),
        "its timestamps were reformatted",
    )
    if (matches("response", PRINTED) >= answer).all():
        yield answer, "its answers were read as numbers, which turns 007 into 7 and 1.50 into 1.5"
    retyped = rewritten & matches("value", r"^(-?\d+\.0|True|False|TRUE|FALSE)$")
    suspects = table.filter(retyped)
    pairs = zip(suspects["value"].to_pylist(), suspects["response"].to_pylist(), strict=True)
    retyped[retyped] = [value not in (response or "") for value, response in pairs]
    yield retyped, "its values were retyped, which turns 4 into 4.0 and true into True"


def _with(table: pa.Table, name: str, column: pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
