"""The statistics on real designs and runs: rotated, with settings, and screened."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import msapandas as msa
from tests.analysis.studies import annotated, real

# The better answer is the first in three pairs of four.
PAIRS = pd.DataFrame({"one": ["good", "good", "good", "bad"] * 10})
PAIRS["two"] = PAIRS["one"].map({"good": "bad", "bad": "good"})
ROTATE = {"A": "one", "B": "two"}


def judge(prompt, model, row):
    number = int(row["item_id"])
    if model == "biased" and number < 20:
        return "A"
    if model == "unsure" and number < 20:
        return "tie"
    return "A" if prompt.startswith("good") else "B"


def judged(prompts="{one} or {two}?", **options):
    design = PAIRS.msa.design(
        prompts, ["biased", "sound", "unsure"], rotate=ROTATE, reps=2
    )
    parser = msa.parse_choice(["A", "B", "tie"])
    return design.msa.run(judge, parser, verbose=False, **options)


def test_position_bias(tmp_path):
    runs = judged(store=tmp_path / "runs.csv")
    table = runs.msa.position_bias()
    assert table["first"].tolist() == [0.75, 0.5, 0.5]
    assert table["fair"].tolist() == [False, True, True]
    assert table["flipped"].tolist() == [0.5, 0, 0]
    stored = msa.read_runs(tmp_path / "runs.csv")
    for same in (stored, stored.msa.tidy(), runs.msa.tidy()):
        pd.testing.assert_frame_equal(
            same.msa.position_bias(), table, check_dtype=False
        )


def test_a_half_finished_rotation_is_no_bias():
    runs = judged().query("model_id == 'sound'")
    gone = (runs["rotation"] == 1) & (
        (runs["item_id"].astype(int) >= 8) | (runs["rep"] == 2)
    )
    row = runs[~gone].msa.position_bias().iloc[0]
    assert row[["first", "items"]].tolist() == [0.5, 8]
    few = runs.query("item_id in ['0', '1']").msa.position_bias().iloc[0]
    assert few["fair"] is pd.NA and "too few items" in few["note"]


def test_three_options():
    items = pd.DataFrame({"x": range(30), "y": "y", "z": "z"})
    design = items.msa.design("{x} {y} {z}", "m", rotate={"1": "x", "2": "y", "3": "z"})
    runs = design.msa.run(lambda prompt, model, row: "3", verbose=False)
    row = runs.msa.position_bias().iloc[0]
    assert row[["first", "expected", "fair", "flipped"]].tolist() == [
        0,
        1 / 3,
        False,
        1,
    ]


def test_real_judges_in_a_frame_made_elsewhere():
    runs = real("studies/judge_pairs")
    orders = {
        False: '{"output_1": "output_1", "output_2": "output_2"}',
        True: '{"output_1": "output_2", "output_2": "output_1"}',
    }
    runs = runs.assign(
        prompt_id=runs["strategy"], msa_rotation=runs["swapped"].map(orders)
    )
    table = runs.msa.position_bias().set_index("model_id")
    assert table["first"].idxmax() == "Falcon" and not table["fair"]["Falcon"]
    assert table["flipped"].idxmin() == "GPT-4"


def test_position_bias_needs_a_rotation():
    with pytest.raises(ValueError, match="rotate="):
        annotated().msa.position_bias()


ITEMS = pd.DataFrame({"text": range(40), "reference": ["yes", "no"] * 20})


def slipping(chance):
    """A backend that is wrong with the `chance(row)`."""
    rng = np.random.default_rng(0)

    def backend(prompt, model, row):
        wrong = "no" if row["reference"] == "yes" else "yes"
        return wrong if rng.random() < chance(row) else row["reference"]

    return backend


def test_every_statistic_works_by_a_setting():
    design = ITEMS.msa.design(
        "{text} {ask}",
        ["a", "b"],
        vary={"ask": ["x", "y"]},
        settings={"temperature": [0, 0.8]},
        blocks=2,
        reps=2,
    )
    runs = design.msa.run(slipping(lambda row: row["temperature"] / 4), verbose=False)
    alpha = runs.msa.agreement(by="temperature").loc["replicates", "alpha"]
    assert alpha.iloc[0] == 1 and alpha.iloc[1] < 0.6
    for method in ("summary", "consensus", "accuracy", "plan_vote", "estimate"):
        assert set(getattr(runs.msa, method)(by="temperature")["temperature"]) == {
            0,
            0.8,
        }
    for method in ("gauge_rr", "compare", "confusion", "drift"):
        assert list(getattr(runs.msa, method)(by="temperature")) == [0, 0.8]
    assert runs.msa.compare("temperature").best == [0]
    effects = runs.msa.effects(["temperature", "ask"], reference="reference").table
    assert effects["effect"].tolist() == approx([0.2, -0.2, 0, 0], abs=0.05)


def test_a_screened_design():
    factors = list("abcdefghijk")
    template = "{text} " + " ".join(f"{{{name}}}" for name in factors)
    vary = {name: {"off": "", "on": name} for name in factors}
    design = ITEMS.msa.design(template, "m", vary=vary, screen=True, reps=1)
    runs = design.msa.run(
        slipping(lambda row: 0.4 if row["c"] == "on" else 0.1), verbose=False
    )
    table = runs.msa.effects(factors, reference="reference").table
    assert set(table.query("p_adjusted <= 0.05")["factor"]) == {"c"}
    assert runs.msa.compare("c").best == ["off"]
    assert runs.msa.accuracy()["items"].sum() == 480
    for method in ("compare", "plan_vote"):
        with pytest.raises(ValueError, match="set-ups"):
            getattr(runs.msa, method)()
