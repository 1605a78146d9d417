"""The report as one HTML page, with no script and nothing to fetch."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from msapandas.report import verdict
from msapandas.report.content import Column, Table
from msapandas.report.document import Document
from msapandas.report.pictures import as_data_url
from msapandas.report.rounding import Cell, cells
from msapandas.report.safe_text import cut, without_keys
from msapandas.report.unassessed import unassessed_table

MOST_BYTES = 4_900_000
# Where an id such as "judge[ask=bare,persona=none]" may wrap.
AFTER_A_LEVEL = re.compile(r"(?<=,)(?=\w{1,40}=)")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Room(NamedTuple):
    """How much the page shows. The workbook has the rest."""

    rows: int  # Of a table.
    examples: int  # Of unstable items, for each field.
    prompts: int
    plotted_fields: int
    cell: int  # This and the rest are in characters.
    passage: int
    prompt: int


# The first that gives a small enough page is used.
ROOMS = [
    Room(40, 10, 60, plotted_fields=6, cell=200, passage=1_500, prompt=8_000),
    Room(10, 2, 6, plotted_fields=2, cell=100, passage=600, prompt=3_000),
    Room(2, 0, 3, plotted_fields=0, cell=60, passage=300, prompt=1_000),
]


class Grid(NamedTuple):
    """A table as the page shows it."""

    columns: list[Column]
    rows: list[list[Cell]]
    left_out: str


def write_page(document: Document, path: Path) -> None:
    for room in ROOMS:
        page = _render(document, room).encode()
        if len(page) <= MOST_BYTES:
            break
    path.write_bytes(page)


def _render(document: Document, room: Room) -> str:
    page: str = _template().render(
        document=document,
        room=room,
        grid=lambda table: _grid(table, room),
        picture=as_data_url,
        checks=_checks(document.verdict.checks),
        unassessed=unassessed_table(document),
    )
    return page


def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("msapandas.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = cache(_text)  # Ids recur in every table.
    environment.filters["pieces"] = AFTER_A_LEVEL.split
    return environment.get_template("page.html")


def _text(value: object, most: int) -> str:
    """For all that may hold the user's words. Jinja escapes the result."""
    text = CONTROL_CHARACTERS.sub("\ufffd", without_keys(str(value)))
    return cut(text, most)


def _grid(table: Table, room: Room) -> Grid:
    """Its first rows, without the columns that the study has nothing for."""
    frame = table.frame if table.excerpt is None else table.excerpt.rows
    columns = [
        column
        for column in table.columns
        if column.name in frame and frame[column.name].notna().any()
    ]
    rows = cells(frame.head(room.rows), columns)
    if len(rows) == len(table.frame):
        return Grid(columns, rows, "")
    which = f"These are the first {len(rows)}."
    if table.excerpt:
        which = table.excerpt.description
    rest = f"The .xlsx report has all {len(table.frame):,} rows."
    return Grid(columns, rows, f"{which} {rest}")


def _checks(checks: pd.DataFrame) -> Table:
    """Those that are not met come first."""
    records = [
        {
            "field": check.get("field"),
            "criterion": verdict.requirement_in_words(
                check["criterion"], check["required"]
            ),
            "for": verdict.subject_of(check),
            "figure": verdict.figure_of(check).value,
            "interval": verdict.figure_of(check).interval,
            "met": check["met"],
            "note": check["note"],
        }
        for check in checks.sort_values("met", kind="stable").to_dict("records")
    ]
    columns = [
        Column("field", "Field"),
        Column("criterion", "Criterion"),
        Column("for", "For"),
        Column("figure", "Figure"),
        Column("interval", "95% interval"),
        Column("met", "Met", "flag"),
        Column("note", "Why"),
    ]
    guide = (
        "A criterion is met only if the whole 95% interval meets it, for every set-up. "
        "One that can't be assessed is not met."
    )
    return Table("Checks", pd.DataFrame(records), columns, guide)
