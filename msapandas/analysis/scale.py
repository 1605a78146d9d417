"""Reading a column of answers as labels or numbers."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Floats
from msapandas.analysis.sameness import Spellings, is_object, meaning, read_spellings
from msapandas.arguments import show, some
from msapandas.schema.groups import Ints
from msapandas.schema.levels import checked_levels

type Levels = Iterable[Any] | None
type Metric = Literal["nominal", "ordinal", "interval"]

METRICS = ("nominal", "ordinal", "interval")
NO_VALUE = "(no value)"  # Stands for an unreadable answer among the labels.
LARGEST = 1e100
RATING_POINTS = 11  # As on a scale from 0 to 10.
RATING_SPAN = 20
CODE_GAP = 10


@dataclass(frozen=True)
class Scale:
    """Each row's answer as a position in `labels`, or -1 where it has none."""

    codes: Ints
    labels: list[Any]
    meanings: list[Hashable]  # Of each label.
    ordered: bool  # The user said so, by `levels` or by an ordered categorical.

    @cached_property
    def numbers(self) -> Floats | None:
        """What each label stands for, if all are numbers."""
        return np.array(self.meanings, float) if _all_numbers(self.meanings) else None

    @property
    def has_order(self) -> bool:
        return self.ordered or self.numbers is not None

    @property
    def has_objects(self) -> bool:
        """Whether all the answers are records with fields."""
        return bool(self.meanings) and all(map(is_object, self.meanings))

    @property
    def is_continuous(self) -> bool:
        """Whether these are measurements, and not ratings or the codes of labels."""
        if self.ordered or self.numbers is None or len(self.numbers) <= 2:
            return False
        if (self.numbers % 1).any():
            return True
        is_wide = np.ptp(self.numbers) > RATING_SPAN
        return bool(is_wide and len(self.numbers) > RATING_POINTS and not self.has_gap)

    @property
    def has_gap(self) -> bool:
        """Whether these look like codes with one set far apart, as 1 to 7 and 99."""
        if self.numbers is None or len(self.numbers) <= 2 or (self.numbers % 1).any():
            return False
        steps = np.sort(np.diff(np.sort(self.numbers)))
        gap, others = steps[-1], steps[:-1]
        is_far = gap >= CODE_GAP and gap > 2 * others.sum()
        return bool(is_far and np.median(others) == 1)

    def scores(self, need: str) -> Floats:
        """A number for each label: its own, or else its rank from 0."""
        return self.ranks(need) if self.numbers is None else self.numbers

    def ranks(self, need: str) -> Floats:
        """The place of each label in the order of the scale, from 0."""
        if not self.has_order:
            pairs = zip(self.labels, self.meanings, strict=True)
            words = (label for label, meant in pairs if not _all_numbers([meant]))
            raise ValueError(
                f"{need} needs numbers or ordered labels, but found {some(words)}. "
                "Pass levels=[...] with the labels in scale order, or read the answers "
                "again with .msa.parse(msa.parse_number())."
            )
        return np.arange(len(self.labels), dtype=float)

    def measurements(self, need: str) -> Floats:
        """The score of each row, for statistics that square them."""
        scores = self.scores(need)
        if len(huge := scores[np.abs(scores) > LARGEST]):
            raise ValueError(
                f"{need} works with numbers up to {LARGEST:g}, but found "
                f"{some(huge.tolist())}. Rescale the values, or leave those rows out."
            )
        return self.by_row(scores)

    def by_row(self, scores: Floats) -> Floats:
        """The score of each row, NaN where it has no answer."""
        by_row: Floats = np.append(scores, np.nan)[self.codes]
        return by_row


def read_scale(values: "pd.Series[Any]", levels: Levels = None) -> Scale:
    """Place `values` on `levels`, or on the scale that they themselves suggest."""
    dtype = values.dtype
    if levels is None and isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        levels = dtype.categories
    spellings = read_spellings(values)
    if levels is None:
        return _own_scale(spellings)
    labels = checked_levels(levels, ordered=True)
    meanings = [meaning(label) for label in labels]
    places = _places(spellings.distinct, labels, meanings, str(values.name))
    return Scale(np.append(places, -1)[spellings.codes], labels, meanings, True)


def checked_metric(metric: Metric | None) -> Metric | None:
    if metric is not None and metric not in METRICS:
        raise ValueError(f"metric must be one of {METRICS}; got {show(metric)}.")
    return metric


def smallest_step(scores: Floats) -> float:
    """The least difference between two of `scores`, or 0 if all are equal."""
    steps = np.diff(np.unique(scores[~np.isnan(scores)]))
    return float(steps.min()) if len(steps) else 0.0


def _own_scale(spellings: Spellings) -> Scale:
    """Labels in rising order, each spelled as it most often is."""
    codes, distinct = spellings
    meant = [meaning(spelling) for spelling in distinct]
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct)).tolist()
    chosen: dict[Hashable, int] = {}
    for new, key in enumerate(meant):
        old = chosen.setdefault(key, new)
        # The text settles a tie, so that the order of the rows doesn't.
        if old != new and (
            (counts[new], str(distinct[new])) > (counts[old], str(distinct[old]))
        ):
            chosen[key] = new

    meanings: list[Any] = list(chosen)
    if _all_numbers(meanings):
        meanings.sort()
    else:
        meanings.sort(key=lambda key: str(distinct[chosen[key]]).casefold())
    place = {key: i for i, key in enumerate(meanings)}
    places = np.array([*(place[key] for key in meant), -1], dtype=np.intp)
    labels = [distinct[chosen[key]] for key in meanings]
    return Scale(places[codes], labels, meanings, False)


def _places(
    seen: list[Any], labels: list[Any], meanings: list[Hashable], column: str
) -> Ints:
    # Levels such as "1.1" and "1.10" tell apart what would otherwise be one answer.
    by_spelling = {str(label): i for i, label in enumerate(labels)}
    uses = Counter(meanings)
    by_meaning = {key: i for i, key in enumerate(meanings) if uses[key] == 1}
    places = [
        by_spelling.get(str(value), by_meaning.get(meaning(value), -1))
        for value in seen
    ]
    if strays := [value for value, i in zip(seen, places, strict=True) if i < 0]:
        raise ValueError(
            f"Column {column!r} holds {some(strays)}, which "
            f"levels=[{some(labels, 20)}] lacks. Add what is missing to levels, or "
            "correct those rows."
        )
    return np.array(places, dtype=np.intp)


def _all_numbers(meanings: list[Hashable]) -> bool:
    return all(isinstance(key, float | int) for key in meanings)
