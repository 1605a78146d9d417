import json
import pickle
import random

import numpy as np
import pandas as pd
import pytest

import msapandas as msa
from tests.studies import ROOT, design, run

LEVELS, CUTS = ["Benign", "VUS", "Pathogenic"], [-0.5, 0.5]
ROW = {"item_id": "v1", "prompt_id": "P1", "model_id": "model-a"}


@pytest.mark.parametrize(
    "case", json.loads((ROOT / "tests/data/r_streams.json").read_bytes())["mock"]
)
def test_latent_values_are_rs(case):
    mock = msa.backend_mock(
        {case["row"]["item_id"]: case["truth"]},
        p_fail=case["p_fail"],
        seed=case["seed"],
    )
    reply = pickle.loads(pickle.dumps(mock))("", "", case["row"])
    if case["latent"] is None:
        assert msa.parse_number()(reply["text"]) is None
    else:
        assert reply["meta"] == {
            "mock": True,
            "latent": pytest.approx(case["latent"], abs=1e-13),
        }
        assert reply["text"] == f"The result is: {case['latent']:.3f}."


def test_the_published_answer():
    reply = msa.backend_mock({"v1": 1.2}, LEVELS, CUTS, seed=1)("", "", ROW)
    assert (reply["text"], round(reply["meta"]["latent"], 7)) == (
        "The result is: Pathogenic.",
        0.7722709,
    )


@pytest.mark.parametrize("concurrency", [None, 8])
def test_the_published_study(concurrency):
    truth = pd.Series({"v1": 1.2, "v2": -0.4, "v3": 0.1})
    calls = truth.to_frame("text").msa.design(
        {"a": "{text}", "b": "{text}?"}, ["m1", "m2"], reps=2, seed=1
    )
    run(
        calls,
        msa.backend_mock(truth, LEVELS, CUTS, seed=2),
        msa.parse_choice(LEVELS),
        concurrency=concurrency,
    )
    assert [
        f"{r.item_id} {r.prompt_id} {r.model_id} {r.rep} {r.value}"
        for r in calls.head(6).itertuples()
    ] == [
        "v1 a m2 2 Pathogenic",
        "v1 b m2 1 Pathogenic",
        "v1 a m1 1 Pathogenic",
        "v1 a m1 2 Pathogenic",
        "v2 a m2 1 VUS",
        "v2 b m1 2 VUS",
    ]


def test_a_latent_on_a_threshold_takes_the_higher_level():
    mock = msa.backend_mock(
        {"v1": 0.5},
        LEVELS,
        CUTS,
        sd_prompt=0,
        sd_model=0,
        sd_rep=0,
        template="100%% %s",
    )
    assert mock("", "", ROW)["text"] == "100% Pathogenic"


def test_only_a_missing_seed_touches_global_random_state():
    np.random.seed(3)
    unseeded = msa.backend_mock({"v1": 0})
    state = (
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
        random.getstate(),
    )
    assert unseeded("", "", ROW) == unseeded("", "", ROW)
    run(design(1, order="random"), msa.backend_mock({"000": 0}, seed=1))
    assert state == (
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
        random.getstate(),
    )
    np.random.seed(3)
    assert msa.backend_mock({"v1": 0})("", "", ROW) == unseeded("", "", ROW)


def test_an_unknown_item_is_an_error():
    assert (
        "no value for item_id '000'"
        in run(design(1), msa.backend_mock({"v1": 0})).error[0]
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"truth": [1]},
        {"truth": {"a": "high"}},
        {"levels": LEVELS},
        {"levels": LEVELS, "thresholds": [1, 0]},
        {"p_fail": 2},
        {"sd_rep": -1},
        {"template": "none"},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=f"{next(iter(arguments))}="):
        msa.backend_mock(**{"truth": {"a": 0}, **arguments})
