import json
import shutil
import sys
import warnings

import pytest

import msapandas as msa
from tests.backends.test_ollama import ollama
from tests.server import completion, refusal
from tests.studies import ROOT, design, run

chatlas = pytest.importorskip("chatlas")


@pytest.fixture
def chat():
    made = []

    def make(server, model="m", **options):
        made.append(
            chatlas.ChatOpenAICompletions(
                base_url=server.url, api_key="sk-only-a-test", model=model, **options
            )
        )
        return made[-1]

    yield make
    for one in made:
        one.provider._client.close()


def test_each_call_is_a_fresh_chat_and_the_users_is_untouched(serve, chat):
    server = serve()
    mine = chat(server, system_prompt="Shared.")
    mine.chat("Earlier", echo="none", stream=False)
    before = [turn.text for turn in mine.get_turns(include_system_prompt=True)]
    runs = run(
        design(3).assign(system=[None, "Own.", ""]),
        msa.backend_chatlas(mine),
        concurrency=1,
    )
    sent = [request.body["messages"] for request in server.requests[1:]]
    assert [[messages[0]["content"], len(messages)] for messages in sent] == [
        ["Shared.", 2],
        ["Own.", 2],
        ["Shared.", 2],
    ]
    assert [turn.text for turn in mine.get_turns(include_system_prompt=True)] == before
    assert runs.response.tolist() == ["positive"] * 3


def test_meta_comes_from_the_response_alone(serve, chat):
    replies = [completion(provider="Upstream"), completion(model=None, usage=None)]
    runs = run(
        design(2),
        msa.backend_chatlas(chat(serve(lambda request: replies[request.number - 1]))),
        concurrency=1,
    )
    full, bare = map(json.loads, runs.meta)
    assert (full["model_snapshot"], full["provider"], full["usage"]) == (
        "snapshot-1",
        "Upstream",
        replies[0]["usage"],
    )
    assert not bare.keys() & {"model_snapshot", "provider", "usage"}


def test_a_prompt_that_ollama_cut_is_an_error_row(serve, chat):
    backend = msa.backend_chatlas(chat(serve(ollama(cuts_to=2048))))
    runs = run(design(["short", "fits " * 2000, "long " * 9000]), backend)
    assert runs.value.notna().tolist() == [True, True, False]
    assert "num_ctx" in runs.error[2]


@pytest.mark.parametrize(
    "reply",
    [completion(" \n"), completion("[empty string]"), completion("cut", "length")],
)
def test_answers_are_exact(serve, chat, reply):
    runs = run(design(1), msa.backend_chatlas(chat(serve(lambda _: reply))))
    assert runs.response[0] == reply["choices"][0]["message"]["content"]


@pytest.mark.parametrize(
    "reply",
    [completion(""), completion("posi", "error"), refusal(401, "Bad sk-only-a-test")],
)
def test_failures_are_error_rows_without_the_key(serve, chat, reply):
    runs = run(design(1), msa.backend_chatlas(chat(serve(lambda _: reply))))
    assert runs.value.isna().all() and "sk-only" not in runs.error[0]


def test_each_model_needs_its_own_chat(serve, chat):
    server = serve()
    for chats, message in [
        (chat(server), "can't answer for both"),
        ({"a": chat(server)}, "no Chat for model_id 'b'"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(design(1, models=["a", "b"]), msa.backend_chatlas(chats))
    run(
        design(1, models=["a", "b"]),
        msa.backend_chatlas({"a": chat(server, "first"), "b": chat(server, "second")}),
    )
    assert [request.body["model"] for request in server.requests] == ["first", "second"]


def test_a_changed_chat_is_refused(serve, chat, tmp_path):
    server, store = serve(), tmp_path / "runs.csv"
    run(design(1), msa.backend_chatlas(chat(server)), store=store)
    hotter = chat(server)
    hotter.set_model_params(temperature=1.0)
    for changed, named in [
        (hotter, "temperature"),
        (chat(server, "n"), "model"),
        (chat(server, system_prompt="x"), "system"),
    ]:
        with pytest.raises(ValueError, match=named):
            run(design(2), msa.backend_chatlas(changed), store=store, resume=True)


def test_without_the_package_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "chatlas", None)
    with pytest.raises(
        ImportError,
        match=r"^Package chatlas is required for backend_chatlas\(\)\. .*pip install",
    ):
        msa.backend_chatlas(None)


def test_a_changed_seed_is_refused(serve, chat, tmp_path):
    server, store = serve(), tmp_path / "runs.csv"
    run(design(1), msa.backend_chatlas(chat(server, seed=1)), store=store)
    with pytest.raises(ValueError, match="seed"):
        run(
            design(2),
            msa.backend_chatlas(chat(server, seed=2)),
            store=store,
            resume=True,
        )


def test_a_store_of_format_1_resumes(serve, chat, tmp_path):
    store, server = (
        shutil.copy(ROOT / "tests/data/format_1/chatlas.csv", tmp_path),
        serve(),
    )
    mine = chat(server, system_prompt="Be brief.", seed=1)
    mine.set_model_params(temperature=0.5)
    run(design(2), msa.backend_chatlas(mine), store=store, resume=True)
    assert len(server.requests) == 1


def test_the_warning_filters_are_left_alone(serve, chat):
    backend = msa.backend_chatlas(chat(serve(lambda _: completion("cut", "length"))))
    run(design(1), backend)  # Its imports may add filters of their own.
    before = list(warnings.filters)
    assert run(design(1), backend).response[0] == "cut" and warnings.filters == before
    assert not any("chatlas" in str(entry) for entry in before)


def test_a_call_that_may_have_been_billed_is_sent_twice_at_most(serve, chat, hurried):
    server = serve(lambda _: None)
    assert run(design(1), msa.backend_chatlas(chat(server))).error.notna().all()
    assert len(server.requests) == 2


def test_google_keeps_its_usage_and_snapshot_but_not_the_key(serve):
    pytest.importorskip("google.genai")
    key = "AIza-only-a-test"
    answer = {
        "candidates": [
            {
                "content": {"role": "model", "parts": [{"text": "yes"}]},
                "finishReason": "STOP",
            }
        ],
        "usageMetadata": {
            "promptTokenCount": 7,
            "candidatesTokenCount": 1,
            "thoughtsTokenCount": 4,
            "totalTokenCount": 12,
        },
        "modelVersion": "gemini-snapshot",
    }
    replies = [answer, refusal(400, f"Bad key {key}", code=400)]
    server = serve(lambda request: replies[request.number - 1])
    options = {"http_options": {"base_url": server.url}}
    chat = chatlas.ChatGoogle(model="gemini", api_key=key, kwargs=options)
    backend = msa.backend_chatlas(chat, prices={"gemini": (1e6, 2e6)})
    runs = run(design(2), backend, concurrency=1)
    summary = runs.msa.summary().iloc[0]
    assert summary[["input_tokens", "output_tokens", "cost"]].tolist() == [7, 5, 17]
    assert (summary.snapshots, summary.cut_off) == ("gemini-snapshot", 0)
    assert "Bad key [redacted]" in runs.error[1]


def test_the_provider_and_its_token_limit_are_known_to_the_forecast():
    pytest.importorskip("anthropic")
    chat = chatlas.ChatAnthropic(
        model="claude-haiku-4-5", api_key="none", max_tokens=10
    )
    forecast = design(1000).msa.cost(msa.backend_chatlas(chat)).iloc[0]
    chat.close()
    assert forecast.output_tokens == 5000 and 0 < forecast.cost_upper < 1


def test_a_rate_limit_is_waited_for(serve, chat):
    too_many = refusal(429, headers={"retry-after-ms": 200})
    server = serve(lambda request: too_many if 3 < request.number < 6 else "x")
    runs = run(design(8), msa.backend_chatlas(chat(server)))
    assert runs.response.count() == 8 and len(server.requests) == 10
    assert server.requests[-1].time - server.requests[3].time > 0.19


def test_a_quota_stops_the_run_with_the_calls_pending(serve, chat):
    server, calls = serve(lambda _: refusal(429, code="insufficient_quota")), design()
    with pytest.raises(msa.RunStopped, match="out of credit"):
        run(calls, msa.backend_chatlas(chat(server)))
    assert calls.error.isna().all() and len(server.requests) <= 2
