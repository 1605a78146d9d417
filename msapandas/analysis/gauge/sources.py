"""Which sources of variation a study can tell apart, and the variance of each."""

from dataclasses import dataclass

import numpy as np

from msapandas.analysis.scale import Floats, Ints
from msapandas.analysis.study import varies
from msapandas.schema.groups import combine, size

SOURCES = [
    "item",
    "prompt",
    "model",
    "block",
    "item:prompt",
    "item:model",
    "prompt:model",
    "item:prompt:model",
    "residual",
]


@dataclass(frozen=True)
class Decomposition:
    """Arrays run over `names`: item first, residual last."""

    names: list[str]
    groups: list[int]  # How many distinct effects each source has in the study.
    variances: Floats
    shifts: Floats  # By item and source: the change in the variance without that item.
    merged: dict[
        str, str
    ]  # A source that can't be told from another, and the one that includes it.
    converged: bool = True

    @property
    def replicated(self) -> bool:
        return not any(
            name.startswith("item") and into == "residual"
            for name, into in self.merged.items()
        )


def decompose(y: Floats, factors: dict[str, Ints]) -> Decomposition:
    """Split the variance of `y`. There must be two items or more, and an item with two answers."""
    sources, merged = _distinguishable(factors)
    names, groups = list(sources), [size(codes) for codes in sources.values()]
    item = sources["item"]
    variances, shifts = np.zeros(len(names)), np.zeros((size(item), len(names)))
    if not varies(item, y).any():
        variances[0] = (y[np.unique(item, return_index=True)[1]] - y[0]).var(ddof=1)
        return Decomposition(names, groups, variances, shifts, merged)

    from threadpoolctl import threadpool_limits

    from msapandas.analysis.gauge.reml import fit  # It imports SciPy.

    fitted = names
    cell = combine(item, factors["prompt"], factors["model"])
    if size(cell) < len(y) and not varies(cell, y).any():
        # Identical replicates: the residual is 0, and the cell's own effect takes its part in the fit.
        top = next(
            name
            for name in names
            if name.startswith("item") and size(sources[name]) == size(cell)
        )
        no_drift = ["block"] if varies(cell, factors["block"]).any() else []
        fitted = [name for name in names if name not in (top, "residual", *no_drift)]
        rows = np.unique(cell, return_index=True)[1]
        y, sources = (
            y[rows],
            {name: sources[name][rows] for name in fitted} | {"residual": cell[rows]},
        )
        fitted.append(top)
    with threadpool_limits(1):  # On matrices this small, more threads only spin.
        result = fit(y, sources)
    places = [names.index(name) for name in fitted]
    variances[places], shifts[:, places] = result.variances, result.shifts
    return Decomposition(names, groups, variances, shifts, merged, result.converged)


def _distinguishable(
    factors: dict[str, Ints],
) -> tuple[dict[str, Ints], dict[str, str]]:
    """Each row's effect in each source. Of sources that group the rows alike, only the first is kept."""
    residual = np.arange(len(factors["item"]))
    kept: dict[str, Ints] = {}
    merged = {}
    for name in sorted(SOURCES[:-1], key=lambda name: not name.startswith("item")):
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
    return {name: kept[name] for name in SOURCES if name in kept} | {
        "residual": residual
    }, merged
