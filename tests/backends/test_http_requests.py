"""What is sent, and what is kept of a good reply."""

import functools
import gzip
import json
import time

import numpy as np
import pandas as pd
import pytest

import msapandas as msa
from tests.server import Reply, completion, refusal
from tests.studies import design, run


def test_the_default_request(ask):
    row, (request,) = ask("positive")
    assert (
        request.path == "/v1/chat/completions"
        and "Authorization" not in request.headers
    )
    assert request.body == {
        "model": "m",
        "messages": [{"role": "user", "content": "Rate: item 0"}],
        "temperature": 0,
    }
    assert row.response == "positive"


def test_only_what_the_user_gave_is_sent(ask):
    _, (request,) = ask(
        "x",
        temperature=None,
        max_completion_tokens=np.int64(9),
        headers={"X-Title": "study"},
    )
    assert request.body.keys() == {"model", "messages", "max_completion_tokens"}
    assert request.headers["X-Title"] == "study"
    assert ask("x", max_tokens=5)[1][0].body.keys() == {
        "model",
        "messages",
        "temperature",
        "max_tokens",
    }


def test_a_rows_system_message_overrides_the_backends(serve):
    server = serve()
    calls = design().assign(system=["Own.", "", None, np.nan])
    run(
        calls,
        msa.backend_openai_compatible(server.url + "/", system="Shared."),
        concurrency=1,
    )
    firsts = [request.body["messages"][0] for request in server.requests]
    assert firsts == [
        {"role": "system", "content": text} for text in ["Own."] + ["Shared."] * 3
    ]


def test_azure_gets_its_path_before_the_query_and_its_own_header(serve):
    server = serve()
    url = server.url.replace("/v1", "/openai/deployments/gpt?api-version=2024-10-21")
    run(design(1), msa.backend_openai_compatible(url, "azure-key"))
    run(design(1), msa.backend_openai_compatible(url, headers={"api-key": "azure-key"}))
    for request in server.requests:
        assert (
            request.path
            == "/openai/deployments/gpt/chat/completions?api-version=2024-10-21"
        )
        assert (
            request.headers["api-key"] == "azure-key"
            and "Authorization" not in request.headers
        )
    assert len(server.requests) == 2


def test_meta_has_the_replys_and_the_requests_facts(serve):
    usage = {"total_tokens": 3, "cost": 1.23456789e-7, "details": {"cached": None}}
    message = {"reasoning": "hm", "reasoning_details": [{"data": "x"}]}
    reply = completion(
        message=message,
        choice={"native_finish_reason": "STOP"},
        usage=usage,
        provider="P",
    )
    routing = {"order": ["P"], "quantizations": ["fp8"], "allow_fallbacks": False}
    backend = msa.backend_openai_compatible(
        serve(lambda _: reply).url, provider=routing, seed=0, reasoning_effort="low"
    )
    returned = backend("Hi", "m", {})
    assert returned["meta"].pop("msa_settings")["seed"] == 0
    assert returned == {
        "text": "positive",
        "meta": {
            "id": "c-1",
            "model_snapshot": "snapshot-1",
            "usage": usage,
            "system_fingerprint": None,
            "provider": "P",
            "reasoning": "hm",
            "finish_reason": "stop",
            "native_finish_reason": "STOP",
            "provider_order": ["P"],
            "quantizations": ["fp8"],
            "allow_fallbacks": False,
            "seed": 0,
            "temperature": 0,
            "reasoning_effort": "low",
            "timeout_s": 600,
            "attempts": 1,
        },
    }


@pytest.mark.parametrize("odd", ["", None, 3, ["x"]])
def test_reasons_are_kept_only_as_non_empty_strings(ask, odd):
    row, _ = ask(
        completion("x", odd, {"reasoning": odd}, {"native_finish_reason": odd})
    )
    assert not json.loads(row.meta).keys() & {
        "reasoning",
        "finish_reason",
        "native_finish_reason",
        "provider",
    }


def test_only_content_is_the_answer(ask):
    row, _ = ask(completion("<think>a</think>b", message={"reasoning_content": "c"}))
    assert (row.response, json.loads(row.meta)["reasoning"]) == (
        "<think>a</think>b",
        "c",
    )
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "no"}]},
        {"type": "text", "text": "yes"},
    ]
    assert ask(completion(parts))[0].response == "yes"


def test_an_answer_spent_on_thinking_is_an_error_that_keeps_its_usage(ask):
    row, requests = ask(completion("", "length", {"reasoning": "positive"}))
    assert "token limit" in row.error and pd.isna(row.value) and len(requests) == 1
    assert json.loads(row.meta)["usage"]["total_tokens"] == 8


def test_bytes_are_utf8_whatever_the_headers_say(ask):
    body = json.dumps(completion("é日本"), ensure_ascii=False).encode()
    assert (
        ask(Reply(body, headers={"Content-Type": "text/plain"}))[0].response == "é日本"
    )
    assert (
        ask(Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"}))[
            0
        ].response
        == "é日本"
    )
    assert ask(Reply(iter([b"\n  ", body]), chunked=False))[0].response == "é日本"
    assert ask(completion("a\ud835"))[0].response == "a\ufffd"


@pytest.mark.parametrize(
    "arguments",
    [
        {"base_url": "localhost:1/v1"},
        {"timeout": 0},
        {"temperature": "hot"},
        {"stream": True},
        {"n": 2},
        {"model": "m"},
        {"stop": {1}},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(arguments))}"):
        msa.backend_openai_compatible(**arguments)


@pytest.mark.parametrize("interim", [b"100 Continue", b"102 Processing", b"103 Hints"])
def test_an_interim_reply_does_not_shift_the_answers(serve, interim):
    def respond(request):
        body = json.dumps(completion(request.prompt)).encode()
        final = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)

        def pieces():
            yield b"HTTP/1.1 %s\r\nLink: </a>\r\n\r\n" % interim * 2
            time.sleep(0.02)
            yield final

        return Reply(pieces(), status=0, keep_alive=True)

    server = serve(respond)
    runs = run(design(4), msa.backend_openai_compatible(server.url), concurrency=1)
    assert runs.response.tolist() == runs.prompt.tolist() and len(server.requests) == 4


def test_a_stream_that_was_not_asked_for_is_named_and_kept(ask):
    stream = b'data: {"choices": [{"delta": {"content": "hi"}}]}\n\ndata: [DONE]\n\n'
    row, requests = ask(Reply(stream, headers={"Content-Type": "text/event-stream"}))
    assert "streamed" in row.error and "base_url" not in row.error
    assert "delta" in row.meta and len(requests) == 1


def test_log_probabilities_are_kept(ask):
    logprobs = {"content": [{"token": "a", "logprob": -0.25, "bytes": None}]}
    row, (request,) = ask(completion("a", choice={"logprobs": logprobs}), logprobs=True)
    assert request.body["logprobs"] and json.loads(row.meta)["logprobs"] == logprobs


def test_a_partial_is_the_backend_itself(serve):
    server = serve(lambda _: time.sleep(0.05) or "x")
    run(design(30), functools.partial(msa.backend_openai_compatible(server.url)))
    assert server.most_in_flight > 1


def test_a_wrapped_backends_waits_are_not_latency(serve):
    replies = [refusal(429, headers={"Retry-After": 0.5}), "x"]
    server = serve(lambda request: replies[request.number - 1])
    backend = msa.backend_openai_compatible(server.url)
    assert run(design(1), lambda *call: backend(*call)).latency_s[0] < 0.5
