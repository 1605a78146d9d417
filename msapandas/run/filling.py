"""Putting the held and the new results into the user's frame."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from msapandas.run.frame import write_column
from msapandas.run.recorder import Made
from msapandas.run.resume.plan import Plan
from msapandas.schema import tables
from msapandas.schema.columns import KEY, RESULTS
from msapandas.schema.groups import Ints
from msapandas.schema.history import latest
from msapandas.values import Parsers, parse


def fill_frame(plan: Plan, made: Made) -> None:
    """It takes the result columns out of the plan and of `made`, one at a time.

    That way a study's answers are never in memory more than once over.
    """
    retried = _with_earlier_rows(plan, made)
    pool = [plan.calls, plan.stored, made.attempts, retried.attempts]
    starts = np.cumsum([0, *map(len, pool)])

    # Each row of the frame picks one row of the pool. Later picks replace earlier ones.
    picks = np.where(plan.from_frame, np.arange(len(plan.frame)), -1)
    picks[plan.from_store] = starts[1] + plan.place_in_store[plan.from_store]
    picks[made.places] = np.arange(starts[2], starts[3])
    picks[retried.places] = np.arange(starts[3], starts[4])
    values_are_responses = all(
        table["value"].equals(table["response"]) for table in pool
    )
    if values_are_responses:
        for table in pool:
            del table["value"]
    for name in RESULTS:
        if name == "value" and values_are_responses:
            column = plan.frame["response"].copy()
        else:
            column = _picked(_take_out(pool, name), picks)
        write_column(plan.frame, name, column)


def reparse_held(plan: Plan, made_places: Ints, parsers: Parsers) -> None:
    """Give the answers that were there before this run the values of its parser."""
    earlier = np.ones(len(plan.frame), dtype=bool)
    earlier[made_places] = False
    parsed = parse(plan.frame[earlier], parsers)
    for name in ("value", "meta"):
        column = plan.frame[name].reset_index(drop=True)
        column[earlier] = parsed[name].array
        write_column(plan.frame, name, column)


def _with_earlier_rows(plan: Plan, made: Made) -> Made:
    """For calls that were asked again: the row that now stands, as in `read_runs`."""
    again = plan.held[made.places]
    places = made.places[again]
    if not again.any():
        return Made(places, tables.joined([]))
    earlier = plan.results_at(places)
    standing = latest(tables.joined([earlier, made.attempts[again]]))
    return Made(places[tables.match(standing, earlier, KEY)], standing)


def _take_out(pool: list[pd.DataFrame], name: str) -> pa.Array:
    pa.default_memory_pool().release_unused()  # Arrow keeps what was freed, unasked.
    columns = [pa.chunked_array(pa.array(table.pop(name))) for table in pool]
    pieces = [piece for column in columns for piece in column.chunks]
    return pa.chunked_array(pieces, tables.SCHEMA.field(name).type).combine_chunks()


def _picked(column: pa.Array, picks: Ints) -> "pd.Series[Any]":
    pa.default_memory_pool().release_unused()  # The pieces that `column` was made of.
    picked = column.take(pa.array(picks, mask=picks < 0))
    return tables.from_arrow(pa.table({"picked": picked}))["picked"]
