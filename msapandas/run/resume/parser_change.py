"""Refusing to put this parser's values beside another's."""

import numpy as np
import pandas as pd

from msapandas.arguments import show
from msapandas.run.resume.plan import Plan
from msapandas.schema.groups import Ints
from msapandas.schema.tables import ARROW_TEXT, Mask, answered, describe_call, where
from msapandas.values import Parsers, parse, warn_of_two_parsers

SAMPLE = 1000


def check_same_parser(plan: Plan, parsers: Parsers, reparse: bool | None) -> bool:
    """Gives whether the store's values are those of another parser."""
    if not plan.wanted.any():
        if reparse is None and plan.from_store.any():
            warn_of_two_parsers(plan.stored_facts)
        return False

    # Another prompt in the same store may rightly have had another parser.
    in_study = where(plan.stored["prompt_id"].isin(plan.calls["prompt_id"].unique()))
    stored = _read_differently(plan.stored, answered(plan.stored) & in_study, parsers)
    if reparse is None:
        # Where the frame has its own value for a stored answer, that is the one it
        # keeps.
        still_shown = np.setdiff1d(stored, plan.place_in_store[plan.from_frame])
        _refuse(plan.stored, still_shown, parsers)
        own = _read_differently(
            plan.calls, answered(plan.calls) & plan.from_frame, parsers
        )
        _refuse(plan.calls, own, parsers)
    return bool(len(stored))


def _read_differently(table: pd.DataFrame, rows: Mask, parsers: Parsers) -> Ints:
    """The places, in a sample of `rows`, whose value is not what `parsers` give."""
    places = np.flatnonzero(rows)
    if not len(places):
        return places
    if len(places) > SAMPLE:
        places = np.sort(np.random.default_rng(0).choice(places, SAMPLE, replace=False))
    sample = table.take(places)
    then, now = sample["value"], parse(sample, parsers)["value"].astype(ARROW_TEXT)
    return places[where(then != now) | where(then.isna() != now.isna())]


def _refuse(table: pd.DataFrame, places: Ints, parsers: Parsers) -> None:
    if not len(places):
        return
    row = table.take(places[:1])
    then, now = row["value"].iloc[0], parse(row, parsers)["value"].iloc[0]
    raise ValueError(
        "This would mix two parsers: this one gives earlier answers other values than "
        f"they have, such as {show(now)} in place of {show(then)} for "
        f"{describe_call(table, places[0])}. No call was made. Pass reparse=True to "
        "read every answer in the frame with this parser, or reparse=False to keep the "
        "earlier values. Neither changes the store."
    )
