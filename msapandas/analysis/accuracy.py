"""How close each set-up comes to known answers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.intervals import (
    FEWEST_ITEMS,
    margin,
    noise_share_interval,
    t_quantile,
    unseen_noise,
)
from msapandas.analysis.scale import Floats, Ints, Levels, Scale, read_scale
from msapandas.analysis.study import column, per_group, read_study, setups
from msapandas.arguments import some
from msapandas.schema.groups import combine, size

LABEL_FIGURES = [
    "accuracy",
    "accuracy_lower",
    "accuracy_upper",
    "kappa",
    "kappa_lower",
    "kappa_upper",
]
NUMBER_FIGURES = ["bias", "bias_lower", "bias_upper", "mae", "mae_lower", "mae_upper"]
NAN = float("nan")


def accuracy(
    frame: pd.DataFrame, reference: str, levels: Levels, numeric: bool
) -> pd.DataFrame:
    study = read_study(frame, levels, "accuracy")
    if not isinstance(reference, str) or reference not in frame.columns:
        got = (
            repr(reference)
            if isinstance(reference, str)
            else f"a {type(reference).__name__}"
        )
        raise ValueError(
            f"reference must name the column of known answers; got {got}, and the columns are "
            f"{some(frame.columns.tolist(), 30)}. If it is not there, merge it in on item_id."
        )
    scale, known = study.scale, column(frame, reference)
    truth = read_scale(known, scale.labels if scale.ordered else None)
    given: Any
    right: Any
    score: Callable[[Ints, Any, Any], list[float]]
    if numeric:
        given, right = (
            scale.measurements("numeric=True"),
            truth.measurements("numeric=True"),
        )
        names, score = NUMBER_FIGURES, _score_numbers
    else:
        given, right = (
            (scale.codes, truth.codes)
            if scale.ordered
            else _on_one_scale(scale, truth, reference)
        )
        names, score = LABEL_FIGURES, _score_labels

    setup, table = setups(study.model, study.prompt)
    scored = np.flatnonzero((scale.codes >= 0) & (truth.codes >= 0))
    figures, items = (
        np.full((len(table), len(names)), NAN),
        np.zeros(len(table), dtype=np.int64),
    )
    for _, group in pd.Series(scored).groupby(setup[scored]):
        rows = group.to_numpy()
        i = setup[rows[0]]
        item = combine(study.item.codes[rows])
        figures[i], items[i] = score(item, given[rows], right[rows]), size(item)
    counts: dict[str, Any] = {
        "answers": scored,
        "missing": scale.codes < 0,
        "no_reference": truth.codes < 0,
    }
    return table.assign(
        **dict(zip(names, figures.T, strict=True)),
        items=items,
        **{
            name: np.bincount(setup[rows], minlength=len(table))
            for name, rows in counts.items()
        },
    )


def _on_one_scale(scale: Scale, truth: Scale, reference: str) -> tuple[Ints, Ints]:
    joint = read_scale(pd.Series(scale.labels + truth.labels, dtype=object)).codes
    given, right = np.split(joint, [len(scale.labels)])
    matched = np.isin(right, given)
    folded = {str(label).strip().casefold() for label in scale.labels}
    near = [
        label
        for label, ok in zip(truth.labels, matched, strict=True)
        if not ok and str(label).strip().casefold() in folded
    ]
    if near or (not matched.any() and min(len(given), len(right)) > 1):
        raise ValueError(
            f"No value ({some(scale.labels)}) is spelled like the labels {some(near or truth.labels)} in "
            f"{reference!r}. Map one onto the other, pass numeric=True for measurements, or list all the "
            "labels in levels if they really differ."
        )
    return np.append(given, -1)[scale.codes], np.append(right, -1)[truth.codes]


def _mean(item: Ints, values: Floats) -> tuple[float, Floats]:
    """The mean, and its shift without each item."""
    mean = float(values.mean())
    return mean, -np.bincount(item, values - mean) / np.maximum(
        len(item) - np.bincount(item), 1
    )


def _score_numbers(item: Ints, given: Floats, right: Floats) -> list[float]:
    bias, bias_shifts = _mean(item, given - right)
    mae, mae_shifts = _mean(item, np.abs(given - right))
    if size(item) < FEWEST_ITEMS:
        return [bias, NAN, NAN, mae, NAN, NAN]
    width = margin(bias_shifts)
    factor = np.exp(min(margin(mae_shifts / mae), 100)) if mae else 1
    return [bias, bias - width, bias + width, mae, mae / factor, mae * factor]


def _score_labels(item: Ints, given: Ints, right: Ints) -> list[float]:
    wrong, shifts = _mean(item, (given != right) * 1.0)
    return [
        1 - wrong,
        *_wilson(1 - wrong, shifts, len(item)),
        *_kappa(item, given, right, wrong, shifts),
    ]


def _wilson(share: float, shifts: Floats, rows: int) -> tuple[float, float]:
    """Wilson's interval for as many independent answers as would give the jackknife's variance."""
    items = len(shifts)
    if items < FEWEST_ITEMS:
        return NAN, NAN
    variance = shifts.var() * (items - 1)
    n = np.clip(share * (1 - share) / variance, 1, rows) if variance > 1e-20 else items
    pull = t_quantile(items - 1) ** 2 / n
    width = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    lower, upper = (share + pull / 2 + np.array([-width, width])) / (1 + pull)
    return float(np.clip(lower, 0, share)), float(np.clip(upper, share, 1))


def _kappa(
    item: Ints, given: Ints, right: Ints, wrong: float, wrong_shifts: Floats
) -> list[float]:
    n, items = len(item), size(item)
    both = np.append(item, item)
    label, is_given = combine(np.append(given, right)), np.arange(2 * n) < n
    if size(label) == 1:
        return [NAN, NAN, NAN]
    said, true = np.bincount(label, is_given), np.bincount(label, ~is_given)
    chance = 1 - said @ true / n**2
    kappa = 1 - wrong / chance
    if items < FEWEST_ITEMS:
        return [kappa, NAN, NAN]
    group = combine(both, label)
    own_said, own_true, of = (
        np.bincount(group, is_given),
        np.bincount(group, ~is_given),
        per_group(group, label),
    )
    lost = np.bincount(
        per_group(group, both), own_said * true[of] + own_true * (said[of] - own_said)
    )
    chance_shifts = 1 - (said @ true - lost) / (n - np.bincount(item)) ** 2 - chance
    unseen = unseen_noise(items, len(np.unique(item[given != right])), 1.0)
    lower, upper = noise_share_interval(
        chance - wrong,
        wrong,
        (chance_shifts - wrong_shifts, wrong_shifts),
        offset=0.5,
        unseen=unseen,
    )
    return [kappa, min(1 - upper, kappa), max(1 - lower, kappa)]
