import json

import pandas as pd
import pytest

from tests.studies import ROOT, design

ITEMS = pd.DataFrame({"item_id": ["a", "b"], "text": ["one", "two"]})
SHUFFLES = json.loads((ROOT / "tests/data/r_streams.json").read_bytes())["shuffle"]


def test_columns_are_the_design_then_the_items_without_text():
    items = ITEMS.assign(
        group=pd.Categorical(["x", "y"]), n=pd.array([1, None], "Int8")
    )
    before = items.copy()
    calls = items.msa.design("{text}", "m")
    expected = "block position item_id prompt_id model_id rep prompt model group n"
    assert " ".join(calls) == expected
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
    keys = calls[["item_id", "prompt_id", "model_id", "rep"]]
    assert list(keys.itertuples(index=False)) == expected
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


def test_item_columns_named_like_ours_are_carried_with_a_prefix():
    calls = ITEMS.assign(response="r", model="x", item_model="y").msa.design(
        "{response}{model}", "m"
    )
    names = ["prompt", "model", "item_response", "item_model", "item_item_model"]
    assert calls.loc[0, names].tolist() == ["rx", "m", "r", "y", "x"]


@pytest.mark.parametrize("name", ["msa_turns", "msa_settings", "msa_rotation"])
def test_an_item_column_never_instructs_the_run(name):
    calls = ITEMS.assign(**{name: "data"}).msa.design("{text}", "m")
    assert calls.columns[8:].tolist() == [f"item_{name}"]


def test_names_that_factors_need_are_taken_only_when_they_are_used():
    names = ["rotation", "base_prompt", "base_model", "messages"]
    items = ITEMS.assign(other="x", **dict.fromkeys(names, "data"))
    assert items.msa.design("{text}", "m").columns[9:].tolist() == names

    prompts = {"p": [{"role": "user", "content": "{text} {other} {rotation}"}]}
    calls = items.msa.design(prompts, "m", rotate={"A": "text", "B": "other"})
    assert (calls[[f"item_{name}" for name in names]] == "data").all(axis=None)
    assert calls.prompt.str.endswith(" data").all()
    assert set(calls.rotation) == {0, 1} and "messages" not in calls


@pytest.mark.parametrize(
    ("items", "arguments", "message"),
    [
        (ITEMS.head(0), {}, "empty"),
        (ITEMS.assign(item_id=[7, 7.0]), {}, "duplicates: '7'"),
        (ITEMS.assign(item_id=["a", None]), {}, "item_id.* missing"),
        (ITEMS.assign(text=["a", None]), {}, r"\{text\}.* missing for the items 'b'"),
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
