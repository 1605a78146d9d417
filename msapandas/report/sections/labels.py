"""The section on which labels go wrong."""

import pandas as pd

from msapandas.analysis import CannotAssess
from msapandas.report.content import (
    ID_COLUMNS,
    ITEMS,
    SHORT_TABLE,
    Column,
    Excerpt,
    Plot,
    Section,
    Table,
)
from msapandas.report.statistics import Statistics

MOST_PLOTTED_LABELS = 30
MOST_CONFUSION_COLUMNS = 8


def labels_section(statistics: Statistics) -> Section:
    reference = statistics.reference
    statistics.need_labels()
    result = statistics.msa.confusion(reference, levels=statistics.subject.levels)
    if result.table.empty:
        raise CannotAssess(result.conclusion)

    section = Section(result.conclusion, [_confusion(result.table)], notes=result.notes)
    if len(statistics.study.setups(by_block=True).ids) > 1:
        section.conclusion = f"This pools all the answers. {result.conclusion}"
    if len(result.table) <= MOST_PLOTTED_LABELS:
        height = min(2.4 + 0.3 * len(result.table), 7.5)
        section.plot = Plot(result.plot, height, "References against answers")
    try:
        statistics.need_few_setups()
        section.tables.append(_per_label(statistics))
    except CannotAssess as reason:
        section.notes.append(f"There are no figures for each label. {reason}")
    return section


def _confusion(counts: pd.DataFrame) -> Table:
    names = [f"Answered: {label}" for label in counts.columns]
    columns = [Column("reference", "Reference")]
    columns += [Column(name, name, "count") for name in names]
    return Table(
        "Confusion",
        counts.set_axis(names, axis="columns").reset_index(),
        columns if len(names) <= MOST_CONFUSION_COLUMNS else [],
        "Each row counts the answers to the items with that reference. Those off the "
        "diagonal are wrong.",
    )


def _per_label(statistics: Statistics) -> Table:
    columns = [
        *ID_COLUMNS,
        Column("label", "Label"),
        Column("precision", "Precision", "share"),
        Column("recall", "Recall", "share"),
        Column("f1", "F1", "ratio"),
        ITEMS,
    ]
    guide = (
        "Precision is the share of the answers with a label that are right, and recall "
        "the share of its references that were found. F1 is high only if both are."
    )
    table = statistics.per_label
    excerpt = None
    if len(table) > SHORT_TABLE:
        excerpt = Excerpt(
            statistics.of_leader(table), "This set-up is the most accurate."
        )
    return Table("Labels", table, columns, guide, excerpt)
