"""The section on whether the answers are right."""

from contextlib import suppress

import pandas as pd

from msapandas.analysis import CannotAssess
from msapandas.analysis.result import counted
from msapandas.report.content import (
    ID_COLUMNS,
    ITEMS,
    SHORT_TABLE,
    Column,
    Excerpt,
    Highlight,
    Kind,
    Section,
    Table,
)
from msapandas.report.rounding import cell, name_of
from msapandas.report.sections.comparison import score_column
from msapandas.report.statistics import MOST_SETUPS, Statistics

NO_PAIRS = "No answer has a reference to be compared with."


def accuracy_section(statistics: Statistics) -> Section:
    statistics.need_references()
    if len(statistics.setups) > MOST_SETUPS:
        return _average_accuracy(statistics)
    numeric = statistics.scores_by_error
    first, second = (_errors, _accuracy) if numeric else (_accuracy, _errors)
    tables = [first(statistics)]
    with suppress(CannotAssess):  # Amounts can be both exactly right, and near.
        tables.append(second(statistics))

    name, words = ("mae", "mean absolute error") if numeric else ("accuracy",) * 2
    if statistics.scale.is_continuous and not numeric:
        words = "exact-match accuracy"
    kind: Kind = "amount" if numeric else "share"
    scored = tables[0].frame.dropna(subset=name)
    if scored.empty:
        raise CannotAssess(NO_PAIRS)
    rows = scored.sort_values(name, ascending=numeric, kind="stable").to_dict("records")
    best, worst = cell(rows[0], name, kind), cell(rows[-1], name, kind)

    section = Section(f"The {words} is {best}.", tables)
    section.score_in_words = f"The {words} is {best.value}."
    remark = f"on {counted(rows[0]['items'], 'item')}"
    if len(rows) > 1:
        remark = name_of(rows[0])
        section.conclusion = (
            f"The {words} is {best} for {remark}, and the rest match it."
        )
    if worst.value != best.value:
        section.conclusion = (
            f"The {words} is {best} at best, for {name_of(rows[0])}, and {worst} at "
            f"worst, for {name_of(rows[-1])}."
        )
        ends = [best.value, worst.value] if numeric else [worst.value, best.value]
        section.score_in_words = f"The {words} runs from {ends[0]} to {ends[1]}."
    section.accuracies = [] if numeric else scored[name].tolist()
    heading = words if len(rows) == 1 else f"{'Lowest' if numeric else 'Best'} {words}"
    section.highlight = Highlight("score", heading.capitalize(), *best, remark)
    section.method = (
        "The mean absolute error and the bias are over the answers with a value."
        if numeric
        else "In the accuracy, an answer from which no value could be read counts as "
        "wrong."
    )
    return section


def _average_accuracy(statistics: Statistics) -> Section:
    """In a screened design, each set-up has too few items for a figure of its own."""
    result = statistics.rows.msa.compare(
        "base_model", reference=statistics.reference, **statistics.options
    )
    if result.table.empty:
        raise CannotAssess(result.conclusion)
    score = score_column(result)
    leader = result.table.to_dict("records")[0]
    best = cell(leader, "score", score.kind)
    guide = (
        f"The {len(statistics.setups):,} set-ups are too many to list, so each model's "
        "score is an average over its prompts and settings."
    )
    table = result.table.drop(columns="best")
    return Section(
        f"The {result.measure} of {leader['base_model']} is {best}, on average over "
        "its set-ups" + (". It comes first." if len(table) > 1 else "."),
        [Table("Average score", table, [*ID_COLUMNS, score, ITEMS], guide)],
        highlight=Highlight(
            "score", score.heading, *best, f"{leader['base_model']}, on average"
        ),
    )


def _accuracy(statistics: Statistics) -> Table:
    table = statistics.accuracy
    columns = [*ID_COLUMNS, Column("accuracy", "Accuracy", "share")]
    guide = "Accuracy is the share of answers that equal the reference. "
    if table["unparsed"].any():
        columns.append(Column("accuracy_of_read", "Of those read", "share"))
        guide += "An answer with no value counts as wrong, except in “of those read”. "
    columns += [
        Column("baseline", "Baseline", "share"),
        Column("kappa", "Kappa", "ratio"),
    ]
    guide += (
        "The baseline is what always giving one answer would score. Kappa is 1 for "
        "perfect answers and 0 for guessing."
    )
    if not (statistics.is_open or statistics.is_measured):
        columns.append(Column("macro_f1", "Macro F1", "ratio"))
        guide += " Macro F1 is low if any one label is missed."
    if "weighted_kappa" in table and len(statistics.scale.labels) > 2:
        columns.append(Column("weighted_kappa", "Weighted kappa", "ratio"))
        guide += " Weighted kappa counts a near miss for less."
    best_first = table.sort_values("accuracy", ascending=False, kind="stable")
    return Table("Accuracy", table, [*columns, ITEMS], guide, _if_long(best_first))


def _errors(statistics: Statistics) -> Table:
    columns = [
        *ID_COLUMNS,
        Column("mae", "Mean absolute error", "amount"),
        Column("baseline", "Baseline", "amount"),
        Column("bias", "Bias", "amount"),
        Column("spearman", "Spearman", "ratio"),
        ITEMS,
    ]
    guide = (
        "The mean absolute error is how far an answer is from its reference, on "
        "average; the baseline is that of always giving one answer. A bias above 0 "
        "means that answers are too high. Spearman is 1 if they put the items in the "
        "right order. Answers with no value are left out."
    )
    best_first = statistics.errors.sort_values("mae", kind="stable")
    return Table(
        "Error and bias", statistics.errors, columns, guide, _if_long(best_first)
    )


def _if_long(best_first: pd.DataFrame) -> Excerpt | None:
    if len(best_first) <= 2 * SHORT_TABLE:
        return None
    best_first = best_first[best_first["items"] > 0]
    half = SHORT_TABLE // 2
    ends = pd.concat([best_first.head(half), best_first.iloc[half:].tail(half)])
    return Excerpt(ends, "These are the best and the worst.")
