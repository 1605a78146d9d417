"""Refusing to repeat stored calls because their ids were retyped, as from 007 to 7."""

import numpy as np
import pandas as pd

from msapandas.run.frame import prompt_hashes
from msapandas.run.resume.plan import Plan
from msapandas.schema.columns import CELL, KEY
from msapandas.schema.groups import Ints
from msapandas.schema.tables import (
    ARROW_TEXT,
    describe_call,
    joined,
    keep,
    match,
    where,
)

NUMBER = r"^-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"
NUMBER_DATE_OR_TRUTH = r"^[-.#\d]|^[A-Z][a-z]{2}-\d|^(?i:true|false)$"
MAX_EXACT = 1e15  # Longer ids that differ can be the same float.


def check_ids(plan: Plan, *, resaved: bool) -> None:
    """Raise if a stored row outside the frame looks like a call that is new."""
    new = np.flatnonzero((plan.place_in_store < 0) & ~plan.in_jobs)
    if not len(new):
        return
    stored = joined(
        [
            _unused(plan.stored, plan.place_in_store),
            _unused(plan.submitted, plan.place_in_jobs),
        ]
    )
    if stored.empty:
        return
    suspect = [where(stored[name].str.contains(NUMBER_DATE_OR_TRUTH)) for name in CELL]
    stored = keep(stored, np.logical_or.reduce(suspect))
    if stored.empty:
        return
    lacking = plan.calls[KEY].take(new).reset_index(drop=True)
    lacking["prompt_hash"] = prompt_hashes(plan.frame, new)

    # Two items can have the same text, so the ids must be equal as numbers too. But a
    # program that has saved the store can turn an id into anything, such as a date.
    ids = ["model_id"] if resaved else CELL
    names = ["block", "rep", "prompt_hash", *ids]
    twins = match(_as_numbers(lacking, ids), _as_numbers(stored, ids), names)
    if (twins >= 0).any():
        first = (twins >= 0).argmax()
        raise ValueError(
            f"The store holds a call as {describe_call(stored, twins[first])}, which "
            f"this frame has as {describe_call(lacking, first)}. Ids were retyped, as "
            "when a spreadsheet or read_csv without dtype=str turns 007 into 7, so "
            "these calls would be paid for again. Restore the ids."
        )


def _unused(table: pd.DataFrame, used_places: Ints) -> pd.DataFrame:
    unused = np.ones(len(table), dtype=bool)
    unused[used_places[used_places >= 0]] = False
    return table.loc[unused, [*KEY, "prompt_hash"]]


def _as_numbers(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """`table` with one spelling for the ids in `names` that read as the same number."""
    respelled = {}
    for name in names:
        codes, distinct = pd.factorize(table[name])
        ids = pd.Series(distinct)
        numbers = ids.where(where(ids.str.contains(NUMBER))).astype("Float64")
        exact = numbers.where(where(numbers.abs() < MAX_EXACT))
        respelled[name] = exact.astype(ARROW_TEXT).fillna(ids).array.take(codes)
    return table.assign(**respelled)
