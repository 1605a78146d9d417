"""What a design with factors sends, through every kind of backend."""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import pandas as pd
import pytest

import msapandas as msa
from tests.server import message
from tests.studies import Counting, run

ITEMS = pd.DataFrame({"one": ["good"], "two": ["bad"], "top_p": ["only data"]})
TURNS = [
    {"role": "user", "content": "Pick x or y."},
    {"role": "assistant", "content": "A"},
]
FACTORS = {
    "prompts": {"judge": [*TURNS, {"role": "user", "content": "A: {one} B: {two}"}]},
    "system": "{persona}",
    "vary": {"persona": {"none": "", "expert": "Be strict."}},
    "settings": {"temperature": {"cold": 0, "warm": 0.8}},
    "rotate": {"A": "one", "B": "two"},
}


def judged(**changes):
    return ITEMS.msa.design(models="m", reps=1, **FACTORS | changes)


def pick_good(prompt):
    return "A" if prompt.startswith("A: good") else "B"


def expected_requests():
    """The backend's own system message stands where the design's is empty."""
    systems, prompts = ["Shared.", "Be strict."], ["A: good B: bad", "A: bad B: good"]
    return sorted(
        (
            temperature,
            [
                ("system", system),
                ("user", "Pick x or y."),
                ("assistant", "A"),
                ("user", prompt),
            ],
        )
        for temperature, system, prompt in product([0, 0.8], systems, prompts)
    )


def received(server):
    def text(content):
        return content if isinstance(content, str) else content[0]["text"]

    seen = []
    for body in (request.body for request in server.requests):
        assert "top_p" not in body and body["model"] == "m"
        turns = [("system", body["system"])] if "system" in body else []
        turns += [(turn["role"], text(turn["content"])) for turn in body["messages"]]
        seen.append((body["temperature"], turns))
    return sorted(seen)


@pytest.fixture
def server(serve):
    def respond(request):
        answer = pick_good(request.prompt)
        return message(answer) if request.path.endswith("messages") else answer

    return serve(respond)


@pytest.mark.parametrize(
    "kind", ["http", "wrapped", "executor", "anthropic", "chatlas"]
)
def test_every_combination_is_sent_as_designed(server, tmp_path, kind):
    judged().sample(frac=1, random_state=0).to_parquet(tmp_path / "design.parquet")
    calls = pd.read_parquet(tmp_path / "design.parquet")
    backend = http = msa.backend_openai_compatible(
        server.url, temperature=1, system="Shared."
    )
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        if kind == "wrapped":
            backend = lambda *call: http(*call)  # noqa: E731
        if kind == "anthropic":
            backend = msa.backend_anthropic(base_url=server.url, system="Shared.")
        if kind == "chatlas":
            chat = pytest.importorskip("chatlas").ChatOpenAICompletions(
                base_url=server.url, api_key="none", model="m", system_prompt="Shared."
            )
            chat.kwargs_chat = {"temperature": 1}
            backend = msa.backend_chatlas({"m": chat})
        run(calls, {"m": backend}, executor=pool if kind == "executor" else None)
    if kind == "chatlas":
        chat.close()
    assert received(server) == expected_requests()
    assert calls.value.tolist() == ["A"] * 8 and set(calls.response) == {"A", "B"}


def test_a_function_finds_settings_and_messages_in_its_row():
    rows = []
    run(judged(), lambda _, __, row: rows.append(row) or "A")
    assert {row["temperature"] for row in rows} == {0, 0.8}
    assert {row["system"] for row in rows} == {"", "Be strict."}
    for row in rows:
        assert row["messages"] == [*TURNS, {"role": "user", "content": row["prompt"]}]


def test_a_setting_of_none_leaves_the_field_out(server):
    run(
        judged(settings={"temperature": [None]}),
        msa.backend_openai_compatible(server.url),
    )
    assert not any("temperature" in request.body for request in server.requests)


def test_a_chats_own_seed_gives_way_and_an_odd_setting_raises(server):
    chat = pytest.importorskip("chatlas").ChatOpenAICompletions(
        base_url=server.url, api_key="none", model="m", seed=9
    )
    with pytest.raises(ValueError, match="can't send the setting 'min_p'"):
        run(judged(settings={"min_p": [0.1]}), msa.backend_chatlas(chat))
    run(judged(settings={"seed": [1, 2]}), msa.backend_chatlas(chat))
    chat.close()
    assert {request.body["seed"] for request in server.requests} == {1, 2}


def test_a_placeholder_in_a_backends_system_message_raises(server):
    backend = msa.backend_openai_compatible(server.url, system="Judge {one}.")
    with pytest.raises(ValueError, match=r"\{one\}.*design\(\.\.\., system=\)"):
        run(judged(), backend)
    assert not server.requests


def test_the_value_names_the_option_wherever_it_was_shown(store):
    parser = msa.parse_choice(["A", "B", "tie"])
    answer = Counting(
        lambda row: "tie" if row["persona"] == "none" else pick_good(row["prompt"])
    )
    runs = run(judged(), answer, parse_by_prompt={"judge": parser}, store=store)
    stored = msa.read_runs(store)
    again = stored.msa.parse(len, parse_by_prompt={"judge": parser})
    for frame in (runs, stored, again, stored.msa.tidy().msa.parse(parser)):
        assert sorted(frame.value) == ["A"] * 4 + ["tie"] * 4


def test_so_does_a_field():
    parser = msa.parse_fields({"pick": msa.parse_choice(["A", "B"]), "sure": int})
    answer = Counting(
        lambda row: json.dumps({"pick": pick_good(row["prompt"]), "sure": 2})
    )
    assert set(run(judged(), answer, parser).value) == {'{"pick":"A","sure":2}'}


def test_a_parser_whose_labels_are_not_the_rotated_ones_raises():
    backend = Counting()
    with pytest.raises(ValueError, match=r"rotate.*'A'.*'Answer A'"):
        run(judged(), backend, msa.parse_choice(["Answer A", "Answer B"]))
    assert not backend.calls


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"vary": {"persona": {"none": "", "expert": "Be kind."}}}, "system message"),
        (
            {"vary": {"persona": {"none": "Be kind.", "expert": "Be strict."}}},
            "system message",
        ),
        ({"settings": {"temperature": {"cold": 0, "warm": 0.9}}}, "temperature"),
        ({"prompts": {"judge": FACTORS["prompts"]["judge"][2:]}}, "earlier turn"),
    ],
)
@pytest.mark.parametrize("is_http", [True, False])
def test_an_edit_is_refused_and_a_new_level_is_not(
    server, tmp_path, is_http, change, named
):
    backend = msa.backend_openai_compatible(server.url) if is_http else Counting()
    options = {"store": tmp_path / "runs.csv", "resume": True}
    run(judged(), backend, **options)
    with pytest.raises(ValueError, match=named):
        run(judged(**change), backend, **options)
    more = {"temperature": {"hot": 2, "cold": 0, "warm": 0.8}}
    assert run(judged(settings=more), backend, **options).response.count() == 12
    assert len(server.requests if is_http else backend.calls) == 12


def test_a_token_limit_binds_when_it_is_a_factor(server, tmp_path):
    backend = msa.backend_openai_compatible(server.url)
    options = {"store": tmp_path / "runs.csv", "resume": True}
    run(judged(settings={"max_tokens": {"short": 5}}), backend, **options)
    with pytest.raises(ValueError, match="max_tokens"):
        run(judged(settings={"max_tokens": {"short": 9}}), backend, **options)


def test_a_ranking_names_the_options_too():
    answer = Counting(lambda row: "AB" if pick_good(row["prompt"]) == "A" else "BA")
    assert set(run(judged(), answer, list).value) == {'["A","B"]'}


def test_a_parser_with_only_a_word_of_the_rotated_labels_raises():
    rotate = {"Response A": "one", "Response B": "two"}
    design = ITEMS.msa.design("{one} {two}", "m", rotate=rotate)
    with pytest.raises(ValueError, match=r"rotate.*'Response A'.*'A'"):
        design.msa.run(Counting(), msa.parse_choice(["A", "B"]))


@pytest.mark.parametrize(
    ("labels", "names", "are_traced"),
    [
        ("AB", ["A", "B"], True),
        ("AB", ["score_a", "score_b"], True),
        ("12", ["criterion_1", "criterion_2"], False),
        ("AB", ["is_a_tie", "other"], False),
    ],
)
def test_a_field_for_each_option_follows_its_option(labels, names, are_traced):
    def judge(prompt, model, row):
        scores = [5 if shown == "good" else 1 for shown in prompt.split()]
        return json.dumps(dict(zip(names, scores, strict=True)))

    rotate = dict(zip(labels, ["one", "two"], strict=True))
    runs = ITEMS.msa.design("{one} {two}", "m", rotate=rotate, reps=1).msa.run(
        judge, msa.parse_fields(dict.fromkeys(names, int)), verbose=False
    )
    assert runs["value"].nunique() == (1 if are_traced else 2)
    assert json.loads(runs.query("rotation == 0")["value"].item())[names[0]] == 5


PAIRS = pd.DataFrame({"one": ["good"] * 30, "two": "bad", "reference": "A"})


@pytest.mark.parametrize("labels", ["AB", "BA"])
def test_the_prompt_says_which_position_is_first(labels):
    rotate = {label: {"A": "one", "B": "two"}[label] for label in labels}
    runs = PAIRS.msa.design("A: {one} B: {two}", "m", rotate=rotate, reps=1)
    runs.msa.run(lambda *_: "A", verbose=False)
    assert runs.msa.position_bias()["first"].item() == 1
    # In rotation 0 alone, this judge would be perfect.
    assert runs.msa.compare().table["score"].tolist() == [0.5]
    by_order = runs.msa.compare(["prompt_id", "rotation"])
    assert by_order.table["score"].tolist() == [1, 0]


def test_a_pick_is_traced_or_the_cause_is_named():
    def judge(first, second):
        return lambda prompt, *_: first if prompt.startswith("good") else second

    pairs = PAIRS.msa.design("{one} {two}", "m", rotate={"A": "one", "B": "two"})
    named = pairs.copy().msa.run(judge("Response A", "Response B"), verbose=False)
    assert set(named["value"]) == {"A"}
    by_place = judge("first", "second")
    with pytest.raises(ValueError, match="could not be traced"):
        pairs.copy().msa.run(by_place, msa.parse_choice(["first", "second"]))
    with pytest.raises(ValueError, match="No value is one of the rotated labels"):
        pairs.msa.run(by_place, verbose=False).msa.position_bias()
