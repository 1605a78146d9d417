"""What the pending calls will cost, from the answered ones or from their text."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from msapandas.backends.protocol import Backend
from msapandas.backends.request import Request
from msapandas.run.calls import calls_at
from msapandas.run.models import Backends, assign_backends
from msapandas.run.money.budget import dollars
from msapandas.run.money.ranges import Range, mean_of_more
from msapandas.run.options import Options
from msapandas.run.resume.plan import Plan
from msapandas.schema.columns import TEXT
from msapandas.schema.groups import Ints, group_codes
from msapandas.schema.meta.facts import read_amounts
from msapandas.schema.meta.usage import Usage
from msapandas.schema.tables import joined, where
from msapandas.stores import Store

# English and code have about 4, Hindi nearly 10, and digits 2.
BYTES_PER_TOKEN = Range(lower=2, estimate=4, upper=10)
WRAPPING_BYTES_PER_TOKEN = 7  # A message's 35 bytes of JSON become about five tokens.
USUAL_ANSWER = 300  # Tokens. A guess, for a model with no answers and no token limit.
SHORTEST_CACHED = 1024  # Tokens. Providers cache no shorter prompt.
TEXTS_DIFFER = 0.05  # In their tokens for a byte, between a pilot and the rest.
SAMPLE = 1000


class Sizes(NamedTuple):
    """Means over some calls."""

    text_bytes: float
    input_bytes: float
    token_limit: float  # Infinite if there is none.


def forecast(
    frame: pd.DataFrame, backend: Any, *, batch: bool, store: Store | None
) -> pd.DataFrame:
    stored = store.read() if store else joined([])
    plan = Plan(frame, stored, joined([]), Options(resume=True))
    return _table(plan, assign_backends(backend, plan), batch)


def cost_of_the_rest(frame: pd.DataFrame, backends: Backends, options: Options) -> str:
    """A sentence on the calls that a run has left."""
    plan = Plan(frame, joined([]), joined([]), replace(options, resume=True))
    table = _table(plan, backends, options.batch)
    rest = table[table["pending"] > 0]
    calls = f"The {rest['pending'].sum():,} calls that are left"
    if rest["cost"].isna().any():
        return f"{calls} have no known cost."
    return f"{calls} would cost about {dollars(rest['cost'].sum())}."


def _table(plan: Plan, backends: Backends, batch: bool) -> pd.DataFrame:
    held = plan.results_at(np.arange(len(plan.calls)))
    amounts = read_amounts(held, cached=True)
    billed = read_amounts(held, billed=True)["cost"]
    is_pending = np.zeros(len(plan.calls), dtype=bool)
    is_pending[plan.pending] = True
    rows = []
    for model_id in sorted(plan.models):
        own = where(plan.calls["model_id"] == model_id)
        pending = np.flatnonzero(own & is_pending)
        row = {"model_id": model_id, "pending": len(pending)}
        row |= _forecast_of_model(
            plan, backends[model_id], pending, amounts[own], batch
        )
        # Nothing is spent before any call. After one, no known cost is not the same as
        # 0.
        row["spent"] = billed[own].sum(min_count=int(plan.held[own].any()))
        rows.append(row)
    types: dict[str, Any] = {
        "model_id": TEXT,
        "input_tokens": "Int64",
        "output_tokens": "Int64",
    }
    return (
        pd.DataFrame(rows).round({"input_tokens": 0, "output_tokens": 0}).astype(types)
    )


def _forecast_of_model(
    plan: Plan, backend: Backend, pending: Ints, amounts: pd.DataFrame, batch: bool
) -> dict[str, Any]:
    """`amounts` are those of the model's rows, with their places as the index."""
    inputs = outputs = cost = Range(0, 0, 0)
    if len(pending):
        pilot = amounts.dropna(subset=["input_tokens", "output_tokens"])
        sizes = _sizes(plan, backend, pending)
        inputs = _input_tokens(plan, backend, sizes, pilot)
        outputs = _output_tokens(plan, pending, sizes, pilot)
        request = next(calls_at(plan, pending[:1])).request
        cost = _listed_cost(
            backend, request, inputs, outputs, _cached_share(inputs, pilot), batch
        )
        # A server or a function may still name each call's cost.
        if np.isnan(cost.estimate):
            cost = _mean(plan, amounts["cost"].dropna(), len(pending))
    return {
        "input_tokens": len(pending) * inputs.estimate,
        "output_tokens": len(pending) * outputs.estimate,
        "cost": len(pending) * cost.estimate,
        "cost_lower": len(pending) * cost.lower,
        "cost_upper": len(pending) * cost.upper,
    }


def _sizes(plan: Plan, backend: Backend, places: Ints) -> Sizes:
    """Every prompt is measured, and the rest of a request in a sample."""
    prompts = plan.frame["prompt"].iloc[places].astype(object)
    prompt_bytes = np.array([len(text.encode(errors="replace")) for text in prompts])
    sample = np.random.default_rng(0).permutation(len(places))[:SAMPLE]
    sizes = [backend.size(call.request) for call in calls_at(plan, places[sample])]
    correction = prompt_bytes.mean() - prompt_bytes[sample].mean()
    return Sizes(
        text_bytes=np.mean([size.text_bytes for size in sizes]) + correction,
        input_bytes=np.mean([size.input_bytes for size in sizes]) + correction,
        token_limit=max(size.token_limit or np.inf for size in sizes),
    )


def _input_tokens(
    plan: Plan, backend: Backend, sizes: Sizes, pilot: pd.DataFrame
) -> Range:
    """For a pending call, on average."""
    if pilot.empty:
        wrapping = (sizes.input_bytes - sizes.text_bytes) / WRAPPING_BYTES_PER_TOKEN
        return Range(
            lower=sizes.text_bytes / BYTES_PER_TOKEN.upper,
            estimate=sizes.text_bytes / BYTES_PER_TOKEN.estimate + wrapping,
            upper=sizes.input_bytes / BYTES_PER_TOKEN.lower,
        )
    # The pilot tells the tokens of its own texts. Only for the bytes by which the
    # pending calls are longer or shorter must a rate be assumed.
    tokens = pilot["input_tokens"].mean()
    seen = _sizes(plan, backend, pilot.index.to_numpy())
    rate = tokens / max(seen.text_bytes, 1)
    more_bytes = sizes.text_bytes - seen.text_bytes
    ends = [tokens + more_bytes * factor * rate for factor in (0.5, 1.5)]
    return Range(
        lower=max(min(ends), 0) * (1 - TEXTS_DIFFER),
        estimate=tokens + more_bytes * rate,
        upper=max(ends) * (1 + TEXTS_DIFFER),
    )


def _output_tokens(
    plan: Plan, pending: Ints, sizes: Sizes, pilot: pd.DataFrame
) -> Range:
    """For a pending call, on average."""
    limit = sizes.token_limit
    if pilot.empty:
        return Range(0, limit / 2 if limit < np.inf else USUAL_ANSWER, limit)
    learned = _mean(plan, pilot["output_tokens"], len(pending))
    # A prompt that the pilot lacks may get answers of any length.
    prompt_ids = plan.calls["prompt_id"]
    tried = prompt_ids.take(pending).isin(prompt_ids.iloc[pilot.index].unique()).mean()
    untried_upper = (1 - tried) * limit if tried < 1 else 0
    return Range(
        lower=min(tried * learned.lower, limit),
        estimate=min(learned.estimate, limit),
        upper=min(tried * learned.upper + untried_upper if tried else limit, limit),
    )


def _mean(plan: Plan, values: "pd.Series[float]", calls: int) -> Range:
    # Replicates of an item are alike, so they count as one.
    cells = group_codes(
        plan.calls[["item_id", "prompt_id"]].iloc[values.index],
        ["item_id", "prompt_id"],
    )
    return mean_of_more(np.asarray(values, dtype=float), cells, calls)


def _cached_share(inputs: Range, pilot: pd.DataFrame) -> Range:
    """Replicates repeat their prompts, which a pilot seldom does."""
    seen = pilot["cache_read_tokens"].sum() / max(pilot["input_tokens"].sum(), 1)
    return Range(0, seen, 1 if seen or inputs.upper >= SHORTEST_CACHED else 0)


def _listed_cost(
    backend: Backend,
    request: Request,
    inputs: Range,
    outputs: Range,
    cached: Range,
    batch: bool,
) -> Range:
    def cost(input_tokens: float, output_tokens: float, cached_share: float) -> float:
        if output_tokens == np.inf:
            return np.inf + cost(input_tokens, 0, cached_share)
        usage = Usage(
            input_tokens, output_tokens, cache_read_tokens=input_tokens * cached_share
        )
        listed = backend.cost(request, usage, batch=batch)
        return np.nan if listed is None else listed

    return Range(
        lower=cost(inputs.lower, outputs.lower, cached.upper),
        estimate=cost(inputs.estimate, outputs.estimate, cached.estimate),
        upper=cost(inputs.upper, outputs.upper, cached.lower),
    )
