"""CPU seconds and peak memory of the methods that read results.

Usage: python -m benchmarks.analysis [method ...]

Each is timed in a process of its own, so times include importing SciPy, and memory is
that of the whole process, with the study.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.worlds import Kind, World, as_frame

META = (
    '{"id": "chatcmpl-%d", "model_snapshot": "model-2025-01", "usage": '
    '{"prompt_tokens": %d, "completion_tokens": 4, "cost": 0.001}, '
    '"finish_reason": "stop", "timeout_s": 120, "msa_settings": {"temperature": 0}}'
)
BOTH = (36_000, 1_000_000)
LARGE = (1_000_000,)


@dataclass(frozen=True)
class Case:
    method: str
    arguments: dict = field(default_factory=dict)
    labels: int = 0  # With none, the answers are numbers.
    shape: tuple = (4, 3, 3, 1)  # Prompts, models, replicates and blocks.
    sizes: tuple = BOTH
    meta: bool = True  # Whether rows have that of an HTTP reply.


CASES = [
    Case("gauge_rr", meta=False),
    Case("gauge_rr", shape=(2, 2, 1, 1), sizes=LARGE, meta=False),
    Case("gauge_rr", shape=(20, 10, 1, 1), sizes=LARGE, meta=False),
    Case("gauge_rr", shape=(4, 3, 3, 3), meta=False),
    Case("gauge_rr", labels=10, meta=False),
    Case("gauge_rr", labels=10, shape=(4, 3, 3, 3), meta=False),
    Case("agreement", meta=False),
    Case("agreement", labels=10),
    Case("summary"),
    Case("tidy", {"numeric": True}),
    Case("consensus", {"method": "dawid_skene"}, labels=10),
    Case("accuracy", {"numeric": True}),
    Case("accuracy", {"per_label": True}, labels=10),
    Case("confusion", labels=10),
    Case("compare", labels=10),
    Case("compare", labels=10, shape=(20, 5, 1, 1)),
    Case("effects", {"factors": ["prompt_id", "model_id"]}),
    Case("plan_vote", {"reference": "reference"}, labels=10),
    Case("estimate", labels=10),
    Case("drift", labels=10, shape=(2, 2, 3, 11)),
    Case("drift", shape=(1, 1, 1, 2)),
    Case("position_bias", labels=2, shape=(2, 3, 3, 1)),
]


def study(case, rows):
    """Shuffled answers as text, 5% of them missing."""
    random = np.random.default_rng(0)
    kind = (
        Kind((1 / case.labels,) * case.labels, ordered=False) if case.labels else Kind()
    )
    world = World(random, kind, *case.shape)
    items = -(-rows // np.prod(case.shape))
    # In parts, so that making the study takes less memory than reading it.
    parts = [world.answers(len(part)) for part in np.array_split(range(items), 20)]
    answers, references = map(np.concatenate, zip(*parts, strict=True))
    runs = as_frame(answers.round(3), references).sample(rows, random_state=0)

    texts = ["item_id", "prompt_id", "model_id", "value"]
    if case.labels:
        texts.append("reference")
    runs = runs.astype(dict.fromkeys(texts, "string"))
    if case.labels:
        runs[["value", "reference"]] = "label " + runs[["value", "reference"]]
    runs["value"] = runs["value"].mask(random.random(rows) < 0.05)
    if case.meta:
        runs["meta"] = pd.array([META % (i, i % 500) for i in range(rows)], "string")
        runs["timestamp"] = pd.array(["2025-01-31T09:30:00.123Z"] * rows, "string")
    if case.method == "estimate":
        runs["reference"] = runs["reference"].where(runs["item_id"].str.endswith("7"))
    if case.method == "position_bias":
        orders = {"0": '{"A": "A", "B": "B"}', "1": '{"A": "B", "B": "A"}'}
        runs["msa_rotation"] = runs["prompt_id"].map(orders)
        runs["value"] = runs["value"].map({"label 0.0": "A", "label 1.0": "B"})
    return runs


def measure(case, rows):
    runs = study(case, rows)
    start = time.process_time()
    getattr(runs.msa, case.method)(**case.arguments)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    return f"{rows:>11,} rows {seconds:5.1f} s {gigabytes:4.1f} GB"


def main(*methods):
    print("The shape is prompts x models x replicates x blocks.")
    for case in CASES:
        if methods and case.method not in methods:
            continue
        call = f"{case.method}({', '.join(case.arguments)})"
        answers = f"{case.labels} labels" if case.labels else "numbers"
        line = f"{call:<22}{answers:<11}{'x'.join(map(str, case.shape)):<10}"
        for rows in case.sizes:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                line += pool.submit(measure, case, rows).result()
        print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
