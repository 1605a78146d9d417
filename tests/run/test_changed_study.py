import shutil
from functools import partial

import pandas as pd
import pytest

import msapandas as msa
from tests.server import refusal
from tests.studies import ROOT, Counting, design, run

TRUTH = {f"{n:03}": n for n in range(5)}
SETTINGS = {
    "system": "Be brief.",
    "temperature": 0.5,
    "top_p": 0.9,
    "stop": ["\n"],
    "max_tokens": 5,
}


@pytest.mark.parametrize(
    ("held_by", "change", "named"),
    [
        ("store", {"prompt": "Score it"}, "prompt text"),
        ("frame", {"prompt": "Score it"}, "prompt text"),
        ("store", {"model": "m-2"}, "model .it was 'm', and is now 'm-2'"),
        ("store", {"system": "Be terse."}, "system message"),
        ("frame", {"system": None}, "system message"),
    ],
)
def test_a_changed_frame_is_refused(store, held_by, change, named):
    calls, backend = design(blocks=2).assign(system="Be brief."), Counting()
    first = run(calls.copy(), Counting(), store=store, block=1)
    with pytest.raises(ValueError, match=named):
        if held_by == "store":
            run(calls.assign(**change), backend, store=store, resume=True)
        else:
            run(first.assign(**change), backend, resume=True)
    assert not backend.calls


def test_another_block_of_a_changed_prompt_is_refused(store):
    run(design(blocks=2), Counting(), store=store, block=1)
    with pytest.raises(ValueError, match="prompt text"):
        run(
            design(4, "Score: {text}", blocks=2).query("block == 2"),
            Counting(),
            store=store,
        )


def test_items_that_were_reshuffled_under_their_ids_are_refused(store):
    items = pd.DataFrame({"text": ["a", "b"]})
    run(items.msa.design("{text}", "m"), Counting(), store=store)
    with pytest.raises(ValueError, match="which item has this id"):
        run(
            items[::-1].reset_index(drop=True).msa.design("{text}", "m"),
            Counting(),
            store=store,
            resume=True,
        )


def test_ids_that_lost_their_zeros_are_refused(store):
    run(design(), Counting(), store=store)
    with pytest.raises(ValueError, match=r"item_id '000'.*item_id '0'.*007 into 7"):
        run(design().astype({"item_id": int}), Counting(), store=store, resume=True)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"system": "Be terse."}, "system message"),
        ({"system": None}, "system message"),
        ({"temperature": 0}, "temperature .it was 0.5, and is now 0"),
        ({"temperature": None}, "temperature"),
        ({"stop": ["."]}, "stop"),
        ({"seed": 1}, "seed"),
    ],
)
def test_a_changed_setting_is_refused(serve, store, change, named):
    server = serve()
    run(design(1), msa.backend_openai_compatible(server.url, **SETTINGS), store=store)
    with pytest.raises(ValueError, match=named):
        run(
            design(),
            msa.backend_openai_compatible(server.url, **SETTINGS | change),
            store=store,
            resume=True,
        )
    assert len(server.requests) == 1


def test_timeouts_token_limits_keys_and_wrappers_may_change(serve, store):
    run(
        design(1),
        msa.backend_openai_compatible(serve().url, "key-one", **SETTINGS),
        store=store,
    )
    backend = msa.backend_openai_compatible(
        serve().url, "key-two", timeout=9, **SETTINGS | {"max_tokens": 50}
    )
    run(design(2), backend, store=store, resume=True)
    assert (
        run(
            design(3), lambda *call: backend(*call), store=store, resume=True
        ).response.count()
        == 3
    )


def test_error_rows_bind_nothing(serve, store):
    run(
        design(),
        msa.backend_openai_compatible(serve(lambda _: refusal(404)).url),
        store=store,
    )
    calls, backend = (
        design(4, "Now: {text}", {"m": "spelled-right"}),
        msa.backend_openai_compatible(serve().url, top_p=1),
    )
    assert (
        run(calls, backend, store=store, resume=True, retry_errors=True)
        .error.isna()
        .all()
    )


@pytest.mark.parametrize("step", [1, -1])
def test_mock_and_real_answers_are_not_mixed(serve, store, step):
    first, second = [
        msa.backend_mock({"000": 0}),
        msa.backend_openai_compatible(serve().url),
    ][::step]
    run(design(1), first, store=store)
    with pytest.raises(ValueError, match="mock"):
        run(design(1, reps=2), second, store=store, resume=True)


def test_another_batch_of_items_must_have_the_same_model_and_settings(serve, store):
    url, calls = serve().url, design().assign(system=list("abcd"))
    run(calls.head(2), msa.backend_openai_compatible(url), store=store)
    with pytest.raises(ValueError, match="temperature"):
        run(
            calls.tail(2),
            msa.backend_openai_compatible(url, temperature=1),
            store=store,
        )
    with pytest.raises(ValueError, match="the model"):
        run(
            calls.tail(2).assign(model="other"),
            msa.backend_openai_compatible(url),
            store=store,
        )
    assert (
        run(
            calls.tail(2), msa.backend_openai_compatible(url), store=store
        ).response.count()
        == 2
    )


def test_a_frame_with_retyped_ids_does_not_double_the_store(store):
    runs = run(design(), Counting(), store=store)
    with pytest.raises(ValueError, match="retyped"):
        run(runs.astype({"item_id": int}), Counting(), store=store, resume=True)


def test_one_changed_item_is_found_far_into_a_large_store(store):
    texts = [f"item {n}" for n in range(20_000)]
    answered = run(design(texts), Counting())
    run(answered, Counting(), store=store, resume=True)
    texts[19_000] = "reworded"
    with pytest.raises(ValueError, match=r"prompt text .* item_id '19000'"):
        run(design(texts, order="random"), Counting(), store=store, resume=True)


def test_an_own_function_does_not_follow_a_mock_pilot(store):
    run(design(2), msa.backend_mock(TRUTH, seed=1), store=store)
    backend = Counting()
    for items in (2, 4):
        with pytest.raises(ValueError, match="mock"):
            run(design(items), backend, store=store, resume=True)
    assert not backend.calls


@pytest.mark.parametrize("wrap", [partial, lambda mock: lambda *call: mock(*call)])
def test_a_wrapped_mock_does_not_follow_real_answers(store, wrap):
    run(design(2), Counting(), store=store)
    with pytest.raises(ValueError, match="mock"):
        run(design(4), wrap(msa.backend_mock(TRUTH)), store=store, resume=True)
    assert len(msa.read_runs(store)) == 2


@pytest.mark.parametrize("change", [{"seed": 2}, {"seed": 1, "sd_rep": 1}])
def test_another_mock_is_refused_but_more_items_are_not(store, change):
    run(design(1), msa.backend_mock({"000": 0}, seed=1), store=store)
    with pytest.raises(ValueError, match=r"seed|mock's arguments"):
        run(design(2), msa.backend_mock(TRUTH, **change), store=store, resume=True)
    same = partial(msa.backend_mock(TRUTH, seed=1))
    assert run(design(2), same, store=store, resume=True).response.count() == 2


@pytest.mark.parametrize(
    "change", [{"temperature": 1.5}, {"top_p": 0.5}, {"system": "New."}]
)
def test_a_wrapped_backend_is_refused_at_its_first_reply(serve, store, change):
    server = serve()
    first = msa.backend_openai_compatible(server.url)
    second = msa.backend_openai_compatible(server.url, **change)
    run(design(1), lambda *call: first(*call), store=store)
    calls = design(5)
    with pytest.raises(ValueError, match=next(iter(change))) as refused:
        run(calls, lambda *call: second(*call), store=store, resume=True)
    assert len(server.requests) == 2
    assert calls.response.count() == len(msa.read_runs(store, history=True)) == 1
    (note,) = refused.value.__notes__
    assert len(msa.read_runs(note.split("'")[1])) == 1
    run(calls, lambda *call: first(*call), store=store, resume=True)
    assert calls.response.count() == 5


def test_a_function_may_go_on_varying_its_own_seed(serve, store):
    url = serve().url

    def seeded(prompt, model, row):
        return msa.backend_openai_compatible(url, seed=row["rep"])(prompt, model, row)

    run(design(1, reps=2), seeded, store=store)
    assert (
        run(design(1, reps=3), seeded, store=store, resume=True).response.count() == 3
    )


def test_new_items_under_an_edited_template_are_refused_at_once(store):
    backend = Counting()
    run(design(2), Counting(), store=store)
    with pytest.raises(ValueError, match="template of the prompt 'P1'"):
        run(design(4, "Score: {text}").tail(2), backend, store=store, resume=True)
    assert not backend.calls
    assert run(design(4), backend, store=store, resume=True).response.count() == 4


def test_a_frame_of_two_templates_is_refused_without_a_store():
    both = pd.concat([run(design(2), Counting()), design(4, "Score: {text}").tail(2)])
    with pytest.raises(ValueError, match="template"):
        run(both, Counting(), resume=True)


def test_a_renamed_column_is_the_same_template(store):
    items = pd.DataFrame({"text": ["a", "b"], "review": ["a", "b"]})
    run(items.head(1).msa.design("{text}", "m"), Counting(), store=store)
    runs = run(items.msa.design("{review}", "m"), Counting(), store=store, resume=True)
    assert runs.meta.nunique() == 1


def test_http_stores_of_format_1_resume_and_still_bind_their_settings(serve, store):
    shutil.copy(ROOT / "tests/data/format_1/http" / store.name, store)
    server, parser = serve(lambda _: "Score: 2"), msa.parse_number()
    used = {"system": "Be brief.", "temperature": 0.5, "stop": ["\n"], "seed": 1}
    used |= {"provider": {"order": ["é"]}}

    def resume(items, **change):
        calls = design(items).assign(system=[None, None, None, "Own.", None][:items])
        backend = msa.backend_openai_compatible(server.url, **used | change)
        return run(calls, backend, parser, store=store, resume=True)

    assert resume(4).value.fillna("?").tolist() == ["4", "?", "?", "4"]
    for change in ({"system": "Other."}, {"seed": 2}, {"stop": ["."]}):
        with pytest.raises(ValueError, match=next(iter(change))):
            resume(5, **change)
    assert not server.requests
    assert resume(5).value[4] == "2" and len(server.requests) == 1


def test_a_mock_store_of_format_1_resumes(tmp_path):
    store = shutil.copy(ROOT / "tests/data/format_1/mock.csv", tmp_path)
    with pytest.raises(ValueError, match="mock"):
        run(design(2), Counting(), store=store, resume=True)
    mock = msa.backend_mock(TRUTH, seed=1)
    assert run(design(2), mock, store=store, resume=True).response.count() == 2


@pytest.mark.parametrize("system", ["", None])
def test_new_items_do_not_bring_in_another_system_message(serve, store, system):
    turns = [
        {"role": role, "content": "{text}"} for role in ("user", "assistant", "user")
    ]
    calls, url = design(4, {"few": turns}, system=system), serve().url
    run(calls.head(2), msa.backend_openai_compatible(url, system="One."), store=store)
    with pytest.raises(ValueError, match="system message"):
        run(
            calls.tail(2),
            msa.backend_openai_compatible(url, system="Two."),
            store=store,
        )


def test_a_prompt_with_no_system_message_may_join_one_that_has(serve, store):
    backend = msa.backend_openai_compatible(serve().url)
    run(design(1, {"a": "{text}"}, system="Own."), backend, store=store)
    assert run(design(1, {"b": "{text}"}), backend, store=store).response.count() == 1
