"""What each item says, taken from its prompt.

The items' own columns are private, and may hold anything. So a report tells its reader
no more about an item than the model was told.
"""

import numpy as np
import pandas as pd

from msapandas.analysis.counting import rows_by
from msapandas.analysis.study import Study
from msapandas.design.factors import ROTATION
from msapandas.schema.groups import first_places

CONTEXT = 40  # Characters of the template that are kept on each side, at most.


def item_texts(study: Study) -> "pd.Series[str] | None":
    """By item's code, or None if the frame doesn't say."""
    frame = study.frame
    # Values name the options as rotation 0 shows them.
    is_turned = frame.get(ROTATION, pd.Series("0", frame.index)).astype(str) != "0"
    order = np.lexsort((study.prompt.codes, is_turned))
    places = order[first_places(study.item.codes[order])]
    rows = frame.iloc[places].set_axis(study.item.codes[places])
    if "prompt" not in rows:
        return _as_text(rows["text"]) if "text" in rows else None

    texts = _as_text(rows["prompt"])
    if "system" in rows:
        texts = (_as_text(rows["system"]) + "\n" + texts).str.lstrip()
    own = texts.to_numpy(object, copy=True)
    for of_one_prompt in rows_by(study.prompt.codes[places]):
        own[of_one_prompt] = _own_parts(own[of_one_prompt].tolist())
    return pd.Series(own, rows.index, dtype=object)


def _own_parts(prompts: list[str]) -> list[str]:
    """Each without the instructions that all share, which may be pages long."""
    if len(set(prompts)) < 2:
        return prompts
    before = _shared_start(prompts)
    after = _shared_start([prompt[len(before) :][::-1] for prompt in prompts])
    start, end = _dispensable(before), _dispensable(after)
    return [prompt[start : len(prompt) - end].strip() for prompt in prompts]


def _shared_start(texts: list[str]) -> str:
    """That of the first and the last in the alphabet is that of all."""
    first, last = min(texts), max(texts)
    pairs = enumerate(zip(first, last, strict=False))
    return first[: next((place for place, (a, b) in pairs if a != b), len(first))]


def _dispensable(shared: str) -> int:
    """How much of it can go. A little of the last line stays, such as "Review: "."""
    line = shared.rfind("\n") + 1
    if len(shared) - line <= CONTEXT:
        return line
    return max(shared.find(" ", len(shared) - CONTEXT) + 1, line)


def _as_text(column: "pd.Series[str]") -> "pd.Series[str]":
    cells = column.astype(object).where(column.notna(), "")
    return pd.Series([str(cell) for cell in cells], column.index, dtype=object)
