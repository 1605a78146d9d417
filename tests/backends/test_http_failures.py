import itertools
import json
import signal
import socket
import sys
import threading
import time
from email.utils import formatdate

import pandas as pd
import pytest

import msapandas as msa
from tests.server import Reply, completion, refusal
from tests.studies import design, run, start_python, wait_until

IN_FLIGHT = {
    "reason": "in_flight_budget_exhausted",
    "limit_source": "openrouter_in_flight_budget",
}
GEMINI = {
    "code": 429,
    "message": "Check your quota and billing.",
    "details": [
        {"violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}]},
        {"retryDelay": "0.3s"},
    ],
}


@pytest.mark.parametrize(
    "first",
    [
        *(refusal(status) for status in (408, 409, 429, 498, 500, 503, 529)),
        refusal(402, code=402, metadata=IN_FLIGHT),
        {"error": {"code": 402, "metadata": IN_FLIGHT}},
        *(
            refusal(429, headers={"Retry-After": odd})
            for odd in ("0", "-5", "NaN", "soon")
        ),
        refusal(429, headers={"x-ratelimit-reset-requests": "6m0s"}),
        refusal(400, headers={"x-should-retry": "true"}),
        Reply(b"<html>Bad gateway</html>", 502),
        Reply(b'{"choices": [{"mess'),
        {"error": {"code": 502, "message": "upstream"}},
        completion(
            "posi", "error", choice={"error": {"code": 429, "message": "upstream"}}
        ),
        Reply(iter([b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{}"]), status=0),
        Reply(iter([b"not HTTP\r\n"]), status=0),
        None,
    ],
)
def test_transient_failures_are_retried(ask, first):
    row, requests = ask(first, "positive")
    assert (row.response, len(requests)) == ("positive", 2)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (refusal(400, "Too long."), "HTTP 400: Too long."),
        (refusal(400, "Unsupported value: 'temperature'"), "temperature=None"),
        (refusal(400, "Filtered.", code="content_filter"), "content_filter"),
        (refusal(401, "Who?"), "No key was sent: pass api_key="),
        (refusal(400, "Bad: 'insufficient_quota, tokens per day'"), "HTTP 400"),
        (refusal(403, "Flagged."), "HTTP 403: Flagged."),
        (refusal(404, "No such model."), "model name 'm'"),
        (refusal(500, headers={"x-should-retry": "false"}), "HTTP 500"),
        (Reply({"error": "A string."}, 400), "HTTP 400: A string."),
        (Reply([{"error": {"message": "In a list."}}], 400), "HTTP 400: In a list."),
        (Reply(b"<html>Forbidden</html>", 403), "Forbidden"),
        (Reply(b"<html>Welcome</html>"), "Welcome"),
        ({"error": "Unexpected endpoint."}, "ends in /v1"),
        *(
            ({"id": "x", **choices}, "no choices")
            for choices in ({}, {"choices": None}, {"choices": []})
        ),
        (completion(None, message={"refusal": "I won't."}), "refused: I won't."),
        (completion(None), "no text"),
        (completion("posi", "content_filter"), "content_filter"),
    ],
)
def test_failures_that_waiting_cannot_cure_are_error_rows(ask, reply, words):
    row, requests = ask(reply, "never asked")
    assert words in row.error and pd.isna(row.response) and len(requests) == 1


def test_a_partial_answer_is_kept_in_meta_only(ask):
    row, _ = ask(completion("posi", "error"))
    assert pd.isna(row.value) and json.loads(row.meta)["partial_response"] == "posi"


@pytest.mark.parametrize(
    "first",
    [
        lambda: refusal(429, headers={"retry-after-ms": 300, "Retry-After": 100}),
        lambda: refusal(503, headers={"Retry-After": 0.3}),
        lambda: refusal(
            429, headers={"Retry-After": formatdate(time.time() + 2, usegmt=True)}
        ),
        lambda: Reply([{"error": GEMINI}], 429),
    ],
)
def test_wait_hints_are_obeyed_and_are_not_latency(ask, first):
    row, (refused, answered) = ask(first(), "x")
    assert 0.29 <= answered.time - refused.time < 50
    assert row.latency_s < answered.time - refused.time


def test_a_hint_pauses_all_of_that_models_calls_and_no_others(serve):
    def respond(request):
        if (
            request.body["model"] == "a"
            and request.prompt == "Rate: item 0"
            and request.number < 5
        ):
            return refusal(429, headers={"Retry-After": 1.5})
        return time.sleep(0.1) or "x"

    server = serve(respond)
    assert (
        run(design(8, models=["a", "b"]), msa.backend_openai_compatible(server.url))
        .error.isna()
        .all()
    )
    during = [
        r.body["model"]
        for r in server.requests
        if 0.09 < r.time - server.requests[0].time < 1.4
    ]
    assert set(during) == {"b"}


@pytest.mark.parametrize("status", [429, 503])
def test_a_spell_of_refusals_costs_no_error_rows(serve, hurried, status):
    """The 30-second spell, on a clock twenty times faster."""

    def respond(request):
        in_spell = (
            request.number > 100 and request.time < server.requests[100].time + 30 / 20
        )
        return refusal(status) if in_spell else "x"

    server = serve(respond)
    assert (
        run(
            design(250), msa.backend_openai_compatible(server.url), concurrency=64
        ).response.count()
        == 250
    )


def test_one_item_that_always_fails_does_not_stop_the_rest(serve, hurried):
    server = serve(
        lambda request: (
            refusal(500) if request.prompt.endswith(" 1") else time.sleep(0.01) or "x"
        )
    )
    runs = run(design(150), msa.backend_openai_compatible(server.url), concurrency=2)
    assert runs.error.dropna().index.tolist() == [1]


@pytest.mark.parametrize("status", [401, 404, 503])
def test_a_lasting_failure_stops_the_run(serve, hurried, status):
    calls = design(200)
    with pytest.raises(msa.RunStopped, match=f"HTTP {status}"):
        run(calls, msa.backend_openai_compatible(serve(lambda _: refusal(status)).url))
    assert 20 <= calls.error.count() <= 22


def test_a_server_that_is_not_running_stops_the_run(hurried):
    with (
        socket.socket() as closed,
        pytest.raises(msa.RunStopped, match="Is the server running"),
    ):
        closed.bind(("127.0.0.1", 0))
        run(
            design(200),
            msa.backend_openai_compatible(
                f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
            ),
        )


def drip(start=b""):
    yield start or b" "
    while True:
        yield time.sleep(0.02) or b" "


@pytest.mark.parametrize(
    "reply",
    [
        lambda: Reply(drip()),
        lambda: Reply(drip(), chunked=False),
        lambda: Reply(drip(b"HTTP/1.1 200 OK\r\nX-Slow:"), status=0),
        lambda: time.sleep(3),
    ],
)
def test_an_endless_reply_ends_at_the_timeout(serve, hurried, reply):
    row = run(
        design(1),
        msa.backend_openai_compatible(serve(lambda _: reply()).url, timeout=0.2),
    ).iloc[0]
    assert "timeout=0.2" in row.error and row.latency_s >= 0.19


def test_a_reply_over_64_mb_is_an_error_row(ask):
    row, requests = ask(Reply(itertools.repeat(b" " * 2**20)))
    assert "64 MB" in row.error and len(requests) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="limits the number of open files")
def test_connections_leave_the_store_some_files(serve, tmp_path):
    code = """
    import resource, sys
    from tests.studies import *
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    backend = msa.backend_openai_compatible(sys.argv[1])
    runs = run(design(200), backend, store=sys.argv[2])
    print(runs.response.count())
    """
    server = serve(lambda _: time.sleep(0.1) or "x")
    with start_python(code, server.url, tmp_path / "runs.parquet") as child:
        assert child.stdout.read() == "200\n" and server.most_in_flight <= 48


@pytest.mark.parametrize(
    "reply",
    [
        refusal(504),
        refusal(524),
        Reply(b'{"choices": [{"mess'),
        completion("posi", "error", choice={"error": {"code": 502}}),
        None,
    ],
)
def test_what_may_have_been_billed_is_sent_twice_at_most(ask, reply):
    row, requests = ask(reply)
    assert pd.notna(row.error) and len(requests) == 2
    assert json.loads(row.meta)["attempts"] == 2


@pytest.mark.parametrize(
    "reply", [*map(refusal, (500, 502, 503)), {"error": {"code": 502}}]
)
def test_what_was_not_worked_on_is_sent_until_it_is(ask, reply):
    row, requests = ask(reply, reply, reply, "positive")
    assert (row.response, len(requests)) == ("positive", 4)


@pytest.mark.skipif(sys.platform == "win32", reason="suspends a process")
def test_replies_that_arrive_while_the_process_sleeps_are_kept(serve):
    code = """
    import sys
    from tests.studies import *
    backend = msa.backend_openai_compatible(sys.argv[1], timeout=1)
    print(run(design(100), backend, concurrency=50).response.count())
    """
    asleep = threading.Event()
    server = serve(lambda _: asleep.wait(30) and "x")
    with start_python(code, server.url) as child:
        wait_until(lambda: server.in_flight == 50)
        child.send_signal(signal.SIGSTOP)
        asleep.set()
        time.sleep(2.2)
        child.send_signal(signal.SIGCONT)
        assert child.stdout.read() == "100\n" and len(server.requests) == 100
