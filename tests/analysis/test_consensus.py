import pytest
from pytest import approx

from tests.analysis.studies import LABELS, answers, study


def test_majority_tie_and_no_answer():
    table = answers(a=["low", "low", "mid"], b=["low", "high"], c=[None]).msa.consensus(
        levels=LABELS
    )
    assert table["consensus"].dropna().to_dict() == {0: "low"}
    assert table["tie"].tolist() == [False, True, False]
    assert table["share"][0] == approx(2 / 3)
    assert table["missing"].tolist() == [0, 0, 1]


def test_mean_and_sd_join_back_to_the_items():
    runs = study(missing=0.1)
    expected = runs.groupby("item_id", as_index=False)["value"].agg(["mean", "std"])
    joined = expected.merge(
        runs.msa.consensus(numeric=True), on="item_id", validate="1:1"
    )
    assert joined["mean_y"].tolist() == approx(expected["mean"].tolist())
    assert joined["sd"].tolist() == approx(expected["std"].tolist())


def test_spellings_of_one_number_vote_together():
    assert answers(a=["4", "4.0", "5"]).msa.consensus()["share"].item() == approx(2 / 3)


def test_levels_keep_codes_apart_that_look_like_one_number():
    table = answers(a=["250"], b=["250.0"]).msa.consensus(levels=["250", "250.0"])
    assert table["consensus"].tolist() == ["250", "250.0"]


def test_words_are_not_numbers():
    with pytest.raises(ValueError, match="'many'"):
        answers(a=["4", "many"]).msa.consensus(numeric=True)
