"""The decision study: what averaging over more prompts, models and replicates would give."""

from collections.abc import Iterable
from itertools import islice, product
from math import prod
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from msapandas.analysis.gauge.sources import Decomposition
from msapandas.analysis.gauge.study_var import StudyVar
from msapandas.analysis.scale import Floats, Ints
from msapandas.analysis.wording import verdict_of

Counts: TypeAlias = int | Iterable[int] | None

FACTORS = {"prompts": "prompt", "models": "model", "reps": "residual"}
SEARCHED = {"prompts": 10, "models": 5, "reps": 20}
SEARCHED_FOR_TARGET = {"prompts": 20, "models": 10, "reps": 100}
MOST_SETUPS = 2_000
MOST_COUNT = 1_000_000


def plan(
    study_var: StudyVar,
    counts: dict[str, Counts],
    target: float | None,
    limits: tuple[float, float],
) -> pd.DataFrame:
    if target is not None and not (
        isinstance(target, Real) and 0 < float(target) <= 100
    ):
        raise ValueError(
            f"target must be a percentage above 0 and up to 100, such as 30; got {target!r}."
        )
    parts = study_var.parts
    search = all(given is None for given in counts.values())
    if search:
        reach = SEARCHED if target is None else SEARCHED_FOR_TARGET
        counts = {
            name: range(1, most + 1) if _measured(name, parts) else 1
            for name, most in reach.items()
        }
    choices = [_checked(name, given, parts) for name, given in counts.items()]
    if (setups := prod(map(len, choices))) > MOST_SETUPS and not search:
        raise ValueError(
            f"plan() lists up to {MOST_SETUPS:,} set-ups; got {setups:,} or more. Give fewer counts."
        )
    grid = np.array(list(product(*choices)))
    table = pd.DataFrame(grid, columns=list(counts))
    kept = _kept(grid, parts)
    table = table.assign(
        calls_per_item=grid.prod(axis=1), pct_study_var=study_var.percent(kept)
    )
    table = table.sort_values(["calls_per_item", "pct_study_var"], kind="stable")

    percent = table["pct_study_var"]
    meets = percent <= (limits[0] if target is None else target)
    cheapest = meets & (meets.cumsum() == 1)
    if search:  # List only what is clearly better than anything cheaper.
        listed = cheapest | (
            percent.round() < percent.round().cummin().shift(fill_value=np.inf)
        )
        table = table[
            listed if target is None else listed & (cheapest | ~meets.cummax())
        ]
    bounds = np.array([study_var.interval(kept[i]) for i in table.index])
    return table.assign(
        lower=bounds[:, 0],
        upper=bounds[:, 1],
        verdict=[verdict_of(value, limits) for value in table["pct_study_var"]],
        meets_target=meets,
        cheapest=cheapest,
    ).reset_index(drop=True)


def _measured(name: str, parts: Decomposition) -> bool:
    """Whether the study shows what more of this factor would do."""
    if name == "reps":
        return parts.replicated
    source = f"item:{FACTORS[name]}"
    return source in parts.names or parts.merged.get(source, "item") != "item"


def _checked(name: str, given: Counts, parts: Decomposition) -> list[int]:
    values = (
        list(islice(given, MOST_SETUPS + 1))
        if isinstance(given, Iterable)
        else [1 if given is None else given]
    )
    if not values or not all(
        isinstance(value, Integral) and 1 <= int(value) <= MOST_COUNT
        for value in values
    ):
        raise ValueError(
            f"{name} must be a whole number from 1 to {MOST_COUNT:,}, or a list of them; got {given!r}."
        )
    if max(values) > 1 and not _measured(name, parts):
        raise ValueError(
            f"{name}={given!r} can't be planned: no item in this study was answered with two {name}, so it "
            f"doesn't show how they differ. Use {name}=1, or run the study with two or more."
        )
    return sorted(set(map(int, values)))


def _kept(grid: Ints, parts: Decomposition) -> Floats:
    """By set-up and noise source: the share of the variance that the average keeps."""

    def averaged_over(source: str) -> Ints:
        factors = list(FACTORS.values()) if source == "residual" else source.split(":")
        levels: Ints = grid[:, [factor in factors for factor in FACTORS.values()]].prod(
            axis=1
        )
        return levels

    # Where a variance stands for several sources, assume the one that averaging helps least.
    stands_for = [
        [name, *(other for other, into in parts.merged.items() if into == name)]
        for name in parts.names
    ]
    return np.column_stack(
        [
            1 / np.min([averaged_over(s) for s in sources], axis=0)
            for sources in stands_for[1:]
        ]
    )
