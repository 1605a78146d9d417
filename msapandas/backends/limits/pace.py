"""How many requests to send each second, once a server has refused some as too many.

A refusal cuts the rate to just under the count that the server accepted in the last second. The rate stays
there for a calm spell, then climbs ever faster, in case the limit has risen, until the next refusal.
`benchmarks/limits.py` shows the effect of the constants.
"""

import math
from bisect import bisect_left
from collections import deque

CUT, BURST = 0.985, 5  # Multiples of the count.
ENOUGH = 10  # Accepted requests, to tell a rate from.
SHORT_HINT_S = 0.25  # A refusal that asks for less can be ignored, if it is an odd one.
COSTLY_HINT_S = (
    0.6  # A pause this long loses more than sending a little too slowly does.
)
FUTILE_S = 7  # A real limit is found in fewer seconds of refusals.
PUT_UP_S = 45  # How long refusals are then put up with.
IDLE_S = 10
ODD_SHARE = 0.015  # A busy server refuses the odd request at any rate.


class Times(deque[float]):
    def between(self, start: float, end: float = math.inf) -> int:
        return bisect_left(self, end) - bisect_left(self, start)


class Pace:
    """Takes the time as an argument and holds no lock, so it can be tested on a simulated clock."""

    def __init__(self) -> None:
        self.active = False
        self._accepted = Times(
            maxlen=4096
        )  # When requests that have not failed were sent.
        self._refused = Times(maxlen=4096)
        self._next = self._last_sent = self._paused_until = self._cut_at = (
            self._calm_from
        ) = -math.inf
        self._rate = math.inf
        self._calm_s = self._climb = 0.0
        self._counts: list[float] = []  # At each cut since the rate last climbed.
        self._bad_seconds: set[int] = (
            set()
        )  # Since then, those with both refusals and answers.
        self._best = 0.0  # The highest rate that the server has kept up.
        self._window = 0.0  # A count at which it refuses whatever the rate.
        self._odd_share = ODD_SHARE

    def take_turn(self, now: float) -> float:
        """0 if a request may go now, else the seconds to wait before asking again."""
        if now < self._next:
            return self._next - now
        rate = self._rate_at(now)
        if (
            rate == math.inf and now < self._paused_until + 2
        ):  # Those that waited must not all go at once.
            rate = max(BURST * self._accepted.between(now - 1), 50)
        self.active = rate < math.inf
        self._next = (
            max(self._next, now - 0.02) + 1 / rate
        )  # A late waker does not lower the rate.
        return 0

    def pause(self, until: float) -> None:
        self.active = True
        self._next = self._paused_until = max(self._next, until)

    def sent(self, now: float) -> None:
        if now - max(self._last_sent + 1 / self._rate, self._paused_until) > IDLE_S:
            self._accepted.clear()  # The gap was ours, and must not be taken for the server's.
        self._last_sent = now
        self._accepted.append(now)

    def failed(self, sent: float) -> None:
        if (place := bisect_left(self._accepted, sent)) < len(self._accepted):
            del self._accepted[place]

    def refused(self, now: float, sent: float, hint: float) -> None:
        accepted = self._accepted
        self._refused.append(now)
        if end := bisect_left(accepted, sent):
            gap = (
                sent - accepted[end - 1]
            )  # Waiting as long again doubles it with each refusal in a row.
            self.pause(now + min(gap, max(gap / 20, 0.25)))
            if gap < 1:
                self._bad_seconds.add(int(now))
        if end < ENOUGH or self._is_odd(now, hint):
            return
        if accepted.between(self._cut_at, sent) < 3 or sent < max(
            self._cut_at + 0.15, self._calm_from
        ):
            # An outage, or an echo of the last cut: neither says anything new about the limit.
            self._calm_from = max(self._calm_from, now + hint)
            return
        count = max(
            accepted.between(sent - 1, sent),
            ENOUGH / max(sent - accepted[end - ENOUGH], 1),
        )
        self._cut(now, sent, hint, count)

    def _is_odd(self, now: float, hint: float) -> bool:
        if now - self._cut_at > PUT_UP_S:
            self._odd_share = ODD_SHARE
        refusals, odd = (
            self._refused.between(now - 2),
            self._odd_share * self._accepted.between(now - 2),
        )
        if self._odd_share > ODD_SHARE:
            return refusals < 8 + odd
        return hint < SHORT_HINT_S and refusals < max(
            odd, 2 if self._rate < math.inf else 4
        )

    def _cut(self, now: float, sent: float, hint: float, count: float) -> None:
        sending, costly = self._rate_at(sent), hint >= COSTLY_HINT_S
        kept_up = self._accepted.between(self._cut_at, sent) / (now - self._cut_at)
        if now - self._cut_at > 2:
            self._best = max(self._best, kept_up)
        if sending > self._rate or sending == math.inf:
            self._counts.clear()
            self._bad_seconds.clear()
        if costly:
            rate, sure = self._after_pause(sent, hint, sending, count)
        else:
            rate, sure = CUT * min(sending, count), sending < math.inf
            moving = self._counts and not _same(count, self._counts[-1])
            if moving and self._refused.between(now - 1) > 3 + count / 20:
                rate = min(
                    rate, max(kept_up, rate / 2)
                )  # The limit has fallen within the last second.
        # Try for more less often where a refusal costs more, unless the limit has been higher.
        self._calm_s = (3 + 27 * min(hint, 10)) * (
            1 if sure and count > 0.8 * self._best else 0.1
        )
        self._climb, self._odd_share = 0.08 if costly else 0.13, ODD_SHARE
        if sending < math.inf:
            self._calm_s += min(85 / count, 6)  # Few calls leave room for few refusals.
            self._counts.append(count)
        self._rate, self._cut_at, self._calm_from = rate, now, now + hint
        if hint <= 1 and len(self._bad_seconds) >= FUTILE_S * (
            1 if hint < SHORT_HINT_S else 2
        ):
            # Going slower has not ended the refusals, so the rate is not their cause.
            start = self._accepted[max(len(self._accepted) - 60, 0)]
            self._odd_share += (
                2 * self._refused.between(start) / self._accepted.between(start)
            )
            self._rate = math.inf

    def _after_pause(
        self, sent: float, hint: float, sending: float, count: float
    ) -> tuple[float, bool]:
        """The next rate where each refusal costs a pause, and whether that rate is likely to be right.

        A burst is the cheap way to measure: the server was going to take no more in that second anyway.
        """
        lasted, window = max(sent - self._calm_from, 0.001), self._window
        same = [seen for seen in (window, *self._counts[-3:]) if _same(count, seen)]
        if same and count >= (
            4 if lasted >= 1 else ENOUGH
        ):  # Smaller counts agree by chance.
            self._window = min(count, *same) if window or lasted < 1 else 0
            return CUT * min(sending, count, *same), True
        self._window = 0
        if window or sending == math.inf:
            return BURST * count, False
        if lasted < 1:
            reached = max(self._accepted.between(self._calm_from, sent), 1) / lasted
            return min(0.67 * min(sending, reached), BURST * count), False
        # The sooner its saved-up tokens ran out, the further over the limit the rate was.
        return min(
            sending * lasted / (lasted + math.sqrt(max(hint, 1)) / 4), 0.935 * count
        ), True

    def _rate_at(self, now: float) -> float:
        growth = (
            self._climb * min(max(now - self._calm_from - self._calm_s, 0), 60) ** 2
        )
        return self._rate * math.exp(growth) if growth < 8 else math.inf


def _same(count: float, other: float) -> bool:
    return abs(count - other) <= 0.02 * count
