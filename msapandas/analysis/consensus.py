"""One answer for each item."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from msapandas.analysis.scale import Floats, Ints, Levels
from msapandas.analysis.study import Study, per_group, read_study
from msapandas.schema.groups import combine


def consensus(frame: pd.DataFrame, levels: Levels, numeric: bool) -> pd.DataFrame:
    study = read_study(frame, levels, "consensus")
    scale, item = study.scale, study.item
    answers = np.bincount(item.codes[scale.codes >= 0], minlength=len(item.ids))
    if numeric:
        figures = mean_and_sd(study)
    else:
        label, share, tie = mode(study)
        labels = pd.Series(scale.labels).convert_dtypes()
        if scale.ordered:
            labels = pd.Series(pd.Categorical(scale.labels, scale.labels, ordered=True))
        modal = labels.array.take(np.where(tie, -1, label), allow_fill=True)
        figures = pd.DataFrame({"consensus": modal, "share": share, "tie": tie})
    figures.insert(0, "item_id", item.ids)
    return figures.assign(answers=answers, missing=np.bincount(item.codes) - answers)


def mean_and_sd(study: Study) -> pd.DataFrame:
    """By item."""
    values, item = pd.Series(study.scale.measurements("numeric=True")), study.item.codes
    first = values.groupby(item).first()
    offsets = (values - first.to_numpy()[item]).groupby(
        item
    )  # They keep the last digits of large values.
    return pd.DataFrame(
        {"mean": first + offsets.mean(), "sd": offsets.std()}
    ).reset_index(drop=True)


def mode(study: Study) -> tuple[Ints, Floats, NDArray[np.bool_]]:
    """By item: a most common label or -1, its share of the answers, and whether another is as common."""
    answered, items = study.scale.codes >= 0, len(study.item.ids)
    item, label = study.item.codes[answered], study.scale.codes[answered]
    group = combine(item, label)
    votes, voter = np.bincount(group), per_group(group, item)
    most, modal = np.zeros(items, dtype=np.intp), np.full(items, -1)
    np.maximum.at(most, voter, votes)
    leading = votes == most[voter]
    modal[voter[leading]] = per_group(group, label)[leading]
    share = most / np.where(most > 0, np.bincount(item, minlength=items), np.nan)
    return modal, share, np.bincount(voter[leading], minlength=items) > 1
