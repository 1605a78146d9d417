"""Finding a limit that the server shows only by refusing: CUBIC, as in TCP.

After a refusal the calls go on just under the limit. They stay near it for a while, and
then climb ever faster, in case it has risen, until the next refusal. The limit is on
the calls in flight if refusals come at a like load, and else on their rate.
"""

import math
from collections import deque
from typing import NamedTuple

from msapandas.backends.failures import MINUTE_S
from msapandas.backends.limits.chance import Chance
from msapandas.backends.limits.pause import PAUSES_S, Pause

MARGIN = 0.05  # How far under the limit the calls go on.
# They are back at it after this many calls, and this many times the pause.
PLATEAU_CALLS, PLATEAU_PAUSES = 25, 8
DECREASE = 0.85  # The least cut, if they are refused before that.
OUTGROWN = 3  # A rate that they pass by this factor is forgotten.
FEWEST_CALLS = 10  # No rate is set before the run has had so many accepted.
NEARLY_A_MINUTE_S = 0.9 * MINUTE_S


class Mark(NamedTuple):
    """The end of a pause."""

    at: float
    accepted: int  # Calls, in all.


class Curve(NamedTuple):
    limit: float
    start: Mark
    plateau_calls: int
    plateau_s: float

    def allowed(self, now: float, accepted: int) -> float:
        by_calls = (accepted - self.start.accepted) / self.plateau_calls
        elapsed = now - self.start.at
        # However few calls it lets through, it moves on with the minutes.
        progress = max(min(by_calls, elapsed / self.plateau_s), elapsed / MINUTE_S, 0)
        return self.limit * (1 + MARGIN * (progress - 1) ** 3)


class Cubic:
    def __init__(self) -> None:
        self.pause = Pause()
        self._chance = Chance()
        self._rate: Curve | None = None  # Calls a second.
        self._cap: Curve | None = None  # Calls in flight.
        self._accepted = 0  # Calls that were sent and have not been refused.
        self._marks: deque[Mark] = deque(maxlen=100)
        self._first_sent = math.inf
        self._next = self._refused_at = -math.inf
        self._refused_load = self._refused_together = 0
        self._is_by_minute = False

    @property
    def calls_per_s(self) -> float:
        return self._rate.limit if self._rate else math.inf

    @property
    def has_cap(self) -> bool:
        return self._cap is not None

    def ready_at(self, now: float, load: int) -> float:
        """When a call may go as one of `load`. Infinite if another must end first."""
        cap = self._cap
        if cap and load > max(cap.limit, cap.allowed(now, self._accepted)):
            return math.inf
        return max(self._next, self.pause.until)

    def sent(self, now: float) -> None:
        self._first_sent = min(self._first_sent, now)
        self._accepted += 1
        self.pause.sent(now)
        if self._rate:
            rate = self._rate.allowed(now, self._accepted)
            # A call that went a moment late does not put off those after it.
            self._next = max(self._next, now - 0.5 / rate) + 1 / rate
            if rate > OUTGROWN * self._rate.limit:
                self._rate, self._is_by_minute = None, False

    def refused(self, now: float, sent: float, load: int, hint_s: float | None) -> None:
        """A call that was sent as one of `load` in flight was refused."""
        self._accepted -= 1
        if self._chance.explains_refusal(now, self._accepted):
            return
        if sent <= self._refused_at:  # It was under way already, so it is no news.
            self._refused_together += 1
            self._refused_load = min(self._refused_load, load)
            self._marks[-1] = self._marks[-1]._replace(accepted=self._accepted)
            return

        # The calls accepted since the last refusal.
        calm = self._accepted - self._marks[-1].accepted if self._marks else math.inf
        is_early = 0 < calm < PLATEAU_CALLS and self._knows_rate()
        if calm <= 0:
            self._marks.pop()  # That pause goes on.
        elif self._is_chance(now, is_early):
            self._rate = None
            return
        else:
            self.pause.begin(now, is_paced=self._rate is not None)
        busy_since = self._marks[-1].at if self._marks else self._first_sent
        self.pause.refused(now, sent, hint_s, busy_since)
        # A first window that ends sooner had begun before these calls, and says little.
        is_whole = self.pause.until - self._first_sent > NEARLY_A_MINUTE_S
        self._is_by_minute |= self.pause.is_long and is_whole

        mark = Mark(self.pause.until, self._accepted)
        plateau_s = PLATEAU_PAUSES * min(max(hint_s or 0, PAUSES_S[0]), 1)
        # Refusals this rare cost less than keeping to a rate might.
        is_rare = (
            calm >= PLATEAU_CALLS * self._refused_together
            and now - self._refused_at > plateau_s
        )
        if self._is_cap(load, calm):
            self._cap = Curve(load - 1, mark, PLATEAU_CALLS, plateau_s)
        else:
            self._cap = None
            if self._rate or self._is_by_minute or not is_rare:
                self._cut_rate(mark, plateau_s, is_early)
        self._marks.append(mark)
        self._refused_at, self._refused_load, self._refused_together = now, load, 1

    def _knows_rate(self) -> bool:
        """Whether one has been measured on enough calls, or often enough."""
        if not self._rate:
            return False
        is_often = len(self._marks) >= FEWEST_CALLS
        return is_often or self._rate.plateau_calls >= PLATEAU_CALLS

    def _is_chance(self, now: float, is_early: bool) -> bool:
        if not self._knows_rate():
            return False
        return self._chance.is_shown(now, self._accepted, self.calls_per_s, is_early)

    def _is_cap(self, load: int, calm: float) -> bool:
        """Whether this refusal came at about the same load as the last."""
        if self._rate or self._is_by_minute or load == 1:
            return False
        if self._cap and load <= self._cap.limit and calm > 1.5 * load + 2:
            return False  # A cap at this load would have been met sooner.
        return 0.9 * self._refused_load - 1 <= load <= 1.5 * self._refused_load + 1

    def _cut_rate(self, mark: Mark, plateau_s: float, is_early: bool) -> None:
        """To what the server accepted between refusals, pauses included."""
        since = self._measured_since(mark)
        calls = mark.accepted - since.accepted
        if calls <= 0 or mark.accepted < FEWEST_CALLS:
            return
        rate = calls / (mark.at - since.at)
        if mark.at - self._first_sent < MINUTE_S:
            # No limit lets more than two minutes' worth through in one.
            rate = max(rate, mark.accepted / (2 * MINUTE_S))
        if is_early and not self._is_by_minute:
            rate = min(rate, DECREASE * self.calls_per_s)
        # A rate from few calls is soon tested again. A minute's count is exact.
        most = PLATEAU_CALLS * (2 if self._is_by_minute else 1)
        self._rate = Curve(rate, mark, min(2 * calls + 3, most), plateau_s)

    def _measured_since(self, mark: Mark) -> Mark:
        """The latest mark that is far enough back, or else the first."""
        least_s = NEARLY_A_MINUTE_S if self._is_by_minute else 1
        for earlier in reversed(self._marks):
            calls = mark.accepted - earlier.accepted
            is_enough = calls >= PLATEAU_CALLS or self._is_by_minute
            if is_enough and mark.at - earlier.at > least_s:
                return earlier
        if self._is_by_minute:
            return Mark(min(self._first_sent, mark.at - MINUTE_S), 0)
        return self._marks[0] if self._marks else mark
