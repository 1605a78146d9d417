"""The items, in the order in which a person should check them."""

from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.sameness import meaning
from msapandas.analysis.states import is_filled
from msapandas.analysis.study import Study
from msapandas.report.item_text import item_texts
from msapandas.schema.groups import Ints, combine, first_places
from msapandas.schema.ids import as_id

# Why an item stands where it does, the most pressing first.
REASONS = [
    "no value could be read",
    "answers differ",
    "differs from its reference",
    "some answers have no value",
    "answers agree",
    "one answer",
    "not answered",
]
MOST_TALLIED = 10


def review_order(
    consensus: pd.DataFrame, study: Study, reference: str | None
) -> pd.DataFrame:
    """`consensus`, with what a person needs beside it. The index is the item's code."""
    table = consensus.drop(columns="scale")
    table["item_id"] = [as_id(item) for item in study.item.ids]
    table = table.join(_tallies(study))
    table["different_answers"] = table["different_answers"].fillna(0).astype("int64")
    if (texts := item_texts(study)) is not None:
        table.insert(1, "text", texts)
    miss = np.zeros(len(table))
    if reference is not None:
        known = _references(study, reference)
        table.insert(table.columns.tolist().index("answers"), "reference", known)
        miss = _miss(table)

    is_numeric = "mean" in table
    differs = table["different_answers"] > 1
    spread = (table["sd"] if is_numeric else 1 - table["share"]).where(differs, 0)
    answered = np.bincount(study.item.codes[study.answered], minlength=len(table))
    applies: list[Any] = [
        (answered > 0) & (table["answers"] == 0),
        differs,
        miss > 0,
        answered > table["answers"],
        table["answers"] > 1,
        table["answers"] == 1,
    ]
    rank: Any = np.select(applies, list(range(len(applies))), len(applies))
    reasons = pd.Categorical.from_codes(rank, pd.Index(REASONS), ordered=True)
    table.insert(1, "check", pd.Series(reasons))
    return table.take(np.lexsort((-miss, -spread.round(12), rank)))


def _references(study: Study, reference: str) -> "pd.Series[Any]":
    """By item. Some of an item's rows may lack it."""
    known = np.flatnonzero(is_filled(study.frame, reference))
    places = known[first_places(study.item.codes[known])]
    column = study.frame[reference].iloc[places].astype(object)
    return column.set_axis(study.item.codes[places])


def _miss(table: pd.DataFrame) -> Any:
    """How far each item's answer is from its reference: 0 if that is not known."""
    if "mean" in table:
        known = pd.to_numeric(table["reference"], errors="coerce").astype(float)
        is_near = np.isclose(table["mean"], known, rtol=1e-12, atol=0)
        return (table["mean"] - known).abs().mask(is_near).fillna(0).to_numpy()
    pairs = table[["consensus", "reference"]].astype(object).dropna()
    wrong = [meaning(said) != meaning(true) for said, true in pairs.to_numpy()]
    return (
        pd.Series(wrong, pairs.index, float).reindex(table.index).fillna(0).to_numpy()
    )


def _tallies(study: Study) -> pd.DataFrame:
    """By item with a value: its answers, as in "yes ×5, no ×1", and how many differ."""
    item: Ints = study.item.codes[study.has_value]
    label = study.scale.codes[study.has_value]
    _, first, counts = np.unique(
        combine(item, label), return_index=True, return_counts=True
    )
    names = [as_id(name) for name in study.scale.labels]
    entries: dict[int, list[str]] = {}
    for place in np.argsort(-counts, kind="stable").tolist():
        row = first[place]
        entries.setdefault(item[row], []).append(
            f"{names[label[row]]} ×{counts[place]}"
        )
    return pd.DataFrame(
        {
            "different_answers": [len(texts) for texts in entries.values()],
            "tally": [_joined(texts) for texts in entries.values()],
        },
        index=pd.Index(list(entries), dtype="int64"),
    )


def _joined(texts: list[str]) -> str:
    rest = len(texts) - MOST_TALLIED
    return ", ".join(texts[:MOST_TALLIED]) + (
        f", and {rest:,} more" if rest > 0 else ""
    )
