"""Refusing to add to a study whose answers were given to other questions."""

import json
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.backends.base import Ask, system_of
from msapandas.run import settings
from msapandas.run.call import prompt_hash
from msapandas.run.frame import cells
from msapandas.run.plan import Plan
from msapandas.tables import Indices, Mask, answered, describe_call, group_codes, lookup, where

CELL = ["item_id", "prompt_id", "model_id"]
COMPARED = ["block", "rep", *CELL, "model", "prompt_hash", "meta"]


def check_same_study(plan: Plan, backends: Mapping[str, Ask], *, resaved: bool) -> None:
    """Raise if an answer in the frame or the store would now be asked for in another way."""
    places = np.full(len(plan.stored), -1)
    in_store = np.flatnonzero(plan.place_in_store >= 0)
    places[plan.place_in_store[in_store]] = in_store
    strays = places < 0
    # Another block or rep of the same item, prompt and model belongs to the same study.
    places[strays] = lookup(plan.stored.select(CELL).filter(strays), plan.calls, CELL)
    _check_ids(plan, (places < 0) | (strays & answered(plan.stored) & resaved), resaved)
    for table, rows in ((plan.stored, places), (plan.calls, np.arange(len(plan.calls)))):
        binding = answered(table) & (rows >= 0) & where(table["prompt_hash"].is_valid())
        if binding.any():
            _compare(plan, table.select(COMPARED).filter(binding), rows[binding], backends)


def _compare(plan: Plan, answers: pa.Table, places: Indices, backends: Mapping[str, Ask]) -> None:
    """`places` are the frame's rows that say how each of `answers` would be asked for now."""
    models = plan.calls["model"].take(places)
    if (changed := where(pc.not_equal(answers["model"], models))).any():
        first = int(changed.argmax())
        raise _stale(
            answers, changed, f"the model (it was '{answers['model'][first]}', and is now '{models[first]}')"
        )
    if (changed := where(pc.not_equal(answers["prompt_hash"], _hashes(plan, places)))).any():
        raise _stale(
            answers, changed, "the prompt text (its template, the item's text, or which item has this id)"
        )

    found = pc.extract_regex(answers["meta"], settings.PATTERN)
    numbers: dict[str | None, int] = {None: 0}
    systems = np.zeros(len(places), dtype=np.intp)
    if "system" in plan.frame:
        given = cells(plan.frame["system"], places)
        systems[:] = [numbers.setdefault(system_of({"system": text}), len(numbers)) for text in given]
    cases = pa.table(
        {
            "then": pc.struct_field(found, "settings"),
            "mock": pc.starts_with(answers["meta"], '{"mock":true'),
            "model_id": answers["model_id"],
            "system": systems,
        }
    )
    codes = group_codes(cases, cases.column_names)
    texts = list(numbers)
    for code, case in enumerate(cases.filter(~pd.Index(codes).duplicated()).to_pylist()):
        if (backend := backends.get(case["model_id"])) is not None:
            now = settings.settings_of(backend, case["model_id"], texts[case["system"]])
            if changes := settings.differences(
                json.loads(case["then"] or "{}"), bool(case["mock"]), now, backend
            ):
                raise _stale(answers, codes == code, " and ".join(changes))


def _hashes(plan: Plan, places: Indices) -> pa.Array:
    hashed = lru_cache(maxsize=200_000)(prompt_hash)
    return pa.array(map(hashed, cells(plan.frame["prompt"], places)), pa.large_string())


def _stale(answers: pa.Table, changed: Mask, what: str) -> ValueError:
    return ValueError(
        f"This would mix two studies: {what} changed since {changed.sum():,} calls were answered, such as "
        f"{describe_call(answers, int(changed.argmax()))}. No call was made. Change it back, give the "
        "changed prompt or model a new id, or use a new design and store."
    )


def _check_ids(plan: Plan, strays: Mask, resaved: bool) -> None:
    """Raise if a stored call that the frame lacks is a pending one under a retyped id, as 7 for 007."""
    new = plan.pending[~plan.held[plan.pending]]
    if not strays.any() or not len(new):
        return
    stored = plan.stored.filter(strays)
    pending = plan.calls.select(COMPARED[:-2]).take(new).append_column("prompt_hash", _hashes(plan, new))
    # Two items can have the same text, so the ids must be equal as numbers too, unless another program has
    # saved the store: that can turn an id into anything, such as a date.
    ids = ["model_id"] if resaved else CELL
    twins = lookup(_as_numbers(pending, ids), _as_numbers(stored, ids), ["block", "rep", "prompt_hash", *ids])
    if (twins >= 0).any():
        first = int((twins >= 0).argmax())
        raise ValueError(
            f"The store holds a call as {describe_call(stored, twins[first])}, which this frame has as "
            f"{describe_call(plan.calls, new[first])}. Ids were retyped, as when a spreadsheet or read_csv "
            "without dtype=str turns 007 into 7, so these calls would be paid for again. Restore the ids."
        )


def _as_numbers(table: pa.Table, names: list[str]) -> pa.Table:
    """`table` with one spelling for all the ids in `names` that read as the same number."""
    for name in names:
        ids = table[name]
        numeric = pc.match_substring_regex(ids, r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
        number = pc.if_else(numeric, ids, None).cast("float64")
        exact = pc.less(pc.abs(number), 1e15)  # Longer ones that differ can be the same float.
        spelled = pc.coalesce(pc.if_else(exact, number, None).cast(ids.type), ids)
        table = table.drop_columns(name).append_column(name, spelled)
    return table
