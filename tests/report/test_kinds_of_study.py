import json

import numpy as np
import pandas as pd
import pytest

import msapandas as msa
from tests.analysis.studies import annotated, real, study
from tests.report.reading import (
    LABELS,
    billed,
    items,
    labelled,
    page,
    receipts,
    sheets,
    summary,
)

TRUTHS = {"shop": "true_shop", "total": "true_total"}


@pytest.mark.parametrize("numeric", [True, False])
def test_measurements_are_scored_by_their_error(numeric, tmp_path):
    runs = study(20, 1, 2, 2)
    book = sheets(runs, tmp_path, numeric=numeric)
    expected = runs.msa.accuracy(numeric=True)["mae"]
    assert np.allclose(book["Error and bias"]["mae"].astype(float), expected)
    assert "Averaging" in book and "Confusion" not in book


def test_free_text_in_a_frame_of_four_columns(tmp_path):
    runs = study(30, 1, 1, 2)[["item_id", "prompt_id", "model_id", "value"]]
    runs["value"] = [f"Summary {row // 2} {row % 3 == 0}" for row in range(60)]
    before = runs.copy()
    found = page(runs, tmp_path)
    assert "agree only if their text is the same" in found.text
    for reason in ["no references", "open-ended", "no column 'prompt'", "known cost"]:
        assert reason in found.unassessed
    pd.testing.assert_frame_equal(runs, before)


def test_a_few_references_give_an_estimate(tmp_path):
    runs = annotated(100)
    runs["reference"] = runs["reference"].where(runs["item_id"] < 30)
    table = sheets(runs, tmp_path)["Estimate"]
    assert np.allclose(table["estimate"].astype(float), runs.msa.estimate()["estimate"])


def test_blocks_are_checked_for_drift_from_the_first(tmp_path):
    first = annotated(30, (1,)).assign(block="week 9")
    found = page(
        pd.concat([first.assign(block="week 10", value="no"), first]), tmp_path
    )
    assert "There is drift since block week 9" in found.text


def test_a_half_finished_run_says_so_first(tmp_path):
    runs = labelled()
    runs.loc[48:, ["timestamp", "response", "value", "meta"]] = pd.NA
    runs.loc[48:50, "error"] = "CallFailed: HTTP 500: down"
    verdict = page(runs, tmp_path).part("Verdict", "Best accuracy")
    assert "45 of 96 calls are still pending" in verdict
    assert "3 of 96 calls failed" in verdict


def test_a_design_with_no_answers_shows_what_is_planned(tmp_path):
    turns = [
        {"role": "user", "content": "First {item_id}"},
        {"role": "assistant", "content": "low"},
        {"role": "user", "content": "{text}"},
    ]
    design = items().msa.design({"few": turns}, "m", system="Be brief.")
    found = page(design, tmp_path, levels=LABELS)
    assert "There is no verdict. No call has been answered." in found.text
    assert "system Be brief. user First i00 assistant low user The text" in found.text
    assert len(sheets(design, tmp_path)["Answers"]) == 72
    options = {"reference": {"rating": "reference"}, "levels": {"rating": LABELS}}
    assert "Fields rating" in page(design, tmp_path, **options).text


@pytest.mark.parametrize("suffix", ["html", "xlsx"])
def test_it_says_if_any_answer_is_the_mocks(suffix, tmp_path):
    mock = msa.backend_mock(pd.Series(0.0, items(2)["item_id"]), LABELS, [-1, 1])
    design = items(2).msa.design("{text}", ["fake", "real"], reps=1)
    backends = {"fake": mock, "real": lambda prompt, model, row: "mid"}
    runs = design.msa.run(backends, msa.parse_choice(LABELS), verbose=False)
    if suffix == "html":
        text = page(runs.msa.tidy(), tmp_path, levels=LABELS).text[:200]
    else:
        text = summary(sheets(runs, tmp_path, levels=LABELS))[:300]
    assert "2 of the 4 answers are simulated: the mock gave them" in text


def test_a_store_and_a_tidy_frame_give_the_same_figures(tmp_path):
    runs = labelled(store=tmp_path / "runs.parquet").drop(columns="reference")
    expected = sheets(runs, tmp_path)
    for frame in (msa.read_runs(tmp_path / "runs.parquet"), runs.msa.tidy()):
        book = sheets(frame, tmp_path)
        for name in ("Calls", "Models", "Agreement", "Answers"):
            pd.testing.assert_frame_equal(book[name], expected[name])


def test_a_cost_that_is_partly_known_says_so(tmp_path):
    runs = labelled()
    runs["meta"] = runs["meta"].where(runs["model_id"] == "good")
    assert "$0.48 for the 48 calls with a known cost" in summary(sheets(runs, tmp_path))


def test_factors_and_rotation_are_found_in_a_store(tmp_path):
    pairs = pd.DataFrame({"x": range(12), "y": range(20, 32), "reference": "B"})
    design = pairs.msa.design(
        "{x} {y} {tone}",
        "m",
        vary={"tone": ["Well, a=b.", "Go."]},
        rotate={"A": "x", "B": "y"},
        reps=1,
    )
    store = tmp_path / "runs.parquet"
    runs = design.msa.run(lambda *_: billed("A"), store=store, verbose=False)
    book = sheets(msa.read_runs(store), tmp_path)
    assert book["Position"]["fair"].tolist() == [False]
    assert set(book["Effects"]["level"]) == {"0", "1", "Well, a=b.", "Go."}
    # The orders are not rivals, and an item reads as in the first.
    book = sheets(runs, tmp_path)
    assert book["Comparison"]["score"].tolist() == [0.5, 0.5]
    assert book["Items"]["text"][0].startswith("0 20")


def test_a_screened_design_is_read_by_its_factors(tmp_path):
    rules = {f"rule{n}": {"off": "", "on": f"Rule {n}. "} for n in range(9)}
    template = "".join("{" + name + "}" for name in rules) + "{text}"
    design = items(12).msa.design(template, "m", vary=rules, screen=True, reps=1)
    runs = design.msa.run(
        lambda prompt, model, row: row["reference"] if "Rule 3" in prompt else "mid",
        verbose=False,
    )
    found = page(runs, tmp_path)
    assert "The accuracy depends on rule3." in found.text
    assert "The accuracy of m is 66.7%" in found.text
    assert all(f"Rule {n}." in found.part("Prompts", "Findings") for n in range(9))


def test_each_field_is_assessed_and_each_call_is_paid_once(tmp_path):
    found = page(receipts(), tmp_path, reference=TRUTHS)
    assert "The accuracy runs from 95.8% for total to 100.0% for shop." in found.text
    assert "Cost $0.48" in found.text and "Calls 48 answered" in found.text
    assert "(why) There are no references" in found.unassessed


def test_the_ways_to_give_fields_their_references_agree(tmp_path):
    runs = receipts()
    objects = runs[list(TRUTHS.values())].set_axis(list(TRUTHS), axis="columns")
    expected = sheets(runs, tmp_path, reference=TRUTHS)
    for frame, options in [
        (runs.join(objects.add_prefix("reference_")), {}),
        (runs.assign(reference=list(map(json.dumps, objects.to_dict("records")))), {}),
        (runs.msa.fields(TRUTHS).sample(frac=1, random_state=0), {}),
    ]:
        book = sheets(frame, tmp_path, **options)
        for name in ("Calls", "Accuracy", "Answers"):
            pd.testing.assert_frame_equal(book[name], expected[name])


def test_fields_are_read_each_in_its_own_way(tmp_path):
    runs = receipts()
    options = {"levels": {"shop": ["Spar", "Aldi"]}, "reference": TRUTHS}
    book = sheets(runs, tmp_path, numeric=True, **options)
    assert book["Labels"]["label"].tolist() == ["Spar", "Aldi"]
    assert book["Error and bias"]["field"].tolist() == ["total"]
    with pytest.raises(ValueError, match="In the field 'shop'"):
        sheets(
            runs.assign(true_shop=runs["true_shop"].str[0]), tmp_path, reference=TRUTHS
        )
    with pytest.raises(ValueError, match="Did you mean 'shop'"):
        sheets(runs, tmp_path, levels={"shops": LABELS})


def test_references_for_an_unknown_field_are_not_passed_over(tmp_path):
    runs = receipts().rename(columns={"true_shop": "reference"})
    assert "were not used" in runs.msa.report(tmp_path / "a.xlsx").notes[0]


def test_real_drift(tmp_path):
    report = real("studies/primes_drift").msa.report(tmp_path / "a.xlsx")
    assert "from 51.1% to 84.0%" in report.conclusion
    assert "There is drift." in report.conclusion
