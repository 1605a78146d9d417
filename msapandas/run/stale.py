"""Refusing to add to a study whose answers were given to other questions."""

import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.backends.base import Ask, system_of
from msapandas.run import settings
from msapandas.run.frame import cells, prompt_hashes
from msapandas.run.plan import Plan
from msapandas.schema.columns import KEY
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.tables import (
    Indices,
    Mask,
    answered,
    describe_call,
    distinct,
    group_codes,
    keep,
    lookup,
    to_frame,
    where,
)

CELL = ["item_id", "prompt_id", "model_id"]


def check_same_study(plan: Plan, backends: Mapping[str, Ask]) -> None:
    """Raise if an answer in the frame or the store would now be asked for in another way."""
    # For each stored row, a row of the frame that says how it would be asked for now: the same call, or
    # another block or rep of it. Failing that, another item still tells the model and its settings.
    same_prompt = np.full(len(plan.stored), -1)
    in_store = np.flatnonzero(plan.place_in_store >= 0)
    same_prompt[plan.place_in_store[in_store]] = in_store
    same_prompt = _or_else(same_prompt, plan, CELL)
    same_model = _or_else(same_prompt, plan, ["model_id"])
    own = np.where(plan.only_in_frame, np.arange(len(plan.calls)), -1)

    for table, prompts, models in (
        (plan.stored, same_prompt, same_model),
        (plan.calls, own, own),
    ):
        binding = (
            answered(table) & (models >= 0) & where(table["prompt_hash"].is_valid())
        )
        if binding.any():
            answers = keep(
                table.select([*KEY, "model", "prompt_hash", "meta"]), binding
            )
            _check_models(plan, answers, models[binding])
            _check_prompts(plan, answers, prompts[binding])
            _check_settings(plan, answers, prompts[binding], backends)


def _or_else(places: Indices, plan: Plan, names: list[str]) -> Indices:
    absent, places = places < 0, places.copy()
    places[absent] = lookup(keep(plan.stored.select(names), absent), plan.calls, names)
    return places


def _check_models(plan: Plan, answers: pa.Table, places: Indices) -> None:
    then, now = answers["model"], plan.calls["model"].take(places)
    if (changed := where(pc.not_equal(then, now))).any():
        first = int(changed.argmax())
        raise _stale(
            answers,
            changed,
            f"the model (it was '{then[first]}', and is now '{now[first]}')",
        )


def _check_prompts(plan: Plan, answers: pa.Table, places: Indices) -> None:
    changed = places >= 0
    then = keep(answers.select(["prompt_hash"]), changed)
    hashes = then.append_column("now", prompt_hashes(plan.frame, places[changed]))
    # A few at a time, so that the shared hashes are never all written out.
    differ = [pc.not_equal(*batch.columns) for batch in hashes.to_batches(2**14)]
    changed[changed] = where(pa.chunked_array(differ, "bool"))
    if changed.any():
        what = (
            "the prompt text (its template, the item's text, or which item has this id)"
        )
        raise _stale(answers, changed, what)


def _check_settings(
    plan: Plan, answers: pa.Table, places: Indices, backends: Mapping[str, Ask]
) -> None:
    # A number for each row's system message: -1 if that is an item's own, and the frame lacks the item.
    numbers: dict[str | None, int] = {None: 0}
    systems = np.zeros(len(places), dtype=np.intp)
    if "system" in plan.frame:
        given = cells(plan.frame["system"], places)
        systems[:] = [
            numbers.setdefault(system_of({"system": text}), len(numbers))
            for text in given
        ]
        systems[places < 0] = -1
    recorded = pc.struct_field(
        pc.extract_regex(answers["meta"], settings.PATTERN), "settings"
    )
    columns = [
        answers["model_id"],
        recorded,
        read_facts(to_frame(answers.select(["meta"])), "mock")["mock"].to_numpy(),
        systems,
    ]
    cases = pa.table(columns, ["model_id", "settings", "mock", "system"])
    texts = list(numbers)
    for number, case in enumerate(distinct(cases)):
        if (backend := backends.get(case["model_id"])) is not None:
            then = json.loads(case["settings"] or "{}")
            now = settings.settings_of(backend, case["model_id"], texts[case["system"]])
            if case["system"] < 0:
                then["system"] = now["system"] = None
            if changes := settings.differences(then, now, case["mock"], backend):
                codes = group_codes(cases, cases.column_names)
                raise _stale(
                    answers, codes == np.unique(codes)[number], " and ".join(changes)
                )


def _stale(answers: pa.Table, changed: Mask, what: str) -> ValueError:
    return ValueError(
        f"This would mix two studies: {what} changed since {changed.sum():,} calls were answered, such as "
        f"{describe_call(answers, int(changed.argmax()))}. No call was made. Change it back, give the "
        "changed prompt or model a new id, or use a new design and store."
    )
