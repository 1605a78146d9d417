import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.analysis.studies import study


def test_each_source_is_divided_by_what_it_is_averaged_over():
    runs = study()
    gauge = pd.concat(
        [runs.assign(block=1), runs.assign(block=2, value=runs["value"] + 0.3)]
    ).msa.gauge_rr()
    variance = gauge.components["variance"]
    counts = {
        "prompt": 2,
        "model": 3,
        "block": 1,
        "item:prompt": 2,
        "item:model": 3,
        "prompt:model": 6,
    }
    noise = (
        variance / pd.Series(counts | {"item:prompt:model": 6, "residual": 30})
    ).sum()
    row = gauge.plan(prompts=2, models=3, reps=5).iloc[0]
    assert row["calls_per_item"] == 30
    assert row["pct_study_var"] == approx(
        100 * (noise / (noise + variance["item"])) ** 0.5
    )


def test_one_call_is_the_gauge_itself():
    gauge = study().msa.gauge_rr()
    first = gauge.plan().iloc[0]
    assert first[["pct_study_var", "lower", "upper"]].tolist() == approx(
        [gauge.pct_study_var, *gauge.interval]
    )


def test_search_finds_the_cheapest_whose_whole_interval_meets_the_target():
    gauge = study(100, noise=0.15, repeat=0.4).msa.gauge_rr()
    every = gauge.plan(
        prompts=range(1, 5), models=range(1, 4), reps=range(1, 9), target=25
    )
    assert every["meets_target"].equals(every["upper"] <= 25)
    found = gauge.plan(target=25).query("cheapest")["calls_per_item"].item()
    assert found == every.query("meets_target")["calls_per_item"].min()
    assert found > every.query("pct_study_var <= 25")["calls_per_item"].min()


def test_a_target_is_followed_beyond_the_usual_list():
    gauge = study(300, prompts=1, models=1, reps=4, repeat=0.7).msa.gauge_rr()
    item, residual = gauge.components["variance"]
    reps = gauge.plan(target=10).query("cheapest")["reps"].item()
    assert 20 < math.ceil(99 * residual / item) < reps < 100


def test_a_target_out_of_reach_marks_no_row():
    assert not study().msa.gauge_rr().plan(target=1)["cheapest"].any()


def test_what_was_not_varied_cannot_be_planned():
    gauge = study(models=1, reps=1).msa.gauge_rr()
    assert (gauge.plan()[["models", "reps"]] == 1).all(axis=None)
    with pytest.raises(ValueError, match="models=2 can't be planned"):
        gauge.plan(models=2)


@pytest.mark.parametrize(
    ("name", "value"), [("reps", 0), ("prompts", 1.5), ("models", []), ("target", -1)]
)
def test_bad_arguments(name, value):
    with pytest.raises(ValueError, match=f"{name} must"):
        study().msa.gauge_rr().plan(**{name: value})


def test_the_offsets_of_the_models_studied_cancel():
    runs = study(60, 1, 2, 2, noise=0, repeat=0.05)
    runs["value"] += runs["model_id"] == "m1"
    one, both, five = runs.msa.gauge_rr().plan(models=[1, 2, 5]).itertuples()
    assert one.pct_study_var > 50 and both.upper < 6
    assert five.extrapolated and not both.extrapolated
    others = runs.msa.gauge_rr(generalize=True).plan(models=2)
    assert others["pct_study_var"].item() > 40


def test_plans_beyond_the_models_studied_hold():
    rng = np.random.default_rng(0)

    def truth(models, reps=1):
        noise = (0.5**2 + 0.3**2 / reps) / models
        return 100 * math.sqrt(noise / (1 + noise))

    covered, missed = [], []
    for seed in range(40):
        runs = study(60, 1, 2, 2, noise=0, repeat=0.3, seed=seed)
        runs["value"] += rng.normal(0, 0.5, 2)[(runs["model_id"] == "m1") * 1]
        plan = (
            runs.msa.gauge_rr().plan(models=range(3, 11), target=20).set_index("models")
        )
        covered.append(plan["lower"][5] <= truth(5) <= plan["upper"][5])
        missed.append(
            any(truth(models) > 20 for models in plan.query("cheapest").index)
        )
    assert np.mean(covered) >= 0.9 and np.mean(missed) <= 0.1
