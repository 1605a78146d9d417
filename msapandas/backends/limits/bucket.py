"""A token bucket for one limit that the server names, in requests or in tokens.

The newest reply says what was left when its request arrived. That, less what has been
sent since, can be spent at once. What is spent comes back steadily or, if the server
counts in windows, a window's length later.
"""

import math

from msapandas.backends.failures import LONGEST_WAIT_S, MINUTE_S
from msapandas.backends.limits.counting import ROUNDING_S, Counting
from msapandas.backends.limits.headers import REQUESTS, Allowance
from msapandas.backends.limits.ledger import Ledger

TRAVEL_S = 0.1  # By how much the time that a request takes to arrive may vary.
RESERVE = 0.1  # Of a limit that comes back steadily. Leaving it there costs no speed.
SHARERS = 4  # The most that are allowed for.
EVEN_PACE = 0.985  # Of the limit.
LATE_S = 0.004  # A call that goes so much late does not put off those after it.


class Bucket:
    def __init__(self, first_sent: float, reading: Allowance) -> None:
        self._ledger = Ledger()
        self._counting = Counting(first_sent)
        self._reading = reading
        self._sent = self._replied = -math.inf  # The call that it came with.
        self._expired = 0.0  # The total that had left the window by then.
        self._sharers = 1.0  # All that was used, as a multiple of this model's use.
        self._even_since = math.inf  # From then on, calls are evenly spaced.
        self._next_even = -math.inf

    @property
    def name(self) -> str:
        return f"the rate limit of {self._reading.limit:,.0f} {self._reading.kind}"

    @property
    def calls_per_s(self) -> float:
        """What the limit lets through, for calls like the recent ones."""
        if self._is_daily or not self._ledger.mean_amount:
            return math.inf
        share = self._reading.limit / self._sharers
        return share / self._counting.period_s / self._ledger.mean_amount

    @property
    def _is_daily(self) -> bool:
        return self._reading.reset_s > LONGEST_WAIT_S

    def spend(self, now: float, amount: float) -> None:
        self._ledger.add(now, amount)
        gap = MINUTE_S / self._reading.limit / EVEN_PACE
        self._next_even = min(max(self._next_even, now - LATE_S), now) + gap

    def ready_at(self, amount: float, is_alone: bool) -> float:
        """When `amount` can be spent. `is_alone` if no call is in flight."""
        if amount > self._reading.limit or self._is_daily:
            return -math.inf  # Waiting won't help, and the server's refusal says why.
        if self._counting.shows_a_part:
            return self._next_even
        # Calls that were sent just before the reading's may have arrived after it.
        counted = self._ledger.total_at(self._sent - (0 if is_alone else TRAVEL_S))
        since = self._ledger.total - counted
        is_back_at = self._expires_at if self._counting.is_window else self._refills_at
        if self._even_since < math.inf:
            return max(is_back_at(since, amount), self._next_even)
        return is_back_at(since, amount)

    def _refills_at(self, since: float, amount: float) -> float:
        kind, limit, remaining, reset_s, _ = self._reading
        reserve = min(int(RESERVE * limit), limit - amount)
        lacking = since * self._sharers + amount + reserve - remaining
        wait_s = lacking * MINUTE_S / limit
        # When it first runs out, a request at the reset shows if it is back sooner.
        is_first = self._ledger.total <= limit + 1 and self._sharers == 1
        if kind == REQUESTS and reset_s and is_first and not since:
            wait_s = min(wait_s, reset_s)
        return self._replied + wait_s

    def _expires_at(self, since: float, amount: float) -> float:
        lacking = since + amount - self._reading.remaining / self._sharers
        if lacking <= 0:
            return -math.inf
        spent_at = self._ledger.time_of(self._expired + lacking)
        return spent_at + self._counting.period_s + TRAVEL_S

    def answered(self, now: float, sent: float, reading: Allowance) -> None:
        """The call that was sent at `sent` came with `reading`."""
        if sent > self._sent:
            self._counting.learn(now, sent, self._ledger.total_at(sent), reading)
        self._take_reading(now, sent, reading)

    def explains_refusal(
        self, now: float, sent: float, amount: float, reading: Allowance
    ) -> bool:
        """Whether this bucket, with what it learns here, will prevent the next."""
        self._take_reading(now, sent, reading)
        if self._counting.shows_a_part:
            return False
        if reading.remaining < amount:
            return True
        # With some left, a burst is refused if the minute is enforced in parts.
        last_second = self._ledger.total - self._ledger.total_at(sent - 1)
        if reading.kind == REQUESTS and last_second > reading.limit / MINUTE_S:
            self._even_since = min(self._even_since, now)
        return sent < self._even_since < math.inf

    def _take_reading(self, now: float, sent: float, reading: Allowance) -> None:
        if sent < self._sent:
            if sent > self._sent - TRAVEL_S:  # It may have arrived later all the same.
                lower = min(self._reading.remaining, reading.remaining)
                self._reading = self._reading._replace(remaining=lower)
            return
        self._reading, self._sent, self._replied = reading, sent, now
        ledger, period_s = self._ledger, self._counting.period_s
        counted = ledger.total_at(sent)
        start = earliest = sent - period_s  # Of the window.
        if self._counting.counts_down:
            start += reading.reset_s + (now - sent if reading.is_dated else 0)
            earliest = max(earliest, start - ROUNDING_S)
        surely_expired = ledger.total_at(earliest)
        used = self._counting.most_remaining - reading.remaining
        sharers = min(max(used / max(counted - surely_expired, 1), 1), SHARERS)
        # Early in a window, the others may just not have begun.
        if sharers > self._sharers or used > reading.limit / 2:
            self._sharers = sharers

        if self._counting.is_window:
            # Around the window's start, the server's count says what is in it.
            by_count = counted - (reading.limit - reading.remaining)
            by_count = min(by_count, ledger.total_at(start + ROUNDING_S))
            # The server may have counted as late as the reply.
            by_reply = ledger.total_at(now - period_s) - (ledger.total - counted)
            self._expired = max(surely_expired, by_count, by_reply)
        ledger.forget_before(sent - MINUTE_S)
