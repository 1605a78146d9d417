"""Small simulated studies."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import msapandas  # noqa: F401

LABELS = ["low", "mid", "high"]
SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"


def study(
    items=30, prompts=3, models=2, reps=2, *, noise=0.3, repeat=0.2, missing=0.0, seed=0
):
    """Numbers, with the SDs `noise` for prompts and models and `repeat` for reps."""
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


def frame(values, reference=None):
    """From an array by item, model and replicate, and a reference for each item."""
    values = np.asarray(values)
    item, model, rep = np.indices(values.shape).reshape(3, -1)
    runs = pd.DataFrame({"item_id": item, "prompt_id": "p"}).assign(
        model_id=[f"m{i}" for i in model], rep=rep + 1, value=values.ravel()
    )
    return (
        runs if reference is None else runs.assign(reference=np.array(reference)[item])
    )


def annotated(items=100, skills=(0.9, 0.7), reps=1, labels=("no", "yes"), seed=0):
    """Each model is right with the chance in `skills`, and else gives another label."""
    rng = np.random.default_rng(seed)
    shape = (items, len(skills), reps)
    truth = rng.integers(len(labels), size=items)
    wrong = rng.random(shape) >= np.array(skills)[:, None]
    codes = truth[:, None, None] + wrong * rng.integers(1, len(labels), shape)
    names = np.array(labels, dtype=object)
    return frame(names[codes % len(labels)], names[truth])


def in_blocks(*blocks):
    return pd.concat(
        [runs.assign(block=i) for i, runs in enumerate(blocks, 1)], ignore_index=True
    )


def real(name):
    """Third-party answers, which are not part of this repository."""
    path = SHARED / f"{name}.parquet"
    if not path.exists():
        pytest.skip(f"needs {name}")
    return pd.read_parquet(path)


def words(result):
    """What a result prints, on one line."""
    return " ".join(str(result).split())
