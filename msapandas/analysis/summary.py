"""How far a study has got, and what it has cost."""

from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.study import RUN_FIRST, read_factor, setups
from msapandas.schema.columns import TEXT, require
from msapandas.schema.groups import Ints
from msapandas.schema.meta.facts import read_amounts, read_facts
from msapandas.schema.snapshots import changed_models


def summary(frame: pd.DataFrame) -> pd.DataFrame:
    require(frame, ["prompt_id", "model_id"], "summary", RUN_FIRST)
    frame = frame.reset_index(drop=True)
    setup, table = setups(
        read_factor(frame, "model_id"), read_factor(frame, "prompt_id")
    )
    facts = read_facts(frame, "cut_off", "snapshot")
    states = _states(frame).assign(cut_off=facts["cut_off"]).astype("int64")
    totals = read_amounts(frame, billed=True).groupby(setup).sum(min_count=1)
    # A model can change between one prompt and the next, so all of its rows count.
    changed = changed_models(frame["model_id"], facts["snapshot"])
    parts: list[Any] = [
        table,
        states.groupby(setup).sum(),
        _latencies(frame).groupby(setup).median().rename("median_latency_s"),
        totals.drop(columns="cost").round().astype("Int64"),
        totals["cost"],
        _snapshots(facts["snapshot"], setup).reindex(table.index).astype(TEXT),
        table["model_id"].isin(list(changed)).rename("model_changed"),
    ]
    result: pd.DataFrame = pd.concat(parts, axis=1)
    return result.reset_index(drop=True)


def _states(frame: pd.DataFrame) -> pd.DataFrame:
    def has(name: str) -> "pd.Series[bool]":
        return frame[name].notna() if name in frame else pd.Series(False, frame.index)

    # A frame of bare values has no trace of its calls, so each row counts as made.
    bare = "value" in frame and "response" not in frame and "timestamp" not in frame
    errors = has("error")
    answered = (has("response") | has("value") | has("timestamp") | bare) & ~errors
    states = {
        "planned": pd.Series(True, frame.index),
        "pending": ~answered & ~errors,
        "answered": answered,
        "errors": errors,
        "unparsed": answered & ~has("value") & ("value" in frame),
    }
    return pd.DataFrame(states)


def _latencies(frame: pd.DataFrame) -> "pd.Series[float]":
    given = frame.reindex(columns=["latency_s"])["latency_s"]
    seconds = pd.to_numeric(given, errors="coerce").astype(float)
    return seconds.where(np.isfinite(seconds))


def _snapshots(snapshots: "pd.Series[str]", setup: Ints) -> "pd.Series[str]":
    """The snapshots of each set-up that has any, as one text."""
    seen = pd.DataFrame({"setup": setup, "snapshots": snapshots})
    seen = seen.dropna().drop_duplicates().sort_values("snapshots")
    return seen.groupby("setup")["snapshots"].agg(", ".join)
