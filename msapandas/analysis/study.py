"""The layout of a study: which item, prompt, model and block each row belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Flags, Floats, group_size, per_group
from msapandas.analysis.grouping import Part
from msapandas.analysis.replicates import checked_answers
from msapandas.analysis.scale import Levels, Scale, read_scale
from msapandas.analysis.states import read_states
from msapandas.schema.columns import require
from msapandas.schema.groups import Ints, combine

RUN_FIRST = (
    "Get answers with .msa.design(...).msa.run(...), read responses that you already "
    "have with .msa.parse(...), or rename your own columns to match."
)


@dataclass(frozen=True)
class Factor:
    """Each row's position in `ids`, which are sorted."""

    name: str
    codes: Ints
    ids: "pd.Index[Any]"


@dataclass(frozen=True)
class Crossing:
    """Each row's combination of several factors, and a table of the ids of each."""

    codes: Ints
    ids: pd.DataFrame


@dataclass(frozen=True)
class Study:
    part: Part
    item: Factor
    prompt: Factor
    model: Factor
    block: Factor  # In time order.
    scale: Scale
    answered: Flags  # Not pending, and no error. The value may still be missing.

    @property
    def frame(self) -> pd.DataFrame:
        return self.part.rows

    @property
    def has_value(self) -> Flags:
        return self.scale.codes >= 0

    def setups(self, *, by_block: bool = False) -> Crossing:
        """Models with prompts, and if asked with blocks, where there are several."""
        blocks = [self.block] if by_block and len(self.block.ids) > 1 else []
        return cross(self.model, self.prompt, *blocks)

    def equal_weights(self, rows: Flags) -> Floats:
        """Weights for `rows` by which each set-up counts once for each item."""
        factors = self.item, self.prompt, self.model
        return 1 / group_size(combine(*(factor.codes[rows] for factor in factors)))


def read_study(
    part: Part, levels: Levels, method: str, apart: Sequence[str] = ()
) -> Study:
    """`apart` names the columns by which the statistic itself keeps rows apart."""
    frame = part.rows
    require(frame, ["item_id", "prompt_id", "model_id", "value"], method, RUN_FIRST)
    item = read_factor(frame, "item_id")
    prompt = read_factor(frame, "prompt_id")
    model = read_factor(frame, "model_id")
    block = _read_blocks(frame)
    scale = read_scale(column(frame, "value"), levels)

    has_value = scale.codes >= 0
    others = [read_factor(frame, name).codes for name in apart]
    answered = checked_answers(
        frame,
        answered=read_states(frame, has_value).answered,
        has_value=has_value,
        setup=combine(model.codes, prompt.codes, *others),
        item=item.codes,
        block=block.codes,
    )
    return Study(part, item, prompt, model, block, scale, answered)


def column(frame: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if (frame.columns == name).sum() > 1:
        raise ValueError(
            f"This frame has several columns named {name!r}. Keep one of them."
        )
    return frame[name]


def read_factor(frame: pd.DataFrame, name: str) -> Factor:
    codes, ids = pd.factorize(column(frame, name), sort=True)
    if missing := int((codes < 0).sum()):
        raise ValueError(
            f"Column {name!r} is missing in {missing:,} of {len(frame):,} rows. "
            f"Fill it in, or leave those rows out with .dropna(subset={name!r})."
        )
    return Factor(name, codes, ids)


def cross(*factors: Factor) -> Crossing:
    codes = combine(*(factor.codes for factor in factors))
    ids = {
        factor.name: factor.ids.take(per_group(codes, factor.codes))
        for factor in factors
    }
    return Crossing(codes, pd.DataFrame(ids))


def _read_blocks(frame: pd.DataFrame) -> Factor:
    if "block" not in frame or column(frame, "block").isna().all():
        return Factor("block", np.zeros(len(frame), dtype=np.intp), pd.Index([1]))
    block = read_factor(frame, "block")
    order = np.argsort(_block_times(frame, block), kind="stable")
    return Factor("block", np.argsort(order)[block.codes], block.ids.take(order))


def _block_times(frame: pd.DataFrame, block: Factor) -> Any:
    """Something that rises with time. As text, "10" is before "2", and "june" "may"."""
    dtype = block.ids.dtype
    is_ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    if is_ordered or not all(isinstance(name, str) for name in block.ids):
        return np.arange(len(block.ids))
    # With "day 2" and "2025-01-31" too, the numbers in the names give the order.
    names = pd.Series(block.ids.tolist(), dtype=object)
    if names.str.replace(r"\d+", "0", regex=True).nunique() == 1:
        return names.str.replace(r"\d+", lambda n: n[0].zfill(20), regex=True).tolist()
    if "timestamp" in frame and frame["timestamp"].notna().all():
        return frame["timestamp"].astype(str).groupby(block.codes).min().tolist()
    return np.unique(block.codes, return_index=True)[1]
