"""How a server counts one of its limits. No header says, but its readings show it."""

import math

from msapandas.backends.failures import MINUTE_S
from msapandas.backends.limits.headers import REQUESTS, Allowance

ROUNDING_S = 1  # Resets may come in whole seconds.
# Azure enforces a minute's requests in parts, which are this long at most.
LONGEST_PART_S = 10


class Counting:
    def __init__(self, first_sent: float) -> None:
        self.is_window = False  # Or else a bucket that fills in a minute.
        self.period_s: float = MINUTE_S
        # Whether a reset is the time left until the window's oldest call expires. In
        # a window that slides, it may instead be the time until all of them have.
        self.counts_down = False
        # Whether what remains is of a part of the minute, and so says little.
        self.shows_a_part = False
        self.most_remaining = 0.0
        self._first_sent = first_sent
        self._shortest_reset_s, self._longest_reset_s = math.inf, 0.0

    def learn(self, now: float, sent: float, spent: float, reading: Allowance) -> None:
        """`spent` is all that was spent, up to the call that came with `reading`."""
        is_requests = reading.kind == REQUESTS and reading.reset_s > 0
        rate = reading.limit / MINUTE_S
        used = reading.limit - reading.remaining
        refilled = rate * (now - self._first_sent)
        is_slower = reading.reset_s > (used + 1) / rate + ROUNDING_S
        is_faster = is_requests and spent - used > refilled + reading.limit / 2
        self.is_window |= is_slower or is_faster

        # The reset counts from some moment between the request and the reply.
        at_most_s = reading.reset_s + now - sent
        is_minute = at_most_s > MINUTE_S - ROUNDING_S
        reset_s = at_most_s if reading.is_dated or is_minute else reading.reset_s
        self._shortest_reset_s = min(self._shortest_reset_s, at_most_s)
        self._longest_reset_s = max(self._longest_reset_s, reset_s)
        self.most_remaining = max(self.most_remaining, reading.remaining)

        self.shows_a_part = (
            is_requests
            and self.most_remaining < rate * LONGEST_PART_S
            and self._longest_reset_s <= LONGEST_PART_S + ROUNDING_S
        )
        if self.is_window and not self.shows_a_part:
            period_s = longest_s = min(self._longest_reset_s, MINUTE_S)
            if sent < self._first_sent + period_s:  # The first window ends by then.
                period_s = max(period_s, now + reading.reset_s - self._first_sent)
            self.period_s = min(period_s, MINUTE_S)
            self.counts_down = self._shortest_reset_s < longest_s - ROUNDING_S
