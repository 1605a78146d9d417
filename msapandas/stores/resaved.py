"""Signs that pandas or a spreadsheet, in saving a CSV store again, has altered it."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from msapandas.errors import StoreError
from msapandas.schema.tables import Mask, describe_call, finished, where

NOT_UTF8 = (
    "the text is not UTF-8 (if a spreadsheet saved it, save it again as 'CSV UTF-8')"
)
SEPARATORS = {b";": "semicolons", b"\t": "tabs", b"|": "bars"}
TRUTH = "True|False|TRUE|FALSE"
# As a program prints a number or a truth value. 007 and 1.50 are not, so they show that
# text stayed text.
PRINTED = rf"^(?:-?(?:0|[1-9]\d*)(?:\.0|\.\d*[1-9])?(?:[eE][-+]\d+)?|{TRUTH})$"
FORMULA_ERROR = r"^(?:#(?:NAME\?|VALUE!|REF!|DIV/0!)|Err:\d+)$"
READ_AS_MISSING = r"\b(?:None|NA|N/A|n/a|NULL|null|NaN)\b"
BARE_LINE_FEED = r"(?:^|[^\r])\n"


class Sign(NamedTuple):
    rows: Mask
    meaning: str


def foreign_format(start: bytes, header: bytes) -> str | None:
    """Why a file that begins with `start` is not comma-separated UTF-8, if so."""
    advice = (
        "as some spreadsheets save a CSV. Save it again as comma-separated 'CSV UTF-8'"
    )
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return f"it is UTF-16 text, {advice}"
    if header.startswith(b"sep="):
        return f"it starts with a sep= line, {advice}"
    for separator, name in SEPARATORS.items():
        if separator in header and b"prompt_hash" in header and b"," not in header:
            return f"its separators are {name}, {advice}"
    return None


def check_unaltered(
    path: Path, table: pd.DataFrame, rewritten: Mask, *, crlf: bool
) -> None:
    """`rewritten` marks rows with another program's quoting; `crlf` ends the header."""
    for sign in _signs(table, rewritten, crlf):
        if sign.rows.any():
            raise StoreError(
                f"The store '{path}' was saved again by another program, and "
                f"{sign.meaning} (first at "
                f"{describe_call(table, sign.rows.argmax())}). It was left as it is. "
                "Restore the original, or accept it as it now reads, with the store "
                "from pd.read_csv(path, dtype=str, "
                "keep_default_na=False).to_parquet('accepted.parquet')."
            )


def _signs(table: pd.DataFrame, rewritten: Mask, crlf: bool) -> Iterator[Sign]:
    def has(name: str, pattern: str = r"[\s\S]") -> Mask:
        return where(table[name].str.contains(pattern))

    if (
        crlf
        and not (has("response", BARE_LINE_FEED) | has("error", BARE_LINE_FEED)).any()
    ):
        yield Sign(
            has("response", "\r\n"),
            "the line breaks inside its answers may have been changed to CRLF",
        )
    if not rewritten.any():
        return
    answer = rewritten & has("response")
    yield Sign(
        rewritten & ~finished(table),
        "an answer such as NA or None was dropped as missing",
    )
    yield Sign(answer & has("error"), "missing cells were filled with text")
    yield Sign(
        answer & has("response", FORMULA_ERROR), "an answer was run as a formula"
    )
    yield Sign(
        answer & has("timestamp") & ~has("timestamp", "T.*Z$"),
        "its timestamps were reformatted",
    )
    if has("response", PRINTED)[answer].all():
        yield Sign(
            answer,
            "its answers may have been read as numbers, which turns 007 into 7 and "
            "1.50 into 1.5",
        )
    yield Sign(
        answer & ~has("value") & has("response", READ_AS_MISSING),
        "a value such as None may have been dropped",
    )
    yield Sign(
        answer & _retyped_values(table),
        "its values were retyped, as 4 into 4.0 or true into True",
    )


def _retyped_values(table: pd.DataFrame) -> Mask:
    """A run writes 4.0 or True only when the response says so."""
    retyped = where(table["value"].str.contains(rf"^(?:-?\d+\.0|{TRUTH})$"))
    suspects = table.loc[retyped, ["value", "response"]].fillna("").to_numpy()
    retyped[retyped] = [value not in response for value, response in suspects]
    return retyped
