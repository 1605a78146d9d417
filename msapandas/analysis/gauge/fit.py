"""Gauge R&R: how much of the spread in the answers is noise."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from msapandas.analysis.counting import Flags, per_group
from msapandas.analysis.gauge import wording
from msapandas.analysis.gauge.readings import Readings, read_readings
from msapandas.analysis.gauge.result import GaugeResult
from msapandas.analysis.gauge.sources import (
    FACTORS,
    Sources,
    decompose,
    find_sources,
    is_block_interaction,
    is_within_items,
)
from msapandas.analysis.gauge.study_var import StudyVar
from msapandas.analysis.gauge.wording import Limits
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.intervals import FEWEST_ITEMS
from msapandas.analysis.scale import Levels, Metric, checked_metric
from msapandas.analysis.study import Study, read_study
from msapandas.arguments import show
from msapandas.schema.groups import Ints, combine, size

MOST_SHARED = 2_000  # Effects that all items share.
MOST_ENTRIES = 40_000_000  # In the matrices of all items together.
SMALLEST_SAMPLE = 50
ALL_THE_SAME = (
    "All the answers are the same, so there is no spread to compare the noise with."
)


def gauge_rr(
    part: Part,
    levels: Levels,
    metric: Metric | None,
    limits: Limits | None,
    generalize: bool,
) -> GaugeResult:
    metric = checked_metric(metric)
    limits = None if limits is None else _checked(limits)
    study = read_study(part, levels, "gauge_rr")
    readings = read_readings(study.scale, metric)
    answers = len(readings.values)
    basics: dict[str, Any] = {
        "scale": readings.metric,
        "limits": limits or readings.limits,
        "answers": answers,
        "missing": len(study.frame) - answers,
    }
    notes = wording.notes_on_missing(study)
    factors = _factors(study, study.has_value)
    if reason := _why_undetermined(readings, factors["item"]):
        return GaugeResult(None, [reason, *notes], **basics)

    sources = find_sources(factors)
    sample = _sample(sources, fits=sum(1 for _ in readings.columns()))
    if not sample.all():
        items = size(factors["item"])
        readings = readings.take(sample)
        factors = {name: combine(codes[sample]) for name, codes in factors.items()}
        notes.append(wording.note_on_sample(size(factors["item"]), items))
        if reason := _why_undetermined(readings, factors["item"]):
            return GaugeResult(None, [reason, *notes], **basics)
        sources = find_sources(factors)

    parts = decompose(readings.columns(), sources)
    if not parts.variances.any():  # They differ by less than a float can square.
        return GaugeResult(None, [ALL_THE_SAME, *notes], **basics)
    study_var = StudyVar(
        parts,
        readings.extremes(factors["item"]),
        studied={"prompts": size(factors["prompt"]), "models": size(factors["model"])},
        are_labels=readings.are_labels,
        generalize=generalize,
    )
    notes += wording.notes_on_design(parts)
    notes += wording.notes_on_rarity(factors["item"], readings.values)
    return GaugeResult(study_var, notes, **basics)


def _checked(limits: Limits) -> Limits:
    pair = list(limits) if isinstance(limits, Iterable) else []
    are_two_numbers = len(pair) == 2 and all(isinstance(end, Real) for end in pair)
    if not are_two_numbers or not 0 < pair[0] <= pair[1] <= 100:
        raise ValueError(
            "limits must be two percentages in rising order, such as (10, 30); got "
            f"{show(limits)}."
        )
    return float(pair[0]), float(pair[1])


def _factors(study: Study, rows: Flags) -> dict[str, Ints]:
    return {name: combine(getattr(study, name).codes[rows]) for name in FACTORS}


def _why_undetermined(readings: Readings, item: Ints) -> str | None:
    if not len(item):
        return "No row has a value."
    if readings.values.min() == readings.values.max():
        return ALL_THE_SAME
    repeated = int((np.bincount(item) > 1).sum())
    if repeated < FEWEST_ITEMS:
        return (
            f"It takes {FEWEST_ITEMS} items with two or more answers each; this study "
            f"has {repeated}."
        )
    return None


def _sample(sources: Sources, fits: int) -> Flags:
    """The rows to fit: all, unless that would take gigabytes or minutes."""
    item = sources.codes["item"]
    effects = {name: at for name, at in sources.codes.items() if name != "residual"}
    cells = size(combine(*effects.values()))
    local, shared = 0, 1  # The columns of each item's matrix, and of the shared one.
    for name, codes in effects.items():
        if not is_within_items(name):
            shared += size(codes)
        elif size(codes) < cells:
            local += int(np.bincount(per_group(codes, item)).max())
    entries = max(local, 1) * max(local, shared)
    if shared > MOST_SHARED or SMALLEST_SAMPLE * entries > MOST_ENTRIES:
        raise CannotAssess(
            "This study has too many prompts, models and blocks for gauge_rr(): "
            f"{shared:,} with their combinations. Keep fewer of them, or use "
            ".msa.agreement(), which has no limit, or .msa.effects() for factors."
        )
    # Each further label adds about a third of the work, and drift triples it.
    work = entries * max(fits / 3, 1)
    if any(map(is_block_interaction, effects)):
        work *= 3
    if size(item) * work <= MOST_ENTRIES:
        return np.ones(len(item), dtype=bool)
    count = max(MOST_ENTRIES / 2 // work, SMALLEST_SAMPLE)
    return np.random.default_rng(0).permutation(size(item))[item] < count
