import json

import numpy as np
import pandas as pd
import pytest

from tests.studies import KEY


def make_items(count):
    ids = [f"i{n}" for n in range(count)]
    return pd.DataFrame({"item_id": ids, "text": ids, "one": "x", "two": "y"})


def screen(items, count, **options):
    vary = {f"f{n:02}": {"off": "0", "on": "1"} for n in range(count)}
    template = "{text} " + "".join("{" + name + "}" for name in vary)
    options = {"vary": vary, "reps": 1, "order": "fixed", "screen": True} | options
    return items.msa.design(template, "m", **options)


def signs(calls):
    return np.where(calls.filter(regex=r"^f\d").astype(object) == "on", 1, -1)


def keys(calls):
    return set(calls[[*KEY, "prompt"]].itertuples(index=False))


RUNS = {1: 2, 2: 4, 3: 4, 4: 8, 7: 8, 8: 12, 11: 12, 12: 16, 15: 16, 16: 20, 19: 20}
RUNS |= {20: 24, 23: 24, 24: 32, 31: 32, 32: 40, 39: 40, 40: 44, 43: 44, 44: 48, 47: 48}


@pytest.mark.parametrize(("count", "runs"), RUNS.items())
def test_each_item_gets_a_balanced_orthogonal_design(count, runs):
    calls = screen(make_items(3), count)
    assert len(calls) == 3 * runs and not calls.duplicated(KEY).any()
    for item_id, own in calls.groupby("item_id"):
        matrix = signs(own)
        assert not matrix.sum(axis=0).any()
        assert (matrix.T @ matrix == runs * np.eye(count)).all()
        bits = ["".join(map(str, row)) for row in (matrix + 1) // 2]
        assert own.prompt.tolist() == [f"{item_id} {row}" for row in bits]


@pytest.mark.parametrize("count", [3, 7, 11])
def test_over_the_items_an_interaction_passes_for_no_other_factor(count):
    matrix = signs(screen(make_items(1000), count))
    interaction = matrix[:, 0] * matrix[:, 1]
    # One design for all would give 1/3 or 1. The standard error is at most 0.032.
    assert np.abs(interaction @ matrix / len(matrix)).max() < 0.1


def test_an_items_calls_depend_on_the_seed_and_its_id_alone():
    items = make_items(20)
    calls = screen(items, 11)
    backwards = {f"f{n:02}": {"on": "1", "off": "0"} for n in reversed(range(11))}
    assert keys(screen(items[::-1], 11, vary=backwards, order="random")) == keys(calls)
    assert keys(screen(items[5:9], 11)) < keys(calls)
    assert keys(screen(items, 11, seed=1)) != keys(calls)


def test_the_signs_never_change():
    # A store's calls follow from them.
    assert screen(make_items(1), 11).prompt.tolist()[:2] == [
        "i0 11101001010",
        "i0 01001010111",
    ]


def test_wordings_settings_and_rotation_are_screened_together():
    calls = make_items(10).msa.design(
        ["{one}{two}{ask}", "{one} or {two}{ask}"],
        ["a", "b"],
        vary={"ask": ["?", "!"]},
        settings={"temperature": [0, 1], "seed": [1, 2], "max_tokens": [9]},
        rotate={"A": "one", "B": "two"},
        screen=True,
        reps=2,
        blocks=2,
    )
    assert not calls.duplicated(KEY).any()
    groups = calls.groupby(["block", "item_id", "base_prompt", "base_model", "rep"])
    assert groups.ngroups == 2 * 10 * 2 * 2 * 2
    for _, own in groups:
        high = [own.ask == "!", own.temperature == 1, own.seed == 2, own.rotation == 1]
        matrix = np.where(high, 1, -1)
        assert (matrix @ matrix.T == 8 * np.eye(4)).all()
    for row in calls.itertuples():
        fields = {"max_tokens": 9, "seed": row.seed, "temperature": row.temperature}
        assert json.loads(row.msa_settings) == fields
        assert row.prompt[0] + row.prompt[-1] == "xy"[row.rotation] + row.ask


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (1, {"settings": {"seed": [1, 2, 3]}}, "two levels, but 'seed' has 3"),
        (0, {}, "no factor with two levels"),
        (48, {}, "at most 47 factors"),
        (1, {"screen": "yes"}, "screen='yes'"),
        (11, {"reps": 5_000_000}, "60,000,000 rows.*12 screening runs"),
    ],
)
def test_what_cannot_be_screened_is_named(count, options, message):
    with pytest.raises(ValueError, match=message):
        screen(make_items(1), count, **options)
