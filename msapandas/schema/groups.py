"""Numbering groups of rows from 0, so that NumPy can index and count by them."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Ints = NDArray[np.intp]


def group_codes(frame: pd.DataFrame, names: Iterable[Hashable]) -> Ints:
    """A number that the rows which agree on `names` share. Missing is a value too."""
    codes = [pd.factorize(frame[name], use_na_sentinel=False)[0] for name in names]
    return combine(*codes)


def combine(*codes: Ints) -> Ints:
    """Number the combinations of `codes` that occur, in sorted order."""
    combined = np.zeros(len(codes[0]), dtype=np.intp)
    for part in codes:
        combined = combined * size(part) + part
        # Counting is faster than sorting, if the table of counts is small.
        if size(combined) <= 4 * len(combined):
            occurs = np.bincount(combined) > 0
            combined = (np.cumsum(occurs) - 1)[combined]
        else:
            combined = np.unique(combined, return_inverse=True)[1]
    return combined


def first_places(codes: Ints) -> Ints:
    """The first row of each group that occurs, in the order of the rows."""
    return np.flatnonzero(~pd.Index(codes).duplicated())


def size(codes: Ints) -> int:
    """How many groups `codes` numbers."""
    return int(codes.max(initial=-1)) + 1
