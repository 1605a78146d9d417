"""CPU seconds and file sizes of reports.

Usage: python -m benchmarks.report

Each is written in a process of its own, so times include importing matplotlib.
"""

import json
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import msapandas as msa
from benchmarks.analysis import META, Case, study
from msapandas import demo

ROWS = 100_000
WORDS = [
    "the",
    "a",
    "service",
    "was",
    "slow",
    "quick",
    "rude",
    "kind",
    "and",
    "but",
    "food",
    "order",
    "table",
    "bill",
]


def prose(random, count, words):
    return [" ".join(line) for line in random.choice(WORDS, (count, words))]


def with_text(runs):
    """Items of about 300 characters, and replies of about 150 that all differ."""
    random = np.random.default_rng(0)
    item, ids = pd.factorize(runs["item_id"])
    texts = np.array(prose(random, len(ids), 60), dtype=object)
    return runs.assign(
        prompt="Prompt " + runs["prompt_id"] + ":\n" + texts[item],
        response=prose(random, len(runs), 30),
    )


def simulated(labels, shape):
    """The shape is prompts, models, replicates and blocks."""
    runs = with_text(study(Case("report", labels=labels, shape=shape), ROWS))
    return runs, {"numeric": not labels}


def small():
    backend = msa.backend_mock(demo.truth(), demo.LABELS, [-0.5, 0.5], seed=1)
    design = demo.reviews().msa.design(demo.PROMPTS, ["a", "b"])
    runs = design.msa.run(backend, msa.parse_choice(demo.LABELS), verbose=False)
    return runs, {"levels": demo.LABELS}


def free_text():
    runs, options = simulated(5, (2, 2, 3, 1))
    return runs.assign(value=runs["response"]).drop(columns="reference"), options


def three_fields():
    runs, options = simulated(5, (2, 2, 3, 1))
    random = np.random.default_rng(0)
    rating = runs["item_id"].astype(int) % 4 + random.integers(2, size=len(runs))
    fields = zip(runs["value"].fillna("none"), rating.tolist(), strict=True)
    values = [json.dumps({"topic": a, "rating": b, "urgent": b > 2}) for a, b in fields]
    return runs.assign(value=values), options | {"reference": {"topic": "reference"}}


def screened():
    random = np.random.default_rng(0)
    items = pd.DataFrame({"text": prose(random, ROWS // 12, 60)})
    items["reference"] = random.choice(["no", "yes"], len(items))
    rules = {f"rule_{n}": {"off": "", "on": f"Rule {n}. "} for n in range(11)}
    template = "".join("{" + name + "}" for name in rules) + "{text}"
    runs = items.msa.design(template, "m", vary=rules, screen=True, reps=1)
    value = runs["reference"].where(random.random(len(runs)) < 0.8, "no")
    metas = [META % (row, 100) for row in range(len(runs))]
    return runs.assign(response=value, value=value, meta=metas), {}


CASES = {
    "720 rows, the demo's study": (small,),
    "5 labels; 4 prompts, 3 models, 3 replicates": (simulated, 5, (4, 3, 3, 1)),
    "Numbers; the same design": (simulated, 0, (4, 3, 3, 1)),
    "5 labels; one call for each item": (simulated, 5, (1, 1, 1, 1)),
    "5 labels; 10 prompts, 10 models, 2 replicates": (simulated, 5, (10, 10, 2, 1)),
    "5 labels; 2 prompts, 2 models, 3 replicates, 4 blocks": (
        simulated,
        5,
        (2, 2, 3, 4),
    ),
    "Free text": (free_text,),
    "3 fields": (three_fields,),
    "11 screened factors": (screened,),
}


def measure(name, suffix):
    make, *arguments = CASES[name]
    runs, options = make(*arguments)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"report.{suffix}"
        start = time.process_time()
        runs.msa.report(path, **options)
        seconds = time.process_time() - start
        return f"{suffix} {seconds:5.1f} s {path.stat().st_size / 1e6:5.2f} MB   "


def main():
    print(f"All but the first have {ROWS:,} rows.")
    for name in CASES:
        line = f"{name:<56}"
        for suffix in ("html", "xlsx"):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                line += pool.submit(measure, name, suffix).result()
        print(line, flush=True)


if __name__ == "__main__":
    main()
