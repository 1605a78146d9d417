"""How far a study has got, and what it has cost."""

from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.scale import Ints
from msapandas.analysis.spread import column_name, spread
from msapandas.analysis.study import RUN_FIRST, read_factor, setups
from msapandas.columns import TEXT, require
from msapandas.meta import CUT_OFF_REASONS, cut_off

# Where servers report each amount; the first that a row has counts.
AMOUNTS = {
    "input_tokens": ["meta_usage_prompt_tokens", "meta_usage_input_tokens"],
    "output_tokens": ["meta_usage_completion_tokens", "meta_usage_output_tokens"],
    "total_tokens": ["meta_usage_total_tokens"],
    "cost": ["meta_usage_cost", "meta_cost"],
}
SNAPSHOT = "meta_model_snapshot"


def summary(frame: pd.DataFrame) -> pd.DataFrame:
    require(frame, ["prompt_id", "model_id"], "summary", RUN_FIRST)
    frame = frame.reset_index(drop=True)
    model = read_factor(frame, "model_id")
    setup, table = setups(model, read_factor(frame, "prompt_id"))
    meta = _meta(frame)
    amounts = pd.DataFrame({name: _first_number(meta, sources) for name, sources in AMOUNTS.items()})
    amounts["total_tokens"] = amounts["total_tokens"].fillna(amounts.input_tokens + amounts.output_tokens)
    totals = amounts.groupby(setup).sum(min_count=1)
    tokens = [name for name in AMOUNTS if name != "cost"]
    return pd.concat(
        [
            table,
            _states(frame).groupby(setup).sum(),
            _first_number(frame, ["latency_s"]).groupby(setup).median().rename("median_latency_s"),
            totals[tokens].round().astype("Int64"),
            totals["cost"],
            _snapshots(meta.reindex(columns=[SNAPSHOT])[SNAPSHOT], setup, table["model_id"]),
        ],
        axis=1,
    ).reset_index(drop=True)


def _states(frame: pd.DataFrame) -> pd.DataFrame:
    def has(name: str) -> "pd.Series[bool]":
        return frame[name].notna() if name in frame else pd.Series(False, frame.index)

    # A frame of bare values has no trace of its calls, so each of its rows counts as made.
    bare = "value" in frame and "response" not in frame and "timestamp" not in frame
    errors = has("error")
    answered = (has("response") | has("value") | has("timestamp") | bare) & ~errors
    if "meta" in frame:
        cut = cut_off(frame["meta"])
    else:
        cut = frame.reindex(columns=["meta_finish_reason"])["meta_finish_reason"].isin(CUT_OFF_REASONS)
    states = {
        "planned": pd.Series(True, frame.index),
        "pending": ~answered & ~errors,
        "answered": answered,
        "errors": errors,
        "unparsed": answered & ~has("value") & ("value" in frame),
        "cut_off": cut,
    }
    return pd.DataFrame(states).astype("int64")


def _meta(frame: pd.DataFrame) -> pd.DataFrame:
    """The fields of `meta` under the names that tidy() gives them."""
    if "meta" not in frame:
        return frame
    fields, _ = spread(frame["meta"], only={"usage", "cost", "model_snapshot"})
    return pd.DataFrame({column_name(path): field for path, field in fields.items()}, index=frame.index)


def _first_number(frame: pd.DataFrame, names: list[str]) -> "pd.Series[float]":
    numbers = pd.Series(np.nan, frame.index)
    for name in names:
        if name in frame:
            numbers = numbers.fillna(pd.to_numeric(frame[name], errors="coerce").astype(float))
    return numbers.where(np.isfinite(numbers))


def _snapshots(snapshot: "pd.Series[Any]", setup: Ints, models: "pd.Series[Any]") -> pd.DataFrame:
    seen = pd.DataFrame({"setup": setup, "name": snapshot.astype(TEXT)}).dropna().drop_duplicates()
    names = seen.sort_values("name").groupby("setup")["name"].agg(", ".join)
    # A model can change between one prompt and the next, so the count is over all of its rows.
    model = pd.factorize(models)[0]
    counts = seen["name"].groupby(model[seen["setup"]]).nunique().reindex(model, fill_value=0)
    return pd.DataFrame(
        {"snapshots": names.reindex(models.index).astype(TEXT), "model_changed": counts.to_numpy() > 1}
    )
