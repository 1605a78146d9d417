"""The true share or mean, from answers for all items and references for a few.

The references give an unbiased figure, but a rough one. The answers show how those few
items differ from the rest, and the figure is moved by as much as that predicts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from msapandas.analysis.consensus import mean_and_sd
from msapandas.analysis.counting import (
    Flags,
    Floats,
    divide,
    group_size,
    per_group,
    sum_by,
)
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.intervals import Bootstrap, Figure, mean, share, t_quantile
from msapandas.analysis.references import known_labels, known_numbers
from msapandas.analysis.result import rounded
from msapandas.analysis.scale import Levels
from msapandas.analysis.study import Study, read_study
from msapandas.schema.groups import combine

FEWEST_LABELLED = 10
MOST_LABELS = 100
PLAINLY = 0.001  # At most this share of truly random samples is refused.


class NotRandom(ValueError):
    """The items with a reference were chosen, and so can't stand for the rest."""


class Quantity(NamedTuple):
    """By item: what the answers say and what the reference does, or else NaN."""

    label: Any
    predicted: Floats
    true: Floats


@dataclass(frozen=True)
class Regression:
    """`y` is known for the `labelled` items, and the prediction `f` for all."""

    y: Floats
    f: Floats
    labelled: Flags

    def moments(self, y: Floats, f: Floats) -> Floats:
        """By item, the terms of whose sums the estimate is a function."""
        f = (f - self.f.mean()) / (self.f.std() or 1)
        y = y - self.y.mean()
        return np.column_stack([np.ones(len(y)), y, f, y * f, f * f])

    @property
    def seen(self) -> Floats:
        return self.moments(self.y, self.f[self.labelled])

    def estimate(self, sums: Floats) -> Floats:
        """The fitted line, at the mean prediction over all items, which is 0."""
        y, f = sums[..., 1] / sums[..., 0], sums[..., 2] / sums[..., 0]
        value: Floats = self.y.mean() + y - _slope(sums) * f
        return value

    @property
    def variance_of_items(self) -> float:
        """What is left if every item's reference is known: the items are a sample."""
        return float(_slope(self.seen.sum(axis=0)) ** 2 / len(self.f))

    @property
    def variance(self) -> float:
        """A jackknife, which fits the slope again without each item."""
        without = self.estimate(self.seen.sum(axis=0) - self.seen)
        return float(without.var() * (len(self.y) - 1)) + self.variance_of_items

    def mean(self) -> Figure:
        value = float(self.estimate(self.seen.sum(axis=0)))
        margin = t_quantile(len(self.y) - 2) * np.sqrt(self.variance)
        return Figure(value, value - margin, value + margin)

    def share(self) -> Figure:
        """Made-up items lack or have the label, at either end of the predictions."""
        ends = np.array([self.f.min(), self.f.max()])
        lacking, having = (
            self.moments(np.zeros(2), ends),
            self.moments(np.ones(2), ends),
        )
        bootstrap = Bootstrap(self.seen)
        figures = np.array(
            [bootstrap.figure(self.estimate, lacking[i], having[i]) for i in (0, 1)]
        )
        value, lower, upper = figures[0, 0], figures[:, 1].min(), figures[:, 2].max()
        margin = t_quantile(len(self.f) - 1) * np.sqrt(self.variance_of_items)
        lower = value - np.hypot(value - lower, margin)
        upper = value + np.hypot(upper - value, margin)
        return Figure(*np.clip([value, lower, upper], 0, 1))


def estimate(part: Part, reference: str, levels: Levels, numeric: bool) -> pd.DataFrame:
    study = read_study(part, levels, "estimate")
    numeric = numeric or study.scale.is_continuous
    records: list[dict[str, Any]] = []
    for label, predicted, true in (_means if numeric else _shares)(study, reference):
        labelled = ~np.isnan(true)
        if not records:  # The same items are labelled for each.
            _refuse_too_little(study, labelled, reference)
            _refuse_other_setups(study, labelled)
        what = "mean answer" if numeric else f"share of answers that are {label!r}"
        _refuse_if_chosen(predicted, labelled, what)
        records.append({"label": label, **_figures(predicted, true, numeric)})
    if not records:
        raise CannotAssess("No row has a value or a reference.")

    # People often check just the items on which the answers disagree.
    spread = _disagreement(study, numeric)
    _refuse_if_chosen(spread, labelled, "disagreement between an item's answers")
    return pd.DataFrame(records).assign(
        missing=int((~study.has_value).sum()),
        scale="interval" if numeric else "nominal",
    )


def _figures(predicted: Floats, true: Floats, numeric: bool) -> dict[str, float]:
    labelled = ~np.isnan(true)
    known = true[labelled]
    # An item with no value is predicted to be average.
    model_only = float(np.nanmean(predicted))
    fit = Regression(known, np.nan_to_num(predicted, nan=model_only), labelled)
    figure = fit.mean() if numeric else fit.share()

    alone = (mean if numeric else share)(known, np.ones(len(known)))
    narrower = divide(alone.upper - alone.lower, figure.upper - figure.lower)
    worth = len(known) * float(np.nan_to_num(narrower, nan=1)) ** 2
    return {
        **figure.columns("estimate", prefix=""),
        "model_only": model_only,
        "labelled": len(known),
        "items": len(true),
        "effective_n": min(worth, float(len(true))),
    }


def _means(study: Study, reference: str) -> Iterator[Quantity]:
    true = per_group(study.item.codes, known_numbers(study, reference))
    yield Quantity("mean", mean_and_sd(study)["mean"].to_numpy(), true)


def _shares(study: Study, reference: str) -> Iterator[Quantity]:
    known = known_labels(study, reference)
    if len(known.labels) > MOST_LABELS:
        raise CannotAssess(
            f"estimate() takes up to {MOST_LABELS} labels, and this study has "
            f"{len(known.labels):,}. Keep fewer, or pass numeric=True for a mean."
        )
    rows, items = known.said >= 0, len(study.item.ids)
    item, said = study.item.codes[rows], known.said[rows]
    weight = study.equal_weights(rows)
    total = sum_by(item, weight, items)
    true = per_group(study.item.codes, known.codes)
    for code in known.in_order(np.arange(len(known.labels))):
        gave = said == code
        predicted = divide(sum_by(item[gave], weight[gave], items), total)
        is_label = np.where(true >= 0, true == code, np.nan)
        yield Quantity(known.labels[code], predicted, is_label)


def _disagreement(study: Study, numeric: bool) -> Floats:
    """By item, over pairs of answers, so that more answers don't make it larger."""
    if numeric:
        variance: Floats = mean_and_sd(study)["sd"].to_numpy() ** 2
        return variance
    item, said = study.item.codes[study.has_value], study.scale.codes[study.has_value]
    answers = group_size(item)
    unlike = answers - group_size(combine(item, said))
    items = len(study.item.ids)
    return divide(sum_by(item, unlike, items), sum_by(item, answers - 1, items))


def _slope(sums: Floats) -> Floats:
    """Never negative: answers that mislead in a small sample are ignored."""
    _, y, f, yf, ff = np.moveaxis(sums / sums[..., :1], -1, 0)
    spread = ff - f**2
    slope: Floats = np.maximum(yf - y * f, 0) / np.where(spread > 1e-9, spread, np.inf)
    return slope


def _refuse_too_little(study: Study, labelled: Flags, reference: str) -> None:
    if labelled.sum() < FEWEST_LABELLED:
        raise CannotAssess(
            f"There are too few references for an estimate: it takes {FEWEST_LABELLED} "
            f"items with one in {reference!r}, and this study has {labelled.sum()}."
        )
    if not study.has_value.any():
        raise CannotAssess("No row has a value, so there are no answers to go by.")


def _refuse_other_setups(study: Study, labelled: Flags) -> None:
    """One set-up's errors on the labelled items say nothing of another's elsewhere."""
    setups = study.setups()
    if len(setups.ids) == 1 or (~labelled).sum() < FEWEST_LABELLED:
        return
    item, setup = study.item.codes[study.answered], setups.codes[study.answered]
    once = 1 / group_size(combine(setup, item))

    def share_answered(items: Flags) -> Floats:
        shares: Floats = (
            sum_by(setup, once * items[item], len(setups.ids)) / items.sum()
        )
        return shares

    of_labelled, of_rest = share_answered(labelled), share_answered(~labelled)
    gaps = np.abs(of_labelled - of_rest)
    if gaps.max() > 0.5:
        worst = int(gaps.argmax())
        raise CannotAssess(
            f"{' / '.join(map(str, setups.ids.iloc[worst]))} answered "
            f"{of_labelled[worst]:.0%} of the items with a reference, and "
            f"{of_rest[worst]:.0%} of the rest. Keep the set-ups that answered both."
        )


def _refuse_if_chosen(values: Floats, labelled: Flags, what: str) -> None:
    """Raise if a random sample would hardly ever differ as much from the rest."""
    known = ~np.isnan(values)
    values, labelled = values[known], labelled[known]
    smaller = labelled if 2 * labelled.sum() <= len(labelled) else ~labelled
    if not smaller.any() or values.min() == values.max():
        return
    if _chance_of_sample(values, smaller) < PLAINLY:
        raise NotRandom(
            "The items with a reference are plainly not a random sample: the "
            f"{what} is {rounded(values[labelled].mean())} for them, and "
            f"{rounded(values[~labelled].mean())} for the rest. An estimate from them "
            "would be biased. Draw the items to label with .sample(), and leave out "
            "any other references."
        )


def _chance_of_sample(values: Floats, sample: Flags) -> float:
    """Chernoff's bound on the chance that a random sample's mean is as far out.

    Unlike a z-test, it holds for rare labels and skewed numbers too.
    """
    from scipy.special import logsumexp

    standard = (values - values.mean()) / values.std()
    distance = standard[sample].mean()
    distinct, counts = np.unique(np.sign(distance) * standard, return_counts=True)
    rate = max(
        tilt * abs(distance) - logsumexp(tilt * distinct + np.log(counts / len(values)))
        for tilt in abs(distance) * np.geomspace(0.01, 100, 25)
    )
    return float(2 * np.exp(-sample.sum() * rate))
