"""What counts as the same answer, and which references are refused."""

import io
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.analysis.studies import annotated, answers, frame, study

SENTIMENTS = ("positive", "negative", "neutral")
SAME = [
    (13.1, "13.10"),
    ("4", "4.0"),
    ("-0", 0),
    ("007", 7),
    ("true", True),
    ("Positive", "positive"),
    ("New  York ", "new york"),
    ("cafe\u0301", "CAFÉ"),
    ('["a", "b"]', '["B","a"]'),
    ('["a", "b"]', "['b', 'a']"),
    ("[1, 2.0]", np.array([2, 1])),
    ('{"a": 1, "b": [1, 2]}', {"b": [2, 1], "a": "1.0", "c": None}),
    ("2018-12-25", pd.Timestamp("2018-12-25")),
    ("2018-12-25", date(2018, 12, 25)),
]
DIFFERENT = [
    ("12345678901234567890", "12345678901234567891"),
    ("1_2", "12"),
    ('["a", "a", "b"]', '["a", "b"]'),
    ('{"a": 1, "b": 2}', '{"a": 2, "b": 1}'),
    ("[]", "{}"),
    ("[" * 5000 + "]" * 5000, "[oops]"),
]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [(*pair, True) for pair in SAME] + [(*pair, False) for pair in DIFFERENT],
    ids=lambda value: repr(value)[:20],
)
def test_every_statistic_agrees_on_what_is_the_same(one, other, same):
    runs = answers(a=[one, other], b=["x", "x"], c=["y", "y"])
    assert (runs.msa.agreement().loc["overall", "agreement"] == 1) == same
    assert runs.msa.consensus()["tie"][0] != same
    assert (runs.msa.gauge_rr().pct_study_var == 0) == same
    marked = answers(a=[one], b=["x"], c=["y"])
    marked["reference"] = pd.Series([other, "x", "y"], dtype=object)
    assert (marked.msa.accuracy()["accuracy"].item() == 1) == same


def test_float32_references():
    runs = answers(a=["13.1"], b=["0.7"]).assign(reference=np.float32([13.1, 0.7]))
    assert runs.msa.accuracy()["accuracy"].item() == 1


def test_levels_tell_spellings_apart():
    runs = answers(a=["1.1", "1.10"], b=["CO", "Co"])
    table = runs.msa.agreement(levels=["1.1", "1.10", "CO", "Co"])
    assert table.loc["overall", "agreement"] == 0


def test_a_label_is_shown_as_levels_or_most_answers_spell_it():
    runs = answers(a=["yes", "Yes", "Yes"])
    assert runs.msa.consensus()["consensus"].item() == "Yes"
    assert runs.msa.consensus(levels=["NO", "YES"])["consensus"].item() == "YES"


@pytest.mark.parametrize(
    "renamed", [{"positive": "pos", "negative": "neg"}, {"neutral": "0"}]
)
@pytest.mark.parametrize("skill", [0.5, 1])
def test_references_in_another_spelling_raise(renamed, skill):
    runs = annotated(30, [skill], labels=SENTIMENTS)
    with pytest.raises(ValueError, match="spelled like") as caught:
        runs.replace({"reference": renamed}).msa.accuracy()
    assert all(
        repr(name) in str(caught.value) for name in [*renamed, *renamed.values()]
    )


def test_strays_that_are_no_misspelling_are_wrong_answers():
    names = [f"Shop {i}" for i in range(20)]
    misread = frame([[[name + "x" * (i % 2)]] for i, name in enumerate(names)], names)
    assert misread.msa.accuracy()["accuracy"].item() == 0.5

    said = ["a"] * 20 + ["b"] * 19 + ["junk"]
    never_c = frame([[[label]] for label in said], ["c"] * 2 + ["a"] * 18 + ["b"] * 20)
    assert never_c.msa.accuracy()["accuracy"].item() == approx(37 / 40)


def test_a_group_that_lacks_a_label_is_no_misspelling():
    runs = frame([[["a"]]] * 10 + [[["b"]]] * 10, ["b"] * 10 + ["a"] * 10)
    assert runs.msa.accuracy(by="reference")["accuracy"].tolist() == [0, 0]


@pytest.mark.parametrize("levels", [None, ["None", "Mild", "Severe"]])
def test_a_label_that_read_csv_lost_is_named(levels):
    runs = annotated(30, labels=("None", "Mild", "Severe"))
    text = runs[["reference"]].to_csv()
    lost = runs.assign(reference=pd.read_csv(io.StringIO(text))["reference"])
    with pytest.raises(ValueError, match=r"'None'.*keep_default_na=False"):
        lost.msa.accuracy(levels=levels)
    really_absent = lost.fillna({"reference": ""}).msa.accuracy(levels=levels)
    assert really_absent["no_reference"].sum() == lost["reference"].isna().sum()


def test_a_blank_reference_is_none_and_a_reference_belongs_to_its_item():
    runs = answers(a="yy", b="nn", c="yy").assign(
        reference=["y", None, "n", "n", "", " "]
    )
    row = runs.msa.accuracy().iloc[0]
    assert row[["accuracy", "answers", "no_reference"]].tolist() == [1, 4, 2]


@pytest.mark.parametrize("numeric", [False, True])
def test_two_references_for_one_item_raise(numeric):
    runs = answers(a="11", b="22").assign(reference=[1, 1, 2, 1])
    with pytest.raises(ValueError, match="'b' has several references"):
        runs.msa.accuracy(numeric=numeric)


def test_ratings_against_their_mean_need_numeric():
    runs = study().assign(value=lambda runs: (runs["value"] + 3).round().clip(1, 5))
    runs["reference"] = (3 * runs["reference"] + 9).round() / 3
    with pytest.raises(ValueError, match="numeric=True"):
        runs.msa.accuracy()
    assert (runs.msa.accuracy(numeric=True, levels=range(1, 6))["mae"] < 1).all()


def test_a_csv_read_with_blanks_gives_the_same(tmp_path):
    runs = annotated(20, reps=2).assign(response="text", error=None, meta=None)
    runs.loc[:3, "value"] = None
    runs.loc[:1, ["response", "error"]] = [[None, "Timeout"], [None, None]]
    runs.to_csv(tmp_path / "runs.csv", index=False)
    blanks = pd.read_csv(tmp_path / "runs.csv", keep_default_na=False)
    for method in ("summary", "accuracy", "agreement", "consensus"):
        ours, expected = (getattr(one.msa, method)() for one in (blanks, runs))
        pd.testing.assert_frame_equal(ours, expected, check_dtype=False)
    assert blanks.msa.summary()[["pending", "errors", "unparsed"]].sum().tolist() == [
        1,
        1,
        2,
    ]
