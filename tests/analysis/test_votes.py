import json
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from tests.analysis.studies import annotated, frame, real


def chances(ballots):
    """Of each of three labels winning, with abstentions left out and ties split."""
    counts = (np.array(ballots)[:, None] == np.arange(3)).sum(axis=0)
    leads = (counts == counts.max()) & (counts > 0)
    return leads / max(leads.sum(), 1)


@pytest.mark.parametrize("calls", [1, 2, 3])
def test_inside_the_replicates_it_is_the_mean_over_all_subsets(calls):
    runs = annotated(30, [0.6], reps=6, labels=[0, 1, 2])
    runs.loc[::7, "value"] = None
    subsets = list(combinations(range(6), calls))
    right, repeated = [], []
    for _, rows in runs.groupby("item_id"):
        wins = {s: chances(rows["value"].to_numpy()[list(s)]) for s in subsets}
        right += [wins[s][rows["reference"].iloc[0]] for s in subsets]
        repeated += [
            wins[s] @ wins[t] for s, t in combinations(subsets, 2) if not {*s} & {*t}
        ]
    row = runs.msa.plan_vote(calls, reference="reference").iloc[0]
    assert row["accuracy"] == approx(np.mean(right), abs=0.006)
    assert row["stability"] == approx(np.mean(repeated), abs=0.006)
    assert row["accuracy_lower"] < row["accuracy"] and not row["extrapolated"]


def test_beyond_the_replicates_it_predicts_real_votes():
    rng = np.random.default_rng(0)
    skill = rng.beta(2, 1, 3000)
    runs = frame((rng.random((3000, 1, 3)) < skill[:, None, None]) * 1, [1] * 3000)
    row = runs.msa.plan_vote(9, reference="reference", levels=[0, 1]).iloc[0]
    first, second = rng.binomial(9, skill, (2, 20, 3000)) > 4
    assert row["accuracy"] == approx(first.mean(), abs=0.02)
    assert row["stability"] == approx((first == second).mean(), abs=0.02)
    assert row["extrapolated"] and np.isnan(row["accuracy_lower"])


def test_a_vote_across_setups_calls_each_once_whatever_its_replicates():
    runs = frame([[["y"] * 8, ["n"] * 8, ["n"] * 8]] * 10, ["y"] * 10)
    runs = runs.query("model_id == 'm0' or rep <= 2")
    cost = {"m0": 1, "m1": 2, "m2": 6}
    meta = runs["model_id"].map(
        lambda name: json.dumps({"usage": {"cost": cost[name]}})
    )
    table = runs.assign(meta=meta).msa.plan_vote(
        (1, 3), reference="reference", levels=["y", "n"]
    )
    assert table["model_id"].unique().tolist() == ["m0", "m1", "m2", "(all)"]
    assert table["accuracy"].tolist() == approx([1, 1, 0, 0, 0, 0, 1 / 3, 0])
    assert table["cost"].tolist() == [1, 3, 2, 6, 6, 18, 3, 9]
    assert (table["stability"] == 1).all()


def test_without_replicates_it_says_what_it_cannot_tell():
    table = annotated(skills=[0.8]).msa.plan_vote(reference="reference")
    assert table["accuracy"].notna().tolist() == [True, False, False]
    assert (
        table["stability"].isna().all()
        and table["note"].str.contains("replicates").all()
    )


def test_without_references_there_is_stability_alone():
    table = annotated(skills=[0.8], reps=4).msa.plan_vote()
    assert table["accuracy"].isna().all() and table["stability"].is_monotonic_increasing


@pytest.mark.parametrize("calls", [0, 1.5, [], "3", 1000, range(1, 10**9)])
def test_bad_calls(calls):
    with pytest.raises(ValueError, match="whole numbers from 1 to 101"):
        annotated().msa.plan_vote(calls)


def test_a_vote_of_real_judges_is_worse_than_the_best_of_them():
    table = real("studies/judge_pairs").msa.plan_vote((1, 50), reference="reference")
    assert table["accuracy"].iloc[-1] == approx(0.62, abs=0.01)
    assert table["accuracy"].max() == approx(0.87, abs=0.005)
