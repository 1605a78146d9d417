"""Refusing to add to a study whose answers were given to other questions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from msapandas.backends.settings import settings_record
from msapandas.run.calls import calls_at
from msapandas.run.frame import prompt_hashes
from msapandas.run.models import Backends
from msapandas.run.resume.differences import Made, differences, mixed_study
from msapandas.run.resume.plan import Plan
from msapandas.schema.columns import CELL, EARLIER_TURNS, KEY, REQUEST_SETTINGS
from msapandas.schema.groups import Ints, combine, first_places, group_codes
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.tables import Mask, answered, keep, match, where

FACTS = ("settings", "mock", "template")


class Answers(NamedTuple):
    """Answers, and for each a row of the frame that says how it would be asked now."""

    table: pd.DataFrame  # With the facts of their meta.
    same_cell: Ints  # One of the same item, prompt and model, or -1.
    same_model: Ints  # That one, or else any of the same model.


def check_same_study(plan: Plan, backends: Backends) -> None:
    """Raise if an answer that is held would now be asked for in another way."""
    for answers in binding_answers(plan):
        _check_models(plan, answers)
        _check_prompts(plan, answers)
        _check_settings(plan, answers, backends)


def binding_answers(plan: Plan) -> list[Answers]:
    """Those of the store, of open batch jobs, and of the frame alone.

    Error rows bind nothing.
    """
    found = []
    if len(plan.stored):
        places = _places_in_frame(plan, plan.stored, plan.place_in_store)
        found.append(
            _answers(plan.stored, plan.stored_facts, answered(plan.stored), *places)
        )
    if len(plan.submitted):
        table = plan.submitted
        places = _places_in_frame(plan, table, plan.place_in_jobs)
        found.append(
            _answers(
                table,
                read_facts(table, *FACTS),
                np.ones(len(table), dtype=bool),
                *places,
            )
        )
    if plan.only_in_frame.any():
        own = np.flatnonzero(plan.only_in_frame)
        table = keep(plan.calls, plan.only_in_frame)
        found.append(
            _answers(table, read_facts(table, *FACTS), answered(table), own, own)
        )
    return found


def _places_in_frame(
    plan: Plan, table: pd.DataFrame, places_in_table: Ints
) -> tuple[Ints, Ints]:
    """`same_cell` and `same_model` for each row of `table`."""
    same_call = np.full(len(table), -1)
    matched = np.flatnonzero(places_in_table >= 0)
    same_call[places_in_table[matched]] = matched

    def or_else(places: Ints, names: list[str]) -> Ints:
        absent = places < 0
        places = places.copy()
        places[absent] = match(keep(table[names], absent), plan.calls, names)
        return places

    same_cell = or_else(same_call, CELL)
    return same_cell, or_else(same_cell, ["model_id"])


def _answers(
    table: pd.DataFrame,
    facts: pd.DataFrame,
    binding: Mask,
    same_cell: Ints,
    same_model: Ints,
) -> Answers:
    binding = binding & where(table["prompt_hash"].notna())
    described = pd.concat([table[[*KEY, "model", "prompt_hash"]], facts], axis=1)
    return Answers(keep(described, binding), same_cell[binding], same_model[binding])


def _check_models(plan: Plan, answers: Answers) -> None:
    then = answers.table["model"]
    now = plan.calls["model"].array.take(answers.same_model, allow_fill=True)
    if (changed := where(then != now)).any():
        first = int(changed.argmax())
        what = f"the model (it was '{then[first]}', and is now '{now[first]}')"
        raise mixed_study(answers.table, changed, what)


def _check_prompts(plan: Plan, answers: Answers) -> None:
    known = answers.same_cell >= 0
    then = keep(answers.table[["prompt_hash"]], known)["prompt_hash"]
    changed = known.copy()
    changed[known] = where(then != prompt_hashes(plan.frame, answers.same_cell[known]))
    if changed.any():
        what = (
            "the prompt text (its template, the item's text, or which item has this id)"
        )
        raise mixed_study(answers.table, changed, what)


def _check_settings(plan: Plan, answers: Answers, backends: Backends) -> None:
    # Rows that were made alike, and would be asked alike, are compared once.
    deciding = plan.frame.columns.intersection(
        ["model_id", "system", EARLIER_TURNS, REQUEST_SETTINGS]
    )
    cases = combine(
        group_codes(answers.table, FACTS),
        group_codes(plan.frame, deciding)[answers.same_model],
        np.sign(answers.same_cell + 1) + np.sign(answers.same_model + 1),
    )
    examples = first_places(cases)
    examples = examples[answers.same_model[examples] >= 0]
    calls = calls_at(plan, answers.same_model[examples])
    rows = answers.table[list(FACTS)].take(examples).to_numpy()
    for example, call, (settings, mock, template) in zip(
        examples, calls, rows, strict=True
    ):
        request = call.request
        if not (backend := backends.get(request.model_id)):
            continue
        then = Made.from_facts(settings, mock)
        ignored: tuple[str, ...] = ()
        if answers.same_cell[example] < 0:
            # This row is another item's, so only the backend's own message is known. A
            # store with no templates does not say whose a message was.
            is_unsaid = not isinstance(template, str) and "system" in plan.frame
            ignored = ("turns", "system") if is_unsaid else then.item_messages
            request = replace(request, system=None, turns=[])
        now = Made(settings_record(backend, request), backend.simulated)
        if what := differences(then, now, ignored):
            raise mixed_study(answers.table, cases == cases[example], what)
