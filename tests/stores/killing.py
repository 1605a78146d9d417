"""Killing a run at random moments, and checking that nothing is lost or repeated."""

import os
import time
from collections import Counter
from pathlib import Path

import msapandas as msa
from tests.studies import Counting, design, key_of, run, start_python, wait_until

CALLS, IN_FLIGHT = 600, 4


def answer(row):
    return f'{key_of(row)}\r\n"' + "é" * (row["position"] % 7) ** 5


def study(store, log):
    """Run in a child, which notes each call in `log` before it answers."""
    file = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    backend = Counting(
        lambda row: os.write(file, key_of(row).encode() + b"\n") and answer(row)
    )
    calls = design(CALLS)
    print("ready")
    run(calls, backend, store=store, resume=True, concurrency=IN_FLIGHT)
    time.sleep(60)


def kill_and_resume(store: Path, rng, kills):
    """Gives how many calls were made twice, and a count of what the kills cut short."""
    log, made, phases = store.with_name("log"), [], Counter()
    log.touch()

    def held():
        exists = store.exists() or store.with_name(store.name + ".journal").exists()
        return (
            [
                key_of(row)
                for row in msa.read_runs(store, history=True).to_dict("records")
            ]
            if exists
            else []
        )

    for kill in range(kills):
        before = set(held())
        with start_python(
            "import sys, tests.stores.killing as k; k.study(*sys.argv[1:])", store, log
        ) as child:
            assert child.stdout.readline() == "ready\n"
            if kill and rng.random() < 0.3:
                time.sleep(rng.uniform(0, 0.15))
            else:
                # The last kill comes after the last call, while the store is being
                # closed.
                more = (
                    CALLS - len(before)
                    if kill == kills - 1
                    else rng.randint(0, (CALLS - len(before)) // 2)
                )
                goal = len(made) + more
                wait_until(lambda goal=goal: log.read_bytes().count(b"\n") >= goal)
                time.sleep(
                    rng.uniform(
                        0,
                        0.08
                        if kill == kills - 1 and store.suffix == ".parquet"
                        else 0.003,
                    )
                )
            child.kill()
        new = log.read_text().split()[len(made) :]
        made += new
        now = held()
        assert len(now) == len(set(now)), "a call was stored twice"
        assert before <= set(now) and before.isdisjoint(new), (
            "a stored call was lost or made again"
        )
        assert len(set(new) - set(now)) <= IN_FLIGHT, (
            "more than the calls in flight were lost"
        )
        closed = not store.with_name(store.name + ".lock").exists()
        phases[
            "starting"
            if not new
            else "calling"
            if len(now) < CALLS
            else "done"
            if closed
            else "closing"
        ] += 1

    last = Counting(answer)
    calls = run(design(CALLS), last, store=store, resume=True)
    assert calls.response.tolist() == [answer(row) for row in calls.to_dict("records")]
    assert sorted(held()) == sorted(set(made + last.calls))
    return len(made) + len(last.calls) - CALLS, phases
