"""CPU seconds and peak memory of each method that reads results, each in a process of its own.

Usage: python benchmarks/analysis.py
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

import msapandas  # noqa: F401

META = (
    '{"id": "chatcmpl-%d", "model_snapshot": "model-2025-01", "usage": {"prompt_tokens": %d, '
    '"completion_tokens": 4}, "system_fingerprint": null, "finish_reason": "stop", "timeout_s": 120, '
    '"settings": {"temperature": 0}}'
)
# Method, arguments, rows, and the study's prompts, models and replicates.
CASES = [
    ("gauge_rr", {}, 36_000, (4, 3, 3)),
    ("gauge_rr", {}, 1_000_000, (4, 3, 3)),
    ("gauge_rr", {}, 1_000_000, (2, 2, 1)),
    ("gauge_rr", {}, 1_000_000, (10, 5, 2)),
    ("gauge_rr", {}, 1_000_000, (20, 10, 1)),
    ("agreement", {"metric": "nominal"}, 1_000_000, (4, 3, 3)),
    ("agreement", {"metric": "interval"}, 1_000_000, (4, 3, 3)),
    ("accuracy", {"numeric": True}, 1_000_000, (4, 3, 3)),
    ("consensus", {"numeric": True}, 1_000_000, (4, 3, 3)),
    ("summary", {}, 1_000_000, (4, 3, 3)),
    ("tidy", {"numeric": True}, 1_000_000, (4, 3, 3)),
]


def study(rows: int, shape: tuple[int, int, int]) -> pd.DataFrame:
    """Shuffled numeric answers as text, 5% of them missing."""
    rng = np.random.default_rng(0)
    sizes = (-(-rows // np.prod(shape)), *shape)
    index = rng.permuted(np.arange(np.prod(sizes)))[:rows]
    item, prompt, model, _ = np.unravel_index(index, sizes)
    truth = rng.normal(size=sizes[0])[item]
    value = truth + rng.normal(0, 0.3, rows) + 0.1 * prompt + 0.2 * model
    for other in (prompt, model, prompt * shape[1] + model):
        value += rng.normal(0, 0.2, (sizes[0], other.max() + 1))[item, other]
    frame = pd.DataFrame(
        {
            "item_id": item,
            "prompt_id": prompt,
            "model_id": model,
            "value": value.round(3),
        }
    )
    frame = frame.astype("string")
    return frame.assign(
        value=frame["value"].mask(rng.random(rows) < 0.05), reference=truth
    )


def measure(
    method: str, arguments: dict[str, object], rows: int, shape: tuple[int, int, int]
) -> str:
    runs = study(rows, shape)
    if method in ("summary", "tidy"):
        runs["meta"] = pd.array([META % (i, i % 500) for i in range(rows)], "string")
        runs["timestamp"] = pd.array(["2025-01-31T09:30:00.123Z"] * rows, "string")
    start = time.process_time()
    getattr(runs.msa, method)(**arguments)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    call = f"{method}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"
    return f"{call:<30}{rows:>10,}{' x '.join(map(str, shape)):>26}{seconds:>8.2f}{peak:>9,.0f}"


def main() -> None:
    print(
        "Times include importing SciPy; memory is that of the whole process, with the study."
    )
    print(
        f"{'':<30}{'rows':>10}{'prompts x models x reps':>26}{'CPU s':>8}{'peak MB':>9}"
    )
    for case in CASES:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(measure, *case).result(), flush=True)


if __name__ == "__main__":
    main()
