"""The least stable items, each with its answers."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis import CannotAssess
from msapandas.analysis.result import counted, listed
from msapandas.analysis.scale import NO_VALUE
from msapandas.report.content import Column, Example, Plot, Section, Table
from msapandas.report.rounding import name_of, shown
from msapandas.report.sections.stability import NO_TWO_ANSWERS
from msapandas.report.statistics import MOST_SETUPS, SETUP, Statistics
from msapandas.schema.text import is_missing, storable

MOST_EXAMPLES = 10
MOST_NAMED = 2
MOST_PLOTTED = 25
MOST_VALUES = 6  # Listed for one item.


def least_stable(statistics: Statistics) -> Section:
    if not statistics.agreement["pairs"].any():
        raise CannotAssess(NO_TWO_ANSWERS)
    review = statistics.review
    unstable = review[review["different_answers"] > 1]
    items = counted(int((review["answers"] > 1).sum()), "item")
    if unstable.empty:
        return Section(f"Each of the {items} with several answers always got the same.")

    section = Section(
        f"Of the {items} with several answers, {len(unstable):,} got different ones."
    )
    if len(statistics.study.setups(by_block=True).ids) <= MOST_SETUPS:
        draw = partial(_draw, statistics)
        height = 2.8 + 0.15 * min(len(review), MOST_PLOTTED)
        section.plot = Plot(draw, height, "Every answer to the least stable items")
    scale = statistics.scale
    has_ranks = scale.has_order and len(scale.labels) > 2 and not statistics.is_measured
    if section.plot and has_ranks:
        section.notes.append(
            "The plot ranks items by how far apart their answers are, and the list by "
            "how split the vote is."
        )
    first = unstable.head(MOST_EXAMPLES)
    for code, item in zip(first.index, first.to_dict("records"), strict=True):
        answers = _answers(
            statistics, np.flatnonzero(statistics.study.item.codes == code)
        )
        text = shown(item.get("text"), "text")
        section.examples.append(Example(item["item_id"], text, _facts(item), answers))
    return section


def _draw(statistics: Statistics, ax: Any) -> None:
    statistics.msa.plot(**statistics.options, top=MOST_PLOTTED, ax=ax)


def _facts(item: Any) -> list[str]:
    if "mean" in item:
        facts = [f"{name} {shown(item[name], 'amount')}" for name in ("mean", "sd")]
    elif item["tie"]:
        facts = ["the vote is tied"]
    else:
        facts = [f"{item['share']:.0%} of the vote for {item['consensus']}"]
    if not is_missing(item.get("reference")):
        known = item["reference"]
        text = f"{known:.8g}" if isinstance(known, float) else shown(known, "text")
        facts.append(f"reference: {text}")
    return facts


def _answers(statistics: Statistics, places: Any) -> Table:
    """A row for each value that the item got, with who gave it."""
    study = statistics.study
    places = places[study.answered[places]]
    rows = statistics.rows.iloc[places].groupby(study.scale.codes[places])
    table = pd.DataFrame([_value(statistics, code, group) for code, group in rows])
    if statistics.is_measured:
        table = table[table["value"] != NO_VALUE]
    else:
        table = table.sort_values("times", ascending=False, kind="stable")
    guide = ""
    if len(table) > MOST_VALUES:
        which = "lowest and highest" if statistics.is_measured else "most common"
        guide = f"These are the {which} of {len(table):,} different answers."
        half = MOST_VALUES // 2
        ends = pd.concat([table.head(half), table.tail(half)])
        table = ends if statistics.is_measured else table.head(MOST_VALUES)
    columns = [
        Column("value", "Answer"),
        Column("times", "Times", "count"),
        Column("setups", "Given by"),
        Column("response", "One of the replies"),
    ]
    return Table("", table, columns, guide)


def _value(statistics: Statistics, code: Any, rows: pd.DataFrame) -> dict[str, Any]:
    value = shown(statistics.scale.labels[code], "text") if code >= 0 else NO_VALUE
    blocks = ["block"] if len(statistics.study.block.ids) > 1 else []
    givers = rows[[*SETUP, *blocks]].drop_duplicates().to_dict("records")
    setups = sorted(map(name_of, givers))
    replies = rows.get("response", pd.Series()).dropna().tolist()
    # A reply that is just the value would add nothing.
    others = [storable(str(reply)) for reply in replies if str(reply) != value]
    return {
        "value": value,
        "times": len(rows),
        "setups": listed(setups)
        if len(setups) <= MOST_NAMED
        else f"{len(setups):,} set-ups",
        "response": min(others, default=None),
    }
