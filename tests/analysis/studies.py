"""Small simulated studies."""

import numpy as np
import pandas as pd

import msapandas  # noqa: F401

LABELS = ["low", "mid", "high"]


def study(
    items=30, prompts=3, models=2, reps=2, *, noise=0.3, repeat=0.2, missing=0.0, seed=0
):
    """Numbers. `noise` is the SD of the effects of prompts and models, and `repeat` that of replicates."""
    rng = np.random.default_rng(seed)
    shape = (items, prompts, models, reps)
    truth = rng.normal(size=(items, 1, 1, 1))
    y = truth + rng.normal(0, repeat, shape)
    for part in [
        (1, prompts, models),
        (items, prompts, 1),
        (items, 1, models),
        (items, prompts, models),
    ]:
        y = y + rng.normal(0, noise, (*part, 1))
    item, prompt, model, rep = np.indices(shape).reshape(4, -1)
    return pd.DataFrame(
        {
            "item_id": [f"i{i:03}" for i in item],
            "prompt_id": [f"p{i}" for i in prompt],
            "model_id": [f"m{i}" for i in model],
            "rep": rep + 1,
            "value": np.where(rng.random(y.size) < missing, np.nan, y.ravel()),
            "reference": truth.ravel()[item],
        }
    )


def labelled(runs, labels=LABELS):
    """The same study with its numbers cut into labels, as text."""
    cuts = [-np.inf, *np.linspace(-1.5, 1.5, len(labels) + 1)[1:-1], np.inf]
    names = ("value", "reference")
    return runs.assign(
        **{
            name: pd.cut(runs[name], cuts, labels=labels).astype("string")
            for name in names
        }
    )


def answers(**by_item):
    """One prompt and one model, with these replicates for each item."""
    rows = [
        (item, "p", "m", value) for item, values in by_item.items() for value in values
    ]
    return pd.DataFrame(rows, columns=["item_id", "prompt_id", "model_id", "value"])
