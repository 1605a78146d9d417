import math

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


def test_search_finds_the_cheapest_of_all():
    gauge = study().msa.gauge_rr()
    every = gauge.plan(prompts=range(1, 11), models=range(1, 6), reps=range(1, 4))
    found = gauge.plan(target=30).query("cheapest")
    assert found["calls_per_item"].tolist() == [
        every.query("pct_study_var <= 30")["calls_per_item"].min()
    ]


def test_a_target_is_followed_beyond_the_usual_list():
    gauge = study(prompts=1, models=1, reps=4, repeat=0.7).msa.gauge_rr()
    item, residual = gauge.components["variance"]
    assert (
        gauge.plan(target=10).query("cheapest")["reps"].item()
        == math.ceil(99 * residual / item)
        > 20
    )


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
