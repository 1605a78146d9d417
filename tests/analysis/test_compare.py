import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from msapandas.analysis import CompareResult
from tests.analysis.studies import annotated, frame, in_blocks, real, study, words


def priced(runs, **dollars):
    metas = {
        name: json.dumps({"usage": {"cost": cost}}) for name, cost in dollars.items()
    }
    return runs.assign(meta=runs["model_id"].map(metas))


def test_a_clear_winner_is_named_with_its_lead():
    runs = annotated(200, (0.7, 0.92, 0.6))
    result = runs.msa.compare()
    assert isinstance(result, CompareResult)
    assert result.table["model_id"].tolist() == ["m1", "m0", "m2"]
    assert result.best == ["m1 / p"] and result.cheapest == "m1 / p"
    accuracy = runs.msa.accuracy().set_index("model_id").loc[["m1", "m0", "m2"]]
    figures = accuracy[["accuracy", "accuracy_lower", "accuracy_upper"]].to_numpy()
    assert result.table[["score", "lower", "upper"]].to_numpy() == approx(figures)

    pair = result.pairs.iloc[0]
    assert (pair["a"], pair["b"]) == ("m1 / p", "m0 / p")
    assert pair["difference"] == approx(figures[0, 0] - figures[1, 0])
    lead = "{:.1f} points (95% interval {:.1f} to {:.1f})".format(
        *100 * pair[["difference", "lower", "upper"]]
    )
    assert f"leads m0 / p by {lead}, and is clearly the best" in words(result)


def test_the_p_value_of_two_setups_is_that_of_the_sign_test():
    right = [[1, 0]] * 15 + [[0, 1]] * 6 + [[1, 1]] * 20
    runs = frame(np.array(right)[..., None], [1] * 41)
    result = runs.msa.compare(levels=[0, 1])
    assert result.pairs["p_adjusted"].item() == approx(0.078, abs=0.02)
    assert "not settled" in result.conclusion


def test_the_cheapest_of_the_best_is_named():
    runs = annotated(60, (0.9, 0.9, 0.5), reps=2)
    # More replicates make no set-up dearer.
    runs = priced(runs, m0=0.002, m1=0.0015, m2=0.0001).query(
        "rep == 1 or model_id == 'm1'"
    )
    result = runs.msa.compare("model_id")
    assert sorted(result.best) == ["m0", "m1"] and result.cheapest == "m1"
    assert "cheapest is m1, at $1.5 for 1,000 calls" in words(result)
    assert runs.drop(columns="meta").msa.compare().cheapest is None


def test_a_setup_with_hardly_any_answers_is_not_recommended():
    runs = priced(annotated(60, (0.9, 0.9, 1)), m0=2, m1=3, m2=1)
    result = runs.query("model_id != 'm2' or item_id < 3").msa.compare("model_id")
    assert result.cheapest == "m0" and result.table["model_id"].iloc[-1] == "m2"
    assert "Nothing is known about m2" in words(result)


def test_easy_items_do_not_win():
    errors = np.where(np.arange(100) < 50, 0.1, 3)[:, None] * [1, 1.2]
    runs = frame(errors[..., None], np.zeros(100))
    skipped = (runs["model_id"] == "m1") & (runs["item_id"] >= 50)
    result = runs.assign(value=runs["value"].mask(skipped)).msa.compare(numeric=True)
    assert result.best == ["m0 / p"]
    assert result.table["score"].tolist() == approx([1.55, 0.12])
    assert result.pairs[["difference", "items"]].iloc[0].tolist() == approx([-0.02, 50])


def test_with_no_reference_the_means_are_compared():
    scores = study(40, 1, 1, 2, noise=0).drop(columns="reference")
    better = scores.assign(value=scores["value"] + 0.5, writer="new")
    result = pd.concat([scores.assign(writer="old"), better]).msa.compare(
        "writer", reference=None
    )
    assert result.best == ["new"] and result.pairs["difference"].item() == approx(0.5)
    with pytest.raises(ValueError, match="have no mean"):
        annotated(labels=list("abc")).msa.compare(reference=None)


def test_equal_setups_are_rarely_told_apart():
    alarms = [
        annotated(20, [0.7] * 4, reps=2, seed=seed)
        .msa.compare()
        .pairs["p_adjusted"]
        .min()
        for seed in range(60)
    ]
    assert np.mean(np.array(alarms) <= 0.05) <= 0.1


def test_identical_setups_have_an_interval_of_some_width():
    runs = annotated(30, [0.8])
    pair = pd.concat([runs, runs.assign(model_id="twin")]).msa.compare().pairs.iloc[0]
    assert pair["p_adjusted"] == 1 and pair["lower"] < -0.05 and pair["upper"] > 0.05


@pytest.mark.parametrize(
    ("runs", "sentence"),
    [
        (annotated(5, (1, 0)), "too few items"),
        (annotated(50, [0.9]), "only one set-up"),
        (annotated(50).assign(reference=None), "No row has what it takes"),
    ],
)
def test_too_little_data(runs, sentence):
    result = runs.msa.compare()
    assert sentence in result.conclusion and result.conclusion.count(".") == 1
    assert result.table["best"].all() and result.cheapest is None


def test_hundreds_of_setups_are_refused():
    with pytest.raises(ValueError, match="300 set-ups are too many"):
        annotated(3, [0.5] * 300).msa.compare()


def test_a_winner_that_changes_between_blocks_is_no_winner():
    result = real("studies/primes_drift").msa.compare("model_id")
    assert "depends on the block" in result.conclusion
    assert "beaten by gpt-3.5-turbo in block 2" in result.conclusion
    assert len(result.best) == 2
    steady = in_blocks(annotated(skills=(1, 0.7)), annotated(skills=(1, 0.6)))
    assert "clearly the best" in steady.msa.compare().conclusion


def test_real_judges():
    table = real("studies/judge_pairs").msa.compare().table
    assert table["score"][0] == approx(0.87, abs=0.005)
    assert set(table.query("best")["model_id"]) == {"GPT-4"}
