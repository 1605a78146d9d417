import json

import numpy as np
import pandas as pd
import pytest

from tests.studies import ROOT, design

ITEMS = pd.DataFrame({"item_id": ["a", "b"], "text": ["one", "two"]})
SHUFFLES = json.loads((ROOT / "tests/data/r_streams.json").read_bytes())["shuffle"]


def prompt_for(template, **columns):
    return (
        pd.DataFrame({name: [value] for name, value in columns.items()})
        .msa.design(template, "m")
        .prompt[0]
    )


def test_columns_are_the_design_then_the_items_without_text():
    items = ITEMS.assign(
        group=pd.Categorical(["x", "y"]), n=pd.array([1, None], "Int8")
    )
    before = items.copy()
    calls = items.msa.design("{text}", "m")
    assert (
        " ".join(calls)
        == "block position item_id prompt_id model_id rep prompt model group n"
    )
    assert calls.dtypes[["group", "n"]].equals(items.dtypes[["group", "n"]])
    assert (calls.group == calls.item_id.map({"a": "x", "b": "y"})).all()
    assert type(calls) is pd.DataFrame and not calls.attrs
    pd.testing.assert_frame_equal(items, before)


def test_fixed_order_changes_rep_fastest():
    calls = ITEMS.msa.design(
        ["{text}", "{text}!"], {"s": "small", "l": "large"}, reps=2, order="fixed"
    )
    expected = [
        (i, p, m, r) for i in "ab" for p in ("P1", "P2") for m in "sl" for r in (1, 2)
    ]
    assert (
        list(calls[["item_id", "prompt_id", "model_id", "rep"]].itertuples(index=False))
        == expected
    )
    assert calls.position.tolist() == list(range(1, 17))
    assert calls.model.tolist()[:4] == ["small", "small", "large", "large"]
    assert calls.prompt.tolist()[::4] == ["one", "one!", "two", "two!"]


@pytest.mark.parametrize("case", SHUFFLES, ids=lambda case: str(case["seed"]))
def test_each_block_is_shuffled_as_r_does_it(case):
    firsts, size = case["first_rows_of_each_block"], case["rows_per_block"]
    calls = design(1, reps=size, blocks=len(firsts), order="random", seed=case["seed"])
    for (_, block), first in zip(calls.groupby("block"), firsts, strict=True):
        assert block.rep.tolist()[: len(first)] == first
        assert sorted(block.rep) == block.position.tolist() == list(range(1, size + 1))


@pytest.mark.parametrize(
    ("items", "item_id", "ids"),
    [
        (
            pd.DataFrame({"item_id": [7, 8.0, "007", 1.5]}),
            None,
            ["7", "8", "007", "1.5"],
        ),
        (pd.DataFrame({"item_id": [2**60 + 1]}), None, [str(2**60 + 1)]),
        (pd.DataFrame({"item_id": pd.Categorical([3, 1])}), None, ["3", "1"]),
        (pd.DataFrame({"item_id": ["x", "y"], "sku": [5.0, 6.0]}), "sku", ["5", "6"]),
        (pd.DataFrame(index=[10, 20]), None, ["10", "20"]),
        (pd.DataFrame(index=pd.Index(["p"], name="sku")), "sku", ["p"]),
        (
            pd.DataFrame(index=pd.MultiIndex.from_tuples([("a", 1), ("a", 2)])),
            None,
            ["a/1", "a/2"],
        ),
    ],
)
def test_ids_are_text(items, item_id, ids):
    calls = items.assign(text="t").msa.design(
        "{text}", "m", reps=1, order="fixed", item_id=item_id
    )
    assert calls.item_id.tolist() == ids


def test_placeholders_are_filled_in_one_pass():
    assert prompt_for("{a} {b} {a}", a="{b}", b=r"\1 {a}") == r"{b} \1 {a} {b}"
    assert (
        prompt_for(
            "{review text} {größe}", **{"review text": "x", "größe": np.float32(0.1)}
        )
        == "x 0.1"
    )


@pytest.mark.parametrize(
    "braces",
    [
        '{"label": "x"}',
        '{"a": {"b": 1}}',
        "{}",
        "{yes, no}",
        "{1}",
        "{ {",
        "{label: x}",
    ],
)
def test_other_braces_need_no_escaping(braces):
    assert prompt_for(braces + " {text}", text="t") == braces + " t"


def test_doubled_braces_send_a_name_that_is_no_column():
    assert prompt_for(r"{text} \boxed{{answer}}", text="t") == r"t \boxed{answer}"


def test_item_columns_named_like_ours_are_carried_with_a_prefix():
    calls = ITEMS.assign(response="r", model="x", item_model="y").msa.design(
        "{response}{model}", "m"
    )
    assert calls.iloc[0][
        ["prompt", "model", "item_response", "item_model"]
    ].tolist() == ["rx", "m", "r", "y"]
    assert calls.item_item_model[0] == "x"


@pytest.mark.parametrize(
    ("items", "arguments", "message"),
    [
        (ITEMS.head(0), {}, "empty"),
        (ITEMS.assign(item_id=[7, 7.0]), {}, "duplicates: '7'"),
        (ITEMS.assign(item_id=["a", None]), {}, "item_id.* missing"),
        (ITEMS.assign(text=["a", None]), {}, r"\{text\}.* missing for the items 'b'"),
        (ITEMS, {"prompts": "{txet}"}, r"\{txet\}.*Did you mean 'text'"),
        (ITEMS, {"prompts": "{text} { text }"}, "Did you mean 'text'"),
        (ITEMS, {"prompts": "{text} {{ text }}"}, "Did you mean 'text'"),
        (ITEMS, {"prompts": "{text} {text[:9]}"}, "no such column"),
        (
            ITEMS.assign(shop_name="a"),
            {"prompts": "{text} {shop-nmae}"},
            "Did you mean 'shop_name'",
        ),
        (ITEMS, {"prompts": "Hello"}, "no placeholder"),
        (ITEMS, {"prompts": []}, r"prompts=\[\]"),
        (ITEMS, {"models": ["m", "m"]}, "'m' more than once"),
        (ITEMS, {"models": None}, "models=None"),
        (ITEMS, {"reps": 0}, "reps=0.* 1 or more"),
        (ITEMS, {"blocks": 1.5}, "blocks=1.5"),
        (ITEMS, {"order": "shuffled"}, "order='shuffled'.*'random'"),
        (ITEMS, {"seed": None}, "seed=None"),
        (ITEMS, {"item_id": "itemid"}, "Did you mean 'item_id'"),
        (ITEMS, {"reps": 25_000_001}, "50,000,002 rows"),
    ],
)
def test_bad_input_is_named(items, arguments, message):
    with pytest.raises(ValueError, match=message):
        items.msa.design(**{"prompts": "{text}", "models": "m", **arguments})
