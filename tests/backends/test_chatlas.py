import json
import sys

import pytest

import msapandas as msa
from tests.server import completion, refusal
from tests.studies import design, run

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
    runs = run(design(3).assign(system=[None, "Own.", ""]), msa.backend_chatlas(mine))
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
    )
    full, bare = map(json.loads, runs.meta)
    assert (full["model_snapshot"], full["provider"], full["usage"]) == (
        "snapshot-1",
        "Upstream",
        replies[0]["usage"],
    )
    assert not bare.keys() & {"model_snapshot", "provider", "usage"}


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
        match=r"^Package chatlas is required for backend_chatlas\(\)\. .*pip install chatlas",
    ):
        msa.backend_chatlas(None)
