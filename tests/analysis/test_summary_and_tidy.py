import json

import pandas as pd
import pytest

from tests.analysis.studies import LABELS, answers, labelled, study


def with_meta(*metas):
    texts = [json.dumps(meta) if isinstance(meta, dict) else meta for meta in metas]
    return answers(a=["1"] * len(metas)).assign(meta=pd.array(texts, "string"))


def test_summary_before_any_call():
    table = study().drop(columns="value").msa.summary()
    assert (
        table[["planned", "pending", "answered"]].to_numpy().tolist()
        == [[60, 60, 0]] * 6
    )


def test_summary_counts_and_sums():
    runs = with_meta(
        {"usage": {"prompt_tokens": 10, "completion_tokens": 2, "cost": 0.5}},
        {"usage": {"input_tokens": 5, "output_tokens": 1}, "finish_reason": "length"},
        "not JSON",
        None,
    ).assign(
        value=["1", None, None, None],
        response=["1", "Hmm", None, None],
        error=[None, None, "Timeout", None],
        latency_s=[1, 2, 9, None],
    )
    row = runs.msa.summary().iloc[0]
    assert row["planned":"cut_off"].tolist() == [4, 1, 2, 1, 1, 1]
    assert row["median_latency_s":"cost"].tolist() == [2, 15, 3, 18, 0.5]
    pd.testing.assert_frame_equal(runs.msa.tidy().msa.summary(), runs.msa.summary())


def test_summary_says_when_a_model_changed_even_between_prompts():
    runs = with_meta(*({"model_snapshot": name} for name in ["v1", "v2", "v1"]))
    table = runs.assign(prompt_id=list("pqp"), model_id=list("mmn")).msa.summary()
    assert table["snapshots"].tolist() == ["v1", "v2", "v1"]
    assert table["model_changed"].tolist() == [True, True, False]


def test_tidy_types_values_and_times():
    value = labelled(study()).msa.tidy(levels=LABELS)["value"]
    assert value.cat.ordered and value.cat.categories.tolist() == LABELS
    stamps = ["2025-01-31T09:30:00.123Z", "2025-01-31T09:30:00.123+0000", None]
    tidy = answers(a=["4", "4.5", None]).assign(timestamp=stamps).msa.tidy(numeric=True)
    assert tidy["value"].dropna().tolist() == [4, 4.5]
    assert tidy["timestamp"].dropna().tolist() == [pd.Timestamp(stamps[0])] * 2


def test_tidy_spreads_meta_and_widens_types_over_all_rows():
    first = {"n": 1, "x": 1, "ok": True, "settings": {"seed": 1}}
    tidy = with_meta(
        *[first] * 1500, {"x": 0.5, "settings": {"seed": "none"}}
    ).msa.tidy()
    types = tidy.filter(like="meta").dtypes.astype(str).to_dict()
    assert types == {
        "meta_n": "Int64",
        "meta_x": "float64",
        "meta_ok": "boolean",
        "meta_settings_seed": "string",
    }


@pytest.mark.parametrize(
    "odd",
    [
        {"a": "\ud800", "\udfff": 1, "model_snapshot": "\ud800"},
        {"a": 10**30},
        {"a": [1, "b", {}]},
        {"a": {"b": {}}, "a_b": 1},
        {"a": float("nan"), "usage": "none"},
        {f"key{i}": i for i in range(500)},
        "[1, 2]",
        "{",
    ],
)
def test_odd_meta_and_columns_still_go_to_parquet(odd, tmp_path):
    runs = with_meta(odd, *[{"a": 1, "usage": {"cost": 2}}] * 2).assign(
        mixed=[1, "b", 2], empty=[{}] * 3
    )
    runs.msa.tidy().to_parquet(tmp_path / "tidy.parquet")
    assert pd.read_parquet(tmp_path / "tidy.parquet")["meta_usage_cost"][1] == 2
    assert runs.msa.summary()["cost"].item() == 4
