"""The test for drift: each cell's answers are dealt again between the two sides.

If nothing changed, the answers that came later were as likely to come first. Two
statistics see two kinds of change: a net shift over all cells, and changes in single
cells, which may cancel.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from msapandas.analysis.counting import (
    Flags,
    Floats,
    mean_by,
    per_group,
    shuffled_within,
    sum_by,
)
from msapandas.analysis.sign_flips import SIGNIFICANCE
from msapandas.schema.groups import Ints, combine, size

DRAWS = 1_999
MOST_UNITS = 100
FEWEST_DEALS, MOST_DEALS = 16, 256
DEALT_ANSWERS = 200_000  # Between those two, deals are made until this many are dealt.
MOST_DIRECTIONS = 20  # For the net shift, rarer labels than these count as one.


@dataclass(frozen=True)
class Vectors:
    """Each answer as a vector that has an `amount` in one `direction`, and else zeros.

    A label is 1 in a direction of its own, and numbers share one.
    """

    cell: Ints
    is_new: Flags
    direction: Ints
    amount: Floats


def p_value(answers: Vectors, checks: int) -> float:
    """For a change of either kind, finely enough to be one of so many `checks`."""
    random = np.random.default_rng(0)
    parts = _parts_by_deal(answers, random)
    p = _drawn_p_value(parts, DRAWS, random)
    needed = int(2 * checks / SIGNIFICANCE)
    if needed > DRAWS and p < 10 / DRAWS:
        return _drawn_p_value(parts, needed, random)
    return p


def _parts_by_deal(answers: Vectors, random: np.random.Generator) -> Floats:
    """By unit and deal: the change within cells, then the net shift in each direction.

    The first deal is what happened. Dealing is slow, so cells are pooled into units,
    and each unit is dealt only a few times. A draw then picks one of each unit's deals.
    The test stays exact, as without drift the first deal is one like any other.
    """
    cell, amount = answers.cell, answers.amount
    deals = int(np.clip(DEALT_ANSWERS // len(cell), FEWEST_DEALS, MOST_DEALS))
    is_new = answers.is_new[shuffled_within(cell, deals, random)]
    is_new[0] = answers.is_new

    # By cell with direction: how far the new side's sum is from its fair share.
    entry = combine(cell, answers.direction)
    fair = sum_by(entry, amount * mean_by(cell, answers.is_new)[cell])
    shifts = _summing(entry, amount) @ is_new.T.astype(float) - fair[:, None]

    owner = per_group(entry, cell)
    squares = sum_by(cell, amount**2)
    squares -= sum_by(owner, sum_by(entry, amount) ** 2) / np.bincount(cell)
    varies = squares > 1e-9
    # A noisy cell changes more by chance, and so counts for less.
    weight = 1 / (squares + (squares[varies].mean() if varies.any() else 1))
    unit = (np.cumsum(varies) % MOST_UNITS)[owner]
    changes = _summing(unit, weight[owner]) @ shifts**2

    direction = per_group(entry, answers.direction)
    by_use = np.argsort(np.argsort(-np.bincount(direction), kind="stable"))
    direction = np.minimum(by_use, MOST_DIRECTIONS)[direction]
    shape = size(unit), size(direction), deals
    summing = _summing(unit * shape[1] + direction, np.ones(len(unit)))
    summing.resize(shape[0] * shape[1], len(unit))
    net = (summing @ shifts).reshape(shape)
    return np.concatenate([changes[:, None], net], axis=1).swapaxes(1, 2)


def _summing(groups: Ints, weights: Floats) -> Any:
    """The sparse matrix that sums rows by `groups`, with `weights`."""
    from scipy import sparse

    return sparse.csr_matrix((weights, (groups, np.arange(len(groups)))))


def _drawn_p_value(parts: Floats, draws: int, random: np.random.Generator) -> float:
    totals = np.zeros((draws + 1, parts.shape[-1]))
    for unit in parts:
        picks = random.integers(len(unit), size=draws + 1)
        picks[0] = 0
        totals += unit.take(picks, axis=0)
    change, net = totals[:, 0], (totals[:, 1:] ** 2).sum(axis=1)
    # The smaller of the two p-values is itself held against that of every draw.
    rarity = np.minimum(_as_large(change), _as_large(net))
    return float((rarity <= rarity[0]).mean())


def _as_large(statistics: Floats) -> Ints:
    """For each draw, how many are at least as large, but for rounding."""
    slack = 1e-9 * (1 + statistics)
    return len(statistics) - np.searchsorted(np.sort(statistics), statistics - slack)
