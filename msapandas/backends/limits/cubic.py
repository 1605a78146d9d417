"""Finding a limit that the server shows only by refusing: CUBIC, as in TCP.

After a refusal the calls go on just under the limit. They stay near it for a while, and
then climb ever faster, in case it has risen, until the next refusal. The limit is on
the calls in flight if refusals come at a like load, and else on their rate.
"""

import math
from collections import deque
from dataclasses import dataclass

from msapandas.backends.failures import MINUTE_S
from msapandas.backends.limits.pause import PAUSES_S, SHORT_PAUSES, Pause, next_slot

MARGIN = 0.05  # How far under the limit the calls go on.
# They are back at it after this many calls, and this many times a short pause.
PLATEAU_CALLS, PLATEAU_PAUSES = 25, 8
OUTGROWN = 3  # A rate that they pass by this factor is forgotten.
FEW_CALLS = 10  # Fewer, between refusals, show a limit but not its size.
LONG_PAUSE_S, NEARLY_A_MINUTE_S = 5, 54  # The signs of a limit by the minute.
# If so many cuts in a row bring no calm, the server refuses at random. That is put up
# with while a credit lasts, from which each refusal takes 1 and to which calls add.
CUTS_IN_VAIN, MOST_CREDIT, CREDIT_PER_CALL = 3, 8, 0.4


@dataclass
class Refusal:
    at: float
    until: float  # The end of its pause.
    accepted: float  # Calls, in all, before it.
    load: int = 0

    @property
    def is_long(self) -> bool:
        return LONG_PAUSE_S < self.until - self.at < math.inf

    @property
    def plateau_s(self) -> float:
        return PLATEAU_PAUSES * min(max(self.until - self.at, PAUSES_S[0]), 1)


# Stands for the last one until there is one. It was endlessly long ago.
NO_REFUSAL = Refusal(at=-math.inf, until=0, accepted=-math.inf)


class Cubic:
    def __init__(self) -> None:
        self.pause = Pause()
        self.rate = self.cap = math.inf  # Calls a second, and calls in flight.
        self._is_by_minute = False
        self._accepted = 0  # Calls that were sent and have not been refused.
        self._refusals: deque[Refusal] = deque(maxlen=100)
        self._first_sent = math.inf
        self._next = -math.inf
        self._cuts_in_vain, self._credit = 0, 0.0

    def ready_at(self, now: float, load: int) -> float:
        """When a call may go as one of `load`. Infinite if another must end first."""
        if load > self.cap and load > self.cap * self._gain(now):
            return math.inf
        return max(self._next, self.pause.until)

    def sent(self, now: float) -> None:
        self._first_sent = min(self._first_sent, now)
        self._accepted += 1
        self.pause.sent(now)
        if self._credit > 0:
            self._credit = min(self._credit + CREDIT_PER_CALL, MOST_CREDIT)
        if self.rate < math.inf:
            gain = self._gain(now)
            self._next = next_slot(self._next, now, self.rate * gain)
            if gain > OUTGROWN:
                self.rate, self._is_by_minute = math.inf, False

    def _gain(self, now: float) -> float:
        """The cubic curve: the multiple of the limit that is allowed by now."""
        last = self._refusals[-1]
        # A minute's count is exact, and costly to run into, so it is tested less often.
        calls = PLATEAU_CALLS * (2 if self._is_by_minute else 1)
        elapsed = now - last.until
        by_calls = (self._accepted - last.accepted) / calls
        progress = min(by_calls, elapsed / last.plateau_s)
        # However few calls it lets through, it moves on with the minutes.
        progress = max(progress, elapsed / MINUTE_S, 0)
        return 1 + MARGIN * (progress - 1) ** 3

    def refused(self, now: float, sent: float, load: int, hint_s: float | None) -> None:
        """A call that was sent as one of `load` in flight was refused."""
        self._accepted -= 1
        self._credit -= 1
        if self._credit > 0:
            return
        last = self._refusals[-1] if self._refusals else NO_REFUSAL
        if sent <= last.at:  # It was under way already, so it is no news.
            last.accepted, last.load = self._accepted, min(last.load, load)
            return
        if self._accepted > last.accepted:
            # A burst after a long pause has filled a window, so short ones won't do.
            is_full = last.is_long and self.rate == math.inf and not hint_s
            self.pause.step = SHORT_PAUSES if is_full else 0
        else:  # The same refusal goes on, with a longer pause.
            self._refusals.pop()
        busy_since = self._refusals[-1].until if self._refusals else self._first_sent
        self.pause.refused(now, sent, hint_s, busy_since)
        new = Refusal(now, self.pause.until, self._accepted, load)
        self._set_limit(last, new)
        self._refusals.append(new)

    def _set_limit(self, last: Refusal, new: Refusal) -> None:
        # A first window that ends sooner had begun before these calls, and says little.
        is_whole = new.until - self._first_sent > NEARLY_A_MINUTE_S
        self._is_by_minute |= is_whole and new.is_long
        is_paced = self._is_by_minute or self.rate < math.inf
        calm = new.accepted - last.accepted  # The calls between the two.
        if calm > 0:  # A minute's window may refuse at any pace, until it has passed.
            is_in_vain = is_paced and calm < PLATEAU_CALLS and not self._is_by_minute
            self._cuts_in_vain = self._cuts_in_vain + 1 if is_in_vain else 0
        # Refusals so far apart cost less than a wrong limit would.
        is_apart = calm >= FEW_CALLS and new.at - last.at > last.plateau_s
        is_rare = is_apart and new.load <= self.cap
        # A load includes replies that are on their way, so it is not exact.
        is_like_load = abs(new.load - last.load) <= 1 + new.load / 4

        self.rate = self.cap = math.inf
        if self._cuts_in_vain >= CUTS_IN_VAIN:
            self._cuts_in_vain, self._credit = 0, MOST_CREDIT
        elif not is_paced and is_rare:
            return
        elif not is_paced and is_like_load and new.load > 1:
            self.cap = new.load - 1
        else:
            self.rate = self._accepted_rate(new)

    def _accepted_rate(self, new: Refusal) -> float:
        """From one refusal to another, so that no first burst flatters it."""
        since = self._measured_since(new)
        calls = new.accepted - since.accepted
        # A bucket is empty at each refusal, and a window begins at each pause's end.
        seconds = new.until - since.until if self._is_by_minute else new.at - since.at
        # A run's first few refusals may be due to one bad item, or to chance.
        if calls <= 0 or seconds <= 0 or new.accepted < FEW_CALLS:
            return math.inf
        # From few calls, the figure is too low if refusals count against the limit.
        # But no limit lets more than a minute's worth through in advance.
        least = new.accepted / (new.until - self._first_sent + MINUTE_S)
        return max(calls / seconds, least if calls < FEW_CALLS else 0)

    def _measured_since(self, new: Refusal) -> Refusal:
        """The latest that is far enough back, or else the first."""
        least_s = NEARLY_A_MINUTE_S if self._is_by_minute else 1
        least_calls = 0 if self._is_by_minute else PLATEAU_CALLS
        for earlier in reversed(self._refusals):
            is_enough = new.accepted - earlier.accepted >= least_calls
            if is_enough and new.until - earlier.until > least_s:
                return earlier
        if self._is_by_minute:  # A window holds no more than its limit, even at first.
            return Refusal(self._first_sent, self._first_sent, accepted=0)
        return self._refusals[0] if self._refusals else new
