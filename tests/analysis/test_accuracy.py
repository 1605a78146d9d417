import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.analysis.studies import (
    LABELS,
    annotated,
    answers,
    frame,
    labelled,
    real,
    study,
)

metrics = pytest.importorskip("sklearn.metrics")


@pytest.mark.parametrize("levels", [None, LABELS])
def test_figures_equal_scikit_learn(levels):
    runs = labelled(study(missing=0.2))
    table = runs.msa.accuracy(levels=levels).set_index(["model_id", "prompt_id"])
    for setup, rows in runs.groupby(["model_id", "prompt_id"]):
        true, said = rows["reference"].tolist(), rows["value"].fillna("?").tolist()
        read = rows.dropna()
        expected = {
            "accuracy": metrics.accuracy_score(true, said),
            "accuracy_of_read": (read["value"] == read["reference"]).mean(),
            "kappa": metrics.cohen_kappa_score(true, said),
            "macro_f1": metrics.f1_score(true, said, labels=LABELS, average="macro"),
        }
        row = table.loc[setup]
        for name, value in expected.items():
            assert row[name] == approx(value)
            assert row[f"{name}_lower"] < value < row[f"{name}_upper"]
        assert row["baseline"] == rows["reference"].value_counts().max() / 60
        assert row["missing"] == row["unparsed"] == 60 - len(read)


def test_ordered_answers_get_spearman_and_weighted_kappa():
    from scipy.stats import spearmanr

    runs = labelled(study(100, 1, 1))
    said, true = (runs[name].map(LABELS.index) for name in ("value", "reference"))
    row = runs.msa.accuracy(levels=LABELS).iloc[0]
    assert row["spearman"] == approx(spearmanr(said, true).statistic)
    kappa = metrics.cohen_kappa_score(said, true, weights="quadratic")
    assert row["weighted_kappa"] == approx(kappa)
    assert row["weighted_kappa_lower"] < kappa < row["weighted_kappa_upper"]
    assert "spearman" not in runs.msa.accuracy()


def test_per_label_equals_scikit_learn():
    runs = labelled(study(prompts=1, missing=0.1))
    table = runs.msa.accuracy(levels=LABELS, per_label=True)
    for model, rows in runs.groupby("model_id"):
        ours = table[table["model_id"] == model]
        expected = metrics.precision_recall_fscore_support(
            rows["reference"].tolist(),
            rows["value"].fillna("?").tolist(),
            labels=LABELS,
            average=None,
        )
        assert list(ours["label"]) == ["low", "mid", "high"]
        figures = ours[["precision", "recall", "f1", "support"]].to_numpy()
        np.testing.assert_allclose(figures.T, expected)
        assert (ours["f1_lower"] < ours["f1"]).all()


def test_a_label_that_is_never_given_has_no_precision_and_an_unsure_recall():
    runs = frame([[["no"]]] * 40, ["yes"] * 3 + ["no"] * 37)
    row = runs.msa.accuracy(per_label=True).set_index("label").loc["yes"]
    assert np.isnan(row["precision"])
    assert row["recall"] == row["recall_lower"] == 0 and row["recall_upper"] > 0.4


def test_open_answers_get_a_macro_f1_but_no_row_for_each_label():
    names = [f"name {i}" for i in range(300)]
    runs = frame([[[name]] for name in names], names)
    assert runs.msa.accuracy()["macro_f1"].item() == 1
    with pytest.raises(ValueError, match="up to 200 labels"):
        runs.msa.accuracy(per_label=True)


def test_bias_and_mean_absolute_error():
    runs = answers(a=["1", "3"], b=["5"], c=["0", None]).assign(truth=2)
    row = runs.msa.accuracy("truth", numeric=True).iloc[0]
    assert row[["bias", "mae", "answers", "missing"]].tolist() == [0.25, 1.75, 4, 1]
    assert row["scale"] == "interval"


def test_the_item_is_the_unit():
    runs = labelled(study(reps=1)).drop(columns="rep")
    ends = ["accuracy_lower", "accuracy_upper", "kappa_lower", "kappa_upper"]
    repeated = pd.concat([runs] * 10).msa.accuracy()
    pd.testing.assert_frame_equal(repeated[ends], runs.msa.accuracy()[ends], atol=0.01)


def test_a_model_that_skips_hard_items_does_not_come_first():
    runs = annotated(200, skills=(0.7, 0.84))
    is_hard = (runs["model_id"] == "m0") & (runs["value"] != runs["reference"])
    table = runs.assign(value=runs["value"].mask(is_hard)).msa.accuracy()
    assert table["accuracy_of_read"][0] == 1
    assert table["accuracy"][0] == approx(1 - is_hard.sum() / 200)
    assert table["accuracy"][0] < table["accuracy"][1]


def test_pending_and_error_rows_count_in_neither():
    runs = frame(
        [[["y"]], [["n"]], [[None]], [[None]], [[None]]], list("yyynn")
    ).assign(
        response=["y", "n", "hmm", None, None], error=[None, None, None, "Boom", None]
    )
    row = runs.msa.accuracy().iloc[0]
    assert (row["accuracy"], row["accuracy_of_read"]) == approx((1 / 3, 1 / 2))
    assert row[["items", "unparsed", "missing"]].tolist() == [3, 1, 3]


def test_a_model_without_answers_keeps_its_row():
    runs = labelled(study(prompts=1))
    failed = runs["model_id"] == "m1"
    runs = runs.assign(
        value=runs["value"].mask(failed), error=np.where(failed, "!", "")
    )
    table = runs.msa.accuracy()
    assert table["accuracy"].isna().tolist() == [False, True]
    assert table["missing"].tolist() == [0, 60]
    assert runs.msa.accuracy(per_label=True)["support"].tolist()[3:] == [0, 0, 0]


def test_each_block_gets_a_row():
    table = real("studies/primes_drift").msa.accuracy().query("model_id == 'gpt-4'")
    assert table.set_index("block")["accuracy"].to_dict() == approx({1: 0.84, 2: 0.511})


def test_real_ties_are_shown_to_be_missed():
    table = real("studies/judge_ties").msa.accuracy(per_label=True)
    ties = table.query("model_id == 'gpt-3.5-turbo' and label == 'tie'")
    assert ties["recall_upper"].item() < 0.12


def test_bad_arguments():
    runs = study()
    with pytest.raises(ValueError, match="reference must name"):
        runs.msa.accuracy("gold")
    with pytest.raises(ValueError, match="Leave one out"):
        runs.msa.accuracy(numeric=True, per_label=True)
