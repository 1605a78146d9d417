import pandas as pd
import pytest

import msapandas as msa
from tests.server import refusal
from tests.studies import Counting, design, run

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
