"""The report as an Excel workbook: which sheets it has, and what they hold."""

from pathlib import Path

import pandas as pd

from msapandas.report.answers import answers_table
from msapandas.report.content import Chapter, Table
from msapandas.report.document import Document
from msapandas.report.sheets import Line, Sheets
from msapandas.report.unassessed import unassessed_table

ITEMS_GUIDE = (
    "The items in the order in which to check them: those with no value, then the "
    "least stable, then those that differ from their reference."
)
ANSWERS_GUIDE = "Every call, item by item. Of an error, only the kind is given."


def write_workbook(document: Document, path: Path) -> None:
    tables = [table for table in _tables(document) if len(table.frame)]
    with Sheets(path) as sheets:
        sheets.add_lines("Summary", document.title, _summary(document, tables))
        for table in tables:
            sheets.add_table(table)


def _tables(document: Document) -> list[Table]:
    record, chapters = document.record, document.chapters
    prompts = pd.DataFrame(
        {"prompt_id": prompt.prompt_id, "item_id": prompt.item_id, **message._asdict()}
        for prompt in record.prompts
        for message in prompt.messages
    )
    items = _of_all_fields({chapter.field: chapter.review for chapter in chapters})
    answers = answers_table(document.statistics, document.data.calls)
    return [
        Table(
            "Checks", document.verdict.checks, [], "Each criterion, for each set-up."
        ),
        Table("Items", items.sort_values("check", kind="stable"), [], ITEMS_GUIDE),
        Table("Answers", answers, [], ANSWERS_GUIDE),
        record.calls,
        record.models,
        Table("Prompts", prompts, [], "Each prompt, as it was sent for one item."),
        *_analyses(chapters),
    ]


def _analyses(chapters: list[Chapter]) -> list[Table]:
    """One table of each kind, in which the fields follow each other."""
    by_name: dict[str, dict[str | None, Table]] = {}
    for chapter in chapters:
        for section in chapter.sections.values():
            for table in section.tables:
                by_name.setdefault(table.name, {})[chapter.field] = table
    merged = []
    for name, tables in by_name.items():
        frame = _of_all_fields({field: table.frame for field, table in tables.items()})
        guides = {table.guide: field for field, table in tables.items()}
        guide = "\n".join(
            text if len(guides) == 1 else f"As for {field}: {text}"
            for text, field in guides.items()
        )
        merged.append(Table(name, frame, [], guide))
    return merged


def _of_all_fields(frames: dict[str | None, pd.DataFrame]) -> pd.DataFrame:
    if None in frames:
        return frames[None]
    # As objects, since a column may hold numbers for one field and words for another.
    parts = {field: frame.astype(object) for field, frame in frames.items()}
    table = pd.concat(parts, names=["field"]).reset_index("field")
    if "check" in table:
        table["check"] = table["check"].astype(
            next(iter(frames.values()))["check"].dtype
        )
    return table.reset_index(drop=True)


def _summary(document: Document, tables: list[Table]) -> list[Line]:
    verdict = document.verdict
    lines = [Line("Verdict", verdict.headline, is_heading=True)]
    if verdict.simulated:
        lines.append(Line("Simulated", verdict.simulated))
    lines += [Line(outcome.status, outcome.in_words) for outcome in verdict.outcomes]
    lines += [Line("Take note", caution) for caution in verdict.cautions]

    for chapter in document.chapters:
        if chapter.sections:
            heading = "Findings" if chapter.field is None else f"Field: {chapter.field}"
            lines.append(Line(heading, is_heading=True))
        for question, section in chapter.sections.items():
            notes = [f"Note: {note}" for note in section.notes]
            lines.append(Line(question, "\n".join([section.conclusion, *notes])))

    lines.append(Line("The study", is_heading=True))
    lines += [Line(name, fact) for name, fact in document.record.facts.items()]
    lines.append(Line("Methods", document.methods))
    if len(unassessed := unassessed_table(document)):
        lines.append(Line("Not assessed", is_heading=True))
        lines += [Line(what, reason) for what, reason in unassessed.to_numpy()]
    lines.append(Line("How to read the sheets", is_heading=True))
    lines.append(
        Line("Intervals", "“lower” and “upper” are the ends of a 95% interval.")
    )
    return lines + [Line(table.name, table.guide) for table in tables]
