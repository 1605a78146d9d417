from itertools import permutations

import numpy as np
import pytest
from pytest import approx

from tests.analysis.studies import LABELS, answers, in_blocks, labelled, study


@pytest.mark.parametrize("metric", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize("missing", [0, 0.4])
def test_alpha_equals_the_krippendorff_package(metric, missing):
    krippendorff = pytest.importorskip("krippendorff")
    runs = study(reps=3, missing=missing)
    ranks = runs["value"].round()
    table = runs.assign(value=ranks.astype("string")).msa.agreement(metric=metric)
    for scope, raters in [("replicates", 3), ("overall", 18)]:
        expected = krippendorff.alpha(
            ranks.to_numpy().reshape(-1, raters).T, level_of_measurement=metric
        )
        assert table.loc[scope, "alpha"] == approx(expected)
    assert ((table["lower"] < table["alpha"]) & (table["alpha"] < table["upper"])).all()
    assert (table["missing"] == ranks.isna().sum()).all()


@pytest.mark.parametrize(
    ("scope", "same", "other"),
    [("prompts", "model_id", "prompt_id"), ("models", "prompt_id", "model_id")],
)
def test_pairs_differ_in_one_factor_only(scope, same, other):
    runs = labelled(study(10, missing=0.2))
    equal = [
        a["value"] == b["value"]
        for _, unit in runs.dropna().groupby(["item_id", same])
        for a, b in permutations(unit.to_dict("records"), 2)
        if a[other] != b[other]
    ]
    row = runs.msa.agreement().loc[scope]
    assert (row["agreement"], row["pairs"]) == approx((np.mean(equal), len(equal) / 2))


def test_identical_replicates_neither_flatter_nor_add_certainty():
    often = labelled(study(100, reps=5, repeat=0))
    once = often[often["rep"] == 1]
    figures = ["alpha", "lower", "upper"]
    expected = once.msa.agreement().loc["prompts", figures].tolist()
    assert often.msa.agreement().loc["prompts", figures].tolist() == approx(
        expected, abs=0.005
    )


def test_a_scope_that_the_study_lacks_is_missing():
    table = labelled(study(prompts=1, reps=1)).msa.agreement(levels=LABELS)
    assert table["alpha"].isna().to_dict() == {
        "replicates": True,
        "prompts": True,
        "models": False,
        "overall": False,
    }


def test_a_single_label_has_no_alpha():
    table = study().assign(value="yes").msa.agreement()
    assert table["alpha"].isna().all() and (table["agreement"] == 1).all()


def test_perfect_agreement_on_few_items_is_unsure():
    row = answers(a="yy", b="nn", c="yy", d="nn").msa.agreement().loc["overall"]
    assert row["alpha"] == row["upper"] == 1 and row["lower"] < 0.8


def test_large_values_keep_their_last_digits():
    runs = study()
    moved = runs.assign(value=1e9 + runs["value"] / 1000).msa.agreement(
        metric="interval"
    )
    assert moved["alpha"].tolist() == approx(
        runs.msa.agreement(metric="interval")["alpha"].tolist(), abs=1e-4
    )


def test_bad_metrics():
    with pytest.raises(ValueError, match="metric must"):
        study().msa.agreement(metric="ratio")
    with pytest.raises(ValueError, match="ordered labels"):
        labelled(study()).msa.agreement(metric="ordinal")


def test_replicates_stay_within_a_block():
    runs = labelled(study(prompts=1, repeat=0))
    later = labelled(study(prompts=1, repeat=0, seed=1))
    table = in_blocks(runs, later).msa.agreement()
    assert table.loc["replicates", ["alpha", "pairs"]].tolist() == [1, 30 * 2 * 2]
    assert table.loc["overall", "alpha"] < 0.7


def test_ratings_show_the_ordinal_alpha_too():
    runs = study().assign(
        value=lambda runs: (2 * runs["value"] + 5).round().clip(1, 10)
    )
    table = runs.msa.agreement()
    assert table["alpha_ordinal"].equals(runs.msa.agreement(metric="ordinal")["alpha"])
    assert (table["alpha"] < table["alpha_ordinal_lower"]).all()
    assert (table["scale"] == "nominal").all()
    assert "alpha_ordinal" not in labelled(study()).msa.agreement()


@pytest.mark.parametrize("digits", [3, 0])
def test_continuous_numbers_default_to_the_interval_metric(digits):
    runs = study().assign(value=lambda runs: (20 * runs["value"]).round(digits))
    assert runs.msa.agreement().equals(runs.msa.agreement(metric="interval"))


def test_the_order_of_numeric_levels_is_used():
    runs = labelled(study(), ["1", "3", "2", "4"])
    swapped = runs.replace({"value": {"3": "2", "2": "3"}})
    ours = runs.msa.agreement(metric="ordinal", levels=[1, 3, 2, 4])
    assert ours.equals(swapped.msa.agreement(metric="ordinal"))
    assert not ours.equals(runs.msa.agreement(metric="ordinal"))
