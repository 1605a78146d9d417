import pytest
from pytest import approx

from tests.analysis.studies import LABELS, annotated, answers, frame, real, study


def test_majority_tie_and_no_answer():
    table = answers(a=["low", "low", "mid"], b=["low", "high"], c=[None]).msa.consensus(
        levels=LABELS
    )
    assert table["consensus"].dropna().to_dict() == {0: "low"}
    assert table["tie"].tolist() == [False, True, False]
    assert table["share"][0] == approx(2 / 3)
    assert table["missing"].tolist() == [0, 0, 1]


def test_mean_and_sd_join_back_to_the_items():
    runs = study()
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


def test_a_model_with_more_replicates_does_not_outvote_the_others():
    runs = frame([[["1"] * 9, ["4"] * 9, ["4"] * 9]]).query(
        "model_id == 'm0' or rep == 1"
    )
    assert runs.msa.consensus()[["consensus", "share"]].values.tolist() == [
        ["4", 2 / 3]
    ]
    assert runs.msa.consensus(numeric=True)["mean"].item() == approx(3)
    assert runs.query("model_id != 'm2'").msa.consensus()["tie"].item()


def share_right(runs, method):
    table = runs.msa.consensus(method=method).set_index("item_id")
    truth = runs.groupby("item_id")["reference"].first()
    return (table["consensus"] == truth).sum() / len(truth)


def test_dawid_skene_follows_the_reliable_models():
    runs = annotated(500, (0.95, 0.9, 0.4, 0.4, 0.4), labels=LABELS)
    assert share_right(runs, "dawid_skene") > 0.92 > 0.85 > share_right(runs, "vote")


def crowd():
    runs = annotated(60, (0.9, 0.8, 0.7, 0.6, 0.5, 0.5), labels=list("abc"))
    return runs.sample(frac=0.9, random_state=0)


# What crowd-kit 1.4.2's DawidSkene(n_iter=100) gives for crowd(), item by item.
CROWD_KIT = "cbbaaaacccccbbccbbbcacbabcbacccabcabaabbabcabcbbabcbbbccbccb"


def test_dawid_skene_agrees_with_crowd_kits_answers():
    ours = crowd().msa.consensus(method="dawid_skene")["consensus"]
    assert (ours == list(CROWD_KIT)).mean() >= 0.95


def test_dawid_skene_agrees_with_crowd_kit_itself():
    aggregation = pytest.importorskip("crowdkit.aggregation")
    names = {"item_id": "task", "model_id": "worker", "value": "label"}
    theirs = aggregation.DawidSkene(n_iter=100).fit_predict(
        crowd().rename(columns=names)
    )
    assert "".join(theirs.sort_index()) == CROWD_KIT


def test_dawid_skene_on_real_judges():
    runs = real("studies/judge_pairs")
    assert share_right(runs, "vote") == approx(0.61, abs=0.01)
    assert share_right(runs, "dawid_skene") == approx(0.83, abs=0.01)


def test_dawid_skene_with_an_item_without_answers_or_one_setup():
    runs = annotated(20, (0.9, 0.9, 0.9))
    runs.loc[:2, "value"] = None
    assert runs.msa.consensus(method="dawid_skene")["consensus"].isna().sum() == 1
    one = annotated(20, [0.7], reps=3)
    assert one.msa.consensus(method="dawid_skene").equals(one.msa.consensus())


def test_bad_methods():
    with pytest.raises(ValueError, match="method must"):
        study().msa.consensus(method="mean")
    with pytest.raises(ValueError, match="is for labels"):
        study().msa.consensus(method="dawid_skene", numeric=True)
    with pytest.raises(ValueError, match="too many"):
        study().msa.consensus(method="dawid_skene")
