"""Seconds for each step at 100,000 and a million rows, with 1,000-character prompts."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import median

import pandas as pd
import pyarrow as pa

import msapandas as msa

LABELS = ["negative", "neutral", "positive"]
IMPORT = """
import pandas, time
start = time.perf_counter()
import msapandas
print(time.perf_counter() - start)
"""


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def steps(rows, folder):
    items = pd.DataFrame({"text": [f"{n:09} " * 99 for n in range(rows // 10 + 3)]})
    mock = msa.backend_mock(
        {n: n % 3 - 1 for n in items.index}, LABELS, [-0.5, 0.5], seed=1
    )
    parser = msa.parse_choice(LABELS)

    def design(items=items[:-3]):
        return items.msa.design("Label it: {text}", ["a", "b"], reps=5)

    yield "design", timed(design)[0]
    tracemalloc.start()
    arrow, calls = pa.total_allocated_bytes(), design()
    yield (
        "design, peak MB",
        (tracemalloc.get_traced_memory()[1] + pa.total_allocated_bytes() - arrow) / 1e6,
    )
    tracemalloc.stop()
    for kind in ("csv", "parquet", "sqlite"):
        options = {
            "store": Path(folder, f"runs.{kind}"),
            "resume": True,
            "verbose": False,
        }
        seconds, runs = timed(calls.copy().msa.run, mock, parser, **options)
        yield f"{kind}: mock, rows/s", rows / seconds
        resumes = {
            "finished": [rows // 10] * 3,
            "ten more calls": range(rows // 10 + 1, len(items) + 1),
        }
        for name, sizes in resumes.items():
            times = [
                timed(design(items[:n]).msa.run, mock, parser, **options)[0]
                for n in sizes
            ]
            yield f"{kind}: resume, {name}", median(times)
    yield "summary", timed(runs.msa.summary)[0]
    yield "tidy", timed(runs.msa.tidy, levels=LABELS)[0]
    yield "parse", timed(runs.msa.parse, parser)[0]


def main():
    imports = [
        float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(9)
    ]
    print(f"import msapandas after pandas: {median(imports):.3f} s")
    figures = {}
    for rows in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            figures[f"{rows:,}"] = dict(steps(rows, folder))
    table = pd.DataFrame(figures)
    table["ratio"] = table.iloc[:, 1] / table.iloc[:, 0]
    print(table.to_string(float_format="{:,.2f}".format))


if __name__ == "__main__":
    main()
