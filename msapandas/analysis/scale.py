"""Reading a column of answers as labels or numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from msapandas.arguments import some
from msapandas.schema.groups import Ints as Ints
from msapandas.schema.levels import checked_levels

Floats: TypeAlias = NDArray[np.float64]
Levels: TypeAlias = Iterable[Any] | None

LARGEST = 1e100
BOOLEANS = {
    "true": 1.0,
    "True": 1.0,
    "TRUE": 1.0,
    "false": 0.0,
    "False": 0.0,
    "FALSE": 0.0,
}


@dataclass(frozen=True)
class Scale:
    """Each row's answer as a position in `labels`, or -1 where it has none."""

    codes: Ints
    labels: list[Any]
    ordered: bool  # The user said so, by `levels` or by an ordered categorical.
    numbers: Floats | None  # What each label stands for, if all are numbers.

    def scores(self, need: str) -> Floats:
        """A number for each label: its own, or else its rank from 0."""
        if self.numbers is not None:
            return self.numbers
        if self.ordered:
            return np.arange(len(self.labels), dtype=float)
        raise ValueError(
            f"{need} needs numbers or ordered labels, but found {some(self.words())}. Pass levels=[...] with "
            "the labels in scale order, or read the answers again with .msa.parse(msa.parse_number())."
        )

    def words(self) -> list[Any]:
        """The labels that are not numbers."""
        return [label for label in self.labels if np.isnan(_number(label))]

    def measurements(self, need: str) -> Floats:
        """The score of each row, for statistics that square them."""
        scores = self.scores(need)
        if len(huge := scores[np.abs(scores) > LARGEST]):
            raise ValueError(
                f"{need} works with numbers up to {LARGEST:g}, but found {some(huge.tolist())}. "
                "Rescale the values, or leave those rows out."
            )
        return self.by_row(scores)

    def by_row(self, scores: Floats) -> Floats:
        """The score of each row, NaN where it has no answer."""
        return np.append(scores, np.nan)[self.codes]


def read_scale(values: "pd.Series[Any]", levels: Levels = None) -> Scale:
    """Place `values` on `levels`, or on the scale that they themselves suggest."""
    if (
        levels is None
        and isinstance(values.dtype, pd.CategoricalDtype)
        and values.dtype.ordered
    ):
        levels = values.dtype.categories
    try:
        codes, uniques = pd.factorize(values)
    except TypeError:  # Lists and dicts can't be hashed.
        codes, uniques = pd.factorize(values.map(str, na_action="ignore"))
    seen = uniques.tolist()
    if levels is not None:
        labels = checked_levels(levels, ordered=True)
        places = _places(seen, labels, str(values.name))
        return Scale(np.append(places, -1)[codes], labels, True, _numbers(labels))
    numbers = _numbers(seen)
    if numbers is None:
        _, first, places = np.unique(
            _spelling_codes(seen), return_index=True, return_inverse=True
        )
    elif len(np.unique(numbers)) == len(numbers):
        first = np.argsort(numbers)
        places = np.argsort(first)
    else:  # "4" and "4.0" are one answer, but codes such as "1.1" and "1.10" are two.
        keys = np.rec.fromarrays([numbers, _spelling_codes(seen)])
        _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    labels = [seen[i] for i in first.tolist()]
    return Scale(
        np.append(places, -1)[codes],
        labels,
        False,
        None if numbers is None else numbers[first],
    )


def smallest_step(scores: Floats) -> float:
    """The least difference between two of `scores`, which must not all be equal."""
    return float(np.diff(np.unique(scores)).min())


def _places(seen: list[Any], labels: list[Any], column: str) -> Ints:
    place = {_spelling(label): i for i, label in enumerate(labels)}
    by_number = {
        _number(label): i
        for i, label in enumerate(labels)
        if not isinstance(label, str)
    }
    exact = {
        str(label): i for i, label in enumerate(labels)
    }  # Codes such as "250" and "250.0" may differ.
    places = [
        exact.get(
            str(value), place.get(_spelling(value), by_number.get(_number(value), -1))
        )
        for value in seen
    ]
    if strays := [value for value, i in zip(seen, places, strict=True) if i < 0]:
        raise ValueError(
            f"Column {column!r} holds {some(strays)}, which levels=[{some(labels, 20)}] lacks. "
            "Add what is missing to levels, or correct those rows."
        )
    return np.array(places, dtype=np.intp)


def _spelling(value: Any) -> str:
    """One text for all the ways in which Python writes an answer: 4, 4.0, "4" and "4.0" give "4"."""
    text = str(value)
    if text in BOOLEANS:
        return text.lower()
    if text.endswith(".0") and text[:-2].lstrip("-").isdecimal():
        text = text[:-2]
    return "0" if text == "-0" else text  # Rounding a small negative number gives -0.


def _spelling_codes(values: list[Any]) -> Ints:
    return pd.factorize(np.array([_spelling(value) for value in values], dtype=object))[
        0
    ]


def _number(value: Any) -> float:
    try:
        number = float(BOOLEANS.get(value, value))
    except (TypeError, ValueError, OverflowError):
        return np.nan
    return number if abs(number) < np.inf else np.nan


def _numbers(labels: list[Any]) -> Floats | None:
    numbers = np.fromiter(map(_number, labels), float, len(labels))
    return None if np.isnan(numbers).any() else numbers
