"""The noise as a percentage of the study's spread, with its interval."""

from dataclasses import dataclass

import numpy as np

from msapandas.analysis.gauge.sources import Decomposition
from msapandas.analysis.intervals import TAIL, noise_share_interval
from msapandas.analysis.scale import Floats

DRAWS = 20_000


@dataclass(frozen=True)
class StudyVar:
    """Works on any average of the answers: `kept` is the part of each noise source that it leaves."""

    parts: Decomposition
    unseen: float  # Noise that the items sampled may have missed.
    draws: (
        Floats | None
    )  # By draw and source: plausible variances, if prompts and models are sampled too.

    def percent(self, kept: Floats) -> Floats:
        """For one set of weights, or for one in each row."""
        variances = self.parts.variances
        noise = kept @ variances[1:]
        percent: Floats = 100 * np.sqrt(noise / (noise + variances[0]))
        return percent

    def interval(self, kept: Floats) -> tuple[float, float]:
        parts = self.parts
        noise = float(kept @ parts.variances[1:])
        if self.draws is not None and noise > 0:
            noises = np.maximum(self.draws[:, 1:] @ kept, 1e-12 * noise)
            lower, upper = np.quantile(
                noises / (noises + np.maximum(self.draws[:, 0], 0)), [TAIL, 1 - TAIL]
            )
        else:
            lower, upper = noise_share_interval(
                parts.variances[0],
                noise,
                (parts.shifts[:, 0], parts.shifts[:, 1:] @ kept),
                offset=_blur(parts) / noise if noise else 0,
                unseen=self.unseen * kept.max(),
            )
        percent = float(self.percent(kept))
        return min(100 * float(np.sqrt(lower)), percent), max(
            100 * float(np.sqrt(min(upper, 1))), percent
        )


def pivot_draws(parts: Decomposition) -> Floats:
    """Generalized pivots, from the mean squares that a balanced study with these variances would have."""
    factors = [set(name.split(":")) for name in parts.names]
    for name, into in parts.merged.items():
        factors[parts.names.index(into)] |= set(name.split(":"))
    factors[-1] = factors[-1].union(*factors)
    contains = np.array(
        [[inner <= outer for outer in factors] for inner in factors], dtype=float
    )
    groups = np.array(parts.groups)
    df = np.maximum(np.linalg.solve(contains.T, groups - 1).round(), 1)
    to_squares = contains / groups
    chi_squares = np.random.default_rng(0).chisquare(df, (DRAWS, len(df)))
    return np.linalg.solve(
        to_squares, (to_squares @ parts.variances * df / chi_squares).T
    ).T


def _blur(parts: Decomposition) -> float:
    """The variance that noise adds to the mean of one item's answers."""
    return sum(
        variance * parts.groups[0] / groups
        for name, variance, groups in zip(
            parts.names, parts.variances.tolist(), parts.groups, strict=True
        )
        if name.startswith(("item:", "residual"))
    )
