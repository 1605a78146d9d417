"""What has been spent from one limit, and when."""

import math
from bisect import bisect_left, bisect_right


class Ledger:
    """Running totals, so that what was spent between two moments is a difference."""

    def __init__(self) -> None:
        self._times = [-math.inf]
        self._totals = [0.0]

    @property
    def total(self) -> float:
        return self._totals[-1]

    @property
    def mean_amount(self) -> float:
        return (self.total - self._totals[0]) / max(len(self._totals) - 1, 1)

    def add(self, now: float, amount: float) -> None:
        self._times.append(now)
        self._totals.append(self.total + amount)

    def forget_before(self, moment: float) -> None:
        # Only once half can go, so that it is seldom.
        middle = len(self._times) // 2
        if self._times[middle] < moment:
            del self._times[:middle], self._totals[:middle]

    def total_at(self, moment: float) -> float:
        return self._totals[max(bisect_right(self._times, moment) - 1, 0)]

    def time_of(self, total: float) -> float:
        """When that total was reached or, if it has not been, the last was spent."""
        return self._times[min(bisect_left(self._totals, total), len(self._times) - 1)]
