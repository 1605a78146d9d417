"""How far a study has got, and what it has cost."""

from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.grouping import Part
from msapandas.analysis.states import is_filled, read_states
from msapandas.analysis.study import RUN_FIRST, cross, read_factor
from msapandas.schema.columns import KEY, TEXT, require
from msapandas.schema.groups import Ints
from msapandas.schema.meta.facts import read_amounts, read_facts
from msapandas.schema.snapshots import changed_models


def summary(part: Part) -> pd.DataFrame:
    require(part.rows, ["prompt_id", "model_id"], "summary", RUN_FIRST)
    frame = part.rows.reset_index(drop=True)
    _refuse_several_fields(frame)
    setups = cross(read_factor(frame, "model_id"), read_factor(frame, "prompt_id"))
    setup, table = setups.codes, setups.ids
    facts = read_facts(frame, "cut_off", "snapshot")
    counts = _states(frame).assign(cut_off=facts["cut_off"]).astype("int64")
    totals = read_amounts(frame, billed=True).groupby(setup).sum(min_count=1)
    # A model can change between one prompt and the next, so all of its rows count.
    changed = changed_models(frame["model_id"], facts["snapshot"])
    parts: list[Any] = [
        table,
        counts.groupby(setup).sum(),
        _latencies(frame).groupby(setup).median().rename("median_latency_s"),
        totals.drop(columns="cost").round().astype("Int64"),
        totals["cost"],
        _snapshots(facts["snapshot"], setup).reindex(table.index).astype(TEXT),
        table["model_id"].isin(list(changed)).rename("model_changed"),
    ]
    result: pd.DataFrame = pd.concat(parts, axis=1)
    return result.reset_index(drop=True)


def _refuse_several_fields(frame: pd.DataFrame) -> None:
    """A call has a row for each field, and would be counted and priced as often."""
    if "field" in frame and "item_id" in frame:
        key = [name for name in KEY if name in frame]
        if frame.drop_duplicates([*key, "field"]).duplicated(key).any():
            raise ValueError(
                "This frame has a row for each 'field' of a call, so summary() would "
                "count each call several times. Pass by='field', or use the frame from "
                "before .msa.fields()."
            )


def _states(frame: pd.DataFrame) -> pd.DataFrame:
    has_value = is_filled(frame, "value")
    answered, errors = read_states(frame, has_value)
    states = {
        "planned": np.ones(len(frame), dtype=bool),
        "pending": ~answered & ~errors,
        "answered": answered,
        "errors": errors,
        "unparsed": answered & ~has_value & ("value" in frame),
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
