"""Krippendorff's alpha between replicates, prompts and models."""

import logging

import numpy as np
import pandas as pd

from msapandas.analysis.intervals import (
    FEWEST_ITEMS,
    noise_share_interval,
    unseen_noise,
)
from msapandas.analysis.scale import Floats, Ints, Levels, smallest_step
from msapandas.analysis.study import mean_by, per_group, read_study
from msapandas.schema.groups import combine, size

METRICS = ("nominal", "ordinal", "interval")
MANY_LABELS = 11  # More than a scale from 0 to 10 has.
FIGURES = ["alpha", "lower", "upper", "agreement"]
COUNTS = ["items", "pairs", "answers", "missing"]


def agreement(frame: pd.DataFrame, levels: Levels, metric: str | None) -> pd.DataFrame:
    if metric is not None and metric not in METRICS:
        raise ValueError(f"metric must be one of {METRICS}; got {metric!r}.")
    study = read_study(frame, levels, "agreement")
    scale, answered = study.scale, study.scale.codes >= 0
    item, prompt, model, label = (
        part.codes[answered] for part in (study.item, study.prompt, study.model, scale)
    )
    if (
        metric is None
        and scale.numbers is not None
        and not scale.ordered
        and len(scale.labels) > MANY_LABELS
    ):
        logging.getLogger("msapandas").warning(
            "agreement() counts any two different numbers as disagreeing. For measurements, pass "
            "metric='interval'."
        )
    scores = None
    if (
        metric in ("ordinal", "interval") and len(scale.labels) > 2
    ):  # With two labels, all metrics agree.
        scores = scale.measurements(f"metric={metric!r}")[answered]
        label = np.unique(scores, return_inverse=True)[1]

    cell, row = combine(item, prompt, model), np.arange(len(item))
    scopes = {  # Pairs share the first grouping and differ in the second.
        "replicates": (cell, row),
        "prompts": (combine(item, model), cell),
        "models": (combine(item, prompt), cell),
        "overall": (item, row),
    }
    rows = []
    for unit, rater in scopes.values():
        paired = _sharing(unit) > _sharing(rater)
        unit, rater, items = (combine(codes[paired]) for codes in (unit, rater, item))
        values = None if scores is None else scores[paired]
        rows.append(
            _alpha(items, unit, rater, label[paired], values, metric)
            if paired.any()
            else {}
        )
    table = pd.DataFrame(
        rows, pd.Index(list(scopes), name="scope"), FIGURES + COUNTS, dtype=float
    )
    table["missing"] = (~answered).sum()
    return table.fillna(dict.fromkeys(COUNTS, 0)).astype(dict.fromkeys(COUNTS, "int64"))


def _alpha(
    item: Ints,
    unit: Ints,
    rater: Ints,
    label: Ints,
    scores: Floats | None,
    metric: str | None,
) -> dict[str, float]:
    """Alpha over the pairs of rows in one `unit` that differ in `rater`."""
    partners = _sharing(unit) - _sharing(rater)
    unlike = partners - (
        _sharing(combine(unit, label)) - _sharing(combine(rater, label))
    )
    pairs = partners.sum()
    result = {
        "agreement": 1 - unlike.sum() / pairs,
        "items": size(item),
        "pairs": pairs / 2,
        "answers": len(item),
    }
    if label.min() == label.max():
        return result

    # As in the coincidence matrix, a unit's pairs share a weight equal to its number of answers.
    pair_weight = (np.bincount(unit) / np.bincount(unit, partners))[unit]
    weight = pair_weight * partners
    if scores is None:
        distance, step = unlike * 1.0, 1.0
        chance, chance_without = _unlike_by_chance(item, label, weight)
    else:
        if metric == "ordinal":
            totals = np.bincount(label, weight)
            scores = (np.cumsum(totals) - totals / 2)[label]
        scores = scores - np.median(scores)
        scores /= np.abs(scores).max()
        distance, step = (
            _squares(unit, scores) - _squares(rater, scores),
            smallest_step(scores),
        )
        distance = np.where(np.bincount(unit, unlike)[unit] > 0, distance, 0)
        chance, chance_without = _squares_by_chance(item, scores, weight)

    n, by_item = len(item), np.bincount(item, pair_weight * distance)
    observed, expected = by_item.sum() / n, chance / (n * (n - 1))
    result["alpha"] = 1 - observed / expected
    if size(item) >= FEWEST_ITEMS:
        rest = n - np.bincount(item)
        noise_shifts = (by_item.sum() - by_item) / rest - observed
        signal_shifts = chance_without / (rest * (rest - 1)) - expected - noise_shifts
        unstable = int(np.count_nonzero(np.bincount(item, unlike)))
        lower, upper = noise_share_interval(
            expected - observed,
            observed,
            (signal_shifts, noise_shifts),
            offset=0.5,
            unseen=unseen_noise(size(item), unstable, max(expected, step**2 / 2)),
        )
        result |= {
            "lower": min(1 - upper, result["alpha"]),
            "upper": max(1 - lower, result["alpha"]),
        }
    return result


def _sharing(groups: Ints) -> Ints:
    """For each row, the size of its group."""
    return np.bincount(groups)[groups]


def _squares(groups: Ints, scores: Floats) -> Floats:
    """For each row, the sum of its squared distances from the rows of its group."""
    squares = (scores - mean_by(groups, scores)[groups]) ** 2
    distances: Floats = (
        _sharing(groups) * squares + np.bincount(groups, squares)[groups]
    )
    return distances


def _unlike_by_chance(item: Ints, label: Ints, weight: Floats) -> tuple[float, Floats]:
    """The weight of all pairs of answers with different labels: in all, and without each item."""
    totals, group = np.bincount(label, weight), combine(item, label)
    own = np.bincount(group, weight)
    lost = np.bincount(
        per_group(group, item), own * (2 * totals[per_group(group, label)] - own)
    )
    alike = float(totals @ totals)
    return len(item) ** 2 - alike, (len(item) - np.bincount(item)) ** 2 - (alike - lost)


def _squares_by_chance(
    item: Ints, scores: Floats, weight: Floats
) -> tuple[float, Floats]:
    """The weighted squared distance over all pairs of answers: in all, and without each item."""
    centred = scores - np.average(scores, weights=weight)
    count, first, second = (
        np.bincount(item, weight * centred**power) for power in range(3)
    )
    return 2 * len(item) * second.sum(), 2 * (
        (len(item) - count) * (second.sum() - second) - first**2
    )
