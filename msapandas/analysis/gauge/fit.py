"""Gauge R&R: how much of the spread in the answers is noise."""

from collections.abc import Iterable
from numbers import Real

import numpy as np
import pandas as pd

from msapandas.analysis.gauge.result import GaugeResult
from msapandas.analysis.gauge.sources import decompose
from msapandas.analysis.gauge.study_var import StudyVar, pivot_draws
from msapandas.analysis.intervals import FEWEST_ITEMS, unseen_noise
from msapandas.analysis.scale import Floats, Ints, Levels, Scale, smallest_step
from msapandas.analysis.study import mean_by, read_factor, read_study, varies
from msapandas.analysis.wording import notes_on_design, notes_on_missing
from msapandas.arguments import some
from msapandas.schema.groups import combine

FEW_RARE = 10


def gauge_rr(
    frame: pd.DataFrame, levels: Levels, limits: tuple[float, float], generalize: bool
) -> GaugeResult:
    limits = _checked(limits)
    study = read_study(frame, levels, "gauge_rr")
    answered = study.scale.codes >= 0
    y = _readings(study.scale, generalize)[answered]
    factors = {
        name: combine(getattr(study, name).codes[answered])
        for name in ("item", "prompt", "model")
    }
    has_blocks = "block" in frame.columns
    factors["block"] = (
        read_factor(frame[["block"]][answered], "block").codes
        if has_blocks
        else factors["item"] * 0
    )
    item = factors["item"]
    repeated = int((np.bincount(item) > 1).sum())

    notes = notes_on_missing(study)
    parts = study_var = None
    if repeated and item.any():
        parts = decompose(y, factors)
    if not len(y):
        notes.insert(0, "No row has a value.")
    elif y.min() == y.max() or (parts and not parts.variances.any()):
        notes.insert(
            0,
            "All the answers are the same, so there is no spread to compare the noise with.",
        )
    elif parts is None or repeated < FEWEST_ITEMS:
        notes.insert(
            0,
            f"It takes {FEWEST_ITEMS} items with two or more answers each; this study has {repeated}.",
        )
    else:
        noise_of_one = max(parts.variances.sum(), smallest_step(y) ** 2 / 4)
        unseen = unseen_noise(repeated, int(varies(item, y).sum()), noise_of_one)
        study_var = StudyVar(parts, unseen, pivot_draws(parts) if generalize else None)
        notes += notes_on_design(parts) + _notes_on_rarity(item, y)
    return GaugeResult(parts, study_var, limits, len(y), len(frame) - len(y), notes)


def _checked(limits: tuple[float, float]) -> tuple[float, float]:
    pair = list(limits) if isinstance(limits, Iterable) else []
    if (
        len(pair) != 2
        or not all(isinstance(limit, Real) for limit in pair)
        or not 0 < pair[0] <= pair[1] <= 100
    ):
        raise ValueError(
            f"limits must be two percentages in rising order, such as (10, 30); got {limits!r}."
        )
    return float(pair[0]), float(pair[1])


def _readings(scale: Scale, generalize: bool) -> Floats:
    ranked = scale.ordered or (scale.numbers is None and len(scale.labels) <= 2)
    if generalize and (ranked or len(scale.labels) == 2):
        raise ValueError(
            f"generalize=True needs numbers, as its interval is too narrow for labels such as "
            f"{some(scale.labels)}. Leave it out to get an interval for these prompts and models."
        )
    if ranked:
        return scale.by_row(np.arange(len(scale.labels), dtype=float))
    if scale.numbers is None:
        raise ValueError(
            f"gauge_rr() needs numbers or ordered labels, but found {some(scale.words())}. Pass levels=[...] "
            "with the labels in scale order, use .msa.agreement() if they have no order, or read numbers "
            "from them with .msa.parse(msa.parse_number())."
        )
    return scale.measurements("gauge_rr()")


def _notes_on_rarity(item: Ints, y: Floats) -> list[str]:
    """Warn if nearly all items usually get one and the same answer."""
    unusual = mean_by(item, (y != np.quantile(y, 0.5, method="lower")) * 1.0) >= 0.5
    if (count := int(unusual.sum())) >= min(FEW_RARE, len(unusual) / 4):
        return []
    return [
        f"Only {count} of {len(unusual):,} items tend to get anything but the most common answer, so the "
        "result rests on little and the interval may be too narrow. Add items of the rarer kinds."
    ]
