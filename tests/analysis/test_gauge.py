import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from msapandas.analysis import GaugeResult
from tests.analysis.studies import LABELS, answers, labelled, study, words

LME4 = Path(__file__).parents[1] / "data" / "lme4"
LME4_FITS = json.loads((LME4 / "reference.json").read_text()) | json.loads(
    (LME4 / "drift.json").read_text()
)


@pytest.mark.parametrize("name", sorted(LME4_FITS.keys() - {"about"}))
def test_components_equal_lme4(name):
    expected = LME4_FITS[name]
    gauge = pd.read_csv(LME4 / f"{name}.csv").msa.gauge_rr()
    total = sum(expected["variance"].values())
    assert gauge.components["variance"].to_dict() == approx(
        expected["variance"], abs=1e-5 * total
    )
    assert gauge.answers == expected["n"]


def test_a_large_balanced_study_gives_the_analysis_of_variance():
    runs = study(30_000, 2, 1, 2)
    y = runs["value"].to_numpy().reshape(-1, 2, 2)
    residual = y.var(axis=2, ddof=1).mean()
    cells = np.cov(y.mean(axis=2).T)
    expected = [cells[0, 1], cells.trace() / 2 - cells[0, 1] - residual / 2, residual]
    variance = runs.msa.gauge_rr().components["variance"]
    assert variance[["item", "item:prompt", "residual"]].tolist() == approx(
        expected, rel=1e-5
    )


def test_headline_figures_follow_from_the_components():
    gauge = study(noise=0.1, repeat=0.1).msa.gauge_rr()
    variance = gauge.components["variance"]
    noise = variance.drop("item").sum()
    assert isinstance(gauge, GaugeResult)
    assert gauge.pct_study_var == approx(100 * math.sqrt(noise / variance.sum()))
    assert gauge.ndc == math.floor(1.41 * math.sqrt(variance["item"] / noise))
    assert (gauge.repeatability, gauge.reproducibility) == approx(
        (variance.iloc[-1], noise - variance.iloc[-1])
    )
    assert gauge.interval[0] < gauge.pct_study_var < gauge.interval[1]


@pytest.mark.parametrize(
    ("sd", "verdict"), [(0.02, "acceptable"), (0.08, "marginal"), (0.5, "unacceptable")]
)
def test_verdicts(sd, verdict):
    gauge = study(100, noise=sd, repeat=sd).msa.gauge_rr()
    assert (gauge.verdict, gauge.settled) == (verdict, True)


def test_says_when_the_interval_spans_a_limit():
    runs = study()
    gauge = runs.msa.gauge_rr(limits=(1, runs.msa.gauge_rr().pct_study_var + 0.1))
    assert (gauge.verdict, gauge.settled) == ("marginal", False)
    assert "spans a limit" in words(gauge)


def test_interval_is_close_to_a_jackknife_that_refits():
    runs = study(40, 2, 2, missing=0.15)
    without = np.array(
        [
            runs[runs.item_id != i].msa.gauge_rr().pct_study_var
            for i in runs.item_id.unique()
        ]
    )
    lower, upper = runs.msa.gauge_rr().interval
    assert (upper - lower) / 2 == approx(2.02 * without.std() * math.sqrt(39), rel=0.15)


@pytest.mark.parametrize("runs", [study(), labelled(study())])
def test_generalize_widens_the_interval(runs):
    these, others = runs.msa.gauge_rr(), runs.msa.gauge_rr(generalize=True)
    assert others.interval[1] > these.interval[1]
    assert "these prompts" in words(these) and "other prompts" in words(others)


def test_labels_count_as_their_ranks():
    runs = labelled(study(missing=0.1))
    ranks = runs.assign(value=runs["value"].map({"low": 0, "mid": 1, "high": 2}))
    expected = ranks.msa.gauge_rr().components
    pd.testing.assert_frame_equal(runs.msa.gauge_rr(levels=LABELS).components, expected)
    pd.testing.assert_frame_equal(
        runs.msa.tidy(levels=LABELS).msa.gauge_rr().components, expected
    )


@pytest.mark.parametrize(("shift", "unit"), [(1e9, 1e-3), (0, 1e-20), (0, 1e20)])
def test_origin_and_unit_make_no_difference(shift, unit):
    runs = study()
    moved = runs.assign(value=(shift + unit * runs["value"]).map(repr)).msa.gauge_rr()
    assert moved.interval == approx(runs.msa.gauge_rr().interval, rel=1e-3)


def test_noise_far_smaller_than_the_items_is_still_split():
    tiny, small = (
        study(noise=sd, repeat=sd).msa.gauge_rr().components["variance"]
        for sd in (1e-8, 1e-3)
    )
    assert (tiny.iloc[1:] * 1e16).tolist() == approx(
        (small.iloc[1:] * 1e6).tolist(), abs=0.01
    )


@pytest.mark.parametrize("blocks", [False, True])
def test_identical_replicates_have_a_residual_of_zero(blocks):
    runs = study(repeat=0, missing=0.1)
    variance = (
        (runs.assign(block=runs["rep"]) if blocks else runs)
        .msa.gauge_rr()
        .components["variance"]
    )
    nearly = study(repeat=1e-3, missing=0.1).msa.gauge_rr().components["variance"]
    assert variance["residual"] == 0
    assert variance[nearly.index].tolist() == approx(nearly.tolist(), abs=1e-3)


def test_one_replicate_says_what_it_cannot_tell_apart():
    gauge = study(reps=1).msa.gauge_rr()
    assert "item:prompt:model" not in gauge.components.index
    assert "item:prompt:model can't be told from residual" in gauge.notes[0]


def test_a_factor_with_one_level_drops_out():
    assert list(study(prompts=1).msa.gauge_rr().components.index) == [
        "item",
        "model",
        "item:model",
        "residual",
    ]


def test_a_model_without_answers_is_named():
    runs = study(models=3)
    gauge = runs.assign(
        value=runs["value"].mask(runs["model_id"] == "m2")
    ).msa.gauge_rr()
    assert gauge.pct_study_var == approx(
        runs[runs["model_id"] != "m2"].msa.gauge_rr().pct_study_var
    )
    assert gauge.missing == 180
    assert any("'m2'" in note for note in gauge.notes)


@pytest.mark.parametrize(
    ("runs", "reason"),
    [
        (study().assign(value="yes"), "All the answers are the same"),
        (study().assign(value=None), "No row has a value"),
        (study().head(0), "No row has a value"),
        (study(items=1), "It takes 3 items"),
        (study(prompts=1, models=1, reps=1), "two or more answers"),
    ],
)
def test_undetermined(runs, reason):
    gauge = runs.msa.gauge_rr()
    assert gauge.verdict == "undetermined"
    assert np.isnan([gauge.pct_study_var, *gauge.interval]).all()
    assert reason in words(gauge)
    with pytest.raises(ValueError, match=reason):
        gauge.plan()


def test_a_few_stable_items_do_not_settle_the_verdict():
    gauge = answers(a="yyy", b="nnn", c="yyy", d="nnn").msa.gauge_rr()
    assert (gauge.pct_study_var, gauge.settled) == (0, False)


def test_a_rare_label_is_pointed_out():
    runs = study(40)
    assert (
        "rests on little"
        in runs.assign(value=runs["value"] > 1.5).msa.gauge_rr().notes[-1]
    )


@pytest.mark.parametrize("seed", range(40))
def test_scraps_of_studies_give_a_result_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    runs = study(
        rng.integers(2, 9),
        *rng.integers(1, 4, 3),
        repeat=rng.choice([0, 0.2]),
        seed=seed,
    )
    runs = runs.assign(value=runs["value"].round(), block=rng.integers(1, 3, len(runs)))
    gauge = runs.sample(frac=rng.uniform(0.2, 1), random_state=seed).msa.gauge_rr()
    if gauge.verdict == "undetermined":
        assert gauge.notes
    else:
        assert 0 <= gauge.interval[0] <= gauge.pct_study_var <= gauge.interval[1] <= 100
        assert gauge.plan()["pct_study_var"].between(0, 100).all()


def test_report_names_the_largest_source_and_escapes_ids():
    runs = study(noise=0.01, repeat=0.5)
    silent = runs.query("model_id == 'm0'").assign(model_id="<b>", value=np.nan)
    gauge = pd.concat([runs, silent]).msa.gauge_rr()
    assert "is residual" in str(gauge) and "temperature" in str(gauge)
    assert max(map(len, str(gauge).splitlines())) <= 88
    assert "<table" in gauge._repr_html_() and "&lt;b&gt;" in gauge._repr_html_()


@pytest.mark.parametrize("limits", [(30, 10), 10, (10,), ("a", "b"), (0, 200)])
def test_bad_limits(limits):
    with pytest.raises(ValueError, match="limits must"):
        study().msa.gauge_rr(limits=limits)


def test_a_huge_study_is_fitted_to_a_sample(monkeypatch):
    runs = study(1000)
    whole = runs.msa.gauge_rr()
    monkeypatch.setattr("msapandas.analysis.gauge.fit.MOST_ENTRIES", 28_800)
    gauge = runs.msa.gauge_rr()
    assert "a random 200 of its 1,000 items" in words(gauge)
    assert gauge.interval[0] < whole.interval[0] < whole.interval[1] < gauge.interval[1]


def test_thousands_of_prompts_are_refused():
    with pytest.raises(ValueError, match="too many prompts"):
        study(3, 2500, 1, 1).msa.gauge_rr()
