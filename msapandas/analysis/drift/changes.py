"""What differs between one model's baseline and one later block, and by how much."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from msapandas.analysis.consensus import winners
from msapandas.analysis.counting import Flags, Floats, mean_by, per_group, sum_by
from msapandas.analysis.drift.dealing import Vectors
from msapandas.analysis.intervals import Figure, mean_difference
from msapandas.analysis.scale import NO_VALUE, smallest_step
from msapandas.schema.groups import Ints, combine, size

STANDARD_ERRORS = 3  # A cell's mean has moved if it differs by more than this many.


class Changes(NamedTuple):
    label: Any  # The one whose share shifted, or None for a mean.
    shift: Figure
    vectors: Vectors
    # By cell.
    moved: Flags
    before: Any
    after: Any


@dataclass(frozen=True)
class Sides:
    """Arrays by row, sorted by `cell`: an item and prompt answered on both sides."""

    cell: Ints
    item: Ints
    is_new: Flags
    code: Ints  # -1 for an answer with no value.

    @cached_property
    def side(self) -> Ints:
        """Even for a cell's baseline, and odd for its new answers."""
        return 2 * self.cell + self.is_new

    @cached_property
    def item_of_cell(self) -> Ints:
        return per_group(self.cell, self.item)

    def of_labels(self, labels: list[Any]) -> Changes:
        # Summed over a cell's rows with one label, these give the change in its share.
        weight = np.where(self.is_new, 1, -1) / np.bincount(self.side)[self.side]
        slot = np.where(self.code < 0, len(labels), self.code)
        entry = combine(self.cell, slot)
        changed = sum_by(per_group(entry, self.cell), abs(sum_by(entry, weight))) / 2

        prompts = np.bincount(self.item_of_cell)[self.item]
        shifts = np.abs(sum_by(slot, weight / prompts, len(labels) + 1)).round(9)
        if len(labels) == 2:  # They mirror each other, so it is always the second.
            shifts[:2] = -1, shifts[:2].max()
        chosen = int(shifts.argmax())

        names = np.array([*labels, NO_VALUE, None], dtype=object)
        usual = winners(self.side, slot, np.ones(len(slot)), size(self.side)).label
        shift = self._shift(sum_by(self.cell, weight * (slot == chosen)), step=1)
        return Changes(
            label=names[chosen],
            shift=Figure(*np.clip(shift, -1, 1).tolist()),
            vectors=Vectors(self.cell, self.is_new, slot, np.ones(len(slot))),
            moved=changed > 0.5 + 1e-9,
            before=names[usual[::2]],
            after=names[usual[1::2]],
        )

    def of_numbers(self, scores: Floats) -> Changes:
        read, sides = self.code >= 0, size(self.side)
        cell, side, values = self.cell[read], self.side[read], scores[self.code[read]]
        # Offsets from one of a cell's own values are exactly 0 if nothing differs.
        origin = np.zeros(size(self.cell))
        origin[cell] = values
        offsets = values - origin[cell]
        means = mean_by(side, offsets, sides)
        change = means[1::2] - means[::2]

        counts = np.bincount(side, minlength=sides)
        repeats = len(side) - int(np.count_nonzero(counts))
        variance = ((offsets - means[side]) ** 2).sum() / max(repeats, 1)
        errors = np.sqrt(
            variance * (1 / np.maximum(counts, 1)).reshape(-1, 2).sum(axis=1)
        )
        unread = mean_by(self.side, ~read)
        moved = np.abs(change) > STANDARD_ERRORS * errors
        moved |= np.abs(unread[1::2] - unread[::2]) > 0.5

        # Having no value is a direction of its own, as far off as a typical deviation.
        deviations = offsets - mean_by(cell, offsets)[cell]
        amount = np.ones(len(read))
        amount[read] = deviations / (deviations.std() if deviations.any() else 1)
        return Changes(
            label=None,
            shift=self._shift(change, smallest_step(values)),
            vectors=Vectors(self.cell, self.is_new, read.astype(np.intp), amount),
            moved=moved,
            before=origin + means[::2],
            after=origin + means[1::2],
        )

    def _shift(self, by_cell: Floats, step: float) -> Figure:
        known = ~np.isnan(by_cell)
        by_item = mean_by(self.item_of_cell[known], by_cell[known])
        return Figure(*map(float, mean_difference(by_item, step)))
