"""Sums and means over rows that are numbered by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from msapandas.schema.groups import Ints, size

type Floats = NDArray[np.float64]
type Flags = NDArray[np.bool_]


def per_group(groups: Ints, values: NDArray[Any]) -> NDArray[Any]:
    """For each of `groups`, the value that all its rows share."""
    shared = np.zeros(size(groups), dtype=values.dtype)
    shared[groups] = values
    return shared


def sum_by(groups: Ints, values: NDArray[Any], count: int = 0) -> Floats:
    """For each of `groups`, and for at least `count` of them, the sum of its values."""
    return np.bincount(groups, values, count).astype(float)


def mean_by(groups: Ints, values: NDArray[Any], count: int = 0) -> Floats:
    """The same for the mean, which is NaN for a group with no rows."""
    return divide(sum_by(groups, values, count), np.bincount(groups, minlength=count))


def varies(groups: Ints, values: NDArray[Any]) -> Flags:
    """For each of `groups`, whether its values differ at all."""
    return sum_by(groups, values != per_group(groups, values)[groups]) > 0


def group_size(groups: Ints) -> Ints:
    """For each row, the number of rows in its group."""
    return np.bincount(groups)[groups]


def is_largest(groups: Ints, values: Floats) -> Flags:
    """For each row, whether no value in its group is larger, but for rounding."""
    largest = np.full(size(groups), -np.inf)
    np.maximum.at(largest, groups, values)
    leads: Flags = values >= largest[groups] - 1e-9
    return leads


def cross_table(
    rows: Ints, columns: Ints, shape: tuple[int, int], values: Floats | None = None
) -> Floats:
    """The sum of `values`, or else the count, for each pair of a row and a column."""
    sums = np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1])
    return sums.reshape(shape).astype(float)


def rows_by(groups: Ints, count: int = 0) -> list[Ints]:
    """For each of `groups`, the positions of its rows."""
    ends = np.bincount(groups, minlength=count).cumsum()
    return np.split(np.argsort(groups, kind="stable"), ends)[:-1]


def shuffled_within(groups: Ints, times: int, random: np.random.Generator) -> Ints:
    """A row for each time: the positions that sort `groups`, shuffled within each."""
    return np.argsort(groups + random.random((times, len(groups))) / 2, axis=1)


def divide(top: Any, bottom: Any) -> Floats:
    """`top / bottom`, which is NaN where `bottom` is 0."""
    quotient: Floats = top / np.where(bottom == 0, np.nan, bottom)
    return quotient
