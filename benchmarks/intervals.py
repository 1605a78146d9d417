"""How often the 95% intervals cover the truth, and whether plans hold.

Usage: python -m benchmarks.intervals [studies for each row, default 600]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.worlds import KINDS, World

SHAPES = [(2, 2, 2), (3, 2, 3), (2, 4, 2)]  # Prompts, models, replicates.
POPULATION_ROWS = 360_000
MISSING = 0.15  # In every other study.
# The kind of answer, the items, and the blocks.
CASES = [
    *((kind, 40, 1) for kind in KINDS),
    ("numbers", 200, 1),
    ("five unordered labels", 200, 1),
    ("two labels, 5%", 200, 1),
    ("two labels, 2%", 100, 1),
    ("two labels, 2%", 200, 1),
    ("numbers", 40, 3),
    ("two labels, 50%", 40, 3),
    ("two labels, 5%", 40, 3),
]
PLANNED_KINDS = ["numbers", "two labels, 50%", "five unordered labels"]
PILOTS = [(40, 3, 2), (200, 3, 2), (40, 6, 6)]  # Items, prompts, models.
# Not as many prompts or models as a pilot has, which would mean its own.
OTHER_SETUPS = {"prompts": [1, 2, 4, 8], "models": [1, 3, 5, 8], "reps": [1, 2]}
NO_FIGURE = (np.nan, np.nan, np.nan)


def planned(gauge, **counts):
    if gauge.verdict == "undetermined":
        return NO_FIGURE
    return tuple(gauge.plan(**counts).loc[0, ["pct_study_var", "lower", "upper"]])


def figures(runs, kind):
    """Each headline figure with the two ends of its interval."""
    gauge = runs.msa.gauge_rr(**kind.options)
    found = {
        "gauge": (gauge.pct_study_var, *gauge.interval),
        "plan": planned(gauge, prompts=2, models=2, reps=5),
    }
    for row in runs.msa.agreement(**kind.options).itertuples():
        found[row.Index] = (row.alpha, row.lower, row.upper)

    first = runs.query("prompt_id == 0 and model_id == 0 and block == 1")
    if kind.shares:
        row = first.msa.accuracy(levels=range(len(kind.shares))).iloc[0]
        names = {"right": "accuracy", "kappa": "kappa", "macro_f1": "macro_f1"}
    else:
        row = first.msa.accuracy(numeric=True).iloc[0]
        names = {"right": "mae", "kappa": "weighted_kappa", "spearman": "spearman"}
    for heading, name in names.items():
        found[heading] = tuple(row[[name, f"{name}_lower", f"{name}_upper"]])
    return found


def covers(figure, truth):
    """1 or 0, or NaN if there is no interval."""
    _, lower, upper = figure
    return np.nan if np.isnan(lower) else float(lower <= truth <= upper)


def coverage(name, items, blocks, studies):
    """The truth is the figure for a very large study with the same set-ups."""
    random, kind = np.random.default_rng(0), KINDS[name]
    hits = []
    for shape in SHAPES:
        world = World(random, kind, *shape, blocks)
        truth = figures(world.study(POPULATION_ROWS // np.prod(world.shape)), kind)
        for study in range(studies // len(SHAPES)):
            found = figures(world.study(items, MISSING * (study % 2)), kind)
            hits.append({key: covers(found[key], truth[key][0]) for key in found})
    table = pd.DataFrame(hits)
    return 100 * table.assign(undetermined=table["gauge"].isna()).mean()


def seen(random, kind, prompts, models, reps):
    """pct_study_var when calls to new prompts and models are really averaged.

    It uses no variance components: two independent set-ups answer the same items, and
    half their squared difference is the noise.
    """
    pairs = []
    for _ in range(2000):
        answers, _ = World(random, kind, 2 * prompts, 2 * models, reps).answers(30)
        answers = answers[..., None]
        if not kind.ordered:
            answers = answers == np.arange(len(kind.shares))
        halves = answers[:, :prompts, :models], answers[:, prompts:, models:]
        pairs.append([half.mean(axis=(1, 2, 3, 4)) for half in halves])
    first, second = np.concatenate(pairs, axis=1)
    noise = ((first - second) ** 2).mean(axis=0).sum() / 2
    return 100 * np.sqrt(noise / np.vstack([first, second]).var(axis=0).sum())


def beyond_the_pilot(name, items, prompts, models, studies):
    """Each pilot draws prompts and models of its own, and plans for 3 more models."""
    random, kind = np.random.default_rng(1), KINDS[name]
    one_call = seen(random, kind, 1, 1, 1)
    more_models = seen(random, kind, 1, models + 3, 1)
    target = round(seen(random, kind, 2, 2, 1))
    rows, advised = [], {}
    for study in range(studies):
        runs = World(random, kind, prompts, models, 2).study(
            items, MISSING * (study % 2)
        )
        gauge = runs.msa.gauge_rr(**kind.options)
        general = runs.msa.gauge_rr(**kind.options, generalize=True)
        figure = planned(gauge, models=models + 3)

        plan = gauge.plan(**OTHER_SETUPS, target=target).query("cheapest")
        setup = tuple(plan[["prompts", "models", "reps"]].to_numpy().ravel())
        if setup and setup not in advised:
            advised[setup] = seen(random, kind, *setup)
        rows.append(
            {
                "generalize": 100 * covers((None, *general.interval), one_call),
                "plan": 100 * covers(figure, more_models),
                "planned": figure[0],
                "seen": more_models,
                "advised": 100 * bool(setup),
                "missed": 100 * (advised.get(setup, 0) > target),
            }
        )
    return pd.DataFrame(rows).mean()


def show(title, rows):
    print(f"\n{title}")
    print(pd.DataFrame(rows).T.round(1).to_string(na_rep=""), flush=True)


def main(studies=600):
    show(
        f"Coverage (%) by answers, items and blocks; {studies:,} studies a row",
        {case: coverage(*case, studies) for case in CASES},
    )
    pilots = [(kind, *pilot) for kind in PLANNED_KINDS for pilot in PILOTS]
    show(
        f"Plans (%) by a pilot's items, prompts, models; {studies // 2:,} a row",
        {pilot: beyond_the_pilot(*pilot, studies // 2) for pilot in pilots},
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
