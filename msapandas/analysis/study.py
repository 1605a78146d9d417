"""The layout of a study: which item, prompt, model and block each row belongs to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from msapandas.analysis.scale import Floats, Ints, Levels, Scale, read_scale
from msapandas.schema.columns import KEY, require
from msapandas.schema.groups import combine, size

RUN_FIRST = (
    "Get answers with .msa.design(...).msa.run(...), read responses that you already have with "
    ".msa.parse(...), or rename your own columns to match."
)


@dataclass(frozen=True)
class Factor:
    """Each row's position in `ids`, which are sorted."""

    codes: Ints
    ids: "pd.Index[Any]"


@dataclass(frozen=True)
class Study:
    item: Factor
    prompt: Factor
    model: Factor
    scale: Scale


def read_study(frame: pd.DataFrame, levels: Levels, method: str) -> Study:
    require(frame, ["item_id", "prompt_id", "model_id", "value"], method, RUN_FIRST)
    item, prompt, model = (
        read_factor(frame, name) for name in ("item_id", "prompt_id", "model_id")
    )
    if "rep" in frame and "timestamp" in frame:
        _refuse_copies(frame, combine(item.codes, prompt.codes, model.codes))
    return Study(item, prompt, model, read_scale(column(frame, "value"), levels))


def _refuse_copies(frame: pd.DataFrame, cells: Ints) -> None:
    """A copy of an answer would pass for a replicate that agrees."""
    calls = frame.filter(["block", "rep", "timestamp"]).assign(cell=cells)
    suspects = calls[calls.drop(columns="timestamp").duplicated(keep=False).to_numpy()]
    if copies := int(suspects.dropna(subset="timestamp").duplicated().sum()):
        raise ValueError(
            f"{copies:,} rows are copies of other calls, as after joining a pilot to the full run. "
            f"Drop them with .drop_duplicates({[name for name in KEY if name in frame]})."
        )


def column(frame: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if (frame.columns == name).sum() > 1:
        raise ValueError(
            f"This frame has several columns named {name!r}. Keep one of them."
        )
    return frame[name]


def read_factor(frame: pd.DataFrame, name: str) -> Factor:
    codes, ids = pd.factorize(column(frame, name), sort=True)
    if missing := int((codes < 0).sum()):
        raise ValueError(
            f"Column {name!r} is missing in {missing:,} of {len(frame):,} rows. "
            f"Fill it in, or leave those rows out with .dropna(subset={name!r})."
        )
    return Factor(codes, ids)


def per_group(groups: Ints, codes: Ints) -> Ints:
    """For each of `groups`, the code that all its rows share."""
    shared = np.zeros(size(groups), dtype=np.intp)
    shared[groups] = codes
    return shared


def mean_by(groups: Ints, values: Floats) -> Floats:
    return np.bincount(groups, values) / np.bincount(groups)


def varies(groups: Ints, values: Floats | Ints) -> NDArray[np.bool_]:
    """For each of `groups`, whether its values differ at all."""
    one = np.zeros(size(groups), dtype=values.dtype)
    one[groups] = values
    return np.bincount(groups, values != one[groups]) > 0


def setups(model: Factor, prompt: Factor) -> tuple[Ints, pd.DataFrame]:
    """Each row's set-up (a model with a prompt), and a table with the two ids of each set-up."""
    codes = combine(model.codes, prompt.codes)
    ids = {
        "model_id": model.ids.take(per_group(codes, model.codes)),
        "prompt_id": prompt.ids.take(per_group(codes, prompt.codes)),
    }
    return codes, pd.DataFrame(ids)
