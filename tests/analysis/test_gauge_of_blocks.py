import numpy as np
import pytest
from pytest import approx

from tests.analysis.studies import in_blocks, real, study, words


def moved(runs, rows=True):
    """A fifth of the items move, half up and half down."""
    step = runs["item_id"].str[-1].map({"0": 1.5, "1": -1.5}).fillna(0)
    return runs.assign(value=runs["value"] + step * rows)


@pytest.mark.parametrize("repeat", [0, 0.1])
def test_items_that_drift_are_not_blamed_on_replicates(repeat):
    runs = study(100, 1, 1, 6, noise=0, repeat=repeat)
    runs = in_blocks(runs.query("rep <= 3"), moved(runs.query("rep > 3")))
    gauge = runs.msa.gauge_rr()
    variance = gauge.components["variance"]
    assert variance["item:block"] == approx(0.2 * 1.5**2 / 2, rel=0.15)
    assert variance["residual"] == approx(repeat**2, rel=0.15)
    assert "is item:block" in words(gauge) and "temperature" not in words(gauge)

    # What is seen between the averages of two blocks.
    means = runs.pivot_table("value", "item_id", "block")
    seen = 100 * np.sqrt((means[1] - means[2]).var() / 2 / means.var().mean())
    assert gauge.plan(reps=3)["pct_study_var"].item() == approx(seen, abs=1)
    assert gauge.plan(reps=100)["pct_study_var"].item() > seen - 1


def test_one_model_that_drifts_on_some_items():
    runs = study(50, 1, 3, 2, noise=0.05, repeat=0)
    gauge = in_blocks(runs, moved(runs, runs["model_id"] == "m0")).msa.gauge_rr()
    assert gauge.components["variance"].drop("item").idxmax() == "item:model:block"
    assert gauge.repeatability == 0


def test_blocks_without_drift_add_no_interactions():
    runs = study(reps=4)
    gauge = runs.assign(block=runs["rep"] % 2).msa.gauge_rr()
    assert [name for name in gauge.components.index if "block" in name] == ["block"]


def test_blocks_are_no_replicates():
    gauge = real("studies/primes_drift").msa.gauge_rr()
    assert gauge.components["variance"].idxmax() == "model:block"
    with pytest.raises(ValueError, match="two reps in one block"):
        gauge.plan(reps=3)
