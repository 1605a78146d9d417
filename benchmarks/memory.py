"""The peak memory of a run with 381 MB of answers, as a multiple of that text."""

import os
import sys
import tempfile
from pathlib import Path

from tests.studies import design, run, start_python

TEXT_BYTES = 381_000_000


def peak():
    """In bytes, on Linux. getrusage would give the parent's, if that was higher."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def study(store, rows):
    """In a process of its own, once to make the calls and once to resume."""
    calls = design(int(rows))
    pieces = TEXT_BYTES // len(calls) // 105
    before = peak()
    run(
        calls,
        lambda *_: f'{os.urandom(50).hex()} "x"\n' * pieces,
        store=store,
        resume=True,
    )
    print(f"{(peak() - before) / TEXT_BYTES:.1f}")


def main():
    code = "import sys, benchmarks.memory as m; m.study(*sys.argv[1:])"
    for kind in ("csv", "parquet", "sqlite"):
        for rows in (400, 40_000):
            with tempfile.TemporaryDirectory() as folder:
                for step in ("run", "resume"):
                    with start_python(code, f"{folder}/runs.{kind}", rows) as child:
                        print(
                            f"{kind}, {rows:,} rows, {step}: {child.stdout.read()}",
                            end="",
                        )
                    sys.stdout.flush()


if __name__ == "__main__":
    main()
