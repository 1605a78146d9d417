"""Figures for answers that are either the reference or not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msapandas.analysis.counting import Flags, Floats, cross_table, divide, sum_by
from msapandas.analysis.intervals import (
    Bootstrap,
    Extremes,
    Figure,
    noise_share,
    share,
    units,
)
from msapandas.schema.groups import Ints, size

MOST_LABELS = 200
# The last axis of a tally, and so the made-up items of its bootstrap.
HIT, FALSE_ALARM, MISS = np.eye(3)


@dataclass(frozen=True)
class Marked:
    """Answers beside their references, for one set-up."""

    item: Ints
    said: Ints  # -1 for an answer with no value, which is wrong.
    true: Ints

    @cached_property
    def right(self) -> Flags:
        right: Flags = self.said == self.true
        return right

    @cached_property
    def labels(self) -> Ints:
        """Those that occur on either side."""
        return np.union1d(self.said[self.said >= 0], self.true)

    @property
    def per_item(self) -> float:
        return len(self.item) / size(self.item)

    def accuracy(self, rows: Flags | bool = True) -> Figure:
        """The share that is right, among `rows`."""
        counted = np.broadcast_to(rows, len(self.item))
        return share(
            sum_by(self.item, self.right & counted), sum_by(self.item, counted)
        )

    def baseline(self) -> float:
        """The accuracy of always giving the most common reference."""
        return float(np.unique(self.true, return_counts=True)[1].max() / len(self.true))

    def kappa(self) -> Figure:
        """Cohen's: 1 - (the share that is wrong) / (the share wrong by chance)."""
        labels, codes = np.unique([self.said, self.true], return_inverse=True)
        if len(labels) == 1:
            return Figure()
        said, true = codes.reshape(2, -1)
        said_share = np.bincount(said, minlength=len(labels)) / len(said)
        true_share = np.bincount(true, minlength=len(labels)) / len(true)
        alike = float(said_share @ true_share)
        # To first order, each row's part in the share that chance gets wrong.
        spread = 1 + alike - true_share[said] - said_share[true]
        rarest = 1 + alike - (said_share + true_share)[labels >= 0].min()
        return noise_share(
            sum_by(self.item, ~self.right),
            sum_by(self.item, spread),
            Extremes(stable=self.per_item * rarest, unstable=self.per_item),
        ).complement()

    def macro_f1(self) -> Figure:
        """The mean F1 of the labels. One label, or open answers, give no interval."""
        if not 1 < len(self.labels) <= MOST_LABELS:
            return Figure(_f1(self._tally(self.item * 0, self.labels)[0]).mean())
        # A made-up wrong answer counts against two labels, and is spread over all. The
        # right one is spread less thinly, as a rare label's F1 tends to fall short.
        whole = np.full((len(self.labels), 1), self.per_item)
        spread = 2 / len(self.labels)
        return self._bootstrap(self.labels).figure(
            lambda sums: _f1(sums).mean(axis=-1),
            low=whole * spread * (FALSE_ALARM + MISS) / 2,
            high=whole * np.sqrt(spread) * HIT,
        )

    def per_label(self, labels: Ints) -> dict[str, Figure]:
        """Precision, recall and F1, as arrays over the sorted `labels`."""
        bootstrap = self._bootstrap(labels)
        whole = np.full((len(labels), 1), self.per_item)
        hit = whole * HIT
        return {
            "precision": bootstrap.figure(_precision, whole * FALSE_ALARM, hit),
            "recall": bootstrap.figure(_recall, whole * MISS, hit),
            "f1": bootstrap.figure(_f1, whole * (FALSE_ALARM + MISS) / 2, hit),
        }

    def _bootstrap(self, labels: Ints) -> Bootstrap:
        # Pooled here already, as a tally for each item of a large study would be huge.
        unit = units(size(self.item))[self.item]
        return Bootstrap(self._tally(unit, labels))

    def _tally(self, unit: Ints, labels: Ints) -> Floats:
        """By unit and label: the hits, false alarms and misses."""

        def count(codes: Ints, rows: Flags) -> Floats:
            places = np.searchsorted(labels, codes[rows])
            return cross_table(unit[rows], places, (size(unit), len(labels)))

        wrong = ~self.right
        hits = count(self.true, self.right)
        false_alarms = count(self.said, wrong & (self.said >= 0))
        return np.stack([hits, false_alarms, count(self.true, wrong)], axis=-1)


def _precision(tally: Floats) -> Floats:
    return divide(tally @ HIT, tally @ (HIT + FALSE_ALARM))


def _recall(tally: Floats) -> Floats:
    return divide(tally @ HIT, tally @ (HIT + MISS))


def _f1(tally: Floats) -> Floats:
    return divide(2 * tally @ HIT, tally @ (2 * HIT + FALSE_ALARM + MISS))
