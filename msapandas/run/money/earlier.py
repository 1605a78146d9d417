"""What a study had cost before this run."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from msapandas.backends.protocol import Backend
from msapandas.backends.request import Request
from msapandas.run.resume.plan import Plan
from msapandas.schema.meta.facts import read_amounts
from msapandas.schema.meta.usage import Usage
from msapandas.schema.tables import joined

COLUMNS = ["model_id", "model", "meta"]
HOW_TO_PRICE = "in dollars for a million tokens. No call was made."


class Priced(NamedTuple):
    """A built-in backend, with a request that it can price."""

    backend: Backend
    example: Request


class Earlier(NamedTuple):
    spent: float
    unconfirmed: float  # The most that lost replies may have cost.
    dearest: dict[str, float]  # Each model's dearest call.


def earlier_spending(plan: Plan, priced: dict[str, Priced]) -> Earlier:
    """From every attempt in the store, and the rows that only the frame has."""
    rows = joined([plan.history[COLUMNS], plan.calls.loc[plan.only_in_frame, COLUMNS]])
    billed = read_amounts(rows, billed=True)
    with_lost = read_amounts(rows, billed=True, unconfirmed=True)
    dearest = billed["cost"].groupby(rows["model_id"]).max().dropna()
    return Earlier(
        spent=billed["cost"].sum() + _priced_late(rows, billed, priced),
        unconfirmed=with_lost["cost"].sum() - billed["cost"].sum(),
        dearest={str(model_id): cost for model_id, cost in dearest.items()},
    )


def _priced_late(
    rows: pd.DataFrame, billed: pd.DataFrame, priced: dict[str, Priced]
) -> float:
    """The cost of rows that have tokens, but were made before a price was known."""
    tokens = billed.loc[
        billed["cost"].isna(), ["input_tokens", "output_tokens"]
    ].dropna()
    total = 0.0
    for names, group in (
        tokens.groupby([rows["model_id"], rows["model"]]) if priced else ()
    ):
        model_id, model = map(str, names)
        # A model that is not in this run may still be known to one of its backends.
        pricers = [priced[model_id]] if model_id in priced else priced.values()
        usage = Usage(*group.mean())
        costs = [
            backend.cost(replace(example, model=model), usage, batch=False)
            for backend, example in pricers
        ]
        known = [cost for cost in costs if cost is not None]
        if not known:
            raise ValueError(
                f"budget= can't be kept, as {len(group):,} earlier calls of the model "
                f"{model!r} have no known price. Give a backend of this run "
                f"prices={{{model!r}: (input, output)}}, {HOW_TO_PRICE}"
            )
        total += len(group) * max(known)
    return total
