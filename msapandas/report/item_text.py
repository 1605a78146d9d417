"""What each item says. Its other columns are private, and may hold anything.

A cell is shown only if the item's prompt holds it, so a report tells its reader no more
about an item than the model was told.
"""

import pandas as pd

from msapandas.schema.columns import DESIGN, INSTRUCTIONS, RESULTS
from msapandas.schema.groups import Ints, first_places

NOT_OF_ITEMS = {*DESIGN, *RESULTS, *INSTRUCTIONS, "system", "field", "reference"}
ITEMS_TRIED = 50


def item_texts(frame: pd.DataFrame, item: Ints) -> "pd.Series[str] | None":
    """By item's code, or None if the frame doesn't say."""
    places = first_places(item)
    firsts = frame.iloc[places].set_axis(item[places])
    if "prompt" not in frame:
        return _as_text(firsts["text"]) if "text" in frame else None
    prompts = _as_text(firsts["prompt"])
    sent = prompts + _as_text(firsts["system"]) if "system" in frame else prompts
    names = _filled_in(frame, item, firsts.head(ITEMS_TRIED), sent.head(ITEMS_TRIED))
    if not names:
        return prompts

    texts = []
    for message, *cells in zip(
        sent, *(_as_text(firsts[n]) for n in names), strict=True
    ):
        lines = [
            cell if len(names) == 1 else f"{name}: {cell}"
            for name, cell in zip(names, cells, strict=True)
            if cell in message
        ]
        texts.append("\n".join(lines))
    return pd.Series(texts, firsts.index, dtype=object)


def _filled_in(
    frame: pd.DataFrame, item: Ints, firsts: pd.DataFrame, sent: "pd.Series[str]"
) -> list[str]:
    """The columns that tell the items apart, and that their prompts hold."""
    rows_of_one = frame[item == firsts.index[0]]
    names = []
    for name in frame.columns:
        if name in NOT_OF_ITEMS or not isinstance(name, str):
            continue
        cells = _as_text(firsts[name])
        is_sent = all(cell in text for cell, text in zip(cells, sent, strict=True))
        # A factor's level may be in the prompt too, but it varies within an item.
        if (
            is_sent
            and cells.nunique() > 1
            and _as_text(rows_of_one[name]).nunique() == 1
        ):
            names.append(name)
    return names


def _as_text(column: "pd.Series[str]") -> "pd.Series[str]":
    cells = column.astype(object).where(column.notna(), "")
    return pd.Series([str(cell) for cell in cells], column.index, dtype=object)
