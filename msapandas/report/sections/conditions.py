"""The sections on what moves the answers: time, the design's factors, and order."""

from typing import Any

import pandas as pd

from msapandas.analysis import CannotAssess
from msapandas.design.factors import ROTATION
from msapandas.report.content import ID_COLUMNS, ITEMS, Column, Plot, Section, Table
from msapandas.report.rounding import cell, shown
from msapandas.report.statistics import SETUP, Statistics

ADJUSTED_P = Column("p_adjusted", "Adjusted p", "p")
MOST_DESCRIBED = 3


def drift(statistics: Statistics) -> Section:
    blocks = statistics.study.block.ids
    if len(blocks) == 1:
        raise CannotAssess("The study has only one block, so no later run to compare.")
    result = statistics.rows.msa.drift(baseline=[blocks[0]], **statistics.options)
    if result.table.empty:
        raise CannotAssess(result.conclusion)

    has_drifted = bool(result.table["drifted"].any())
    columns = [
        *ID_COLUMNS,
        Column("label", "Label that moved most"),
        _difference("shift", result.scale),
        Column("changed", "Items changed", "share"),
        ADJUSTED_P,
        Column("drifted", "Drift", "flag"),
        ITEMS,
    ]
    guide = (
        f"Each later block is compared with block {blocks[0]}, on the same items. "
        "Noise changes a few items too, so go by the column “Drift”, which is yes for "
        "an adjusted p of 0.05 or less."
    )
    return Section(
        result.conclusion,
        [
            Table("Drift", result.table, columns, guide),
            Table("Moved items", result.items, [], "The items whose answers moved."),
        ],
        Plot(result.plot, 3.4, "Each model's shift, block by block"),
        result.notes,
        gist="There is drift." if has_drifted else "",
        is_alarm=has_drifted,
        method="Later blocks were checked for drift from the first by a permutation "
        "test within items, with Bonferroni's adjustment.",
    )


def effects(statistics: Statistics) -> Section:
    rows, reference = statistics.rows, statistics.subject.reference
    factors = [name for name in statistics.factors if rows[name].nunique() > 1]
    if factors == [ROTATION]:  # It has a section of its own.
        factors = []
    if not factors and reference is None:
        # No set-up can be called best, but one may score higher than another.
        names = ["base_model", "base_prompt"] if statistics.factors else SETUP
        factors = [name for name in names if rows[name].nunique() > 1]
    if not factors:
        raise CannotAssess("The design varies no wording or setting as a factor.")
    result = statistics.msa.effects(factors, reference=reference, **statistics.options)
    if result.table.empty:
        raise CannotAssess(result.conclusion)

    columns = [
        Column("factor", "Factor"),
        Column("level", "Level"),
        _difference("effect", result.scale),
        ADJUSTED_P,
        ITEMS,
    ]
    guide = (
        f"An effect is the {result.measure} at that level, minus that at the factor's "
        "other levels. An adjusted p of 0.05 or less shows it to be more than chance. "
        "To find none is not to show that there is none: read the interval."
    )
    levels = result.table["factor"].value_counts()
    drawn = int(levels.where(levels > 2, 1).sum())
    return Section(
        result.conclusion,
        [Table("Effects", result.table.drop(columns="robust"), columns, guide)],
        Plot(result.plot, 1.4 + 0.22 * max(drawn, 4), "The effect of each level"),
        result.notes,
        method="The effects of factors were fitted by least squares within items, and "
        "tested by flipping signs, with Romano and Wolf's adjustment.",
    )


def position(statistics: Statistics) -> Section:
    try:
        table = statistics.rows.msa.position_bias(levels=statistics.subject.levels)
    except CannotAssess as reason:
        if ROTATION in statistics.factors:
            raise
        raise CannotAssess("The options were not shown in several orders.") from reason
    judged = table.dropna(subset="fair")
    if judged.empty:
        raise CannotAssess(table["note"].iloc[0])

    unfair = judged[~judged["fair"]]
    described = (unfair if len(unfair) else judged).head(MOST_DESCRIBED)
    gist = "There is position bias." if len(unfair) else ""
    sentences = [gist or "No position bias is shown."]
    sentences += map(_on_position, described.to_dict("records"))
    columns = [
        *ID_COLUMNS,
        Column("first", "Picks of the first", "share"),
        Column("expected", "With no bias", "share"),
        Column("fair", "Fair", "flag"),
        Column("flipped", "Items that flipped", "share"),
        ITEMS,
    ]
    guide = (
        "A model counts as fair if its interval holds the share with no bias, which "
        "shows little if the items are few. An item flipped if its usual answer "
        "changed with the order, through bias or through noise."
    )
    return Section(
        " ".join(sentences),
        [Table("Position", table, columns, guide)],
        notes=list(table.get("note", pd.Series()).dropna().unique()),
        gist=gist,
        is_alarm=len(unfair) > 0,
        method="The options took turns in each position, to measure position bias.",
    )


def _on_position(row: Any) -> str:
    return (
        f"{row['model_id']} gives {cell(row, 'first', 'share')} of its picks to the "
        f"first position, against {shown(row['expected'], 'share')} with no bias."
    )


def _difference(name: str, scale: str) -> Column:
    if scale == "nominal":
        return Column(name, f"{name.capitalize()}, in points", "points")
    return Column(name, name.capitalize(), "amount")
