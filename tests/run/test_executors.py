import multiprocessing
import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import msapandas as msa
from tests.studies import Counting, design, key_of, run


class InMemoryModel:
    """Answers with its process, and how many calls this copy of it has had."""

    calls = 0

    def __call__(self, prompt, model, row):
        self.calls += 1
        return {
            "text": f"{os.getpid()} {self.calls}",
            "meta": {"unpicklable": threading.Lock()},
        }


def dying(prompt, model, row):
    return os._exit(1) if row["position"] == 6 else key_of(row)


def process_pool():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.fixture(scope="module")
def dask():
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": "127.0.0.1:0",
        "host": "127.0.0.1",
    }
    with (
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["processes", "dask"])
def executor(request):
    with (
        process_pool()
        if request.param == "processes"
        else request.getfixturevalue("dask").get_executor() as pool
    ):
        yield pool


def test_the_mock_gives_the_same_answers_on_workers(executor, store):
    mock = msa.backend_mock({f"{n:03}": n for n in range(4)}, seed=1)
    remote = run(
        design(reps=3), mock, lambda text: text[::-1], executor=executor, store=store
    )
    assert remote[["response", "meta"]].equals(
        run(design(reps=3), mock)[["response", "meta"]]
    )
    assert msa.read_runs(store).value.count() == 12


def test_every_replicate_and_every_run_reaches_the_server(executor, serve):
    server = serve()
    backend = msa.backend_openai_compatible(server.url, "secret-key")
    assert [
        run(design(2, reps=3), backend, executor=executor).response.count()
        for _ in range(2)
    ] == [6, 6]
    assert [request.headers["Authorization"] for request in server.requests] == [
        "Bearer secret-key"
    ] * 12


def test_a_model_stays_in_its_workers_memory(executor):
    answers = (
        run(design(12), InMemoryModel(), executor=executor)
        .response.str.split(expand=True)
        .astype(int)
    )
    assert os.getpid() not in set(answers[0]) and answers[1].max() >= 6


def test_a_thread_pool_is_filled_and_left_open():
    barrier = threading.Barrier(3, timeout=30)
    with ThreadPoolExecutor(3) as pool:
        assert (
            run(design(6), lambda *_: str(barrier.wait()), executor=pool)
            .error.isna()
            .all()
        )
        assert pool.submit(int).result() == 0


def test_a_lost_pool_worker_loses_no_stored_answer(store):
    calls, backend = design(12), Counting()
    with process_pool() as pool, pytest.raises(msa.RunStopped, match="executor"):
        run(calls, dying, executor=pool, store=store)
    kept = set(calls.response.dropna())
    assert (
        len(kept) >= 4
        and calls.error.isna().all()
        and set(msa.read_runs(store).response) == kept
    )
    run(design(12), backend, store=store, resume=True)
    assert len(backend.calls) == 12 - len(kept)


def test_a_lost_dask_worker_is_replaced(dask, tmp_path):
    def dying_once(prompt, model, row, flag=tmp_path / "died"):
        if row["position"] == 6 and not flag.exists():
            flag.touch()
            os._exit(1)
        return "x"

    assert (
        run(design(12), dying_once, executor=dask.get_executor()).response.count() == 12
    )


def test_a_backend_that_cannot_be_pickled_leaves_calls_pending():
    with (
        process_pool() as pool,
        pytest.raises(msa.RunStopped, match="pickled") as stopped,
    ):
        run(design(), lambda *_: "x", executor=pool)
    assert stopped.value.frame.timestamp.isna().all()


def test_calls_that_wait_in_a_pool_are_not_started_after_a_stop():
    backend = Counting(lambda _: time.sleep(0.2))
    with ThreadPoolExecutor(1) as pool, pytest.raises(msa.RunStopped):
        run(
            design(30), backend, executor=pool, concurrency=30, max_consecutive_errors=1
        )
    assert len(backend.calls) < 10
