"""The check of a `levels` argument, for parsers, the mock and statistics alike."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import show, some


def checked_levels(levels: Any, *, ordered: bool) -> list[Any]:
    """The labels as a list. Where their order matters, a set won't do."""
    refused = (str, bytes, Set, Mapping) if ordered else (str, bytes)
    example = "such as ['yes', 'no']"
    if ordered:
        example = "in scale order, such as ['low', 'high']"
    if isinstance(levels, refused) or not isinstance(levels, Iterable):
        raise TypeError(
            f"levels must be a list of labels, {example}; got {show(levels)}."
        )
    labels = [
        label.item() if isinstance(label, np.generic) else label for label in levels
    ]
    if not labels:
        raise ValueError(f"levels is empty; levels must give the labels, {example}.")
    as_series = pd.Series(labels, dtype=object)
    if len(missing := as_series[as_series.isna()]):
        raise ValueError(f"levels holds {some(missing)}; levels must all be labels.")
    if len(set(map(str, labels))) < len(labels) or as_series.duplicated().any():
        raise ValueError(f"levels must name each label once; got {some(labels, 20)}.")
    return labels
