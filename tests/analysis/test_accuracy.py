import pandas as pd
import pytest
from pytest import approx

from tests.analysis.studies import LABELS, answers, labelled, study


@pytest.mark.parametrize("levels", [None, LABELS])
def test_accuracy_and_kappa_equal_scikit_learn(levels):
    metrics = pytest.importorskip("sklearn.metrics")
    runs = labelled(study(missing=0.2))
    table = runs.msa.accuracy(levels=levels).set_index(["model_id", "prompt_id"])
    for setup, rows in runs.dropna().groupby(["model_id", "prompt_id"]):
        row, pair = (
            table.loc[setup],
            (rows["value"].tolist(), rows["reference"].tolist()),
        )
        assert row["accuracy"] == approx(metrics.accuracy_score(*pair))
        assert row["kappa"] == approx(metrics.cohen_kappa_score(*pair))
        assert row["kappa_lower"] < row["kappa"] < row["kappa_upper"]
        assert row["missing"] == 60 - len(rows)


def test_bias_and_mean_absolute_error():
    row = (
        answers(a=["1", "3"], b=["5"], c=["0", None])
        .assign(truth=2)
        .msa.accuracy("truth", numeric=True)
        .iloc[0]
    )
    assert row[["bias", "mae", "answers", "missing"]].tolist() == [0.25, 1.75, 4, 1]


def test_the_item_is_the_unit():
    runs = labelled(study(reps=1))
    ends = ["accuracy_lower", "accuracy_upper", "kappa_lower", "kappa_upper"]
    repeated = pd.concat([runs] * 10).msa.accuracy()
    pd.testing.assert_frame_equal(repeated[ends], runs.msa.accuracy()[ends], atol=0.01)


@pytest.mark.parametrize(
    ("values", "known"),
    [(["1", "2.0"], [1.0, 2.0]), (["true", "false"], [True, False])],
)
def test_text_matches_typed_references(values, known):
    assert (
        answers(a=values[:1], b=values[1:])
        .assign(reference=known)
        .msa.accuracy()["accuracy"]
        .item()
        == 1
    )


def test_a_model_without_answers_keeps_its_row():
    runs = labelled(study(prompts=1))
    table = runs.assign(
        value=runs["value"].mask(runs["model_id"] == "m1")
    ).msa.accuracy()
    assert table["accuracy"].isna().tolist() == [False, True]
    assert table["missing"].tolist() == [0, 60]


def test_bad_references():
    runs = labelled(study())
    with pytest.raises(ValueError, match="reference must name"):
        runs.msa.accuracy("gold")
    with pytest.raises(ValueError, match="spelled like"):
        runs.assign(reference=runs["reference"].str.upper()).msa.accuracy()
