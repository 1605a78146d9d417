"""What has been spent from one limit, and when."""

import math
from bisect import bisect_left, bisect_right

from msapandas.backends.failures import MINUTE_S


class Ledger:
    """Running totals, so that what was spent between two moments is a difference."""

    def __init__(self) -> None:
        self._times = [-math.inf]
        self._totals = [0.0]

    @property
    def mean_amount(self) -> float:
        return self.spent_since(-math.inf) / max(len(self._totals) - 1, 1)

    def add(self, now: float, amount: float) -> None:
        self._times.append(now)
        self._totals.append(self._totals[-1] + amount)
        # The old are forgotten only once half can go, so that it is seldom.
        middle = len(self._times) // 2
        if self._times[middle] < now - 2 * MINUTE_S:
            del self._times[:middle], self._totals[:middle]

    def spent_since(self, moment: float) -> float:
        before = max(bisect_right(self._times, moment) - 1, 0)
        return self._totals[-1] - self._totals[before]

    def spent_between(self, start: float, end: float) -> float:
        return self.spent_since(start) - self.spent_since(end)

    def falls_to(self, amount: float) -> float:
        """When no more than `amount` will have been spent in the last minute."""
        last_to_go = bisect_left(self._totals, self._totals[-1] - max(amount, 0))
        return self._times[last_to_go] + MINUTE_S
