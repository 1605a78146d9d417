"""Votes played out on a study's own answers.

A cell is one set-up's replicates of one item. Its answers are shuffled, and if a vote
needs more, they are continued by Pólya's urn: the next answer repeats one of the cell's
own, or comes from a like item. That is the Dirichlet-multinomial model, used only for
what the study lacks.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from msapandas.analysis.counting import (
    Flags,
    Floats,
    divide,
    group_size,
    mean_by,
    per_group,
    shuffled_within,
    sum_by,
)
from msapandas.schema.groups import Ints, combine, size

ABSTAINS = -1  # The code of an answer with no value.
FEWEST_ALIKE = 5  # References with fewer cells than this are taken as one kind.


class Outcomes(NamedTuple):
    """By panel: the share of rounds."""

    right: Floats
    repeated: Floats  # In which a second vote of new calls gave the same answer.


@dataclass(frozen=True)
class Cells:
    """Arrays by row, sorted by `cell`."""

    cell: Ints
    setup: Ints
    answer: Ints
    reference: Ints  # -1 for none.

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.cell)

    @cached_property
    def right(self) -> Flags:
        right: Flags = (self.answer == self.reference) & (self.reference >= 0)
        return right

    @cached_property
    def kind(self) -> Ints:
        """Rows of one set-up whose items are alike, as they share their reference."""
        same = combine(self.setup, self.reference + 1)
        cells = sum_by(same, 1 / self.counts[self.cell])[same]
        return combine(
            self.setup, np.where(cells < FEWEST_ALIKE - 0.5, 0, self.reference + 2)
        )

    @cached_property
    def strength(self) -> Floats:
        """By set-up: how many of a cell's own answers the like items are worth.

        It is NaN for a set-up with no replicates.
        """
        sizes = self.counts[self.cell]
        unlike = sizes - group_size(combine(self.cell, self.answer + 1))
        repeated = sizes > 1
        within = mean_by(
            self.setup[repeated], divide(unlike, sizes - 1)[repeated], size(self.setup)
        )
        outcome = np.where(self.right, 0, self.answer + 2)
        alike = group_size(combine(self.kind, outcome)) / group_size(self.kind)
        between = 1 - mean_by(self.setup, alike)
        strength: Floats = within / np.maximum(between - within, 1e-3)
        return strength

    def deal(self, rounds: int, length: int, random: np.random.Generator) -> Ints:
        """By round, cell and turn: `length` answers, the real ones first."""
        shuffled = self.answer[shuffled_within(self.cell, rounds, random)]
        starts = self.counts.cumsum() - self.counts
        strength = self.strength[per_group(self.cell, self.setup)]
        turns = np.full((rounds, len(starts), length), ABSTAINS)
        for turn in range(length):
            real = self.counts > turn
            turns[:, real, turn] = shuffled[:, starts[real] + turn]

            cells = np.flatnonzero(~real & ~np.isnan(strength))
            shape = rounds, len(cells)
            earlier = random.integers(max(turn, 1), size=shape)
            own = turns[np.arange(rounds)[:, None], cells, earlier]
            repeats = random.random(shape) * (turn + strength[cells]) < turn
            borrowed = self._borrowed(starts[cells], shape, random)
            turns[:, cells, turn] = np.where(repeats, own, borrowed)
        return turns

    @cached_property
    def _by_kind(self) -> Ints:
        return np.argsort(self.kind, kind="stable")

    def _borrowed(
        self, rows: Ints, shape: tuple[int, int], random: np.random.Generator
    ) -> Ints:
        """For each of `rows`, answers from like items. A right one stays right."""
        counts = np.bincount(self.kind)
        starts = counts.cumsum() - counts
        kind = self.kind[rows]
        places = starts[kind] + (random.random(shape) * counts[kind]).astype(np.intp)
        lender = self._by_kind[places]
        return np.where(self.right[lender], self.reference[rows], self.answer[lender])


def play(
    turns: Ints, panel: Ints, reference: Ints, calls: int, random: np.random.Generator
) -> Outcomes:
    """Two votes of `calls` in each round, by each panel of cells.

    The calls go round the panel's cells in a random order, which both votes share.
    `panel` and `reference` are by cell.
    """
    rounds, _, length = turns.shape
    members = np.bincount(panel)[:, None]
    starts = members.cumsum()[:, None] - members
    call = np.arange(calls)
    cells = shuffled_within(panel, rounds, random)[:, starts + call % members]
    first_turn = call // members
    second_turn = first_turn + first_turn[:, -1:] + 1

    def winner(turn: Ints) -> Ints:
        ballots = turns[np.arange(rounds)[:, None, None], cells, turn % length]
        return _winners(np.where(turn < length, ballots, ABSTAINS), random)

    first, second = winner(first_turn), winner(second_turn)
    decided = first != ABSTAINS
    right = decided & (first == per_group(panel, reference))
    return Outcomes(right.mean(axis=0), (decided & (first == second)).mean(axis=0))


def _winners(ballots: Ints, random: np.random.Generator) -> Ints:
    """The commonest along the last axis, with ties drawn by lot."""
    support = np.zeros(ballots.shape, dtype=np.int8)
    for voter in range(ballots.shape[-1]):
        support += ballots == ballots[..., voter, None]
    lots = support + random.random(ballots.shape, dtype=np.float32) / 2
    chosen = np.where(ballots == ABSTAINS, 0, lots).argmax(axis=-1)
    return np.take_along_axis(ballots, chosen[..., None], axis=-1)[..., 0]
