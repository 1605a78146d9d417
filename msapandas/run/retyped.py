"""Refusing to repeat stored calls because their ids were retyped, as when 007 has become 7."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.run.frame import prompt_hashes
from msapandas.run.plan import Plan
from msapandas.run.stale import CELL
from msapandas.schema.columns import KEY
from msapandas.schema.tables import answered, describe_call, is_latest, lookup, where

NUMBER = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
NUMBER_DATE_OR_TRUTH = r"^[-.#\d]|^[A-Z][a-z]{2}-\d|^(?i:true|false)$"


def check_ids(plan: Plan, *, resaved: bool) -> None:
    """Raise if a stored row that the frame has no use for looks like a call that the store lacks."""
    unused = np.ones(len(plan.stored), dtype=bool)
    unused[plan.place_in_store[plan.place_in_store >= 0]] = False
    new = np.flatnonzero(plan.place_in_store < 0)
    if not unused.any() or not len(new):
        return
    hashes = prompt_hashes(plan.frame, new)
    unused &= where(pc.is_in(plan.stored["prompt_hash"], hashes.dictionary))
    if not unused.any():
        return
    unused &= answered(plan.stored) | is_latest(
        plan.stored
    )  # An error that was retried is no sign.
    stored = plan.stored.select([*KEY, "prompt_hash"]).filter(unused)
    stored = stored.filter(
        np.any(
            [
                where(pc.match_substring_regex(stored[name], NUMBER_DATE_OR_TRUTH))
                for name in CELL
            ],
            axis=0,
        )
    )
    lacking = (
        plan.calls.select(KEY)
        .take(new)
        .append_column("prompt_hash", hashes.dictionary_decode())
    )
    # Two items can have the same text, so the ids must be equal as numbers too, unless another program has
    # saved the store: that can turn an id into anything, such as a date.
    ids = ["model_id"] if resaved else CELL
    twins = lookup(
        _as_numbers(lacking, ids),
        _as_numbers(stored, ids),
        ["block", "rep", "prompt_hash", *ids],
    )
    if (twins >= 0).any():
        first = int((twins >= 0).argmax())
        raise ValueError(
            f"The store holds a call as {describe_call(stored, twins[first])}, which this frame has as "
            f"{describe_call(lacking, first)}. Ids were retyped, as when a spreadsheet or read_csv "
            "without dtype=str turns 007 into 7, so these calls would be paid for again. Restore the ids."
        )


def _as_numbers(table: pa.Table, names: list[str]) -> pa.Table:
    """`table` with one spelling for all the ids in `names` that read as the same number."""
    for name in names:
        ids = table[name]
        number = pc.if_else(pc.match_substring_regex(ids, NUMBER), ids, None).cast(
            "float64"
        )
        exact = pc.less(
            pc.abs(number), 1e15
        )  # Longer ones that differ can be the same float.
        spelled = pc.coalesce(pc.if_else(exact, number, None).cast(ids.type), ids)
        table = table.drop_columns(name).append_column(name, spelled)
    return table
