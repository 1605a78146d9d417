"""200 kills for each store. Any lost, altered or doubled row fails an assertion."""

import random
import tempfile
from collections import Counter
from pathlib import Path

from tests.stores.killing import IN_FLIGHT, kill_and_resume

STUDIES, KILLS = 40, 5

if __name__ == "__main__":
    for kind in ("csv", "parquet", "sqlite"):
        repeated, phases, rng = 0, Counter(), random.Random(0)
        for _ in range(STUDIES):
            with tempfile.TemporaryDirectory() as folder:
                again, seen = kill_and_resume(Path(folder, f"runs.{kind}"), rng, KILLS)
            repeated, phases = repeated + again, phases + seen
        print(
            f"{kind}: {phases.total()} kills {dict(phases)}, with {IN_FLIGHT} calls "
            f"in flight; every call stored once; {repeated} made again",
            flush=True,
        )
