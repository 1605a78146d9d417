"""The noise as a percentage of the study's spread, with its interval."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from msapandas.analysis.counting import Floats
from msapandas.analysis.gauge.sources import Decomposition, is_within_items
from msapandas.analysis.intervals import TAIL, Bootstrap, Extremes, least_stable_item

DRAWS = 20_000


class Interval(NamedTuple):
    lower: float
    upper: float


@dataclass(frozen=True)
class StudyVar:
    """For any average of answers. `kept` is what it leaves of each noise source."""

    parts: Decomposition
    extremes: Extremes
    studied: dict[str, int]  # How many prompts and models.
    are_labels: bool
    generalize: bool  # Whether the user asked about other prompts and models.

    def percent(self, kept: Floats) -> Floats:
        """For one set of weights, or for one in each row."""
        variances = self.parts.variances
        return 100 * np.sqrt(_share(kept @ variances[1:], variances[0]))

    def interval(self, kept: Floats, generalize: bool) -> Interval:
        """For new items, and if `generalize`, for other prompts and models too."""
        lower, upper = self._for_new_items(kept)
        if generalize:
            shares = _share(self._pivots[:, 1:] @ kept, self._pivots[:, 0])
            lower = min(lower, np.quantile(shares, TAIL))
            upper = max(upper, np.quantile(shares, 1 - TAIL))
        return Interval(100 * float(np.sqrt(lower)), 100 * float(np.sqrt(upper)))

    def _for_new_items(self, kept: Floats) -> Interval:
        def share(sums: Floats) -> Floats:
            # The last column is the made-up item's noise, which is already averaged.
            return _share(sums[..., 1:] @ np.append(kept, 1), sums[..., 0])

        # An unseen item's noise is taken to be of the kind that averaging helps least.
        within = [is_within_items(name) for name in self.parts.names[1:]]
        unseen = self.extremes.unstable * kept[within].max()
        signals, noises = self.parts.by_item[:, 0], self.parts.by_item[:, 1:] @ kept
        weight = self.extremes.weight
        noise, spread = weight * least_stable_item(
            noises, noises + signals, self.extremes._replace(unstable=unseen)
        )
        figure = self._bootstrap.figure(
            share,
            low=[weight * self.extremes.stable, *(0 * kept), 0],
            high=[spread - noise, *(0 * kept), noise],
        )
        estimate = float(self.percent(kept) / 100) ** 2
        return Interval(min(figure.lower, estimate), max(figure.upper, estimate))

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(np.pad(self.parts.by_item, [(0, 0), (0, 1)]))

    @cached_property
    def _pivots(self) -> Floats:
        """By draw and source: plausible variances, if prompts and models are a sample.

        These are generalized pivots, from the mean squares that a balanced study with
        the fitted variances would have.
        """
        parts = self.parts
        factors = [
            set(":".join(parts.stands_for(name)).split(":")) for name in parts.names
        ]
        factors[-1] = factors[-1].union(*factors)
        contains = np.array([[a <= b for b in factors] for a in factors], dtype=float)
        groups = np.array(parts.groups)
        df = np.maximum(np.linalg.solve(contains.T, groups - 1).round(), 1)
        to_squares = contains / groups
        ratios = df / np.random.default_rng(0).chisquare(df, (DRAWS, len(df)))
        mean_squares = to_squares @ parts.variances * ratios
        pivots = np.linalg.solve(to_squares, mean_squares.T).T
        if self.are_labels:
            # An offset between two models flips only some items' labels, so it shows
            # mostly as item:model, which grows with the offset and not with its square.
            # If the offset is large by chance, then so is that.
            for place, name in enumerate(parts.names):
                if f"item:{name}" in parts.names:
                    within = parts.names.index(f"item:{name}")
                    pivots[:, within] *= np.sqrt(np.minimum(ratios[:, place], 1))
        return pivots


def _share(noise: Floats, signal: Floats) -> Floats:
    """Drawn variances can be negative, and then count as none."""
    noise = np.maximum(noise, 0)
    total = noise + np.maximum(signal, 0)
    return np.where(total > 0, noise / np.where(total > 0, total, 1), 1.0)
