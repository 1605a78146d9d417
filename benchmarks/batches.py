"""A large batch run, and batch runs that are killed, against imitations on loopback."""

import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.memory import peak
from tests.batches import providers
from tests.batches.killing import kill_and_resume
from tests.server import Server
from tests.studies import design, run, start_python

CALLS, KILLS = 200_000, 200
KINDS = [providers.OpenAI, providers.Anthropic]


def large_study(kind, url, store):
    """In a process of its own. The last items are so long that bytes fill a job."""
    backend = providers.backend_for(getattr(providers, kind), url, prices={"m": (1, 2)})
    texts = [
        f"{n} " + "text " * (20 if n < 15_000 else 500) for n in range(CALLS // 10)
    ]
    calls = design(texts, reps=10)
    start, start_cpu = time.perf_counter(), time.process_time()
    run(calls, backend, store=store, batch=True)
    assert calls.response.count() == CALLS
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
    print(
        f"{seconds:.0f} s, of which {cpu:.0f} s its own CPU; a peak of "
        f"{peak() / 1e6:.0f} MB"
    )


def large():
    for kind in KINDS:
        provider = kind()
        server = Server(provider)
        with tempfile.TemporaryDirectory() as folder:
            code = "import sys, benchmarks.batches as b; b.large_study(*sys.argv[1:])"
            with start_python(
                code, kind.__name__, server.url, f"{folder}/runs.parquet"
            ) as child:
                figures = child.stdout.read().strip()
        server.stop()
        assert provider.billed.total() == CALLS
        jobs = sum(
            request.method == "POST" and "batches" in request.path
            for request in server.requests
        )
        print(f"{kind.__name__}: {CALLS:,} calls in {jobs} jobs: {figures}", flush=True)


def kills():
    rng = random.Random(0)
    for kind in KINDS:
        phases = Counter()
        while phases.total() < KILLS:
            name = rng.choice(["runs.csv", "runs.parquet", "runs.sqlite"])
            with tempfile.TemporaryDirectory() as folder:
                phases += kill_and_resume(kind, Path(folder, name), rng, kills=5)
        print(
            f"{kind.__name__}: each call billed and stored once after {dict(phases)}",
            flush=True,
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["large", "kills"]:
        {"large": large, "kills": kills}[part]()
