"""One answer for each item."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from msapandas.analysis.counting import (
    Flags,
    Floats,
    divide,
    is_largest,
    per_group,
    sum_by,
)
from msapandas.analysis.dawid_skene import label_probabilities
from msapandas.analysis.grouping import Part
from msapandas.analysis.scale import Levels, Scale
from msapandas.analysis.study import Study, read_study
from msapandas.arguments import show
from msapandas.schema.groups import Ints, combine

type Method = Literal["vote", "dawid_skene"]

METHODS = ("vote", "dawid_skene")


class Winners(NamedTuple):
    """By item."""

    label: Ints  # One with the most weight, or -1 if the item has no value.
    share: Floats  # Its share of the weight.
    tie: Flags  # Whether another has as much.


def consensus(
    part: Part, levels: Levels, numeric: bool, method: Method
) -> pd.DataFrame:
    if method not in METHODS:
        raise ValueError(f"method must be one of {METHODS}; got {show(method)}.")
    if numeric and method != "vote":
        raise ValueError(
            f"method={method!r} is for labels, and numeric=True is not. Leave one out."
        )
    study = read_study(part, levels, "consensus")
    if numeric:
        table = mean_and_sd(study)
    else:
        winners = vote(study) if method == "vote" else _dawid_skene(study)
        label = _labels(study.scale, np.where(winners.tie, -1, winners.label))
        table = pd.DataFrame(
            {"consensus": label, "share": winners.share, "tie": winners.tie}
        )
    table.insert(0, "item_id", study.item.ids)
    item, count = study.item.codes, len(table)
    return table.assign(
        answers=np.bincount(item[study.has_value], minlength=count),
        missing=np.bincount(item[~study.has_value], minlength=count),
        scale="interval" if numeric else "nominal",
    )


def mean_and_sd(study: Study) -> pd.DataFrame:
    """By item. With equal replicates, they are the plain mean and SD of its answers."""
    rows, items = study.has_value, len(study.item.ids)
    item, weight = study.item.codes[rows], study.equal_weights(rows)
    values = study.scale.measurements("numeric=True")[rows]
    # Offsets from one of the item's own values keep the last digits of large ones.
    origin = np.zeros(items)
    origin[item] = values
    offsets = values - origin[item]

    total = sum_by(item, weight, items)
    mean = divide(sum_by(item, weight * offsets, items), total)
    squares = sum_by(item, weight * (offsets - mean[item]) ** 2, items)
    degrees = total - divide(sum_by(item, weight**2, items), total)
    return pd.DataFrame(
        {"mean": origin + mean, "sd": np.sqrt(divide(squares, degrees))}
    )


def vote(study: Study) -> Winners:
    rows = study.has_value
    item, label = study.item.codes[rows], study.scale.codes[rows]
    return winners(item, label, study.equal_weights(rows), len(study.item.ids))


def winners(group: Ints, label: Ints, weight: Floats, groups: int) -> Winners:
    """The label with the most weight in each group of rows."""
    candidate = combine(group, label)
    votes = sum_by(candidate, weight)
    group, label = per_group(candidate, group), per_group(candidate, label)
    leads = is_largest(group, votes)

    winner, most = np.full(groups, -1), np.zeros(groups)
    winner[group[leads]] = label[leads]
    most[group[leads]] = votes[leads]
    share = divide(most, sum_by(group, votes, groups))
    return Winners(winner, share, sum_by(group, leads, groups) > 1)


def _dawid_skene(study: Study) -> Winners:
    # A model that has drifted errs in new ways, so each block is weighed on its own.
    setup = combine(study.setups(by_block=True).codes[study.has_value])
    if not setup.any():  # One set-up has nothing to be weighed against.
        return vote(study)
    probabilities = label_probabilities(study, setup)
    item, label = np.nonzero(probabilities)
    return winners(item, label, probabilities[item, label], len(study.item.ids))


def _labels(scale: Scale, codes: Ints) -> Any:
    labels = pd.Series(scale.labels).convert_dtypes()
    if scale.ordered:
        labels = pd.Series(pd.Categorical(scale.labels, scale.labels, ordered=True))
    return labels.array.take(codes, allow_fill=True)
