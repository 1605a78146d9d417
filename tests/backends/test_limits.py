"""Rate limits and quotas, through `run` and a loopback server."""

import _thread
import re
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

import msapandas as msa
from msapandas.backends.limits.headers import Allowance, read_allowances
from tests.limits import Provider, Setup
from tests.server import Reply, completion, refusal
from tests.studies import design, run, wait_until

DAILY = {
    "message": "You exceeded your current quota.",
    "details": [
        {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]},
        {"retryDelay": "2s"},
    ],
}
TOMORROW = {
    "X-RateLimit-Limit": 50,
    "X-RateLimit-Remaining": 0,
    "X-RateLimit-Reset": int(time.time() + 86400) * 1000,
}


@pytest.fixture
def limited(serve):
    """A server with a `Setup`'s limits, and its `provider`."""

    def start(**setup):
        provider, lock = Provider(Setup(**setup)), threading.Lock()

        def respond(request):
            with lock:
                now = time.monotonic() - server.requests[0].time
                if refused := provider.admit(now, len(request.prompt) // 4):
                    body = {"error": refused.error}
                    return Reply(body, refused.status, refused.headers)
                headers = provider.headers(now)
            time.sleep(provider.service_time())
            with lock:
                provider.in_flight -= 1
            return Reply(completion(), headers=headers)

        server = serve(respond)
        server.provider = provider
        return server

    return start


def backend_of(server):
    return msa.backend_openai_compatible(server.url)


@pytest.mark.parametrize(
    ("reset", "seconds"),
    [("6m0s", 360), ("1h2m3.5s", 3723.5), ("20ms", 0.02), ("7", 7), ("soon", 0)],
)
def test_resets_are_read_as_seconds(reset, seconds):
    headers = {
        "x-ratelimit-limit-tokens": "100",
        "x-ratelimit-remaining-tokens": "40",
        "x-ratelimit-reset-tokens": reset,
    }
    assert read_allowances(headers) == (Allowance("tokens", 100, 40, seconds),)


@pytest.mark.parametrize("odd", ["-1", "", "NaN", "inf", "many"])
def test_headers_that_say_nothing_are_ignored(serve, odd):
    headers = {"x-ratelimit-limit-requests": odd, "x-ratelimit-remaining-requests": odd}
    server = serve(lambda _: Reply(completion(), headers=headers))
    assert run(design(8), backend_of(server)).response.count() == 8


@pytest.mark.parametrize("concurrency", [None, 8])
def test_the_headers_keep_a_run_from_being_refused(limited, concurrency):
    server = limited(requests=20, period=1, window="sliding", headers="openai")
    runs = run(design(30), backend_of(server), concurrency=concurrency)
    assert runs.response.count() == 30 and server.provider.refused == 0


def test_a_token_limit_is_kept_to(limited):
    server = limited(tokens=600_000, headers="anthropic")
    runs = run(design(["x" * 20_000] * 110), backend_of(server))
    assert runs.response.count() == 110 and server.provider.refused == 0


def test_a_limit_with_no_headers_is_found(limited):
    server = limited(requests=100, period=1, latency=0.05, counted=False)
    runs = run(design(180), backend_of(server))
    assert runs.response.count() == 180 and server.provider.refused < 45


def test_a_cap_is_kept_to_whatever_the_concurrency(limited):
    server = limited(cap=4, latency=0.02)
    runs = run(design(80), backend_of(server), concurrency=8)
    assert runs.response.count() == 80 and server.provider.refused < 20


def test_the_bar_names_the_limit_and_the_time_left(limited, capsys):
    server = limited(requests=20, window="sliding", headers="openai")
    stopper = interrupt_after(server, answers=20, then_s=0.6)
    with pytest.raises(KeyboardInterrupt):
        run(calls := design(220), backend_of(server), verbose=True)
    stopper.join()
    shown = re.findall(
        r"20/220 \[\S+<(\S+), .*?held back by the rate limit of 20 requests",
        capsys.readouterr().err,
    )
    assert shown[-1] == "10:00"
    # The interrupt ended the wait, and left the waiting calls pending.
    assert (calls.response.count(), calls.error.count()) == (20, 0)


def interrupt_after(server, answers, then_s):
    """Interrupts the main thread a moment after the server has had so many calls."""

    def interrupt():
        wait_until(lambda: len(server.requests) >= answers)
        time.sleep(then_s)
        _thread.interrupt_main()

    thread = threading.Thread(target=interrupt)
    thread.start()
    return thread


@pytest.mark.parametrize(
    "too_large",
    [
        refusal(429, "Request too large for m: Limit 30000, Requested 41000."),
        refusal(413, "Too many tokens.", code="rate_limit_exceeded"),
        refusal(402, code=402, metadata={"reason": "weight_exceeds_budget"}),
    ],
)
def test_an_oversized_request_is_one_error_row_at_once(serve, too_large):
    too_large.headers["Retry-After"] = 60
    server = serve(lambda request: too_large if request.prompt[-1] == "7" else "x")
    runs = run(design(30), backend_of(server))
    assert runs.error.dropna().index.tolist() == [7, 17, 27]
    assert "shorten this prompt" in runs.error[7] and len(server.requests) == 30


def test_an_item_that_is_always_refused_soon_stops_pausing_the_rest(serve):
    never = refusal(429, headers={"retry-after-ms": 30})
    server = serve(lambda request: never if request.prompt.endswith(" 0") else "x")
    runs = run(design(400), backend_of(server), concurrency=2, delay=0.005)
    assert runs.error.dropna().index.tolist() == [0]
    # If each of its 40 tries paused the others, they would get nothing done.
    tries = [request for request in server.requests if request.prompt.endswith(" 0")]
    assert tries[20].number - tries[10].number > 30


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal(402, "Pay."), "out of credit"),
        ({"error": {"code": 402, "message": "Pay."}}, "out of credit"),
        (refusal(429, type="insufficient_quota"), "out of credit"),
        (refusal(400, "Your credit balance is too low to go on."), "out of credit"),
        (refusal(429, code="project_spend_limit_exceeded"), "spending limit"),
        (
            refusal(429, details={"error_code": "enforced_spend_limit_reached"}),
            "spending limit",
        ),
        (refusal(400, "You have reached your specified API usage limits."), "spending"),
        (refusal(403, metadata={"limit_source": "openrouter_key_limit"}), "spending"),
        (Reply([{"error": DAILY}], 429), "daily quota"),
        (refusal(429, "Limit reached on tokens per day (TPD)."), "daily quota"),
        (refusal(429, headers={"Retry-After": 86400}), "wait of 86400 s"),
        (refusal(429, headers=TOMORROW), "quota is used up"),
    ],
)
def test_what_has_run_out_stops_the_run_with_no_error_row(serve, reply, cause):
    server, calls = (
        serve(lambda request: "x" if request.number < 4 else reply),
        design(9),
    )
    with pytest.raises(msa.RunStopped, match=f"(?s){cause}.*resume=True"):
        run(calls, backend_of(server), concurrency=1)
    assert (calls.response.count(), calls.error.count()) == (3, 0)
    assert len(server.requests) == 4
    assert run(calls, backend_of(serve()), resume=True).response.count() == 9


def test_a_quota_stops_the_run_through_a_function_or_a_process(serve):
    backend = backend_of(serve(lambda _: Reply({"error": DAILY}, 429)))

    def with_its_own_error(*call):
        try:
            return backend(*call)
        except Exception as error:
            raise RuntimeError("no answer") from error

    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        for given, executor in [
            (lambda prompt, model, row: backend(prompt, model, {}), None),
            (with_its_own_error, None),
            (backend, pool),
        ]:
            with pytest.raises(msa.RunStopped, match="daily quota") as stopped:
                run(design(), given, executor=executor)
            assert stopped.value.frame.error.isna().all()
