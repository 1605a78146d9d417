"""CPU seconds and memory for designs of about a million rows.

Each is built in a process of its own. Memory is the rise of its peak over the items.
"""

import resource
import subprocess
import sys
import time
from typing import NamedTuple

import pandas as pd

import msapandas  # noqa: F401

ROWS = 1_000_000
PAIR = "{text}\nA: {answer_1}\nB: {answer_2}\nWhich is better? {ask}"
JUDGE = {
    "prompts": PAIR,
    "system": "{persona}",
    "vary": {
        "persona": {"none": "", "expert": "You are a strict editor."},
        "ask": {"bare": "Say A or B.", "reasons": "Give reasons, then say A or B."},
    },
    "settings": {"temperature": [0, 0.8]},
    "rotate": {"A": "answer_1", "B": "answer_2"},
}
FEW_SHOT = [
    {"role": "user", "content": "Label it: " + "An example. " * 200},
    {"role": "assistant", "content": "positive"},
    {"role": "user", "content": "Label it: {text} {ask}"},
]


def wordings(count):
    vary = {f"f{n}": {"off": "", "on": f"Rule {n}. "} for n in range(count)}
    placeholders = "".join("{" + name + "}" for name in vary)
    return {"prompts": placeholders + "{text}", "vary": vary}


class Case(NamedTuple):
    characters: int  # Of an item's text, over all its columns.
    arguments: dict


CASES = {
    "plain, 2 models x 5 reps": Case(1000, {"models": ["a", "b"], "reps": 5}),
    "plain, 1 rep": Case(200, {}),
    "judge with 4 factors, 3 reps": Case(1000, JUDGE | {"reps": 3}),
    "judge with 4 factors, 1 rep": Case(1000, JUDGE),
    "few-shot turns, 2 factors, 1 rep": Case(
        1000,
        {
            "prompts": {"few": FEW_SHOT},
            "vary": {"ask": ["", "Be brief."]},
            "settings": {"temperature": [0, 0.5, 1]},
        },
    ),
    "11 factors crossed, 1 rep": Case(200, wordings(11)),
    "11 factors screened, 3 reps": Case(
        1000, wordings(11) | {"screen": True, "reps": 3}
    ),
    "11 factors screened, 1 rep": Case(200, wordings(11) | {"screen": True}),
    "11 factors screened, 1 rep, long": Case(1000, wordings(11) | {"screen": True}),
    "15 factors screened, 3 reps": Case(
        200, wordings(15) | {"screen": True, "reps": 3}
    ),
    "23 factors screened, 3 reps": Case(
        200, wordings(23) | {"screen": True, "reps": 3}
    ),
}


def make_items(count, case):
    names = ["text", *case.arguments.get("rotate", {}).values()]
    repeats = case.characters // len(names) // 10
    # In pieces, so that making the items sets no peak that would hide the design's.
    pieces = [range(n, min(n + 5000, count)) for n in range(0, count, 5000)]
    frames = (
        pd.DataFrame({name: [f"{n:09} " * repeats for n in piece] for name in names})
        for piece in pieces
    )
    return pd.concat(frames, ignore_index=True)


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def measure(name):
    case = CASES[name]
    defaults = {"prompts": "Label it: {text}", "models": "m", "reps": 1}
    arguments = defaults | case.arguments
    rows_per_item = len(make_items(1, case).msa.design(**arguments))
    items = make_items(ROWS // rows_per_item, case)

    before, start = peak_megabytes(), time.process_time()
    design = items.msa.design(**arguments)
    seconds, megabytes = time.process_time() - start, peak_megabytes() - before
    print(
        f"{name:<34} {case.characters:>5} characters {len(design):>10,} rows "
        f"{seconds:5.1f} s {megabytes:5.0f} MB",
        flush=True,
    )


def main():
    if len(sys.argv) > 1:
        measure(sys.argv[1])
        return
    for name in CASES:
        subprocess.run([sys.executable, "-m", "benchmarks.designs", name], check=True)


if __name__ == "__main__":
    main()
