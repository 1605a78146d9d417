"""The section on which set-up is best."""

from typing import Any

import pandas as pd

from msapandas.analysis import CannotAssess
from msapandas.design.factors import ROTATION
from msapandas.report.content import (
    ID_COLUMNS,
    ITEMS,
    Column,
    Excerpt,
    Kind,
    Plot,
    Section,
    Table,
)
from msapandas.report.statistics import MOST_SETUPS, SETUP, Statistics
from msapandas.schema.ids import without_rotation


def comparison_section(statistics: Statistics) -> Section:
    reference = statistics.reference
    setup, notes = _rivals(statistics)
    options = {"reference": reference, **statistics.options}
    result = statistics.rows.msa.compare(setup, **options)
    if result.table.empty:
        raise CannotAssess(result.conclusion)

    is_share = result.scale == "nominal"
    ranking = result.table
    scores = [
        *ID_COLUMNS,
        score_column(result),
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


def _rivals(statistics: Statistics) -> tuple[list[str], list[str]]:
    """The columns that make a set-up worth choosing, and notes on those."""
    rows = statistics.rows
    setup, notes = SETUP, []
    if ROTATION in statistics.factors:  # compare() counts all orders as one set-up.
        prompts = statistics.study.prompt
        plain = pd.array([without_rotation(id_) for id_ in prompts.ids], "string")
        rows = rows.assign(prompt_id=plain.take(prompts.codes))
    for coarser in (["base_model", "base_prompt"], ["base_model"]):
        if len(rows[setup].drop_duplicates()) > MOST_SETUPS:
            setup = coarser
            notes = [
                f"The {len(statistics.setups):,} set-ups are too many to compare, so "
                "each score is an average over several."
            ]
    if len(rows[setup].drop_duplicates()) > 1:
        return setup, notes
    if len(statistics.setups) > 1:
        raise CannotAssess("The study varies only factors of one model and prompt.")
    raise CannotAssess("The study has only one set-up.")


def score_column(result: Any) -> Column:
    kind: Kind = "share" if result.scale == "nominal" else "amount"
    return Column("score", result.measure.capitalize(), kind)
