"""95% intervals. Answers to one item are not independent, so the item is the unit."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from msapandas.analysis.counting import Floats, divide
from msapandas.schema.groups import Ints

TAIL = 0.025
FEWEST_ITEMS = 3
DRAWS = 2_000
PAD = 0.5  # The weight of a made-up item, as in Jeffreys' interval for a share.
MOST_UNITS = 500
FEW_UNSTABLE = 5


class Figure(NamedTuple):
    """A figure and its interval: three numbers, or three arrays."""

    value: Any = np.nan
    lower: Any = np.nan
    upper: Any = np.nan

    def times(self, sign: int) -> "Figure":
        return Figure(
            sign * self.value, *sorted([sign * self.lower, sign * self.upper])
        )

    def complement(self) -> "Figure":
        """1 minus this, as a coefficient of agreement, which is never under -1."""
        return Figure(1 - self.value, np.maximum(1 - self.upper, -1), 1 - self.lower)

    def columns(self, name: str, prefix: str | None = None) -> dict[str, Any]:
        """For a table. The interval's columns start with `name`, or with `prefix`."""
        start = f"{name}_" if prefix is None else prefix
        return {
            name: self.value,
            f"{start}lower": self.lower,
            f"{start}upper": self.upper,
        }


def t_quantile(df: Any, tail: float = TAIL) -> Any:
    from scipy.special import stdtrit

    return stdtrit(df, 1 - tail)


def units(items: int) -> Ints:
    """Each item's unit: itself, or in a large study one of MOST_UNITS, at random.

    Such units are as independent as items, and resampling them takes the same time for
    any size of study.
    """
    if items <= MOST_UNITS:
        return np.arange(items)
    return np.random.default_rng(0).permutation(items) % MOST_UNITS


def pooled(vectors: Floats) -> Floats:
    """The items' rows, summed for each unit."""
    unit = units(len(vectors))
    counts = np.bincount(unit)
    in_order = vectors[np.argsort(unit, kind="stable")]
    sums: Floats = np.add.reduceat(in_order, counts.cumsum() - counts)
    return sums


@cache
def _weights() -> Floats:
    """A row of draws for each unit, and a last one for the made-up item."""
    shapes = np.append(np.ones(MOST_UNITS), PAD)[:, None]
    return np.random.default_rng(0).standard_gamma(shapes, (len(shapes), DRAWS))


class Bootstrap:
    """A Bayesian bootstrap of any figure that is a function of sums over items.

    A plain bootstrap knows only the kinds of item that it has seen, so it is too sure
    about rare ones. Each end of this interval is therefore drawn with half a made-up
    item added, of a kind that pulls the figure that way.
    """

    def __init__(self, vectors: Floats) -> None:
        """`vectors` has a row of numbers, or of arrays, for each item."""
        self.items = len(vectors)
        self.sums = vectors.sum(axis=0)
        by_unit = pooled(vectors)
        weights = _weights()
        self._pads = weights[-1]
        self._drawn = np.tensordot(weights[: len(by_unit)].T, by_unit, axes=1)

    def figure(
        self, of: Callable[[Floats], Any], low: ArrayLike, high: ArrayLike
    ) -> Figure:
        """`of` takes sums with any leading axes; `low` and `high` are made-up items."""
        value = of(self.sums)
        if self.items < FEWEST_ITEMS:
            return Figure(value, value * np.nan, value * np.nan)
        lower = np.quantile(of(self._padded(low)), TAIL, axis=0)
        upper = np.quantile(of(self._padded(high)), 1 - TAIL, axis=0)
        # A figure that the study leaves undefined stays NaN, with its ends.
        return Figure(value, np.minimum(lower, value), np.maximum(upper, value))

    def _padded(self, item: ArrayLike) -> Floats:
        sums: Floats = self._drawn + np.multiply.outer(self._pads, item)
        return sums


class Extremes(NamedTuple):
    """What one item could add to a study's noise and spread, in their units."""

    stable: float  # The spread from an item that always gets the most unusual answer.
    unstable: float  # The noise of one that is torn between two answers.
    is_measured: bool = False  # Whether the answers are continuous numbers.

    @property
    def weight(self) -> float:
        """Of the made-up items. Measurements have no rare kinds, so they need less."""
        return 2 / 3 if self.is_measured and not self.unstable else 1.0


def noise_share(noise: Floats, spread: Floats, extremes: Extremes) -> Figure:
    """sum(noise) / sum(spread), from each item's part in the two.

    The gauge, alpha, kappa and Spearman's correlation are all functions of this.
    """
    return Bootstrap(np.column_stack([noise, spread])).figure(
        lambda sums: divide(sums[..., 0], sums[..., 1]),
        low=[0, extremes.weight * extremes.stable],
        high=extremes.weight * least_stable_item(noise, spread, extremes),
    )


def least_stable_item(noise: Floats, spread: Floats, extremes: Extremes) -> Floats:
    """The noise and spread of the item, seen or not, that raises their ratio most."""
    # Torn between the usual answer and the most unusual, the unseen item would add a
    # quarter of the spread of the latter; torn around the mean, none. This is between.
    unseen = [extremes.unstable, extremes.unstable + extremes.stable / 8]
    items = np.vstack([np.column_stack([noise, spread]), unseen])
    item: Floats = items[np.argmax(items @ [spread.sum(), -noise.sum()])]
    return item


def least_noise(step: float, variance: float, unstable_items: int) -> float:
    """The variance to allow for within an unstable item that a study may have missed.

    As a rule, the noisiest item that was seen serves. With hardly any to go by, it is
    a coin toss between neighbouring answers, or as varied as the whole study.
    """
    return max(step**2 / 4, variance) if unstable_items < FEW_UNSTABLE else 0.0


def share(hits: Floats, counts: Floats, answers: float | None = None) -> Figure:
    """sum(hits) / sum(counts) over the items whose count is not 0.

    The interval is Wilson's, for as many independent answers as would vary as much.
    That is at most `answers`, which by default is the sum of `counts`.
    """
    hits, counts = hits[counts > 0], counts[counts > 0]
    items, total = len(counts), counts.sum()
    value = float(divide(hits.sum(), total))
    if items < FEWEST_ITEMS:
        return Figure(value)
    variance = _variance_of_mean(hits, counts)
    independent = items
    if variance > 1e-20:
        independent = np.clip(value * (1 - value) / variance, 1, answers or total)
    lower = _lowest_share(value, independent, items)
    return Figure(value, lower, 1 - _lowest_share(1 - value, independent, items))


def _lowest_share(value: float, answers: float, items: int) -> float:
    """Wilson's end, or for a handful of hits, where that is too near, Bootstrap's."""
    from scipy.special import betaincinv

    if value <= 0:
        return 0.0
    pull = t_quantile(items - 1) ** 2 / answers
    margin = np.sqrt(pull * value * (1 - value) + pull**2 / 4)
    wilson = (value + pull / 2 - margin) / (1 + pull)
    padded = betaincinv(value * answers, (1 - value) * answers + PAD, TAIL)
    return float(min(wilson, padded))


def mean(sums: Floats, counts: Floats) -> Figure:
    """sum(sums) / sum(counts) over items, with Student's interval."""
    sums, counts = sums[counts > 0], counts[counts > 0]
    value = float(divide(sums.sum(), counts.sum()))
    if len(counts) < FEWEST_ITEMS:
        return Figure(value)
    margin = t_quantile(len(counts) - 1) * np.sqrt(_variance_of_mean(sums, counts))
    return Figure(value, value - margin, value + margin)


def mean_size(sums: Floats, counts: Floats) -> Figure:
    """The same for sizes of error. They are skewed, so it is set on a log scale."""
    value, _, upper = mean(sums, counts)
    factor = np.exp((upper - value) / (value or 1))
    return Figure(value, value / factor, value * factor)


def mean_difference(differences: Floats, step: float) -> Figure:
    """The mean of each column of items' differences, in which NaN marks a gap.

    Answers that come in steps often don't differ at all, which would give an interval
    of no width. So half an item is added in each direction, a whole `step` away, or as
    far as any was seen if enough differ to tell.
    """
    items = (~np.isnan(differences)).sum(axis=0)
    total = np.nansum(differences, axis=0)
    value = divide(total, items)
    squares = np.nansum((differences - value) ** 2, axis=0)

    sizes = np.nan_to_num(np.abs(differences))
    few_differ = (sizes > 1e-9 * step).sum(axis=0) < FEW_UNSTABLE
    pad = np.where(few_differ, step, np.minimum(step, sizes.max(axis=0, initial=0)))
    squares += pad**2 + np.minimum(value**2, pad**2)
    count = np.where(items < FEWEST_ITEMS, np.nan, items)
    margin = t_quantile(count - 1) * np.sqrt(squares / (count * (count - 1)))
    return Figure(value, value - margin, value + margin)


def _variance_of_mean(sums: Floats, counts: Floats) -> float:
    """The jackknife's, from how the mean shifts when each item is left out."""
    total = counts.sum()
    shifts = (sums - counts * sums.sum() / total) / (total - counts)
    return float(shifts.var() * (len(counts) - 1))
