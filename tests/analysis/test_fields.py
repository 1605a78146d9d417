"""Values with several fields: a row for each, or a column for each."""

import json

import numpy as np
import pandas as pd
import pytest

import msapandas as msa

PARSER = msa.parse_fields(
    {"total": msa.parse_number(), "shop": msa.parse_identity, "paid": bool}
)
REPLIES = {
    "a": '{"total": 12, "shop": "007", "paid": true}',
    "b": '{"total": "$2.50", "shop": "Corner", "paid": "?"}',
    "c": "I can't read it.",
}


@pytest.fixture
def runs(tmp_path):
    """Two calls that were read, then one unparsed, one error and one pending."""
    items = pd.DataFrame({"text": list("abcde"), "sum": [12.0, 2.5, 1, 1, None]})
    design = items.msa.design("{text}", "m", reps=1, order="fixed")
    made = design.head(4).msa.run(
        lambda prompt, model, row: REPLIES[prompt],
        PARSER,
        store=tmp_path / "runs.csv",
        verbose=False,
    )
    return pd.concat([made, design.tail(1)])


def listed(column):
    return [None if pd.isna(value) else value for value in column]


def test_each_call_has_a_row_for_each_field(runs):
    before = runs.copy()
    long = runs.msa.fields({"total": "sum"})
    assert long["field"].tolist() == ["paid", "shop", "total"] * 5
    assert listed(long["value"]) == ["true", "007", "12", None, "Corner", "2.5"] + (
        [None] * 9
    )
    assert listed(long["reference"][2::3]) == ["12", "2.5", "1", "1", None]
    assert long["reference"][long["field"] != "total"].isna().all()
    assert long["error"].notna().sum() == 3 and set(runs) < set(long)
    pd.testing.assert_frame_equal(runs, before)


def test_a_store_and_a_tidy_frame_give_the_same_fields(runs, tmp_path):
    expected = listed(runs.msa.fields()["value"])
    assert listed(runs.msa.tidy().msa.fields()["value"]) == expected
    stored = msa.read_runs(tmp_path / "runs.csv")
    assert listed(stored.msa.fields()["value"]) == expected[:12]


@pytest.mark.parametrize(
    ("value", "reference"),
    [
        ("2024-01-15", pd.to_datetime(["2024-01-15"])),
        (13.1, np.array([13.1], "float32")),
        (True, [True]),
        (4, pd.Categorical([4.0])),
        (["a", "b"], [np.array(["a", "b"])]),
    ],
)
def test_a_reference_is_written_as_the_value_is(value, reference):
    runs = pd.DataFrame({"value": json.dumps({"x": value}), "truth": reference})
    long = runs.msa.fields({"x": "truth"})
    assert long["reference"].tolist() == long["value"].tolist()


def test_the_items_own_columns_are_kept_and_never_taken_for_each_fields_reference():
    runs = pd.DataFrame({"value": ['{"x": 1}'], "field": "law", "reference": 7})
    row = runs.msa.fields().iloc[0]
    assert listed(row[["field", "item_field", "reference", "item_reference"]]) == [
        "x",
        "law",
        None,
        7,
    ]


def test_a_reference_that_is_an_object_is_taken_apart():
    runs = pd.DataFrame({"value": ['{"x": 1, "y": 2}'], "reference": [{"y": 3.0}]})
    assert listed(runs.msa.fields()["reference"]) == [None, "3"]


def test_references_name_the_fields_when_nothing_was_read(runs):
    assert runs.tail(3).msa.fields({"total": "sum"})["field"].tolist() == ["total"] * 3


def test_bad_input_says_what_would_work(runs):
    with pytest.raises(ValueError, match=r"'totl'.*Did you mean 'total'"):
        runs.msa.fields({"totl": "sum"})
    with pytest.raises(ValueError, match=r"'summ'.*Did you mean 'sum'"):
        runs.msa.fields({"total": "summ"})
    with pytest.raises(TypeError, match="references must map"):
        runs.msa.fields("sum")
    with pytest.raises(ValueError, match=r"'yes', which is not a JSON object"):
        runs.assign(value="yes").msa.fields()
    with pytest.raises(ValueError, match=r"No row's value.*parse_fields"):
        runs.tail(3).msa.fields()


def test_tidy_gives_each_field_a_typed_column(runs, tmp_path):
    runs.msa.tidy().msa.tidy().to_parquet(tmp_path / "tidy.parquet")
    tidy = pd.read_parquet(tmp_path / "tidy.parquet").filter(like="value_").head(3)
    assert tidy.dtypes.astype(str).tolist() == ["boolean", "string", "float64"]
    assert listed(tidy["value_shop"]) == ["007", "Corner", None]
    assert listed(tidy["value_total"]) == [12, 2.5, None]


def test_tidy_puts_each_field_on_the_scale():
    runs = pd.DataFrame({"value": ['{"a": 1, "b": 5}', None], "value_a": "the item's"})
    tidy = runs.msa.tidy(levels=iter(range(1, 6)))
    assert tidy["value_a"].tolist() == ["the item's"] * 2
    assert tidy["value_a_"].cat.ordered and listed(tidy["value_b"]) == [5, None]
    with pytest.raises(ValueError, match="value_b"):
        runs.msa.tidy(levels=[1, 2])


def test_tidy_keeps_log_probabilities_as_one_column_of_text():
    logprobs = {"content": [{"token": "é", "logprob": -0.1, "top_logprobs": []}]}
    metas = [{"logprobs": logprobs, "usage": {"cost": 1}}, {"logprobs": None}]
    runs = pd.DataFrame({"value": "a", "meta": map(json.dumps, metas)})
    tidy = runs.msa.tidy()
    assert list(tidy) == ["value", "meta_logprobs", "meta_usage_cost"]
    assert json.loads(tidy["meta_logprobs"][0]) == logprobs
    assert pd.isna(tidy["meta_logprobs"][1])
