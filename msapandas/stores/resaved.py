"""Signs that pandas or a spreadsheet, in saving a CSV store again, has altered it."""

import codecs
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from msapandas.errors import StoreError
from msapandas.schema.tables import Mask, describe_call, finished, where

NOT_UTF8 = (
    "the text is not UTF-8 (if a spreadsheet saved it, save it again as 'CSV UTF-8')"
)
TRUTH = "True|False|TRUE|FALSE"
# As a program prints a number or a truth value. 007 and 1.50 are not, so they show that text stayed text.
PRINTED = rf"^(-?(0|[1-9]\d*)(\.0|\.\d*[1-9])?([eE][-+]\d+)?|{TRUTH})$"
FORMULA_ERROR = r"^(#(NAME\?|VALUE!|REF!|DIV/0!)|Err:\d+)$"
READ_AS_MISSING = r"\b(None|NA|N/A|n/a|NULL|null|NaN)\b"


def foreign_format(start: bytes, header: bytes) -> str | None:
    """Why a file that begins with `start` can't be read as comma-separated UTF-8, if that is so."""
    advice = (
        "as some spreadsheets save a CSV. Save it again as comma-separated 'CSV UTF-8'"
    )
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return f"it is UTF-16 text, {advice}"
    if header.startswith(b"sep="):
        return f"it starts with a sep= line, {advice}"
    for separator, name in ((b";", "semicolons"), (b"\t", "tabs"), (b"|", "bars")):
        if separator in header and b"prompt_hash" in header and b"," not in header:
            return f"its separators are {name}, {advice}"
    return None


def check_unaltered(
    path: Path, table: pa.Table, rewritten: Mask, *, crlf: bool
) -> None:
    """`rewritten` marks the rows whose quoting is another program's. `crlf` is how the header ends."""
    for altered, how in _signs(table, rewritten, crlf):
        if altered.any():
            raise StoreError(
                f"The store '{path}' was saved again by another program, and {how} (first at "
                f"{describe_call(table, int(altered.argmax()))}). It was left as it is. Restore the "
                "original, or accept it as it now reads, with the store from "
                "pd.read_csv(path, dtype=str, keep_default_na=False).to_parquet('accepted.parquet')."
            )


def _signs(table: pa.Table, rewritten: Mask, crlf: bool) -> Iterator[tuple[Mask, str]]:
    def matches(name: str, pattern: str = "(?s).") -> Mask:
        return where(pc.match_substring_regex(table[name], pattern))

    if crlf and not any(
        matches(name, r"(^|[^\r])\n").any() for name in ("response", "error")
    ):
        yield (
            matches("response", "\r\n"),
            "the line breaks inside its answers may have been changed to CRLF",
        )
    if not rewritten.any():
        return
    answer = rewritten & matches("response")
    yield (
        rewritten & ~finished(table),
        "an answer such as NA or None was dropped as missing",
    )
    yield answer & matches("error"), "missing cells were filled with text"
    yield answer & matches("response", FORMULA_ERROR), "an answer was run as a formula"
    yield (
        answer & matches("timestamp") & ~matches("timestamp", "T.*Z$"),
        "its timestamps were reformatted",
    )
    if matches("response", PRINTED)[answer].all():
        yield (
            answer,
            "its answers may have been read as numbers, which turns 007 into 7 and 1.50 into 1.5",
        )
    no_value = answer & ~matches("value")
    yield (
        no_value & matches("response", READ_AS_MISSING),
        "a value such as None may have been dropped",
    )
    yield (
        answer & _retyped_values(table, matches),
        "its values were retyped, as 4 into 4.0 or true into True",
    )


def _retyped_values(table: pa.Table, matches: Callable[[str, str], Mask]) -> Mask:
    """A run writes 4.0 or True only when the response says so."""
    retyped = matches("value", rf"^(-?\d+\.0|{TRUTH})$")
    suspects = table.select(["value", "response"]).filter(retyped).to_pylist()
    retyped[retyped] = [row["value"] not in (row["response"] or "") for row in suspects]
    return retyped
