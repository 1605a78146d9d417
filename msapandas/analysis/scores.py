"""One number for each row, by which set-ups are compared; and what a call costs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from msapandas.analysis.counting import Floats, mean_by
from msapandas.analysis.grouping import CannotAssess
from msapandas.analysis.intervals import Figure, mean, mean_size, share
from msapandas.analysis.references import known_labels, known_numbers
from msapandas.analysis.result import counted, with_interval
from msapandas.analysis.scale import Metric, smallest_step
from msapandas.analysis.study import Study
from msapandas.arguments import some
from msapandas.schema.groups import Ints, size
from msapandas.schema.meta.facts import read_amounts


@dataclass(frozen=True)
class Measure:
    """What the scores are."""

    name: str
    kind: Literal["share", "error", "mean"]
    scale: Metric
    step: float = 1  # The least by which two scores differ.

    @property
    def direction(self) -> int:
        """1 if more is better, and else -1."""
        return -1 if self.kind == "error" else 1

    def of_items(self, scores: Floats, answers: int) -> Figure:
        """The mean of the items' `scores`, in which NaN marks a gap."""
        sums, counts = np.nan_to_num(scores), (~np.isnan(scores)).astype(float)
        if self.kind == "share":
            return share(sums, counts, answers)
        return (mean_size if self.kind == "error" else mean)(sums, counts)

    def say(self, score: Figure) -> str:
        return with_interval(score, "%" if self.kind == "share" else "")

    def say_difference(self, difference: Figure) -> str:
        return with_interval(difference, "points" if self.kind == "share" else "")


@dataclass(frozen=True)
class Scores:
    values: Floats  # By row, and NaN for a row that doesn't count.
    measure: Measure

    @cached_property
    def rounding(self) -> float:
        """Differences up to this size come from floating point, not from answers."""
        return 1e-12 * float(np.nanmax(np.abs(self.values)))

    @property
    def why_none(self) -> str:
        return f"No row has what it takes to measure the {self.measure.name}."


def read_scores(study: Study, reference: str | None, numeric: bool) -> Scores:
    """Whether each answer is right, or how far off. With no reference, the answer."""
    if reference is None:
        return _of_answers(study, numeric)
    if numeric:
        values = study.scale.measurements("numeric=True")
        errors = np.abs(values - known_numbers(study, reference))
        step = smallest_step(values)
        return Scores(errors, Measure("mean absolute error", "error", "interval", step))
    known = known_labels(study, reference)
    counts = study.answered & (known.codes >= 0)
    right = np.where(counts, known.said == known.codes, np.nan)
    return Scores(right, Measure("accuracy", "share", "nominal"))


def notes_on_missing(study: Study, scores: Scores) -> list[str]:
    notes = []
    is_right = scores.values == 1  # With no value, if there was nothing to find.
    unparsed = study.answered & ~study.has_value & ~is_right
    if unparsed.any():
        how = "They count as wrong."
        if np.isnan(scores.values[unparsed]).all():
            how = (
                "They are left out, which can flatter a score, so differences are "
                "taken on the items that both sides answered."
            )
        notes.append(
            f"No value was read from {counted(int(unparsed.sum()), 'answer')}. {how}"
        )
    if left_out := (~study.answered).sum():
        notes.append(f"Pending and failed calls ({left_out:,}) are left out.")
    return notes


def cost_of_a_call(study: Study, setup: Ints) -> Floats:
    """For each `setup`, the mean over its answers with a known cost, or NaN."""
    costs = read_amounts(study.frame)["cost"].to_numpy(float)
    known = study.answered & ~np.isnan(costs)
    return mean_by(setup[known], costs[known], size(setup))


def _of_answers(study: Study, numeric: bool) -> Scores:
    scale = study.scale
    if scale.numbers is None and 1 <= len(scale.labels) <= 2:
        is_last = np.arange(len(scale.labels)) == len(scale.labels) - 1
        measure = Measure(f"share of {scale.labels[-1]!r}", "share", "nominal")
        return Scores(scale.by_row(is_last.astype(float)), measure)
    if not numeric and (not scale.has_order or scale.has_gap):
        raise CannotAssess(
            f"Labels such as {some(scale.labels)} have no mean. Pass reference= with "
            "the column of known answers, levels=[...] if the labels have an order, or "
            "numeric=True if they are measurements."
        )
    values = scale.measurements("numeric=True")
    name = "mean answer" if scale.numbers is not None else "mean rank"
    metric: Metric = "interval" if scale.numbers is not None else "ordinal"
    return Scores(values, Measure(name, "mean", metric, smallest_step(values)))
