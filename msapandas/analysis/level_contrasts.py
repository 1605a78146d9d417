"""Each level of a factor against its other levels, by regression within items.

In a complete crossed or screened design, an effect is just the mean of the items' own
differences. The regression gives the same there. Where there are gaps, it also keeps
one factor's effect from being booked to another.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from msapandas.analysis.counting import Floats, mean_by, per_group, sum_by
from msapandas.analysis.grouping import CannotAssess
from msapandas.analysis.intervals import Figure, mean_difference
from msapandas.analysis.result import listed
from msapandas.analysis.scores import Scores
from msapandas.analysis.sign_flips import evidence
from msapandas.analysis.study import Factor, Study, read_factor
from msapandas.schema.groups import Ints, combine, size

MOST_LEVELS = 100
MOST_ADJUSTED_LEVELS = 20
ROUNDING = 1e-9


class Contrast(NamedTuple):
    factor: str
    level: Any
    effect: Figure
    items: int  # Those that have a part in it.
    evidence: Floats  # One column, for the test.


class Parts(NamedTuple):
    """By item: two versions of its own effect, which are equal in a complete design.

    Each has the whole effect as its mean, and is NaN for an item that has no part.
    """

    estimated: Floats  # Varies around the effect as the residuals do.
    tested: Floats  # As likely negative as positive, if the level makes no difference.


@dataclass(frozen=True)
class Model:
    """A mean for each item, plus an effect for each level of each of `factors`."""

    item: Ints
    factors: list[Ints]

    def within_items(self, values: Floats) -> Floats:
        return values - mean_by(self.item, values)[self.item]

    @cached_property
    def starts(self) -> Ints:
        """Where each factor's levels begin among all levels, and where they end."""
        return np.cumsum([0, *map(size, self.factors)])

    @cached_property
    def indicators(self) -> Any:
        from scipy import sparse

        levels = (np.column_stack(self.factors) + self.starts[:-1]).ravel()
        rows = np.repeat(np.arange(len(self.item)), len(self.factors))
        return sparse.csr_matrix((np.ones(len(rows)), (rows, levels)))

    @cached_property
    def information(self) -> Floats:
        """X'X for the indicators, less their means within items."""
        from scipy import sparse

        weights = np.bincount(self.item)[self.item] ** -0.5
        by_item = sparse.csr_matrix((weights, (self.item, np.arange(len(weights)))))
        sums = by_item @ self.indicators
        matrix: Floats = (self.indicators.T @ self.indicators - sums.T @ sums).toarray()
        return matrix

    @cached_property
    def inverse(self) -> Floats:
        values, vectors = np.linalg.eigh(self.information)
        kept = values > ROUNDING * len(self.item)
        inverse: Floats = vectors[:, kept] / values[kept] @ vectors[:, kept].T
        return inverse

    def contrasts(self, factor: int) -> Floats:
        """A row for each level: 1 for itself, and -1 shared among the other levels."""
        count = size(self.factors[factor])
        rows = np.zeros((count, self.starts[-1]))
        own = (count * np.eye(count) - 1) / max(count - 1, 1)
        rows[:, self.starts[factor] : self.starts[factor + 1]] = own
        return rows

    def can_tell(self, factor: int) -> bool:
        """Whether the study separates this factor from the items and the others."""
        wanted = self.contrasts(factor)
        reached = wanted @ self.inverse @ self.information
        return bool(wanted.any() and np.allclose(reached, wanted, atol=1e-6))

    def parts(self, contrast: Floats, scores: Floats, residuals: Floats) -> Parts:
        # The estimate is a weighted sum of the scores.
        weights = self.within_items(self.indicators @ (self.inverse @ contrast))
        effect = weights @ scores
        leverage = sum_by(self.item, weights**2) / (weights @ weights)
        takes_part = leverage > ROUNDING / len(leverage)
        items = takes_part.sum()
        pulls = items * sum_by(self.item, weights * residuals)
        pulls[~takes_part] = np.nan
        return Parts(effect + pulls, items * leverage * effect + pulls)

    def residuals(self, scores: Floats) -> Floats:
        levels = self.inverse @ (self.indicators.T @ scores)
        return scores - self.within_items(self.indicators @ levels)


def level_contrasts(
    study: Study, factors: list[Factor], scores: Scores
) -> list[Contrast]:
    if (levels := sum(len(factor.ids) for factor in factors)) > MOST_LEVELS:
        raise CannotAssess(
            f"effects() takes up to {MOST_LEVELS} levels in all, and these factors "
            f"have {levels:,}. Name fewer or coarser ones."
        )
    # Replicates are averaged first, so that their number gives no weight.
    rows = ~np.isnan(scores.values)
    setting = [study.item, *factors, study.model, study.prompt, study.block]
    cell = combine(*(factor.codes[rows] for factor in setting))

    def by_cell(factor: Factor) -> Ints:
        return combine(per_group(cell, factor.codes[rows]))

    model = Model(by_cell(study.item), [by_cell(factor) for factor in factors])
    _refuse_confounded(model, factors)
    for other in _others(study):
        wider = Model(model.item, [*model.factors, by_cell(other)])
        if all(map(wider.can_tell, range(len(factors)))):
            model = wider

    y = model.within_items(mean_by(cell, scores.values[rows]))
    residuals = model.residuals(y)
    found = []
    for place, factor in enumerate(factors):
        seen = factor.ids.take(np.unique(factor.codes[rows])).tolist()
        for level, contrast in zip(seen, model.contrasts(place), strict=True):
            parts = model.parts(contrast, y, residuals)
            found.append(
                Contrast(
                    factor.name,
                    level,
                    effect=mean_difference(parts.estimated, scores.measure.step),
                    items=int((~np.isnan(parts.tested)).sum()),
                    evidence=evidence(parts.tested[:, None], scores.rounding),
                )
            )
    return found


def _others(study: Study) -> Iterator[Factor]:
    """The models, prompts and blocks, to adjust for where they are not the factors."""
    frame = study.frame
    plain = {"base_model": study.model, "base_prompt": study.prompt}
    others = [
        read_factor(frame, name) if name in frame and frame[name].notna().all() else ids
        for name, ids in plain.items()
    ]
    for factor in [*others, study.block]:
        if 1 < len(factor.ids) <= MOST_ADJUSTED_LEVELS:
            yield factor


def _refuse_confounded(model: Model, factors: list[Factor]) -> None:
    lost = [factor.name for i, factor in enumerate(factors) if not model.can_tell(i)]
    if lost:
        raise CannotAssess(
            f"The effect of {listed(map(repr, lost))} can't be told in this study. "
            "Each factor needs answers at two or more of its levels for the same "
            "items, and must not go hand in hand with another. For a property of the "
            "items, use by=."
        )
