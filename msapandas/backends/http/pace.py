"""How many requests to send each second, once a server has refused some as too many.

Refusals cut the rate to just under what the server was accepting. The rate stays there for a calm spell,
then climbs ever faster, in case the limit has risen, until the next refusals. `benchmarks/limits.py`
shows the effect of the constants.
"""

import math
from bisect import bisect_left, bisect_right
from collections import deque

CUT, DEEP_CUT = 0.97, 0.92  # The deep one is for when the last cut was not enough.
COSTLY_HINT_S = 0.25  # A longer pause loses more than sending a little too slowly does.
FUTILE_CUTS = 6


class Pace:
    """Takes the time as an argument and holds no lock, so it can be tested on a simulated clock."""

    def __init__(self) -> None:
        self.active = False
        self._accepted: deque[float] = deque(maxlen=4096)  # When requests that have not failed were sent.
        self._refused: deque[float] = deque(maxlen=4096)
        self._next = self._cut_at = self._calm_from = self._unpaced_until = -math.inf
        self._rate = math.inf
        self._calm_s = 1.0
        self._best = 0.0  # The highest rate that the server has kept up.
        self._futile = 0

    def take_turn(self, now: float) -> float:
        """0 if a request may go now, else the seconds to wait before asking again."""
        if now < self._next:
            return self._next - now
        rate = self._rate_at(now)
        self.active = rate < math.inf
        self._next = max(self._next, now - 0.02) + 1 / rate  # A late waker does not lower the rate.
        return 0

    def pause(self, until: float) -> None:
        self.active = True
        self._next = max(self._next, until)

    def sent(self, now: float) -> None:
        self._accepted.append(now)

    def failed(self, sent: float) -> None:
        if (place := bisect_left(self._accepted, sent)) < len(self._accepted):
            del self._accepted[place]

    def refused(self, now: float, sent: float, hint: float) -> None:
        accepted = self._accepted
        self._refused.append(now)
        end = bisect_left(accepted, sent)
        if end < 10 or now < self._unpaced_until:
            return
        self.pause(now + min(sent - accepted[end - 1], 0.25))  # Doubles the gap with each refusal in a row.
        since_cut = end - bisect_left(accepted, self._cut_at)
        if since_cut < 3 or sent < max(self._cut_at + 0.3, self._calm_from):
            # An outage, or an echo of the last cut: neither says anything new about the limit.
            self._calm_from = max(self._calm_from, now + hint)
            return
        ceiling = max(end - bisect_left(accepted, sent - 1), 10 / max(sent - accepted[end - 10], 1))
        if hint < COSTLY_HINT_S and self._refusals_after(now - 2) < max(2, 0.03 * ceiling):
            return  # A busy server refuses the odd request at any rate.
        sending = self._rate_at(sent)
        just_paused = hint >= COSTLY_HINT_S and sent - self._calm_from < 1 and sending < math.inf
        self._cut(now, hint, sending if just_paused else min(sending, ceiling), since_cut)

    def _cut(self, now: float, hint: float, ceiling: float, accepted: int) -> None:
        kept_up = accepted / (now - self._cut_at)
        if now - self._cut_at > 2:
            self._best = max(self._best, kept_up)
        rate = CUT * ceiling
        if now - self._calm_from < min(3, 0.7 * self._calm_s):  # Refused before it had begun to climb.
            rate = min(rate, max(DEEP_CUT * ceiling, kept_up))
        if self._rate == math.inf:
            self._calm_s = 1.5  # The first guess is made while the load is still rising.
        else:
            # Try for more less often where a refusal costs more, unless the limit has been higher.
            pauses = min(hint, 1) * (3 if ceiling < 0.75 * self._best else 25)
            self._calm_s = min(max(120 / ceiling, 2), 6) + pauses

        # If going slower brings no fewer refusals, the rate is not their cause.
        still_refused = accepted < 15 * self._refusals_after(self._cut_at)
        self._futile = self._futile + (rate < DEEP_CUT * self._rate) if still_refused else 0
        if self._futile >= FUTILE_CUTS:
            rate, self._unpaced_until, self._futile = math.inf, now + 20, 0
        self._rate, self._cut_at, self._calm_from = rate, now, now + hint

    def _rate_at(self, now: float) -> float:
        progress = max(now - self._calm_from, 0) / self._calm_s
        return self._rate * math.exp(0.05 * progress**6) if progress < 3 else math.inf

    def _refusals_after(self, time: float) -> int:
        return len(self._refused) - bisect_right(self._refused, time)
