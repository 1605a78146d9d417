"""Which calls are made, when, and on which threads."""

import asyncio
import threading
import time
import tracemalloc
from itertools import pairwise

import pytest

import msapandas as msa
from tests.server import completion
from tests.studies import RESULTS, Counting, design, key_of, raising, run


def test_a_function_is_called_in_order_in_the_callers_thread():
    calls, backend = (
        design(3, models=["a", "b"], reps=2, blocks=2, order="random"),
        Counting(),
    )
    run(calls.sample(frac=1, random_state=0), backend)
    assert backend.calls == [key_of(row) for _, row in calls.iterrows()]
    assert backend.threads == {threading.current_thread()}


@pytest.mark.parametrize(
    ("block", "made"), [(2, {2}), ([3, 1], {1, 3}), (range(2, 4), {2, 3})]
)
def test_only_the_chosen_blocks_are_run(block, made):
    calls = run(design(2, blocks=3), Counting(), block=block)
    assert calls.response.notna().equals(calls.block.isin(made))
    assert calls.loc[~calls.block.isin(made), RESULTS].isna().all(axis=None)


def test_each_model_can_have_its_own_backend(serve):
    function, server = Counting(), serve()
    calls = design(20, models=["a", "b"], order="random")
    run(calls, {"a": function, "b": msa.backend_openai_compatible(server.url)})
    assert (len(function.calls), len(server.requests), calls.response.count()) == (
        20,
        20,
        40,
    )
    assert function.threads == {threading.current_thread()}


def test_concurrency_is_reached_and_calls_start_in_order():
    barrier = threading.Barrier(5, timeout=30)
    backend = Counting(lambda row: str(barrier.wait()))
    calls = run(design(40), backend, concurrency=5)
    assert calls.error.isna().all() and len(backend.threads) == 5
    assert calls.timestamp.is_monotonic_increasing


def test_the_http_backend_raises_its_own_level(serve):
    server = serve(lambda _: time.sleep(0.1) or "x")
    run(design(100), msa.backend_openai_compatible(server.url))
    assert server.most_in_flight >= 8


def test_pending_calls_are_not_built_up_front():
    calls, held = design(100, reps=1000), []

    def backend(*_):
        held.append(tracemalloc.get_traced_memory()[0])
        raise SystemExit

    tracemalloc.start()
    try:
        with pytest.raises(SystemExit):
            run(calls, backend)
    finally:
        tracemalloc.stop()
    # A row as a dict takes more bytes than that alone.
    assert held[0] < 200 * len(calls)


def test_a_block_does_not_start_before_the_last_has(serve):
    server = serve(
        lambda request: time.sleep(0.03 * (request.body["model"] == "slow")) or "x"
    )
    calls = run(
        design(12, models=["slow", "quick"], blocks=2),
        msa.backend_openai_compatible(server.url),
    )
    assert (
        calls.timestamp[calls.block == 1].max()
        <= calls.timestamp[calls.block == 2].min()
    )


def test_ollama_gets_one_model_at_a_time(serve):
    running, overlaps = [], []

    def respond(request):
        running.append(request.body["model"])
        overlaps.append(len(set(running)) > 1)
        time.sleep(0.01)
        running.remove(request.body["model"])
        return completion(system_fingerprint="fp_ollama")

    run(
        design(20, models=["a", "b"], order="random"),
        msa.backend_openai_compatible(serve(respond).url),
    )
    assert len(overlaps) == 40 and not any(overlaps)


def test_delay_alone_is_a_rest_between_serial_calls(serve):
    server = serve(lambda _: time.sleep(0.03) or "x")
    run(design(4), msa.backend_openai_compatible(server.url), delay=0.05)
    assert all(
        second.time - first.time >= 0.079 for first, second in pairwise(server.requests)
    )
    assert len(server.requests) == 4


def test_delay_with_concurrency_spaces_the_starts():
    barrier = threading.Barrier(4, timeout=30)
    calls = run(
        design(4), lambda *_: str(barrier.wait()), delay=0.05, concurrency=4
    ).msa.tidy()
    assert calls.error.isna().all()
    assert calls.timestamp.diff().min().total_seconds() >= 0.048


def test_errors_in_a_row_for_one_model_stop_the_run(store):
    calls = design(30, models=["good", "bad"])
    with pytest.raises(
        msa.RunStopped, match=r"(?s)20 errors.*'bad'.*OSError: wrong key.*retry_errors"
    ) as stopped:
        run(
            calls,
            {"good": Counting(), "bad": raising(OSError("wrong key"))},
            store=store,
        )
    assert stopped.value.frame is calls
    assert (calls.error.count(), calls.response.count(), len(msa.read_runs(store))) == (
        20,
        20,
        40,
    )


def test_an_answer_resets_the_count_and_none_turns_it_off():
    flaky = Counting(lambda row: "x" if row["position"] % 3 == 0 else None)
    assert run(design(9), flaky, max_consecutive_errors=3).error.count() == 6
    assert (
        run(design(30), raising(OSError()), max_consecutive_errors=None).error.count()
        == 30
    )


def test_a_run_works_inside_an_event_loop_and_off_the_main_thread(serve):
    backend = msa.backend_openai_compatible(serve().url)

    async def main():
        return run(design(), backend), await asyncio.to_thread(run, design(), backend)

    assert [runs.response.count() for runs in asyncio.run(main())] == [4, 4]
