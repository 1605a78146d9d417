"""Refusing rows that would be pooled as replicates, but can't be.

A copy of an answer passes for a replicate that agrees, and an answer to another
question for one that doesn't.
"""

import json
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Flags, group_size, sum_by, varies
from msapandas.analysis.sameness import read_spellings
from msapandas.arguments import some
from msapandas.schema.columns import INSTRUCTIONS, KEY, RESULTS
from msapandas.schema.groups import Ints, combine, size
from msapandas.schema.meta.facts import read_facts

# Columns that say what was asked, in our frames or in those made elsewhere.
QUESTION = [
    "field",
    "temperature",
    "top_p",
    "top_k",
    "reasoning_effort",
    "template",
    "rotation",
    "system",
    *INSTRUCTIONS,
]
# Settings that may differ between true replicates. `complete` is only a marker.
FREE_SETTINGS = {"seed", "complete"}
OWN_IDS = "give each its own prompt_id or model_id"


def checked_answers(
    frame: pd.DataFrame,
    *,
    answered: Flags,
    has_value: Flags,
    setup: Ints,
    item: Ints,
    block: Ints,
) -> Flags:
    """`answered`, without attempts that were made again. Raises as the module says."""
    facts = read_facts(frame, "settings", "template", "mock", "cut_off")
    cell = combine(setup, item)
    call = None
    if "rep" in frame and frame["rep"].notna().all():
        call = combine(cell, block, pd.factorize(frame["rep"])[0])
        cut_short = answered & ~has_value & facts["cut_off"].to_numpy()
        answered = answered & ~_made_again(call, cut_short, answered)

    for name in QUESTION:
        _refuse_column(frame, name, cell, answered)
    _refuse_facts(facts[answered], setup[answered], cell[answered])
    # Between blocks, another name for the model may be the drift that is looked for.
    _refuse_column(frame, "model", combine(cell, block), answered)
    if call is not None:
        shared = answered & (sum_by(call, answered)[call] > 1)
        _refuse_shared_keys(frame[shared], combine(call[shared]))
    _refuse_other_prompts(frame, cell, answered)
    return answered


def _made_again(call: Ints, cut_short: Flags, answered: Flags) -> Flags:
    """In a store's history, the cut-off attempts that another has replaced."""
    is_last = np.ones(len(call), dtype=bool)
    is_last[cut_short] = ~pd.Index(call[cut_short]).duplicated(keep="last")
    has_whole_answer = sum_by(call, answered & ~cut_short)[call] > 0
    return cut_short & (has_whole_answer | ~is_last)


def _differences(groups: Ints, column: "pd.Series[Any]") -> list[Any]:
    """The values in the first of `groups` that has several. Missing says nothing."""
    codes, distinct = read_spellings(column)
    groups, codes = groups[codes >= 0], codes[codes >= 0]
    mixed = np.flatnonzero(varies(groups, codes))
    if not len(mixed):
        return []
    return [distinct[code] for code in np.unique(codes[groups == mixed[0]])]


def _refuse(what: str, fix: str) -> NoReturn:
    raise ValueError(
        f"Answers under one prompt_id and model_id differ in {what}, so they are not "
        f"replicates of each other. {fix}."
    )


def _refuse_column(frame: pd.DataFrame, name: str, cell: Ints, rows: Flags) -> None:
    if name in frame and (values := _differences(cell[rows], frame[name][rows])):
        _refuse(f"{name!r} ({some(values, 3)})", f"Pass by={name!r}, or {OWN_IDS}")


def _refuse_facts(facts: pd.DataFrame, setup: Ints, cell: Ints) -> None:
    fix = f"Pass by= with a column that tells them apart, or {OWN_IDS}"
    if _differences(setup, facts["mock"]):
        _refuse("their backend: some are the mock's", fix)
    if _differences(setup, facts["template"]):
        _refuse("the prompt's template", fix)
    for name, setting in _settings(facts["settings"]):
        # Other settings are digests of what may go with the item, as a system message.
        is_number = pd.api.types.is_numeric_dtype(setting)
        if values := _differences(setup if is_number else cell, setting):
            shown = f" ({some(values, 3)})" if is_number else ""
            _refuse(f"the setting {name}{shown}", fix)


def _settings(texts: "pd.Series[str]") -> Iterator[tuple[str, "pd.Series[Any]"]]:
    """Each setting's name, and its value in each row."""
    codes, distinct = pd.factorize(texts)
    if len(distinct) > 1:
        table = pd.DataFrame([*map(json.loads, distinct.tolist()), {}])
        for name in table.columns.difference(list(FREE_SETTINGS)):
            yield name, table[name].take(codes)


def _refuse_other_prompts(frame: pd.DataFrame, cell: Ints, rows: Flags) -> None:
    name = "prompt" if "prompt" in frame else "prompt_hash"
    if name not in frame:
        return
    rows = rows & (group_size(cell) > 1)
    prompts, cell = frame[name][rows], cell[rows]
    if name == "prompt_hash":  # llmsa's are of another kind, and shorter.
        lengths = prompts.astype("string").str.len()
        cell = combine(cell, pd.factorize(lengths, use_na_sentinel=False)[0])
    if _differences(cell, prompts):
        fix = f"Pass by= with a column that tells the templates apart, or {OWN_IDS}"
        _refuse(f"the prompt for one item (column {name!r})", fix)


def _refuse_shared_keys(rows: pd.DataFrame, call: Ints) -> None:
    """Rows may share a call's key only if they are the same question, asked anew."""
    if rows.empty:
        return
    telling = {}
    for name, values in rows.items():
        if not _describes_the_outcome(name):
            codes, distinct = read_spellings(values)
            if varies(call, codes).any():
                telling[name] = distinct
    if telling:
        name = min(telling, key=lambda name: len(telling[name]))
        if name == "prompt":  # It has a message of its own.
            return
        fix = f"Pass by={name!r}, or if they are, give each its own rep"
        if name == "reference":
            fix = "Keep one reference for each item: merging several copies its rows"
        _refuse(f"{name!r} ({some(telling[name], 3)})", fix)

    if "timestamp" in rows:
        call = combine(call, read_spellings(rows["timestamp"]).codes + 1)
    if copies := len(rows) - size(call):
        key = [name for name in KEY if name in rows]
        raise ValueError(
            f"{copies:,} rows are copies of other calls, with the same {some(key)}, as "
            "after joining a pilot to the full run. Drop them with "
            f".drop_duplicates({key}). If they are other calls, give each its own rep, "
            "or pass by= with a column that tells them apart."
        )


def _describes_the_outcome(name: object) -> bool:
    is_spread = str(name).startswith(("meta_", "value_"))
    return is_spread or name in (*RESULTS, "position", "run_id")
