"""The sections that compare the answers with known ones."""

from contextlib import suppress
from typing import Any

import pandas as pd

from msapandas.analysis import CannotAssess
from msapandas.analysis.result import counted
from msapandas.design.factors import ROTATION
from msapandas.report.content import (
    ID_COLUMNS,
    SHORT_TABLE,
    Column,
    Excerpt,
    Highlight,
    Kind,
    Plot,
    Section,
    Table,
)
from msapandas.report.factors import without_rotation
from msapandas.report.rounding import cell, name_of
from msapandas.report.statistics import MOST_SETUPS, SETUP, Statistics

ITEMS = Column("items", "Items", "count")
MOST_PLOTTED_LABELS = 30
MOST_CONFUSION_COLUMNS = 8
MOST_DESCRIBED = 4
NO_PAIRS = "No answer has a reference to be compared with."


def accuracy(statistics: Statistics) -> Section:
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
    score = _score(result)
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


def _score(result: Any) -> Column:
    kind: Kind = "share" if result.scale == "nominal" else "amount"
    return Column("score", result.measure.capitalize(), kind)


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


def comparison(statistics: Statistics) -> Section:
    reference = statistics.reference
    rows, setup, notes = _rivals(statistics)
    result = rows.msa.compare(setup, reference=reference, **statistics.options)
    if result.table.empty:
        raise CannotAssess(result.conclusion)

    is_share = result.scale == "nominal"
    ranking = result.table.rename(columns={"any_rotation": "prompt_id"})
    scores = [
        *ID_COLUMNS,
        _score(result),
        Column("best", "Among the best", "flag"),
        Column("cost", "Cost of a call", "cost"),
        ITEMS,
    ]
    pairs = [
        Column("a", "Set-up"),
        Column("b", "Against"),
        Column("difference", "Difference, in points", "points")
        if is_share
        else Column("difference", "Difference", "amount"),
        Column("p_adjusted", "Adjusted p", "p"),
    ]
    tables = [
        Table(
            "Comparison",
            ranking,
            scores,
            "A set-up is among the best unless it is shown to be worse than another. "
            "That is no proof of being as good: read the interval of its difference.",
        ),
        Table(
            "Pairs",
            result.pairs,
            pairs,
            "Each difference is taken on the items that both set-ups answered. Its "
            "interval is for that pair alone. An adjusted p of 0.05 or less shows a "
            "difference even when all the pairs are allowed for. That is a stricter "
            "test than the one for being among the best.",
            Excerpt(result.pairs.head(len(ranking) - 1), "These are the leader's."),
        ),
    ]
    return Section(
        result.conclusion,
        tables,
        Plot(result.plot, 1.4 + 0.22 * max(len(ranking), 4), "Each set-up's score"),
        [*notes, *result.notes],
        method="Set-ups were compared on the same items by a sign-flip test, with "
        "Romano and Wolf's adjustment for the number of pairs.",
    )


def _rivals(statistics: Statistics) -> tuple[Any, list[str], list[str]]:
    """The rows, the columns that make a set-up worth choosing, and notes on those."""
    rows = statistics.rows
    setup, notes = SETUP, []
    if ROTATION in statistics.factors:  # Nobody chooses between orders.
        prompts = statistics.study.prompt
        plain = pd.array([without_rotation(id_) for id_ in prompts.ids], "string")
        rows = rows.assign(any_rotation=plain.take(prompts.codes))
        setup = ["model_id", "any_rotation"]
        notes = ["The scores are averages over the orders of the options."]
    for coarser in (["base_model", "base_prompt"], ["base_model"]):
        if len(rows[setup].drop_duplicates()) > MOST_SETUPS:
            setup = coarser
            notes = [
                f"The {len(statistics.setups):,} set-ups are too many to compare, so "
                "each score is an average over several."
            ]
    if len(rows[setup].drop_duplicates()) > 1:
        return rows, setup, notes
    if len(statistics.setups) > 1:
        raise CannotAssess("The study varies only factors of one model and prompt.")
    raise CannotAssess("The study has only one set-up.")


def labels(statistics: Statistics) -> Section:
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


def estimate(statistics: Statistics) -> Section:
    if statistics.has_all_references:
        raise CannotAssess("Every item has a reference, so no estimate is needed.")
    if statistics.sampling_fault:
        raise CannotAssess(statistics.sampling_fault)
    table = statistics.estimate
    kind: Kind = "amount" if statistics.is_measured else "share"
    rows = table.nlargest(MOST_DESCRIBED, "estimate").to_dict("records")
    found = [
        ("the mean" if kind == "amount" else f"the share of {row['label']!r}")
        + f" is {cell(row, 'estimate', kind)}"
        for row in rows
    ]
    columns = [
        Column("label", "Label" if kind == "share" else "Figure"),
        Column("estimate", "Estimate", kind),
        Column("model_only", "From the answers alone", kind),
        Column("labelled", "References", "count"),
        Column("effective_n", "Worth as many as", "count"),
    ]
    guide = (
        "The estimate corrects the answers for the errors that the references reveal. "
        "It holds only if the items with a reference were drawn at random. The last "
        "column is how many references alone would be as precise."
    )
    return Section(
        f"Corrected by the references, {'; '.join(found)}.",
        [Table("Estimate", table, columns, guide)],
        method="The true shares or mean were estimated by prediction-powered "
        "inference, which takes the items with a reference for a random sample.",
    )
