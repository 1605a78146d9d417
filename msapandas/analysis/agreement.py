"""Krippendorff's alpha between replicates, prompts and models."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Floats, group_size, mean_by, sum_by
from msapandas.analysis.grouping import Part
from msapandas.analysis.intervals import Extremes, Figure, least_noise, noise_share
from msapandas.analysis.scale import (
    Levels,
    Metric,
    Scale,
    checked_metric,
    smallest_step,
)
from msapandas.analysis.study import Study, read_study
from msapandas.schema.groups import Ints, combine, size


@dataclass(frozen=True)
class Pairs:
    """The pairs of answers that share a `unit` and differ in `rater`.

    They are never listed: each row counts its partners. Every row has one at least.
    """

    item: Ints
    unit: Ints
    rater: Ints
    label: Ints

    @cached_property
    def partners(self) -> Ints:
        return group_size(self.unit) - group_size(self.rater)

    @cached_property
    def unlike(self) -> Ints:
        """For each row, its partners that gave another answer."""
        alike_in_unit = group_size(combine(self.unit, self.label))
        alike_in_rater = group_size(combine(self.rater, self.label))
        return self.partners - (alike_in_unit - alike_in_rater)

    @cached_property
    def pair_weight(self) -> Floats:
        """As in Krippendorff's matrix, a unit's pairs weigh as much as its answers."""
        return 1 / mean_by(self.unit, self.partners)[self.unit]

    @property
    def row_weight(self) -> Floats:
        return self.pair_weight * self.partners


def agreement(part: Part, levels: Levels, metric: Metric | None) -> pd.DataFrame:
    metric = checked_metric(metric)
    study = read_study(part, levels, "agreement")
    scale = study.scale
    metric = metric or ("interval" if scale.is_continuous else "nominal")
    # With two labels, all metrics agree.
    used = metric if len(scale.labels) > 2 else "nominal"
    also_ordinal = metric == "nominal" and scale.has_order and not scale.has_gap

    rows = {}
    for scope, pairs in _scopes(study).items():
        alpha = _alpha(pairs, scale, used)
        figures = alpha.columns("alpha", prefix="")
        if also_ordinal:
            ordinal = (
                _alpha(pairs, scale, "ordinal") if len(scale.labels) > 2 else alpha
            )
            figures |= ordinal.columns("alpha_ordinal")
        count = int(pairs.partners.sum())
        rows[scope] = figures | {
            "agreement": 1 - pairs.unlike.sum() / count if count else np.nan,
            "items": size(pairs.item),
            "pairs": count // 2,
            "answers": len(pairs.item),
        }
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="scope"))
    return table.assign(missing=int((~study.has_value).sum()), scale=metric)


def _scopes(study: Study) -> dict[str, Pairs]:
    item, prompt, model, block, label = (
        source.codes[study.has_value]
        for source in (study.item, study.prompt, study.model, study.block, study.scale)
    )
    cell, row = combine(item, block, prompt, model), np.arange(len(item))

    def pairs(unit: Ints, rater: Ints) -> Pairs:
        paired = group_size(unit) > group_size(rater)
        groups = [combine(codes[paired]) for codes in (item, unit, rater)]
        return Pairs(groups[0], groups[1], groups[2], label[paired])

    return {
        "replicates": pairs(cell, row),
        "prompts": pairs(combine(item, block, model), cell),
        "models": pairs(combine(item, block, prompt), cell),
        "overall": pairs(item, row),
    }


def _alpha(pairs: Pairs, scale: Scale, metric: Metric) -> Figure:
    """1 - noise / spread. Both are variances, of scores or of labels as indicators."""
    scores = None if metric == "nominal" else _scores(pairs, scale, metric)
    values = pairs.label if scores is None else scores
    if not len(values) or values.min() == values.max():
        return Figure()

    answers, weight = len(values), pairs.row_weight
    if scores is None:
        shares = sum_by(pairs.label, weight) / answers
        noise = pairs.unlike * 1.0
        spread = 1 - 2 * shares[pairs.label] + shares @ shares
        step = math.sqrt(2)  # The distance between the indicators of two labels.
    else:
        # Divided, so that neither tiny nor huge numbers overflow when squared.
        scores = scores - np.median(scores)
        scores /= np.abs(scores).max()
        squares = _squares(pairs.unit, scores) - _squares(pairs.rater, scores)
        unit_varies = sum_by(pairs.unit, pairs.unlike)[pairs.unit] > 0
        noise = np.where(unit_varies, squares / 2, 0)
        spread = (scores - np.average(scores, weights=weight)) ** 2
        step = smallest_step(scores)

    noise = sum_by(pairs.item, pairs.pair_weight * noise)
    variance = np.average(spread, weights=weight)
    per_item = answers / len(noise)
    torn = least_noise(step, variance, int(np.count_nonzero(noise)))
    is_measured = metric == "interval" and scale.is_continuous
    return noise_share(
        noise,
        sum_by(pairs.item, weight * spread) * answers / (answers - 1),
        Extremes(per_item * spread.max(), per_item * torn, is_measured),
    ).complement()


def _scores(pairs: Pairs, scale: Scale, metric: Metric) -> Floats:
    need = f"metric={metric!r}"
    if metric == "interval":
        scale.measurements(need)  # Refuses numbers that are too large.
        return scale.scores(need)[pairs.label]
    # Ordinal distances are those between mid-ranks.
    totals = sum_by(pairs.label, pairs.row_weight, len(scale.ranks(need)))
    scores: Floats = (np.cumsum(totals) - totals / 2)[pairs.label]
    return scores


def _squares(groups: Ints, scores: Floats) -> Floats:
    """For each row, the sum of its squared distances from the rows of its group."""
    squares = (scores - mean_by(groups, scores)[groups]) ** 2
    return group_size(groups) * squares + sum_by(groups, squares)[groups]
