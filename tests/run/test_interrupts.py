import signal
import sys
import threading

import pytest

import msapandas as msa
from tests.server import refusal
from tests.studies import ROOT, start_python, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

STUDY = """
import signal, msapandas as msa
from tests.studies import design, run
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = design(50)
try:
    run(calls, msa.backend_openai_compatible({url!r}), store={store!r}, concurrency={concurrency})
except KeyboardInterrupt:
    print("left with", calls.response.count(), "answers and", calls.error.count(), "errors")
"""


@pytest.fixture
def gated(serve):
    """A server that answers five requests, and holds the rest until its `gate` is set."""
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
