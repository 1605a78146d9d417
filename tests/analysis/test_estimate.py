import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.analysis.studies import annotated, frame, real, study


def timid(items=2000, labelled=150, seed=0):
    """30% of the items are "yes", and the model misses six in ten of those."""
    rng = np.random.default_rng(seed)
    true = rng.random(items) < 0.3
    said = true[:, None, None] & (rng.random((items, 1, 3)) < 0.4)
    references = np.where(
        np.arange(items) < labelled, np.where(true, "yes", "no"), None
    )
    return frame(np.where(said, "yes", "no"), references)


def test_a_biased_share_is_corrected_and_narrower_than_the_references_alone():
    from scipy.stats import binomtest

    runs = timid()
    row = runs.msa.estimate().set_index("label").loc["yes"]
    assert row["model_only"] == approx(0.12, abs=0.02)
    assert row["lower"] < 0.3 < row["upper"]
    assert (row["labelled"], row["items"]) == (150, 2000)
    hits = (runs["reference"] == "yes").sum() // 3
    low, high = binomtest(hits, 150).proportion_ci(method="wilson")
    assert row["effective_n"] == approx(
        150 * ((high - low) / (row["upper"] - row["lower"])) ** 2, rel=0.1
    )
    assert row["effective_n"] > 250


def measured():
    runs = study(400, 1, 1, 1, repeat=0.5)
    runs["value"] = 2 * runs["value"] + 1
    return runs.assign(reference=runs["reference"].head(80))


def test_a_mean_is_the_regression_estimate():
    runs = measured()
    line = np.polyfit(runs["value"][:80], runs["reference"][:80], 1)
    row = runs.msa.estimate(numeric=True).iloc[0]
    assert row["estimate"] == approx(np.polyval(line, runs["value"].mean()))
    assert runs.msa.estimate().equals(runs.msa.estimate(numeric=True))
    # What ppi_py 0.2.3's ppi_mean_ci gives for this study.
    assert [row["lower"], row["upper"]] == approx([-0.1204, 0.1772], abs=0.02)


def test_ppi_py_itself():
    ppi = pytest.importorskip("ppi_py")
    true, said = measured()[["reference", "value"]].to_numpy().T
    ends = ppi.ppi_mean_ci(true[:80], said[:80], said[80:], alpha=0.05)
    assert np.ravel(ends) == approx([-0.1204, 0.1772], abs=1e-3)


def test_a_label_that_no_reference_has_is_not_ruled_out():
    runs = annotated(300, [1], labels=["no"] * 49 + ["yes"])
    runs["reference"] = runs["reference"].where(
        (runs["reference"] == "no") & (runs.index < 40)
    )
    row = runs.msa.estimate().set_index("label").loc["yes"]
    assert row["estimate"] == 0 and row["upper"] > 0.05


def test_items_without_a_value_still_count():
    runs = timid()
    runs.loc[runs["item_id"] % 5 == 0, "value"] = None
    row = runs.msa.estimate().iloc[1]
    assert row["lower"] < 0.3 < row["upper"] and row["items"] == 2000


@pytest.mark.parametrize(
    ("chosen", "what"),
    [
        (lambda yes: yes > 0, "share of answers"),
        (lambda yes: (yes > 0) & (yes < 1), "disagreement"),
    ],
)
def test_references_for_chosen_items_are_refused(chosen, what):
    runs = annotated(1000, [0.9], reps=3)
    yes = (runs["value"] == "yes").groupby(runs["item_id"]).transform("mean")
    runs["reference"] = runs["reference"].where(chosen(yes) & (runs["item_id"] < 300))
    with pytest.raises(ValueError, match=f"not a random sample: the {what}"):
        runs.msa.estimate()


def test_too_few_references():
    with pytest.raises(ValueError, match="too few references"):
        timid(labelled=5).msa.estimate()
    fields = pd.concat([timid().assign(field="a"), timid(labelled=0).assign(field="b")])
    table = fields.msa.estimate(by="field")
    assert table["estimate"].notna().tolist() == [True, True, False]
    assert "too few references" in table["note"].iloc[-1]


def test_a_real_model_that_hardly_ever_says_yes():
    runs = real("studies/primes_drift").query(
        "model_id == 'gpt-3.5-turbo' and block == 1"
    )
    runs = runs.assign(reference=runs["reference"].sample(100, random_state=0))
    row = runs.msa.estimate().set_index("label").loc["yes"]
    assert row["model_only"] < 0.05 and row["lower"] < 0.5 < row["upper"]


def test_more_replicates_of_the_labelled_items_are_no_sign_of_choosing():
    runs = annotated(600, skills=[0.8], reps=3)
    is_labelled = runs["item_id"] < 150
    runs["reference"] = runs["reference"].where(is_labelled)
    table = runs[is_labelled | (runs["rep"] == 1)].msa.estimate()
    assert (table["lower"] < 0.5).all() and (table["upper"] > 0.5).all()


def test_a_setup_that_answered_only_the_labelled_items_is_named():
    runs = annotated(600)
    is_labelled = runs["item_id"] < 150
    runs["reference"] = runs["reference"].where(is_labelled)
    with pytest.raises(ValueError, match="m1 / p answered 100% of the items with"):
        runs[is_labelled | (runs["model_id"] == "m0")].msa.estimate()
