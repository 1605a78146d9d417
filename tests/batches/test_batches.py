import json
import signal
import threading

import pandas as pd
import pytest

import msapandas as msa
from msapandas.backends.http.batches import api
from tests.batches.providers import KEY, Anthropic, OpenAI, as_lines
from tests.server import Reply, refusal
from tests.studies import Counting, design, run

only_openai = pytest.mark.parametrize("provider", [OpenAI], indirect=True)
only_anthropic = pytest.mark.parametrize("provider", [Anthropic], indirect=True)


def assert_done_once(provider, runs):
    assert runs.response.tolist() == [f"Re: {prompt}" for prompt in runs.prompt]
    assert provider.billed == runs.prompt.value_counts().to_dict()
    assert len(msa.read_runs(provider.store, history=True)) == len(runs)
    assert not provider.holds_prompts()
    assert list(provider.store.parent.iterdir()) == [provider.store]


def spoil_once(provider, spoiled_step, spoil):
    """`spoil(handle)` stands in for the first request of that step."""
    seen = []

    def around(step, handle):
        seen.append(step)
        return (
            spoil(handle)
            if step == spoiled_step and seen.count(step) == 1
            else handle()
        )

    provider.around = around


def test_a_batch_records_the_rows_of_a_live_run(provider):
    calls = design(3, models=["a", "b"], reps=2, order="random", system="Be brief.")
    backend = provider.backend(prices={"a": (1, 2)})
    provider.polls_needed = 3
    runs = provider.run(calls.copy(), backend, parser=len)
    assert_done_once(provider, runs)
    live = run(calls, backend, len)
    same = ["prompt_hash", "response", "value", "error"]
    pd.testing.assert_frame_equal(runs[same], live[same])
    assert runs.latency_s.isna().all() and runs.timestamp.notna().all()
    for ours, theirs in zip(runs.meta, live.meta, strict=True):
        ours = json.loads(ours)
        assert ours.pop("batch_id") and ours == json.loads(theirs)


def test_jobs_are_split_by_count_and_by_bytes(provider, monkeypatch):
    monkeypatch.setattr(api, "MAX_CALLS", 4)
    monkeypatch.setattr(api, "MAX_BYTES", 3000)
    provider.most_bytes, provider.polls_needed = 3100, 99
    calls = design([*"abcde", "x" * 2000, "y" * 2000])
    provider.run(calls, wait=False)
    assert [len(job.calls) for job in provider.jobs.values()] == [4, 2, 1]


def test_without_waiting_a_later_run_collects(provider, capsys):
    provider.polls_needed = 99
    for _ in range(2):
        assert provider.run(design(), wait=False, verbose=True).response.isna().all()
    assert "4 calls are in open batch jobs" in capsys.readouterr().out
    noted = provider.store.with_name("runs.parquet.jobs").read_text()
    assert KEY not in noted and "Rate:" not in noted
    with pytest.raises(
        ValueError, match=r"open batch job already holds 4.*resume=True"
    ):
        provider.run(design(), resume=False)
    provider.polls_needed = 1
    assert_done_once(provider, provider.run(design(), wait=False))


def test_a_live_run_leaves_the_calls_of_open_jobs(provider):
    provider.polls_needed = 99
    provider.run(design(2), wait=False)
    assert provider.run(design(3), batch=False).response.notna().tolist() == [
        False,
        False,
        True,
    ]
    provider.polls_needed = 1
    assert_done_once(provider, provider.run(design(3)))


def test_answers_to_calls_that_the_frame_has_dropped_are_stored(provider):
    provider.polls_needed = 99
    provider.run(design(), wait=False)
    provider.polls_needed = 1
    assert provider.run(design().tail(1)).response.count() == 1
    assert_done_once(provider, provider.run(design()))


def test_an_interrupt_leaves_the_jobs_running(provider):
    provider.polls_needed = 10**6

    def interrupt(handle):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return handle()

    spoil_once(provider, "poll", interrupt)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        provider.run(design())
    signal.signal(signal.SIGINT, previous)
    provider.polls_needed = 1
    assert_done_once(provider, provider.run(design()))


@pytest.mark.parametrize(
    ("calls", "options", "named"),
    [
        (design(4, "Score: {text}"), {}, "prompt text"),
        (design(6, "Score: {text}").tail(2), {}, "template"),
        (design(4, models={"m": "other"}), {}, "the model"),
        (design(4), {"system": "New."}, "system message"),
        (design(4).astype({"item_id": int}), {}, "retyped"),
    ],
)
@only_openai
def test_a_changed_study_is_refused_while_jobs_are_open(
    provider, calls, options, named
):
    provider.polls_needed = 99
    provider.run(design(), wait=False)
    with pytest.raises(ValueError, match=named):
        provider.run(calls, provider.backend(**options))
    assert len(provider.jobs) == 1


@pytest.mark.parametrize("fate", ["expired", "cancelled"])
def test_a_failed_line_is_an_error_and_one_never_made_stays_pending(provider, fate):
    fates = {"Rate: item 1": "error", "Rate: item 2": fate}
    provider.fate = lambda prompt: fates.get(prompt, "answer")
    runs = provider.run(design())
    assert runs.response.notna().tolist() == [True, False, False, True]
    assert "Flagged for [redacted]" in runs.error[1] and runs.error.count() == 1
    fates.clear()
    runs = provider.run(design(), retry_errors=True)
    assert runs.response.count() == 4 and set(provider.billed.values()) == {1}


def test_missing_repeated_and_unknown_lines(provider):
    def edit(lines):
        token = lines[0]["custom_id"].rpartition("-")[0]
        strangers = [
            lines[0] | {"custom_id": name} for name in ("other-3", f"{token}-9", None)
        ]
        failed_too = provider.line(
            lines[1]["custom_id"], {"messages": [{"content": ""}]}, "error"
        )
        return [*strangers, failed_too, lines[2], lines[1], lines[0], lines[2]]

    provider.edit = edit
    runs = provider.run(design())
    assert runs.response.fillna("?").tolist() == [
        *(f"Re: Rate: item {n}" for n in range(3)),
        "?",
    ]
    assert len(msa.read_runs(provider.store, history=True)) == 3


LOSSES = {
    "done, no reply": lambda handle: handle() and None,
    "done, a 502": lambda handle: handle() and refusal(502),
    "done, half a reply": lambda handle: handle() and Reply(b'{"id": "ba'),
    "not done, no reply": lambda handle: None,
    "not done, a 500": lambda handle: refusal(500),
    "done late": lambda handle: threading.Timer(0.1, handle).start(),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_reply_to_create_costs_nothing(provider, loss):
    spoil_once(provider, "create", LOSSES[loss])
    assert_done_once(provider, provider.run(design()))


@pytest.mark.parametrize("step", ["upload", "poll", "download", "delete", "list_jobs"])
def test_nor_does_any_other_lost_reply(provider, step):
    spoil_once(provider, step, LOSSES["done, no reply"])
    assert_done_once(provider, provider.run(design()))


@only_anthropic
def test_anothers_job_of_the_same_size_is_not_taken_for_ours(provider):
    def anothers_instead(handle):
        calls = {f"x-{n}": {"messages": [{"content": "theirs"}]} for n in range(4)}
        provider.add_job(calls, {}, "theirs")

    spoil_once(provider, "create", anothers_instead)
    runs = provider.run(design())
    assert runs.response.str.startswith("Re: Rate").all() and list(provider.jobs) == [
        "theirs_1"
    ]


@pytest.mark.parametrize("wait", [True, False])
def test_a_full_queue_is_fed_in_smaller_jobs(provider, wait):
    provider.queue, provider.polls_needed = 6, 3
    for _ in range(1 if wait else 30):
        runs = provider.run(design(20), wait=wait)
        if runs.response.notna().all():
            break
    assert_done_once(provider, runs)


def test_a_queue_with_no_room_stops_the_run(provider):
    provider.queue = 0
    with pytest.raises(msa.RunStopped, match="queue has no room") as stopped:
        provider.run(design())
    assert stopped.value.frame.error.isna().all() and not provider.billed


@only_openai
def test_a_job_that_fails_stops_the_run_with_the_cause(provider):
    def fail(job):
        job.ending, job.given["problem"] = (
            "failed",
            {"code": "model_not_found", "message": KEY},
        )

    provider.finish = fail
    with pytest.raises(msa.RunStopped, match=r"redacted.*model_not_found"):
        provider.run(design())
    assert not provider.holds_prompts()


def test_a_job_that_the_provider_does_not_know_is_not_submitted_again(provider):
    provider.polls_needed = 99
    provider.run(design(), wait=False)
    provider.jobs.clear()
    with pytest.raises(msa.RunStopped, match=r"runs\.parquet\.jobs"):
        provider.run(design())
    assert not provider.jobs


@pytest.mark.parametrize(
    ("tail", "problem"), [(b'{"token": "a', None), (b"junk\n", "line")]
)
@only_openai
def test_a_torn_job_file_is_read_and_a_damaged_one_refused(provider, tail, problem):
    provider.polls_needed = 99
    provider.run(design(), wait=False)
    path = provider.store.with_name("runs.parquet.jobs")
    path.write_bytes(path.read_bytes() + tail)
    provider.polls_needed = 1
    if problem:
        with pytest.raises(msa.StoreError, match=problem):
            provider.run(design())
    else:
        assert_done_once(provider, provider.run(design()))


def test_no_key_follows_the_results_to_another_host(provider, serve):
    def results(request):
        (job,) = provider.jobs.values()
        return Reply(as_lines(job.lines))

    elsewhere = serve(results)
    provider.results_host = elsewhere.url
    moved = Reply(b"", 302, {"Location": elsewhere.url})
    gone = refusal(404) if isinstance(provider, Anthropic) else moved
    provider.around = lambda step, handle: gone if step == "download" else handle()
    assert_done_once(provider, provider.run(design()))
    assert KEY not in str(elsewhere.requests[0].headers)


@only_openai
def test_azure_has_its_jobs_outside_the_deployment(provider):
    url = provider.server.url.replace(
        "/v1", "/openai/deployments/batch-1?api-version=1"
    )
    assert_done_once(
        provider, provider.run(design(), msa.backend_openai_compatible(url, KEY))
    )
    paths = [request.path for request in provider.server.requests]
    assert all(
        path.startswith("/openai/") and "api-version=1" in path for path in paths
    )
    (job,) = provider.jobs.values()
    assert {body["model"] for body in job.calls.values()} == {"batch-1"}


def test_a_budget_holds_across_jobs_and_resumes(provider, caplog):
    backend = provider.backend(max_tokens=10, prices={"m": (0, 1e6)})
    provider.usage, provider.polls_needed = (7, 4), 99
    provider.run(design(100), backend, budget=200, wait=False)
    with pytest.raises(msa.RunStopped, match="budget=200"):
        provider.run(design(100), backend, budget=200, batch=False)
    assert provider.billed.total() == 20 and "so 80 more wait" in caplog.text
    provider.polls_needed = 1
    with pytest.raises(msa.RunStopped, match=r"\$192\.00 is spent.*52 calls.*\$208"):
        provider.run(design(100), backend, budget=200)
    assert provider.billed.total() == 48


def test_what_cannot_be_batched_raises_before_any_call(serve, tmp_path):
    server = serve(lambda _: refusal(404))
    options = {"store": tmp_path / "runs.csv", "batch": True}
    for backend in (msa.backend_openai_compatible(server.url), Counting()):
        with pytest.raises(ValueError, match="batch API"):
            run(design(), backend, **options)
    with pytest.raises(ValueError, match="needs a store"):
        run(design(), Counting(), batch=True)
    assert [request.method for request in server.requests] == ["GET"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "spoil", [lambda data: b"<html>Sign in</html>", lambda data: data[:-99]]
)
def test_unreadable_results_leave_the_job_to_be_collected(provider, spoil):
    def around(step, handle):
        return Reply(spoil(handle().body)) if step == "download" else handle()

    provider.around = around
    with pytest.raises(msa.RunStopped, match="cut short"):
        provider.run(design())
    provider.around = lambda step, handle: handle()
    assert_done_once(provider, provider.run(design()))


def test_a_job_that_is_gone_does_not_hold_up_the_others(provider):
    calls, provider.polls_needed = design(models=["a", "b"]), 99
    provider.run(calls, wait=False)
    provider.jobs.pop(next(iter(provider.jobs)))
    provider.polls_needed = 1
    with pytest.raises(msa.RunStopped, match="does not know the batch job"):
        provider.run(calls)
    assert calls.response.count() == 4


def test_each_design_reads_its_own_answers(provider):
    both, provider.polls_needed = design(2, {"a": "{text}", "b": "{text}?"}), 99
    provider.run(both.copy(), wait=False)
    provider.polls_needed = 1
    provider.run(both.query("prompt_id == 'a'"), parser=lambda _: "first")
    second = provider.run(both.query("prompt_id == 'b'"), parser=lambda _: "second")
    assert set(second.value) == {"second"}
    assert_done_once(provider, provider.run(both))


def test_a_deleted_job_file_is_written_again(provider):
    def delete(handle):
        provider.store.with_name("runs.parquet.jobs").unlink()
        return handle()

    provider.polls_needed = 99
    spoil_once(provider, "poll", delete)
    provider.run(design(), wait=False)
    provider.polls_needed = 1
    assert_done_once(provider, provider.run(design()))


@only_openai
def test_a_passing_rate_limit_does_not_split_the_job(provider):
    refusals = iter([refusal(429)] * 2)
    provider.around = lambda step, handle: (
        (step == "create" and next(refusals, None)) or handle()
    )
    assert_done_once(provider, provider.run(design()))
    assert len(provider.jobs) == 1
