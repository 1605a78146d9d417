"""Figures as a reader sees them: rounded, each with its interval."""

import math
from typing import Any, NamedTuple

import pandas as pd

from msapandas.analysis.result import rounded
from msapandas.report.content import Column, Kind
from msapandas.run.money.budget import dollars
from msapandas.schema.ids import as_id
from msapandas.schema.text import is_missing

UNKNOWN = "–"
FORMATS = {
    "count": "{:,.0f}",
    "share": "{:z.1%}",
    "percent": "{:z.1f}%",
    "ratio": "{:z.2f}",
    "fine ratio": "{:z.3f}",
}
MOST_DECIMALS = 6
LARGEST_PLAIN = 1e12


class Cell(NamedTuple):
    value: str
    interval: str = ""

    def __str__(self) -> str:
        if not self.interval:
            return self.value
        return f"{self.value} (95% interval {self.interval})"


def cell(row: Any, name: str, kind: Kind) -> Cell:
    """The entry `name` of a table's `row`, with the interval that stands beside it."""
    # A table's main figure has plain `lower` and `upper`, right after itself.
    names = list(row.keys())
    is_main = names[names.index(name) + 1 :][:1] == ["lower"]
    prefix = "" if is_main else f"{name}_"
    return figure(row[name], row.get(f"{prefix}lower"), row.get(f"{prefix}upper"), kind)


def cells(frame: pd.DataFrame, columns: list[Column]) -> list[list[Cell]]:
    return [
        [cell(row, column.name, column.kind) for column in columns]
        for row in frame.to_dict("records")
    ]


def figure(value: Any, lower: Any, upper: Any, kind: Kind) -> Cell:
    if is_missing(value) or is_missing(lower) or is_missing(upper):
        return Cell(shown(value, kind))
    texts = [shown(number, kind) for number in (value, lower, upper)]
    if kind == "amount" and 0 < upper - lower < LARGEST_PLAIN:
        # Two digits of the interval's width are all that the study knows.
        decimals = max(1 - math.floor(math.log10(upper - lower)), 0)
        if decimals <= MOST_DECIMALS and abs(value) < LARGEST_PLAIN:
            texts = [f"{number:z,.{decimals}f}" for number in (value, lower, upper)]
    ends = [text.removesuffix("%") for text in texts[1:]]
    return Cell(texts[0], " to ".join(ends))


def shown(value: Any, kind: Kind) -> str:
    if is_missing(value):
        return "" if kind == "text" else UNKNOWN
    match kind:
        case "text":
            return as_id(value)
        case "flag":
            return "yes" if value else "no"
        case "points":
            return f"{100 * value:+z.1f}"
        case "amount":
            return rounded(value)
        case "cost":
            return dollars(value)
        case "p":
            return "<0.001" if value < 0.001 else f"{value:.3f}"
    return FORMATS[kind].format(value)


def name_of(row: Any) -> str:
    """The set-up that a table's `row` is about."""
    block = f" in block {row['block']}" if "block" in row else ""
    return f"{row['model_id']} / {row['prompt_id']}{block}"
