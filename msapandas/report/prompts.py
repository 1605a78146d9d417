"""An example of each prompt, as it was sent."""

import json
from typing import Any, NamedTuple

import pandas as pd

from msapandas.analysis.study import read_factor
from msapandas.report.content import SHORT_TABLE
from msapandas.schema.columns import EARLIER_TURNS
from msapandas.schema.ids import as_id
from msapandas.schema.text import is_missing


class Message(NamedTuple):
    role: str
    content: str


class FilledPrompt(NamedTuple):
    prompt_id: str
    item_id: str
    messages: list[Message]
    is_needed: bool  # On the page, which shows each wording but not each combination.


def filled_prompts(calls: pd.DataFrame, factors: list[str]) -> list[FilledPrompt]:
    """One for each prompt_id, with the same item where that can be."""
    if "prompt" not in calls:
        return []
    ids = ["prompt_id", "item_id"]
    order = pd.DataFrame({name: read_factor(calls, name).codes for name in ids})
    order = order[calls["prompt"].notna()].sort_values(ids)
    rows = calls.loc[order.drop_duplicates("prompt_id").index]
    is_needed = pd.Series(len(rows) <= SHORT_TABLE, rows.index)
    for name in ["base_prompt", *factors]:
        is_needed |= ~rows[name].duplicated()
    return [
        FilledPrompt(
            as_id(row["prompt_id"]), as_id(row["item_id"]), _messages(row), flag
        )
        for row, flag in zip(rows.to_dict("records"), is_needed, strict=True)
    ]


def _messages(row: Any) -> list[Message]:
    system, turns = row.get("system"), row.get(EARLIER_TURNS)
    messages = []
    if not is_missing(system) and system:
        messages.append(Message("system", str(system)))
    if not is_missing(turns) and turns:
        messages += [
            Message(turn["role"], turn["content"]) for turn in json.loads(turns)
        ]
    return [*messages, Message("user", str(row["prompt"]))]
