import pytest

from tests.analysis.studies import (
    LABELS,
    annotated,
    frame,
    labelled,
    real,
    study,
    words,
)


def test_counts_equal_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    runs = labelled(study(missing=0.1))
    result = runs.msa.confusion(levels=LABELS)
    said = runs["value"].fillna("?").tolist()
    expected = metrics.confusion_matrix(
        runs["reference"].tolist(), said, labels=[*LABELS, "?"]
    )
    assert result.table.to_numpy().tolist() == expected[:3].tolist()
    assert list(result.table.columns) == [*LABELS, "(no value)"]
    assert "adds up the answers of 6 set-ups" in words(result)


def test_a_label_that_is_never_given_has_its_place():
    runs = frame([[["c"]]] * 6 + [[["b"]]] * 6, ["a"] * 2 + ["c"] * 4 + ["b"] * 6)
    result = runs.msa.confusion()
    assert result.table.to_numpy().tolist() == [[0, 0, 2], [0, 6, 0], [0, 0, 4]]
    assert "missed most is 'a', with a recall of 0.0%" in result.conclusion


def test_too_little_and_too_much():
    assert "can't be said" in annotated(3).msa.confusion().conclusion
    with pytest.raises(ValueError, match="up to 200 labels"):
        annotated(900, labels=range(300)).msa.confusion()


def test_real_ties():
    results = real("studies/judge_ties").msa.confusion(by="model_id")
    assert "missed most is 'tie', with a recall of 4.8%" in words(
        results["gpt-3.5-turbo"]
    )
