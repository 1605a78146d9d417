"""Telling a busy server, which refuses the odd call at any rate, from a limit."""

import math

from msapandas.backends.failures import MINUTE_S

CUTS_IN_VAIN = 3  # After so many, refusals are put up with for a minute.
MOST_EXCESS = 8  # Or until they outnumber the accepted calls by this many.
TRIAL_REFUSALS = 25  # Or if, after so many, going faster has gained nothing.


class Chance:
    def __init__(self) -> None:
        self._cuts_in_vain = 0.0
        self._since = -math.inf
        self._rate_then = 0.0
        self._accepted_then = self._accepted = self._refusals = self._excess = 0

    def is_shown(self, now: float, accepted: int, rate: float, is_early: bool) -> bool:
        """By a refusal at `rate`. One that comes early shows that a cut was in vain."""
        self._cuts_in_vain = max(self._cuts_in_vain + (1 if is_early else -0.5), 0)
        if self._cuts_in_vain < CUTS_IN_VAIN:
            return False
        self._cuts_in_vain -= 1  # So that, after the minute, one more is enough.
        self._since, self._rate_then, self._accepted_then = now, rate, accepted
        self._refusals = self._excess = 0
        return True

    def explains_refusal(self, now: float, accepted: int) -> bool:
        """`accepted` counts all calls so far."""
        if now > self._since + MINUTE_S:
            return False
        self._refusals += 1
        self._excess = max(self._excess - (accepted - self._accepted), 0) + 1
        self._accepted = accepted
        gain = accepted - self._accepted_then - self._rate_then * (now - self._since)
        is_no_faster = self._refusals >= TRIAL_REFUSALS and gain < self._refusals / 2
        if is_no_faster or self._excess >= MOST_EXCESS:
            self._cuts_in_vain, self._since = 0, -math.inf
            return False
        return True
