"""How many requests to send each second, once a server has refused one as too many.

A refusal cuts the rate to just under what the server was accepting. The rate stays near there for a
while, then climbs ever faster, in case the limit has risen, until the next refusal.
"""

import math
from bisect import bisect_left
from collections import deque

P = dict(cut=0.96, deep=0.85, quick=3.0, gap=0.3, calm=4.0, per_hint=8.0, power=4, lift=0.05, futile=8)


class Pace:
    """Takes the time as an argument and holds no lock, so it can be tested on a simulated clock."""

    def __init__(self) -> None:
        self.active = False
        self._accepted: deque[float] = deque(maxlen=4096)  # When requests that have not failed were sent.
        self._next = self._cut_at = self._since = -math.inf
        self._floor = self._top = math.inf
        self._calm = 1.0
        self._cuts = 0

    def rate(self, now: float) -> float:
        progress = max(now - self._since, 0) / self._calm
        if progress > 4:
            return math.inf
        back = (self._top / self._floor) ** min(progress, 1)
        return self._floor * back * math.exp(P["lift"] * progress ** P["power"])

    def take_turn(self, now: float) -> float:
        """0 if a request may go now, else the seconds to wait before asking again."""
        if now < self._next:
            return self._next - now
        rate = self.rate(now)
        self.active = rate < math.inf
        self._next = max(self._next, now - 0.02) + 1 / rate  # A late waker does not lower the rate.
        return 0

    def pause(self, until: float) -> None:
        self.active = True
        self._next = max(self._next, until + 0.02)

    def sent(self, now: float) -> None:
        self._accepted.append(now)

    def failed(self, sent: float) -> None:
        place = bisect_left(self._accepted, sent)
        if place < len(self._accepted):
            del self._accepted[place]

    def refused(self, now: float, sent: float, hint: float) -> None:
        accepted = self._accepted
        if len(accepted) < 10 or sent < self._cut_at + P["gap"] or sent < self._since:
            return
        if accepted[-1] <= self._cut_at:
            self._since = now + hint  # An outage says nothing about the limit.
            return
        lately = max(len(accepted) - bisect_left(accepted, accepted[-1] - 1), 0)
        if lately < 10:
            lately = 10 / max(accepted[-1] - accepted[-10], 1)
        ceiling = min(self.rate(sent), lately if sent - self._since > 1 or not hint else math.inf)
        since_cut = (len(accepted) - bisect_left(accepted, self._cut_at)) / (now - self._cut_at)
        again = now - self._since < P["quick"]
        self._cuts = self._cuts + 1 if again else 0
        self._top = ceiling * P["cut"]
        self._floor = max(ceiling * P["deep"], min(since_cut, self._top)) if again else self._top
        self._calm = P["calm"] + P["per_hint"] * min(hint, 1)
        self._cut_at, self._since = now, now + hint
        self.active = True
