"""Which sources of variation a study can tell apart, and the variance of each."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from msapandas.analysis.counting import Floats, per_group, varies
from msapandas.schema.groups import Ints, combine, size

FACTORS = ["item", "prompt", "model", "block"]
EFFECTS = [
    ":".join(names) for count in (1, 2, 3, 4) for names in combinations(FACTORS, count)
]


@dataclass(frozen=True)
class Sources:
    codes: dict[str, Ints]  # Each row's effect in each source, from item to residual.
    merged: dict[str, str]  # A source that can't be told from another, and that other.


@dataclass(frozen=True)
class Decomposition:
    """Arrays run over `names`: item first, residual last."""

    names: list[str]
    groups: list[int]  # How many distinct effects each source has in the study.
    merged: dict[str, str]
    variances: Floats
    by_item: Floats  # By item and source. Its mean over items is `variances`.
    converged: bool

    @property
    def replicated(self) -> bool:
        return not any(name.startswith("item") for name in self.stands_for("residual"))

    def stands_for(self, name: str) -> list[str]:
        """`name`, and the sources whose variance is part of its own."""
        return [name, *(other for other, into in self.merged.items() if into == name)]


def is_within_items(name: str) -> bool:
    return name.startswith(("item", "residual"))


def is_block_interaction(name: str) -> bool:
    return name.endswith(":block")


def find_sources(factors: dict[str, Ints]) -> Sources:
    """Of sources that group the rows alike, only the first is kept."""
    residual = np.arange(len(factors["item"]))
    kept: dict[str, Ints] = {}
    merged = {}
    for name in sorted(EFFECTS, key=lambda name: not name.startswith("item")):
        parts = [factors[part] for part in name.split(":")]
        if min(map(size, parts)) == 1:
            continue
        codes = combine(*parts)
        for other, grouping in ({"residual": residual} | kept).items():
            if size(grouping) == size(codes) and not varies(codes, grouping).any():
                merged[name] = other
                break
        else:
            kept[name] = codes
    in_order = {name: kept[name] for name in EFFECTS if name in kept}
    return Sources(in_order | {"residual": residual}, merged)


def decompose(readings: Iterable[Floats], sources: Sources) -> Decomposition:
    """Split the variance of each of `readings`, and add them up.

    There must be two items or more, and an item with two answers.
    """
    from threadpoolctl import threadpool_limits

    from msapandas.analysis.gauge.reml import fit  # It imports SciPy.

    names = list(sources.codes)
    variances = np.zeros(len(names))
    by_item = np.zeros((size(sources.codes["item"]), len(names)))
    converged = True
    last: dict[str, Floats] = {}  # The latest fit with each finest source.
    for y in readings:
        finest = _finest_needed(y, sources.codes)
        rows = sources.codes[finest]
        y = per_group(rows, y)
        if finest == "item":
            squares = (y - y[0] - np.mean(y - y[0])) ** 2 * len(y) / (len(y) - 1)
            variances[0] += squares.mean()
            by_item[:, 0] += squares
            continue

        coarser = {
            name: per_group(rows, codes)
            for name, codes in sources.codes.items()
            if name != finest and not varies(rows, codes).any()
        }
        # With identical replicates, any difference between blocks is drift for certain.
        optional = [is_block_interaction(name) for name in [*coarser, "residual"]]
        with threadpool_limits(1):  # On matrices this small, more threads only spin.
            result = fit(
                y,
                coarser | {"residual": np.arange(len(y))},
                np.array(optional) & (finest == "residual"),
                like=last.get(finest),
            )
        last[finest] = result.variances
        places = [names.index(name) for name in [*coarser, finest]]
        variances[places] += result.variances
        by_item[:, places] += result.by_item
        converged &= result.converged
    groups = [size(codes) for codes in sources.codes.values()]
    return Decomposition(names, groups, sources.merged, variances, by_item, converged)


def _finest_needed(y: Floats, sources: dict[str, Ints]) -> str:
    """The coarsest source within items that settles `y`.

    With identical replicates, that is not the residual, whose variance is then exactly
    0. The fit is made to one answer from each group, with this source in its place.
    """
    within = [name for name in sources if is_within_items(name)]
    within.sort(key=lambda name: size(sources[name]))
    return next(name for name in within if not varies(sources[name], y).any())
