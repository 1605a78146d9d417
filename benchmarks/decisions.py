"""Error rates, power and coverage of the methods that decide, beside their rivals.

Usage: python -m benchmarks.decisions [studies for each row, default 2000] [method ...]

Each case is run complete, and with 15% of the calls failed. ppi_py is installed in an
environment of its own.
"""

import json
import os
import subprocess
import sys
import venv
from inspect import signature
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import rivals
from benchmarks.worlds import as_frame, with_gaps

MISSING = (0, 0.15)
PPI_ENVIRONMENT = Path(__file__).parent / ".venv-peers" / "ppi"
PPI = "ppi-python==0.2.3"


def right_or_wrong(random, items, skills, reps):
    """By item, set-up and replicate. Items differ, and so do set-ups on each item."""
    ease = random.normal(0, 1, (items, 1)) + random.normal(0, 0.5, (items, len(skills)))
    chances = expit(ease + skills)[..., None]
    return (random.random((items, len(skills), reps)) < chances) * 1.0


def frame_of(answers, missing, random, references=None):
    """From answers by item, model and replicate."""
    return with_gaps(as_frame(answers[:, None, :, None], references), missing, random)


def within(table, truth):
    return ((table["lower"] <= truth) & (truth <= table["upper"])).mean()


def compare(random, items, missing):
    """Six set-ups: all equal, with 3 replicates; or one better, with 3 or 1."""
    found = {}
    runs = frame_of(right_or_wrong(random, items, np.ones(6), 3), missing, random)
    equal = runs.assign(reference=1).msa.compare("model_id", levels=[0, 1])
    found["false alarm"] = (equal.pairs["p_adjusted"] <= 0.05).any()
    found["best kept"] = 0 in equal.best
    found["coverage"] = within(equal.pairs, 0)

    for reps in (3, 1):
        answers = right_or_wrong(random, items, np.array([2, 0, 0, 0, 0, 0]), reps)
        runs = frame_of(answers, missing, random).assign(reference=1)
        pairs = runs.msa.compare("model_id", levels=[0, 1]).pairs
        ours = pairs.query("(a == 0 or b == 0) and p_adjusted <= 0.05")
        # McNemar's test takes one answer for each item: here, that of the majority.
        shares = runs.pivot_table("value", "item_id", "model_id").to_numpy()
        majority = np.round(shares + random.normal(0, 1e-6, shares.shape))
        found[f"power, {reps} reps"] = len(ours) / 5
        found[f"McNemar, {reps} reps"] = np.mean(
            rivals.mcnemar_holm(majority)[:5] <= 0.05
        )
    return found


def screened(random, items, missing, logit, own_signs=True):
    """11 factors in 12 runs, after Plackett and Burman. `logit` takes their signs."""
    first = np.array([1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1])
    signs = np.array([*(np.roll(first, i) for i in range(11)), -np.ones(11, int)])
    signs = signs * (
        random.choice([-1, 1], (items, 1, 11)) if own_signs else np.ones((items, 1, 1))
    )
    chances = expit(1 + random.normal(0, 1, (items, 1)) + logit(signs))
    right = (random.random(chances.shape) < chances)[..., None] * 1.0
    runs = frame_of(right, missing, random).assign(reference=1)
    # The models stand for the runs, which are not the same ones for each item.
    runs = runs.assign(run=runs["model_id"], model_id=0)
    runs[list("abcdefghijk")] = signs.reshape(-1, 11)
    return runs


def effects(random, items, missing):
    """One factor has an effect, which is larger for fewer items; or two interact."""
    factors = list("abcdefghijk")

    def table(logit):
        runs = screened(random, items, missing, logit).drop(columns="run")
        return runs.msa.effects(factors, reference="reference", levels=[0, 1]).table

    def one_factor(signs):
        return 2 / np.sqrt(items) * signs[..., 0]

    nothing = table(lambda signs: 0 * signs[..., 0])
    interaction = table(lambda signs: one_factor(signs) * signs[..., 1])
    fixed = screened(random, items, missing, one_factor, own_signs=False)
    means = fixed.groupby("run").mean(numeric_only=True)
    return {
        "false alarm": (nothing["p_adjusted"] <= 0.05).any(),
        "with an interaction": (interaction["p_adjusted"] <= 0.05).any(),
        "coverage": within(nothing, 0),
        "power": table(one_factor)["p_adjusted"][0] <= 0.05,
        "Lenth": rivals.lenth((means["value"] @ means[factors] / 6).to_numpy())[0],
    }


def per_label(random, items, missing):
    """Three labels. An answer is the item's usual one, or one time in five any."""
    shares = np.array([0.6, 0.3, 0.1])
    usual = np.array([[0.9, 0.08, 0.02], [0.15, 0.8, 0.05], [0.2, 0.2, 0.6]])
    joint = shares[:, None] * (0.8 * usual + 0.2 / 3)
    hits, said = np.diag(joint), joint.sum(axis=0)
    truths = {
        "precision": hits / said,
        "recall": hits / shares,
        "f1": 2 * hits / (said + shares),
    }

    true = random.choice(3, items, p=shares)
    answers = random.multinomial(1, usual[true]).argmax(axis=1)[:, None, None]
    slips = random.random((items, 1, 3)) < 0.2
    answers = np.where(slips, random.integers(3, size=slips.shape), answers)
    runs = frame_of(answers * 1.0, missing, random, true)
    table = runs.msa.accuracy(levels=[0, 1, 2], per_label=True).set_index("label")
    found = {}
    for (name, truth), label in product(truths.items(), (0, 2)):
        ends = table.reindex([label])[[f"{name}_lower", f"{name}_upper"]]
        lower, upper = ends.iloc[0]
        covered = np.nan if np.isnan(lower) else lower <= truth[label] <= upper
        found[f"{name}, {shares[label]:.0%}"] = covered
    return found


def estimate(random, share, labelled, missing):
    """2,000 items with 3 calls each. With no share, it is the mean of numbers."""
    latent = random.normal(size=2000)
    seen = latent[:, None, None] + random.normal(0, 0.4, (2000, 1, 1))
    seen = seen + random.normal(-0.3, 0.3, (2000, 1, 3))
    if share:
        cut = rivals.stats.norm.isf(share)
        latent, seen = (latent > cut) * 1.0, (seen > cut) * 1.0
    true = latent[:labelled]
    references = np.append(true, np.full(2000 - labelled, np.nan))
    runs = frame_of(seen, missing, random, references)
    try:
        row = runs.msa.estimate(levels=[0, 1] if share else None).iloc[-1]
    except ValueError:
        return {"refused": True}
    if share:
        alone = rivals.wilson_width(true.sum(), labelled)
    else:
        alone = 2 * rivals.stats.t.isf(0.025, labelled - 1) * rivals.stats.sem(true)
    predicted = runs.groupby("item_id")["value"].mean()
    return {
        "coverage": row["lower"] <= share <= row["upper"],
        "width, of references alone": (row["upper"] - row["lower"]) / alone,
        "refused": False,
        "for ppi": [true.tolist(), predicted.fillna(predicted.mean()).tolist()],
    }


def ppi_coverage(studies, truth):
    python = PPI_ENVIRONMENT / (
        "Scripts/python.exe" if os.name == "nt" else "bin/python"
    )
    if not python.exists():
        venv.create(PPI_ENVIRONMENT, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", PPI], check=True)
    lines = "\n".join(map(json.dumps, studies))
    options = {"capture_output": True, "text": True, "check": True}
    output = subprocess.run([python, rivals.__file__], input=lines, **options).stdout
    ends = np.array([json.loads(line) for line in output.splitlines()])
    return np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1]))


def drift(random, items, missing):
    """Two labels and 3 replicates. Ten blocks are the baseline, and ten are checked."""
    logit = random.normal(0, 3, items)
    movers = items // 10  # Half of them go up, and half down.
    logit[:movers] = np.resize([2.5, -2.5], movers)
    changes = {
        "false alarm": logit,
        "mean shift": logit + 3 / np.sqrt(items),
        "changes that cancel": np.where(np.arange(items) < movers, -logit, logit),
    }
    found = {}
    for name, later in changes.items():
        chances = expit(np.column_stack([logit] * 10 + [later] * 10))
        answers = random.random((items, 1, 1, 20, 3)) < chances[:, None, None, :, None]
        runs = with_gaps(as_frame(answers * 1.0), missing, random)
        found[name] = not runs.msa.drift(baseline=range(1, 11)).passed
        means = runs.groupby("block")["value"].mean().to_numpy()
        found[f"Westgard, {name}"] = rivals.westgard(means, 10)
    return found


def label_chances(random, items):
    """By item, for three labels of which the first is right. No Dirichlet fits them."""
    logits = random.normal([1.5, 0, -0.5], 1.5, (items, 3))
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


def real_votes(calls):
    """Accuracy and stability of votes that are really held, on 200,000 items."""
    random = np.random.default_rng(0)
    votes = random.multinomial(calls, label_chances(random, 200_000), (2, 200_000))
    first, second = (votes + random.random(votes.shape) / 2).argmax(axis=-1)
    return np.mean(first == 0), np.mean(first == second)


REAL_VOTES = {calls: real_votes(calls) for calls in (1, 3, 5, 9)}


def plan_vote(random, items, reps, missing):
    """Predicted minus real, in points."""
    true = random.integers(3, size=items)
    draws = random.multinomial(1, label_chances(random, items), (reps, items))
    answers = (draws.argmax(axis=-1).T + true[:, None]) % 3
    runs = frame_of(answers[:, None] * 1.0, missing, random, true)
    table = runs.msa.plan_vote(
        list(REAL_VOTES), reference="reference", levels=[0, 1, 2]
    )
    found = {}
    for row in table.itertuples():
        accuracy, stability = REAL_VOTES[row.calls]
        found[f"accuracy of {row.calls}"] = row.accuracy - accuracy
        found[f"stability of {row.calls}"] = row.stability - stability
    return found


# Each method's cases, and what its studies are divided by, as some are slow.
METHODS = {
    compare: ([(20,), (50,), (200,)], 1),
    effects: ([(20,), (100,)], 1),
    per_label: ([(20,), (50,), (200,)], 2),
    estimate: (
        [(0.3, 20), (0.05, 50), (0.05, 200), (0.02, 100), (0.3, 500), (0, 20)],
        2,
    ),
    drift: ([(20,), (100,)], 4),
    plan_vote: ([(20, 3), (200, 3), (200, 6)], 2),
}


def measure(method, case, studies):
    random = np.random.default_rng(0)
    table = pd.DataFrame([method(random, *case) for _ in range(studies)])
    if "for ppi" in table:
        table["ppi_py's coverage"] = ppi_coverage(
            table.pop("for ppi").dropna(), case[0]
        )
    return 100 * table.astype(float).mean()


def main(studies=2000, *names):
    for method, (cases, fewer) in METHODS.items():
        if names and method.__name__ not in names:
            continue
        count = int(studies) // fewer
        print(f"\n{method.__name__} (%), {count:,} studies a row. {method.__doc__}")
        rows = [(*case, missing) for case, missing in product(cases, MISSING)]
        table = pd.DataFrame({row: measure(method, row, count) for row in rows}).T
        table.index.names = list(signature(method).parameters)[1:]
        print(table.round(1).to_string(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
