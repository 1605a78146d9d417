"""The one definition of "the same answer", which every statistic uses.

| Kind    | Makes no difference                                       |
|---------|-----------------------------------------------------------|
| Text    | Case, spacing, and how Unicode composes a letter          |
| Numbers | Type and notation: 13.1 and "13.10"; True, "true" and 1   |
| Lists   | Order, and whether they are objects or text, such as JSON |
| Objects | The same, and fields that are null                        |
"""

import ast
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Mapping
from datetime import datetime, time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from msapandas.schema.groups import Ints
from msapandas.schema.text import is_missing, to_text

BOOLEANS = {"true": 1.0, "false": 0.0}
EXACT_FLOATS = 2**53  # Above this, different whole numbers can be one float.
# Without its decimal point, "1,234" could be a list, or 1.234.
WITH_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2}(?:,\d{3})+\.\d+\s*")
CONTAINERS = (list, tuple, set, frozenset, np.ndarray)


class Spellings(NamedTuple):
    """A column as its distinct cells, before any are found to mean the same."""

    codes: Ints  # Each row's place in `distinct`, or -1 if it is missing or blank.
    distinct: list[Any]


def read_spellings(column: "pd.Series[Any]") -> Spellings:
    try:
        codes, uniques = pd.factorize(column)
    except TypeError, NotImplementedError:  # Lists and dicts can't be hashed.
        texts = np.array([to_text(cell) for cell in column.tolist()], dtype=object)
        codes, uniques = pd.factorize(pd.Series(texts, dtype=object))
    distinct = uniques.tolist()
    if str(column.dtype).lower() == "float32":  # Or 13.1 would be 13.100000381.
        distinct = [float(str(np.float32(number))) for number in distinct]

    # A CSV file read with keep_default_na=False has "" where a cell is missing.
    filled = [not isinstance(cell, str) or bool(cell.strip()) for cell in distinct]
    if not all(filled):
        places = np.where(filled, np.cumsum(filled) - 1, -1)
        codes = np.append(places, -1)[codes]
        distinct = [cell for cell, kept in zip(distinct, filled, strict=True) if kept]
    return Spellings(codes, distinct)


def meaning(answer: Any) -> Hashable:
    """A key that is equal for two answers exactly if they are the same answer.

    That of a number is a number, and no other is.
    """
    if isinstance(answer, str):
        return _meaning_of_text(answer)
    if isinstance(answer, float) and math.isfinite(answer):
        return answer
    if isinstance(answer, Mapping):
        fields = {meaning(name): meaning(value) for name, value in answer.items()}
        known = [pair for pair in fields.items() if pair[1] is not None]
        return "object", frozenset(known)
    if isinstance(answer, CONTAINERS):
        return "list", frozenset(Counter(map(meaning, answer)).items())
    if is_missing(answer):
        return None
    if isinstance(answer, datetime) and answer.time() == time():
        answer = answer.date()  # pandas holds a date as its midnight.
    return _meaning_of_text(str(answer))


def is_object(key: Hashable) -> bool:
    """Whether a key from `meaning` is that of an object."""
    return isinstance(key, tuple) and key[0] == "object"


def _meaning_of_text(text: str) -> Hashable:
    if (number := _as_number(text)) is not None:
        return number
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "{}"):
        # The second decoder reads what to_csv writes of a list.
        for decode in (json.loads, ast.literal_eval):
            try:
                return meaning(decode(text))
            except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
                continue
    words = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return BOOLEANS.get(words, words)


def _as_number(text: str) -> float | None:
    if WITH_THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    try:
        number = float(text)
    except ValueError:
        return None
    # Python also reads "nan", and the code "1_2" as 12.
    if not math.isfinite(number) or "_" in text:
        return None
    if abs(number) >= EXACT_FLOATS and text.strip().lstrip("+-").isdecimal():
        return int(text)
    return number
