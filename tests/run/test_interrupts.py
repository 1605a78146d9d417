import signal
import sys
import threading
import time

import pandas as pd
import pytest

import msapandas as msa
from tests.server import refusal
from tests.studies import ROOT, design, run, start_python, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

STUDY = """
import signal, msapandas as msa
from tests.studies import design, run
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = design(50)
try:
    backend = msa.backend_openai_compatible({url!r})
    run(calls, backend, store={store!r}, concurrency={concurrency})
except KeyboardInterrupt:
    answers, errors = calls.response.count(), calls.error.count()
    print("left with", answers, "answers and", errors, "errors")
"""


@pytest.fixture
def gated(serve):
    """A server that answers five requests, and the rest once its `gate` is set."""
    gate = threading.Event()
    server = serve(
        lambda request: "x" if request.number <= 5 or gate.wait(60) else None
    )
    server.gate = gate
    yield server
    gate.set()


def interrupted(server, store, concurrency, requests):
    process = start_python(
        STUDY.format(url=server.url, store=str(store), concurrency=concurrency)
    )
    wait_until(lambda: len(server.requests) == requests)
    process.send_signal(signal.SIGINT)
    assert any("waiting for the calls in flight" in line for line in process.stdout)
    return process


@pytest.mark.parametrize("concurrency", [1, 4])
def test_the_first_interrupt_waits_for_the_calls_in_flight(gated, store, concurrency):
    with interrupted(gated, store, concurrency, 5 + concurrency) as process:
        gated.gate.set()
        assert (
            f"left with {5 + concurrency} answers and 0 errors" in process.stdout.read()
        )
    assert len(msa.read_runs(store)) == len(gated.requests) == 5 + concurrency


@pytest.mark.parametrize("concurrency", [1, 4])
def test_the_second_leaves_at_once_and_python_can_exit(gated, store, concurrency):
    with interrupted(gated, store, concurrency, 5 + concurrency) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0 and "left with 5 answers" in process.stdout.read()
    assert len(msa.read_runs(store)) == 5 and list(store.parent.iterdir()) == [store]


@pytest.mark.parametrize("concurrency", [1, 4])
def test_an_interrupt_ends_a_back_off_and_leaves_the_call_pending(
    serve, tmp_path, concurrency
):
    barrier = threading.Barrier(concurrency)
    server = serve(
        lambda _: (barrier.wait(30), refusal(429, headers={"Retry-After": 200}))[1]
    )
    with interrupted(
        server, tmp_path / "runs.csv", concurrency, concurrency
    ) as process:
        assert (
            process.wait(30) == 0
            and "left with 0 answers and 0 errors" in process.stdout.read()
        )


@pytest.mark.parametrize(("interrupts", "answers"), [(1, 9), (2, 5)])
def test_the_stop_button_of_a_jupyter_kernel(gated, tmp_path, interrupts, answers):
    manager, client = pytest.importorskip("jupyter_client.manager").start_new_kernel(
        cwd=ROOT
    )

    def wait_for(text):
        while text not in client.get_iopub_msg(timeout=60)["content"].get("text", ""):
            pass

    try:
        client.execute(
            STUDY.format(
                url=gated.url, store=str(tmp_path / "runs.parquet"), concurrency=4
            )
        )
        wait_until(lambda: len(gated.requests) == 9)
        manager.interrupt_kernel()
        wait_for("waiting for the calls in flight (4)")
        gated.gate.set() if interrupts == 1 else manager.interrupt_kernel()
        wait_for(f"left with {answers} answers")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert len(msa.read_runs(tmp_path / "runs.parquet")) == answers


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("has_store", [True, False])
def test_a_fatal_signal_waits_too_and_then_ends_the_process(
    gated, tmp_path, name, has_store
):
    store, number = (
        str(tmp_path / "runs.parquet") if has_store else None,
        getattr(signal, name),
    )
    code = f"import signal; signal.signal(signal.{name}, signal.SIG_DFL)"
    with start_python(
        code + STUDY.format(url=gated.url, store=store, concurrency=4)
    ) as process:
        wait_until(lambda: len(gated.requests) == 9)
        process.send_signal(number)
        assert any("waiting for the calls in flight" in line for line in process.stdout)
        process.send_signal(number)
        gated.gate.set()
        assert process.wait(30) == -number
        store = store or process.stdout.read().split("'")[1]
    assert len(pd.read_parquet(store)) == len(gated.requests) == 9


def test_a_programs_own_handler_is_left_alone():
    seen = []
    previous = signal.signal(signal.SIGTERM, lambda *_: seen.append(1))
    try:
        runs = run(design(3), lambda *_: signal.raise_signal(signal.SIGTERM) or "x")
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert runs.response.count() == len(seen) == 3


def test_a_reply_that_came_while_the_process_slept_is_kept(serve):
    gate = threading.Event()
    server = serve(lambda _: gate.wait(30) and "x" * 100_000)
    code = """
    import sys; from tests.studies import *
    backend = msa.backend_openai_compatible(sys.argv[1], timeout=0.5)
    print(run(design(1), backend).response.count())
    """
    with start_python(code, server.url) as process:
        wait_until(lambda: server.requests)
        time.sleep(0.05)
        process.send_signal(signal.SIGSTOP)
        gate.set()
        time.sleep(1.7)
        process.send_signal(signal.SIGCONT)
        assert process.stdout.read() == "1\n" and len(server.requests) == 1
