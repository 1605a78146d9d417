"""The decision study: what averaging more prompts, models and replicates would give."""

from collections.abc import Iterable
from itertools import islice, product
from math import prod
from numbers import Integral, Real

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Flags, Floats
from msapandas.analysis.gauge.sources import Decomposition
from msapandas.analysis.gauge.study_var import Interval, StudyVar
from msapandas.analysis.gauge.wording import Limits, verdict_of
from msapandas.arguments import show

type Counts = int | Iterable[int] | None

AVERAGED = {"prompts": "prompt", "models": "model"}
SEARCHED = {"prompts": 10, "models": 5, "reps": 20}
SEARCHED_FOR_TARGET = {"prompts": 20, "models": 10, "reps": 100}
MOST_SETUPS = 2_000
MOST_COUNT = 1_000_000


class Candidates:
    """Set-ups, the cheapest first. Intervals take time, so each waits until needed."""

    def __init__(self, study_var: StudyVar, grid: pd.DataFrame) -> None:
        studied = study_var.studied
        self._study_var = study_var
        self._intervals: dict[int, Interval] = {}
        # Asked about other prompts and models, no panel is the one that was studied.
        panel = {
            factor: (grid[name] == studied[name]).to_numpy()
            & (not study_var.generalize)
            for name, factor in AVERAGED.items()
        }
        parts = study_var.parts
        self._kept = np.column_stack(
            [_kept(grid, panel, parts.stands_for(name)) for name in parts.names[1:]]
        )
        self.table = grid.assign(
            calls_per_item=grid.prod(axis=1),
            pct_study_var=study_var.percent(self._kept),
            extrapolated=(grid[list(studied)] > pd.Series(studied)).any(axis=1),
        ).sort_values(["calls_per_item", "pct_study_var"], kind="stable")

    def interval(self, row: int) -> Interval:
        if row not in self._intervals:
            generalize = self._study_var.generalize or self.table["extrapolated"][row]
            self._intervals[row] = self._study_var.interval(self._kept[row], generalize)
        return self._intervals[row]

    def cheapest(self, target: float) -> int | None:
        """The first row whose whole interval is within `target`."""
        hopeful = self.table[self.table["pct_study_var"] <= target]
        # If a set-up fails with the most replicates, fewer needn't be tried.
        by_setup = hopeful.index.to_series().groupby([hopeful[n] for n in AVERAGED])
        for row, with_most in by_setup.transform("last").items():
            assert isinstance(row, int)
            if all(self.interval(i).upper <= target for i in (with_most, row)):
                return row
        return None


def plan(
    study_var: StudyVar,
    counts: dict[str, Counts],
    target: float | None,
    limits: Limits,
) -> pd.DataFrame:
    is_percentage = isinstance(target, Real) and 0 < float(target) <= 100
    if target is not None and not is_percentage:
        raise ValueError(
            "target must be a percentage above 0 and up to 100, such as 30; got "
            f"{show(target)}."
        )
    search = all(given is None for given in counts.values())
    if search:
        reach = SEARCHED if target is None else SEARCHED_FOR_TARGET
        choices = _searched(reach, study_var.studied, study_var.parts)
    else:
        choices = _chosen(counts, study_var.parts)
    grid = pd.DataFrame(product(*choices.values()), columns=list(choices))
    candidates = Candidates(study_var, grid)

    goal = limits[0] if target is None else target
    table = candidates.table
    cheapest = table.index.isin([candidates.cheapest(goal)])
    if search:  # List only what is clearly better than anything cheaper.
        percent = table["pct_study_var"].round()
        improves = percent < percent.cummin().shift(fill_value=np.inf)
        if target is not None:
            improves &= cheapest.cumsum() == 0
        table, cheapest = table[improves | cheapest], cheapest[improves | cheapest]

    lower, upper = np.transpose([candidates.interval(row) for row in table.index])
    listed = table.drop(columns="extrapolated").assign(
        lower=lower,
        upper=upper,
        verdict=[verdict_of(percent, limits) for percent in table["pct_study_var"]],
        meets_target=upper <= goal,
        cheapest=cheapest,
        extrapolated=table["extrapolated"],
    )
    return listed.reset_index(drop=True)


def _kept(grid: pd.DataFrame, panel: dict[str, Flags], sources: list[str]) -> Floats:
    """By set-up, the share of a variance that the average keeps.

    If it stands for several `sources`, that of the one which averaging helps least.
    """
    shares = []
    for source in sources:
        factors = source.split(":")
        counts = [name for name, factor in AVERAGED.items() if factor in factors]
        share = 1 / (grid if source == "residual" else grid[counts]).prod(axis=1)
        # The offsets of a whole panel move every item alike, every time.
        if set(factors) <= set(panel):
            share = share.mask(np.all([panel[factor] for factor in factors], axis=0), 0)
        shares.append(share)
    kept: Floats = np.max(shares, axis=0)
    return kept


def _searched(
    reach: dict[str, int], studied: dict[str, int], parts: Decomposition
) -> dict[str, list[int]]:
    return {
        name: sorted({*range(1, most + 1), studied.get(name, 1)})
        if _measured(name, parts)
        else [1]
        for name, most in reach.items()
    }


def _chosen(counts: dict[str, Counts], parts: Decomposition) -> dict[str, list[int]]:
    choices = {name: _checked(name, given, parts) for name, given in counts.items()}
    if (setups := prod(map(len, choices.values()))) > MOST_SETUPS:
        raise ValueError(
            f"plan() lists up to {MOST_SETUPS:,} set-ups; got {setups:,} or more. "
            "Give fewer counts."
        )
    return choices


def _measured(name: str, parts: Decomposition) -> bool:
    """Whether the study shows what more of this factor would do."""
    if name == "reps":
        return parts.replicated
    source = f"item:{AVERAGED[name]}"
    return source in parts.names or parts.merged.get(source, "item") != "item"


def _checked(name: str, given: Counts, parts: Decomposition) -> list[int]:
    if isinstance(given, Iterable):
        values = list(islice(given, MOST_SETUPS + 1))
    else:
        values = [1 if given is None else given]
    are_counts = (isinstance(n, Integral) and 1 <= int(n) <= MOST_COUNT for n in values)
    if not values or not all(are_counts):
        raise ValueError(
            f"{name} must be a whole number from 1 to {MOST_COUNT:,}, or a list of "
            f"them; got {show(given)}."
        )
    if max(values) > 1 and not _measured(name, parts):
        where = " in one block" if name == "reps" else ""
        raise ValueError(
            f"{name}={show(given)} can't be planned: no item in this study was "
            f"answered with two {name}{where}, so it doesn't show how they differ. "
            f"Use {name}=1, or run the study with two or more."
        )
    return sorted(set(map(int, values)))
