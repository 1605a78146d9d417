"""How often the 95% intervals cover the truth, and whether `.plan()` predicts what averaging gives.

Usage: python benchmarks/intervals.py [studies for each row, default 600]
"""

import sys
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

import msapandas  # noqa: F401

# Standard deviations on a latent scale, on which items have 1, and the axes of each source:
# item, prompt, model, replicate.
SHARED = {(1,): 0.15, (2,): 0.2, (1, 2): 0.1}
OWN = {(0, 1): 0.2, (0, 2): 0.25, (0, 1, 2): 0.15, (0, 1, 2, 3): 0.3}
# The share of items above the threshold between two labels, or None for numbers.
OUTCOMES = {"numeric": None, "binary 50/50": 0.5, "binary 90/10": 0.1}
SHAPES = [(2, 2, 2), (3, 2, 3), (2, 4, 2), (5, 3, 2)]  # Prompts, models, replicates.
POPULATION = 40_000


def effects(
    rng: np.random.Generator, shape: tuple[int, ...], sds: dict[tuple[int, ...], float]
) -> np.ndarray:
    return sum(
        rng.normal(0, sd, [n if axis in axes else 1 for axis, n in enumerate(shape)])
        for axes, sd in sds.items()
    )


@dataclass(frozen=True)
class World:
    """Fixed prompts and models, which answer as many new items as are asked for."""

    shape: tuple[int, int, int]
    shared: np.ndarray
    rare: float | None

    @classmethod
    def draw(
        cls, rng: np.random.Generator, shape: tuple[int, int, int], rare: float | None
    ) -> "World":
        return cls(shape, effects(rng, (1, *shape), SHARED), rare)

    def answers(
        self, rng: np.random.Generator, items: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Answers by item, prompt, model and replicate, and the right answer for each item."""
        truth = rng.normal(size=(items, 1, 1, 1))
        latent = truth + self.shared + effects(rng, (items, *self.shape), OWN)
        if self.rare is None:
            return latent, truth
        cut = NormalDist().inv_cdf(1 - self.rare)
        return (latent > cut) * 1.0, (truth > cut) * 1.0

    def study(
        self, rng: np.random.Generator, items: int, missing: float = 0
    ) -> pd.DataFrame:
        y, truth = self.answers(rng, items)
        item, prompt, model, _ = np.indices(y.shape).reshape(4, -1)
        value = np.where(rng.random(y.size) < missing, np.nan, y.ravel())
        ids = {"item_id": item, "prompt_id": prompt, "model_id": model}
        return pd.DataFrame(ids | {"value": value, "reference": truth.ravel()[item]})


def figures(runs: pd.DataFrame, numeric: bool) -> dict[str, tuple[float, float, float]]:
    """Each headline figure with the two ends of its interval."""
    gauge = runs.msa.gauge_rr()
    found = {"pct_study_var": (gauge.pct_study_var, *gauge.interval)}
    found["plan"] = (np.nan,) * 3
    if gauge.verdict != "undetermined":
        row = gauge.plan(prompts=3, models=2, reps=2).iloc[0]
        found["plan"] = (row["pct_study_var"], row["lower"], row["upper"])
    for row in runs.msa.agreement(metric="interval").itertuples():
        found[row.Index] = (row.alpha, row.lower, row.upper)
    first = runs[(runs["prompt_id"] == 0) & (runs["model_id"] == 0)]
    row = first.msa.accuracy(numeric=numeric).iloc[0]
    for name in ("bias", "mae") if numeric else ("accuracy", "kappa"):
        found[name] = (row[name], row[f"{name}_lower"], row[f"{name}_upper"])
    return found


def coverage(studies: int) -> pd.DataFrame:
    """The truth is the figure for a very large study with the same prompts and models."""
    rows = []
    for seed, (outcome, rare) in enumerate(OUTCOMES.items()):
        rng = np.random.default_rng(seed)
        for shape in SHAPES:
            world = World.draw(rng, shape, rare)
            truth = figures(world.study(rng, POPULATION), rare is None)
            for items, missing in [(40, 0), (40, 0.15), (200, 0), (200, 0.15)]:
                for _ in range(studies // len(SHAPES)):
                    found = figures(world.study(rng, items, missing), rare is None)
                    hits = {
                        name: low <= truth[name][0] <= high
                        for name, (_, low, high) in found.items()
                    }
                    rows.append(
                        {"outcome": outcome, "items": items, "missing": missing} | hits
                    )
    table = pd.DataFrame(rows).set_index(["outcome", "items", "missing"]).astype(float)
    return 100 * table.groupby(table.index.names, sort=False).mean()


def generalized_coverage(studies: int) -> "pd.Series[float]":
    """Each study draws its own prompts and models, and the truth is that of all that could be drawn."""
    rng = np.random.default_rng(3)
    noise = sum(sd**2 for sd in (SHARED | OWN).values())
    truth = 100 * np.sqrt(noise / (1 + noise))
    covered = {}
    for shape in SHAPES:
        runs = (
            World.draw(rng, shape, None).study(rng, 40, 0.15) for _ in range(studies)
        )
        bounds = np.array(
            [study.msa.gauge_rr(generalize=True).interval for study in runs]
        )
        covered[shape] = 100 * np.mean(
            (bounds[:, 0] <= truth) & (truth <= bounds[:, 1])
        )
    return pd.Series(covered, name="covered").rename_axis(["prompts", "models", "reps"])


def planned_and_seen(pilots: int) -> pd.DataFrame:
    """What pilots predict, beside the noise seen when calls to new prompts and models are really averaged."""
    rng = np.random.default_rng(4)
    rows = []
    for outcome in ("numeric", "binary 50/50"):
        rare = OUTCOMES[outcome]
        gauges = [
            World.draw(rng, (4, 3, 2), rare).study(rng, 100, 0.05).msa.gauge_rr()
            for _ in range(pilots)
        ]
        for prompts, models, reps in [
            (1, 1, 1),
            (1, 1, 5),
            (3, 1, 1),
            (2, 2, 2),
            (5, 3, 2),
        ]:
            plans = pd.concat(
                gauge.plan(prompts=prompts, models=models, reps=reps)
                for gauge in gauges
            )
            # Two independent set-ups answer the same items: half their squared difference is the noise.
            pairs = []
            for _ in range(4000):
                world = World.draw(rng, (2 * prompts, 2 * models, reps), rare)
                y = world.answers(rng, 50)[0]
                pairs.append(
                    [
                        y[:, :prompts, :models].mean((1, 2, 3)),
                        y[:, prompts:, models:].mean((1, 2, 3)),
                    ]
                )
            first, second = np.concatenate(pairs, axis=1)
            seen = 100 * np.sqrt(
                np.mean((first - second) ** 2) / 2 / np.var([first, second])
            )
            rows.append(
                (outcome, prompts, models, reps, plans["pct_study_var"].mean(), seen)
            )
    return pd.DataFrame(
        rows, columns=["outcome", "prompts", "models", "reps", "planned", "seen"]
    )


def main(studies: int = 600) -> None:
    print(f"Coverage (%) of 95% intervals, {studies:,} studies a row")
    print(coverage(studies).round(1).to_string(na_rep=""), flush=True)
    print("\nCoverage (%) with generalize=True: numeric, 40 items, 15% missing")
    print(generalized_coverage(studies // 2).round(1).to_string(), flush=True)
    print("\npct_study_var of an average")
    print(planned_and_seen(studies // 2).round(1).to_string(index=False))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
