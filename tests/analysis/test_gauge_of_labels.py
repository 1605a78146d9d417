import numpy as np
import pytest
from pytest import approx

from tests.analysis.studies import annotated, frame, real, study, words

TOPICS = ["art", "law", "money", "sport", "travel"]


def test_unordered_labels_sum_their_indicators():
    runs = annotated(60, (0.9, 0.8, 0.7), reps=2, labels=TOPICS)
    gauge = runs.msa.gauge_rr()
    expected = sum(
        runs.assign(value=runs["value"] == topic).msa.gauge_rr().components["variance"]
        for topic in TOPICS
    )
    assert gauge.components["variance"].tolist() == approx(expected.tolist(), abs=1e-4)
    alpha = runs.msa.agreement().loc["models", "alpha"]
    assert gauge.pct_study_var == approx(100 * np.sqrt(1 - alpha), abs=2)
    assert gauge.scale == "nominal" and "scale is nominal" in words(gauge)


def test_the_order_of_levels_matters_only_on_the_ordinal_scale():
    runs = annotated(40, reps=2, labels=TOPICS)
    assert "scale is ordinal" in words(runs.msa.gauge_rr(levels=TOPICS))
    nominal = runs.msa.gauge_rr(levels=np.roll(TOPICS, 2), metric="nominal")
    assert nominal.interval == approx(runs.msa.gauge_rr().interval, rel=1e-3)


@pytest.mark.parametrize("levels", [None, [*range(1, 8), 99]])
def test_codes_with_a_gap_need_a_metric(levels):
    runs = annotated(40, reps=2, labels=[*range(1, 8), 99])
    with pytest.raises(ValueError, match=r"gap.*metric='nominal'"):
        runs.msa.gauge_rr(levels=levels)
    assert runs.msa.gauge_rr(levels=levels, metric="nominal").verdict == "unacceptable"
    assert "alpha_ordinal" not in runs.msa.agreement()


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1)])
def test_labels_have_limits_of_their_own(labels):
    runs = annotated(400, (0.975, 0.975), reps=2, labels=labels)
    gauge = runs.msa.gauge_rr()
    assert (gauge.limits, gauge.verdict, gauge.settled) == (
        (45, 58),
        "acceptable",
        True,
    )
    assert runs.msa.gauge_rr(limits=(10, 20)).verdict == "unacceptable"
    assert study().msa.gauge_rr().limits == (10, 30)


def test_too_many_labels_are_refused():
    with pytest.raises(ValueError, match=r"up to 50 unordered labels.*agreement"):
        annotated(200, labels=[f"t{i}" for i in range(80)]).msa.gauge_rr()


def test_words_are_not_ordered_by_the_alphabet():
    with pytest.raises(ValueError, match="levels="):
        annotated(labels=TOPICS).msa.gauge_rr(metric="ordinal")


def test_intervals_hold_for_a_rare_label():
    rng = np.random.default_rng(0)
    rare, flipped = 0.04, 0.01
    given = rare * (1 - flipped) + (1 - rare) * flipped
    noise = flipped * (1 - flipped) / (given * (1 - given))
    hits = []
    for _ in range(60):
        runs = frame(
            (rng.random((50, 1, 1)) < rare) ^ (rng.random((50, 1, 6)) < flipped)
        )
        lower, upper = runs.msa.gauge_rr().interval
        alpha = runs.msa.agreement().loc["overall"]
        hits.append(not (lower > 100 * noise**0.5 or upper < 100 * noise**0.5))
        hits.append(not (alpha["lower"] > 1 - noise or alpha["upper"] < 1 - noise))
    assert np.mean(hits) >= 0.93


@pytest.mark.parametrize("name", ["judge_pairs", "judge_ties"])
def test_real_judges_disagree(name):
    runs = real(f"studies/{name}")
    gauge, alpha = runs.msa.gauge_rr(), runs.msa.agreement().loc["overall", "alpha"]
    assert (gauge.verdict, gauge.settled) == ("unacceptable", True)
    assert gauge.pct_study_var == approx(100 * np.sqrt(1 - alpha), abs=4)
