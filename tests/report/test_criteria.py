import sys

import numpy as np
import pandas as pd
import pytest

import msapandas as msa
from tests.analysis.studies import annotated, in_blocks, study, words
from tests.report.reading import labelled, receipts


@pytest.fixture
def gate(tmp_path):
    return lambda runs, require, **options: runs.msa.report(
        tmp_path / "gate.xlsx", require=require, **options
    )


def test_the_whole_interval_must_meet_it_for_every_setup(gate):
    runs = annotated(100, skills=(0.98, 0.85))
    weaker = runs.msa.accuracy().iloc[1]
    assert gate(runs, {"accuracy": weaker["accuracy_lower"]}).passed is True

    report = gate(runs, {"accuracy": weaker["accuracy_lower"] + 0.001})
    assert report.passed is False and not report
    assert report.checks["met"].tolist() == [True, False]
    figures = weaker[["accuracy", "accuracy_lower", "accuracy_upper"]].tolist()
    assert report.checks.loc[1, "value":"upper"].tolist() == figures


def test_every_block_and_label_counts(gate):
    runs = in_blocks(annotated(60, (1,)), annotated(60, (0.6,)))
    checks = gate(runs, {"accuracy": 0.8, "recall": 0.8}).checks
    assert checks["met"].tolist() == [True, False, True, True, False, False]
    assert checks["block"].tolist() == [1, 2, 1, 1, 2, 2]


def test_steady_setups_dont_hide_a_noisy_one(gate):
    runs = annotated(150, skills=(1, 1, 1, 1, 1, 0.85), reps=2).drop(
        columns="reference"
    )
    checks = gate(runs, {"alpha": 0.8, "pct_study_var": 45}).checks
    assert checks["model_id"][~checks["met"]].tolist() == ["m5", "m5"]
    assert checks["lower"][0] == runs.msa.agreement()["lower"]["overall"]


def test_steady_setups_must_also_agree_with_each_other(gate):
    runs = annotated(40, skills=(1, 0), reps=2)
    assert gate(runs, {"alpha": 0.5}).checks["met"].tolist() == [False, True, True]


def test_errors_are_bounded_from_above_and_bias_on_both_sides(gate):
    runs = study(40, 1, 1, 1, noise=0.05, repeat=0.05)
    require = {"mae": 0.5, "bias": 0.5, "spearman": 0.8}
    assert gate(runs, require, numeric=True).passed
    low = runs.assign(value=runs["value"] - 1)
    assert gate(low, require, numeric=True).checks["met"].tolist() == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("change", "require"),
    [
        (lambda runs: runs.drop(columns="reference"), {"accuracy": 0}),
        (lambda runs: runs.assign(reference=None), {"accuracy": 0}),
        (lambda runs: runs.query("model_id == 'm0'"), {"alpha": -1}),
        (lambda runs: runs.assign(value="no"), {"alpha": -1}),
        (lambda runs: runs, {"mae": 9}),
        (lambda runs: runs, {"alpha_ordinal": -1}),
        (lambda runs: runs.assign(value=None, response=None), {"accuracy": 0}),
    ],
)
def test_what_cant_be_assessed_is_not_met(gate, change, require):
    report = gate(change(annotated(20)), require)
    assert report.passed is False
    assert report.checks["note"].str.contains("can't be assessed").all()


def test_a_setup_that_never_answered_meets_nothing(gate):
    runs = annotated(40, skills=(1, 1, 1))
    runs["value"] = runs["value"].mask(runs["model_id"] == "m2")
    checks = gate(
        runs.assign(response=runs["value"]), {"accuracy": 0, "alpha": 0}
    ).checks
    assert checks["model_id"][~checks["met"]].tolist() == ["m2", "(all)", "m2"]


def test_references_that_were_picked_pass_nothing(gate):
    runs = annotated(200, skills=(1,))
    easy = runs.assign(reference=runs["reference"].where(runs["value"] == "yes"))
    report = gate(easy, {"accuracy": 0.5})
    assert not report.passed and "not a random sample" in report.notes[0]
    assert gate(easy.dropna(), {"accuracy": 0.5}).passed


def test_a_bound_holds_for_every_field_unless_it_names_some(gate):
    reference = {"shop": "true_shop", "total": "true_total"}
    checks = gate(receipts(), {"accuracy": 0.7}, reference=reference).checks
    assert dict(zip(checks["field"], checks["met"], strict=True)) == {
        "shop": True,
        "total": True,
        "why": False,
    }
    require = {"accuracy": {"shop": 0.8}, "mae": {"total": 1}}
    assert gate(receipts(), require, reference=reference).passed


def test_the_result_shows_the_verdict_and_the_file(gate):
    report = gate(labelled(), {"accuracy": 0.95})
    assert isinstance(report, msa.ReportResult)
    for shown in (words(report), report._repr_html_()):
        assert "Not passed" in shown and "accuracy at least 95%" in shown
        assert "fair / short" in shown and "gate.xlsx" in shown


def test_without_criteria_nothing_has_passed_or_failed(gate):
    report = gate(annotated(12), None)
    assert report.passed is None and report.checks.empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": {"acuracy": 0.8}}, "no criterion. Choose from accuracy"),
        ({"require": {"accuracy": 85}}, "from 0 to 1"),
        ({"require": {"accuracy": np.nan}}, "from 0 to 1"),
        ({"require": {"accuracy": {}}}, "from 0 to 1"),
        ({"require": {"accuracy": {"total": 0.8}}}, "field 'total'"),
        ({"require": 0.8}, "map each criterion"),
        ({"reference": "refrence"}, "Did you mean 'reference'"),
        ({"reference": {"a": "reference"}}, "several fields"),
        ({"reference": pd.Series(["no"])}, "got a Series"),
        ({"levels": ["no", "Yes!"]}, "lacks"),
        ({"numeric": True}, "needs numbers"),
        ({"numeric": "yes"}, "True or False"),
        ({"title": 3}, "title=3"),
        ({"path": "report.pdf"}, "ends in .html or .xlsx"),
    ],
)
def test_bad_arguments_write_nothing(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((ValueError, TypeError), match=message):
        annotated(12).msa.report(**{"path": "report.html"} | options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda runs: runs.assign(reference=runs["reference"].str[0]), "spelled"),
        (lambda runs: runs.assign(reference=runs["model_id"]), "several references"),
        (lambda runs: pd.concat([runs, runs]), "copies"),
        (lambda runs: runs.drop(columns="model_id"), "model_id"),
        (lambda runs: runs.rename(columns={"value": "response"}), "parse"),
        (lambda runs: runs.head(0), "no rows"),
    ],
)
def test_a_mistake_in_the_frame_raises(change, message, tmp_path):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    with pytest.raises(ValueError, match=message):
        change(annotated(20)).msa.report(path)
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("package", "suffix"),
    [("jinja2", "html"), ("matplotlib", "html"), ("xlsxwriter", "xlsx")],
)
def test_without_the_extra_the_error_says_how_to_get_it(
    package, suffix, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=r'pip install "msapandas\[report\]"'):
        annotated(12).msa.report(tmp_path / f"report.{suffix}")


@pytest.mark.parametrize(("failed", "passed"), [(4, True), (80, False)])
def test_many_items_with_no_answer_fail_a_criterion(gate, failed, passed):
    runs = annotated(200, skills=[1])
    fails = runs["item_id"] < failed
    runs["error"] = pd.Series("the model refused", runs.index).where(fails)
    report = gate(runs.assign(value=runs["value"].mask(fails)), {"accuracy": 0.9})
    assert report.passed == passed
    assert ("40% of the items have no answer" in words(report)) != passed


def test_a_pass_does_not_hide_drift_or_a_label_that_is_never_given(gate):
    runs = annotated(skills=[1])
    report = gate(in_blocks(runs, runs.assign(value="yes")), {"accuracy": 0.2})
    assert report.passed and "There is drift." in report.notes
    report = gate(runs.assign(value="yes"), {"accuracy": 0.2})
    assert "No answer is 'no'" in words(report)


def test_a_model_that_mostly_abstains_does_not_pass_on_the_rest(gate):
    runs = study(100, 1, 1, 2, noise=0)
    runs["value"] = runs["value"].where(runs.index < 40)
    report = gate(runs, {"mae": 1, "alpha": 0.5}, numeric=True)
    assert not report.checks["met"].any()
    assert "80% of the items have no value" in words(report)


def test_one_item_gives_no_verdict(gate):
    assert "too little for a verdict" in gate(annotated(1), None).conclusion
