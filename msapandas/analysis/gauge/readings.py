"""The answers as the numbers that the gauge splits, and the limits that suit them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from msapandas.analysis.counting import Flags, Floats, varies
from msapandas.analysis.gauge.wording import Limits
from msapandas.analysis.grouping import CannotAssess
from msapandas.analysis.intervals import Extremes, least_noise
from msapandas.analysis.scale import Metric, Scale, smallest_step
from msapandas.arguments import some
from msapandas.schema.groups import Ints

NUMBER_LIMITS = (10.0, 30.0)
LABEL_LIMITS = (45.0, 58.0)  # They match an alpha of 0.8 and of 0.667.
MOST_LABELS = 50


@dataclass(frozen=True)
class Readings:
    values: Floats  # By row. For unordered labels they are only codes.
    metric: Metric
    are_labels: bool
    is_continuous: bool = False

    @property
    def limits(self) -> Limits:
        return LABEL_LIMITS if self.are_labels else NUMBER_LIMITS

    @property
    def are_indicators(self) -> bool:
        """With two labels, one column of 0 and 1 says it all."""
        return self.metric == "nominal" and len(np.unique(self.values)) > 2

    def take(self, rows: Flags) -> "Readings":
        return replace(self, values=self.values[rows])

    def columns(self) -> Iterator[Floats]:
        """What is fitted: the values, or an indicator of each label."""
        if self.are_indicators:
            for code in np.unique(self.values):
                yield (self.values == code) * 1.0
        else:
            yield self.values

    def extremes(self, item: Ints) -> Extremes:
        if self.are_indicators:
            shares = np.unique(self.values, return_counts=True)[1] / len(item)
            stable = float(1 - 2 * shares.min() + shares @ shares)
            step, variance = math.sqrt(2), float(1 - shares @ shares)
        else:
            squares = (self.values - self.values.mean()) ** 2
            stable, variance = float(squares.max()), float(squares.mean())
            step = smallest_step(self.values)
        unstable_items = int(varies(item, self.values).sum())
        unstable = least_noise(step, variance, unstable_items)
        return Extremes(stable, unstable, self.is_continuous)


def read_readings(scale: Scale, metric: Metric | None) -> Readings:
    """For the rows that have a value."""
    metric = metric or _default_metric(scale)
    codes = scale.codes[scale.codes >= 0]
    if metric == "interval" and scale.numbers is not None:
        numbers = scale.measurements("gauge_rr()")
        return Readings(numbers[scale.codes >= 0], metric, False, scale.is_continuous)
    if metric != "nominal" and len(scale.labels) > 2:
        return Readings(scale.ranks(f"metric={metric!r}")[codes], metric, True)

    seen, codes = np.unique(codes, return_inverse=True)
    if len(seen) > MOST_LABELS:
        raise CannotAssess(
            f"gauge_rr() takes up to {MOST_LABELS} unordered labels, and this study "
            f"has {len(seen):,}, such as {some(scale.labels, 3)}. Use "
            ".msa.agreement(), which has no limit, or read a label or a number from "
            "each answer with .msa.parse(...)."
        )
    return Readings(codes.astype(float), metric, are_labels=True)


def _default_metric(scale: Scale) -> Metric:
    if scale.has_gap:
        raise CannotAssess(
            f"The values {some(scale.labels, 12)} have a gap, as the codes of "
            "categories do, and as numbers the outlying one would decide the result. "
            "Pass metric='nominal' if they are codes, or metric='interval' if they "
            "are measurements."
        )
    if scale.ordered:
        return "ordinal"
    if scale.numbers is None:
        return "nominal"
    # Two whole numbers, such as 0 and 1, are two labels.
    return "nominal" if len(scale.labels) <= 2 else "interval"
