"""`python -m benchmarks [name ...]` prints the docs' figures. It uses loopback only."""

import subprocess
import sys
from pathlib import Path

NAMES = [
    "overhead",
    "limits",
    "outages",
    "designs",
    "scale",
    "memory",
    "kills",
    "batches",
    "forecasts",
    "parsers",
    "analysis",
    "intervals",
    "decisions",
    "report",
]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {sorted(unknown)}. Choose from {NAMES}.")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}"],
        cwd=Path(__file__).parent.parent,
        check=True,
    )
