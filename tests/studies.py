"""Small studies that many tests share."""

import json
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import pandas as pd

import msapandas as msa

ROOT = Path(__file__).parent.parent
KEY = ["block", "item_id", "prompt_id", "model_id", "rep"]
RESULTS = [
    "timestamp",
    "prompt_hash",
    "response",
    "value",
    "latency_s",
    "error",
    "meta",
]


def design(items=4, prompts="Rate: {text}", models="m", **options):
    """`items` is their number, or their texts."""
    texts = [f"item {n}" for n in range(items)] if isinstance(items, int) else items
    frame = pd.DataFrame(
        {
            "item_id": [f"{n:03}" for n in range(len(texts))],
            "text": pd.Series(texts, dtype=object),
        }
    )
    return frame.msa.design(prompts, models, **{"reps": 1, "order": "fixed", **options})


def run(frame, backend, parser=msa.parse_identity, **options):
    return frame.msa.run(backend, parser, **{"verbose": False, **options})


def backends_meta(text):
    """A row's meta without the run's own notes."""
    fields = json.loads(text)
    return {name: value for name, value in fields.items() if name[:4] != "msa_"}


def key_of(row):
    return "/".join(str(row[name]) for name in KEY)


class Counting:
    """A backend that notes its calls. It answers `answer(row)`, by default the key."""

    def __init__(self, answer=key_of):
        self.answer, self.calls, self.threads = answer, [], set()

    def __call__(self, prompt, model, row):
        self.calls.append(key_of(row))
        self.threads.add(threading.current_thread())
        return self.answer(row)


def raising(error):
    def fail(*_):
        raise error

    return fail


def start_python(code, *arguments):
    """A new process that can import from `tests`."""
    command = [sys.executable, "-u", "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)
