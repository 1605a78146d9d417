"""A token bucket for one limit that the server names, in requests or in tokens.

The newest reply says what was left when its request arrived. That, less what has been
sent since, can be spent at once. What is spent comes back steadily or, if the server
counts in windows, a minute after it was sent.
"""

import math

from msapandas.backends.failures import MINUTE_S
from msapandas.backends.limits.headers import REQUESTS, Allowance
from msapandas.backends.limits.ledger import Ledger
from msapandas.backends.limits.pause import next_slot

TRAVEL_S = 0.1  # By how much the time that a request takes to arrive may vary.
RESERVE = 0.05  # Of the limit, for calls of others that no reply has shown yet.
# This model's share of what was used. One above these is off only because calls crossed
# on their way, and one below them more likely shows an earlier run.
LEAST_SHARE, MOST_SHARE = 0.25, 0.8
# Azure enforces a minute's requests in parts, so they must go at an even pace.
LONGEST_PART_S, EVEN_PACE = 10, 0.985


class Bucket:
    def __init__(self, reading: Allowance) -> None:
        self.name = f"the rate limit of {reading.limit:,.0f} {reading.kind}"
        self._ledger = Ledger()
        self._reading = reading
        self._sent = self._replied = -math.inf  # The call that it came with.
        self._own, self._share = 0.0, 1.0  # This model's part of what it shows as used.
        self._is_window = False
        self._shows_a_part = reading.kind == REQUESTS  # Until a reading rules it out.
        self._refuses_bursts = False
        self._next_even = -math.inf

    @property
    def _rate(self) -> float:
        return self._reading.limit / MINUTE_S

    @property
    def calls_per_s(self) -> float:
        """What the limit lets through, for calls like the recent ones."""
        amount = self._ledger.mean_amount
        return self._rate * self._share / amount if amount else math.inf

    def spend(self, now: float, amount: float) -> None:
        self._ledger.add(now, amount)
        due = min(self._next_even, now)
        self._next_even = next_slot(due, now, self._rate * EVEN_PACE)

    def ready_at(self, amount: float, is_alone: bool) -> float:
        """When `amount` can be spent. `is_alone` if no call is in flight."""
        if amount > self._reading.limit:
            return -math.inf  # Waiting won't help, and the server's refusal says why.
        if self._shows_a_part:
            return self._next_even
        ready_at = min(self._has_room_at(amount, is_alone), self._may_probe_at())
        return max(ready_at, self._next_even) if self._refuses_bursts else ready_at

    def _has_room_at(self, amount: float, is_alone: bool) -> float:
        # Calls that were sent just before the reading's may have arrived after it.
        unseen = self._ledger.spent_since(self._sent - (0 if is_alone else TRAVEL_S))
        spare = self._reading.remaining - self._reserve(amount)
        lacking = unseen / self._share + amount - spare
        if not self._is_window:
            return self._replied + lacking / self._rate
        if lacking <= 0:
            return -math.inf
        # In a window, it may hold what it has already, and its share of the rest.
        used = self._reading.limit - self._reading.remaining
        most = min(self._own, used) + spare * self._share
        return self._ledger.falls_to(most - amount) + TRAVEL_S

    def _reserve(self, amount: float) -> float:
        """In a window a reserve costs speed, so there it is kept only among others."""
        if self._is_window and self._share == 1:
            return 0
        limit = self._reading.limit
        return min(int(RESERVE * limit), limit - amount)

    def _may_probe_at(self) -> float:
        """One request at the reset shows if the limit is back sooner than expected.

        Among others, it would too often find that they have taken what came back.
        """
        reading = self._reading
        has_reset = reading.kind == REQUESTS and reading.reset_s > 0
        is_first = not self._ledger.spent_since(self._sent)
        if has_reset and is_first and self._share == 1:
            return self._replied + reading.reset_s
        return math.inf

    def read(self, now: float, sent: float, reading: Allowance) -> None:
        """The call that was sent at `sent` came with `reading`."""
        # With so little left of a whole minute, the reset would be far off.
        is_little = reading.remaining <= self._rate * LONGEST_PART_S
        self._shows_a_part &= is_little and 0 < reading.reset_s <= LONGEST_PART_S
        if self._sent - TRAVEL_S < sent < self._sent:  # It may have arrived later.
            lower = min(self._reading.remaining, reading.remaining)
            self._reading = self._reading._replace(remaining=lower)
        if sent < self._sent or self._shows_a_part:
            return
        used = reading.limit - reading.remaining
        # A steady refill would be done sooner, even with both figures rounded.
        self._is_window |= reading.reset_s > (used + 1) / self._rate + 1
        # What this model sent is told from what others did by its own ledger.
        self._own += self._ledger.spent_between(self._sent, sent)
        self._own = min(self._own, self._ledger.spent_between(sent - MINUTE_S, sent))
        if used < self._own - reading.limit / 5:  # A fixed window has ended.
            self._own = used
        is_shared = self._own < MOST_SHARE * used
        share = max(self._own / used, LEAST_SHARE) if is_shared else 1
        # Early in a window, the others may just not have begun.
        if share < self._share or used > reading.limit / 2:
            self._share = share
        self._reading, self._sent, self._replied = reading, sent, now

    def explains_refusal(self, sent: float, amount: float, reading: Allowance) -> bool:
        """Whether this bucket, having read the refusal, will prevent the next."""
        if self._shows_a_part:
            return False
        if reading.remaining < amount:
            return True
        # With some left, a burst is refused if the minute is enforced in parts.
        last_second = self._ledger.spent_between(sent - 1, sent)
        is_burst = reading.kind == REQUESTS and last_second > self._rate
        self._refuses_bursts |= is_burst
        return is_burst
