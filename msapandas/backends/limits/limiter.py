"""When one model's next call may go, from all that its server has shown."""

import math
from bisect import bisect_left
from typing import NamedTuple

from msapandas.backends.failures import LONGEST_WAIT_S
from msapandas.backends.limits.bucket import Bucket
from msapandas.backends.limits.charges import Charges
from msapandas.backends.limits.cubic import Cubic
from msapandas.backends.limits.headers import REQUESTS, Allowance
from msapandas.backends.limits.retries import Retries, Tries
from msapandas.backends.limits.width import MOST, Width
from msapandas.backends.reply import Reply
from msapandas.backends.request import Size

# Calls go a little apart, so that a refusal is back before many more have followed.
LONGEST_GAP_S, SHORTEST_GAP_S = 0.025, 0.001
SMOOTHING = 1 / 16  # The weight of each answer in the average latency.
COLLISION_PAUSE_S = 3  # After others took what a limit had left.
# A call that fails so often while others succeed is no reason to slow them down.
OWN_FAULT_STRIKES = 4
OVERLOADED = (498, 503, 529)
UNNAMED = "the server's rate limit"
HOLD_SHOWN_S = 5  # After the last wait.


class Sent(NamedTuple):
    at: float  # No two calls have the same.
    load: int  # Calls in flight, with this one.
    size: Size | None


class Hold(NamedTuple):
    """A limit that makes calls wait."""

    name: str
    calls_per_s: float  # What it lets through in the long run. Infinite if unknown.


class Limiter:
    def __init__(self, most: int = MOST) -> None:
        self.width = Width(most)
        self.retries = Retries()
        self.needs_sizes = True  # Until an answer shows that no tokens are counted.
        self.held_by: str | None = None  # The last limit that made a call wait.
        self._held_at = -math.inf
        self._cubic = Cubic()
        self._buckets: dict[str, Bucket] = {}
        self._charges = Charges()
        self._in_flight: list[Sent] = []  # Oldest first.
        self._last_sent = -math.inf
        self._latency = 0.0  # A moving average.

    @property
    def is_held_back(self) -> bool:
        return bool(self.held_by) or self.width.has_queue or self.retries.is_failing

    def hold(self, now: float) -> Hold | None:
        if not self.held_by or now > self._held_at + HOLD_SHOWN_S:
            return None
        rates = [limit.calls_per_s for limit in self._buckets.values()]
        return Hold(self.held_by, min([self._cubic.rate, *rates]))

    def wait_s(self, now: float, size: Size | None) -> float:
        """0 if a call of this size may go. The end of another call can shorten it."""
        others = len(self._in_flight)
        ready_at = self._cubic.ready_at(now, others + 1)
        if ready_at > now:
            self.held_by, self._held_at = self.held_by or UNNAMED, now
        for kind, bucket in self._buckets.items():
            amount = self._charges.of(kind, size)
            refilled_at = bucket.ready_at(amount, is_alone=not others)
            if refilled_at > max(ready_at, now):
                ready_at = refilled_at
                self.held_by, self._held_at = bucket.name, now
        if others:
            gap = min(self._latency / (2 * others), LONGEST_GAP_S)
            if gap > SHORTEST_GAP_S:
                ready_at = max(ready_at, self._last_sent + gap)
        return max(ready_at - now, 0)

    def start(self, now: float, size: Size | None) -> Sent:
        self._last_sent = now = max(now, math.nextafter(self._last_sent, math.inf))
        sent = Sent(now, len(self._in_flight) + 1, size)
        self._in_flight.append(sent)
        self._cubic.sent(now)
        for kind, bucket in self._buckets.items():
            bucket.spend(now, self._charges.of(kind, size))
        return sent

    def finish(
        self, now: float, sent: Sent, reply: Reply, tries: Tries
    ) -> float | None:
        """Learn from a reply. Gives the rest before another attempt, if one is due."""
        rest_s = None
        if failure := reply.failure:
            rest_s = self.retries.back_off_s(now, tries, failure)
            if failure.timed_out:
                self.width.answered(now - sent.at, sent.load, overtaken=0)
            if rest_s is not None and tries.strikes < OWN_FAULT_STRIKES:
                self._slow_down(now, sent, reply, tries)
        else:
            self._answered(now, sent, reply)
        self.forget(sent)
        return rest_s

    def forget(self, sent: Sent) -> None:
        del self._in_flight[bisect_left(self._in_flight, sent)]

    def _answered(self, now: float, sent: Sent, reply: Reply) -> None:
        self.retries.answered(sent.at)
        latency = now - sent.at
        self._latency += (latency - self._latency) * (SMOOTHING if self._latency else 1)
        if reply.limits and sent.size:
            self._charges.learn(sent.size, reply.usage, reply.limits)
        for allowance in reply.limits:
            if allowance.reset_s > LONGEST_WAIT_S:  # A daily quota sets no pace.
                self._buckets.pop(allowance.kind, None)
            else:
                self._bucket_for(allowance).read(now, sent.at, allowance)
        self.needs_sizes = len(self._buckets) > (REQUESTS in self._buckets)
        overtaken = bisect_left(self._in_flight, sent)
        self.width.answered(latency, sent.load, overtaken)

    def _bucket_for(self, allowance: Allowance) -> Bucket:
        kind = allowance.kind
        if kind not in self._buckets:
            self._buckets[kind] = Bucket(allowance)
            for call in self._in_flight:
                self._buckets[kind].spend(call.at, self._charges.of(kind, call.size))
        return self._buckets[kind]

    def _slow_down(self, now: float, sent: Sent, reply: Reply, tries: Tries) -> None:
        failure, pause = reply.failure, self._cubic.pause
        assert failure is not None
        # An outage or an odd error does not hit one call twice while others succeed.
        is_overloaded = failure.status in OVERLOADED and (
            tries.strikes > 1 or self._cubic.cap < math.inf
        )
        if failure.is_rate_limit and self._buckets_explain(now, sent, reply):
            pause.extend(now + COLLISION_PAUSE_S)
        elif failure.is_rate_limit or is_overloaded:
            self._cubic.refused(now, sent.at, sent.load, failure.wait_s)
        pause.extend(now + (failure.wait_s or 0))

    def _buckets_explain(self, now: float, sent: Sent, reply: Reply) -> bool:
        is_explained = False
        for allowance in reply.limits:
            if bucket := self._buckets.get(allowance.kind):
                bucket.read(now, sent.at, allowance)
                amount = self._charges.of(allowance.kind, sent.size)
                is_explained |= bucket.explains_refusal(sent.at, amount, allowance)
        return is_explained
