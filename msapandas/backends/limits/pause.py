"""Holding a model's calls back: to an even pace, or all of them after a refusal."""

import math

from msapandas.backends.failures import MINUTE_S

PAUSES_S = (0.1, 0.3, 0.6, 3, 10, 20)  # For refusals in a row.
SHORT_PAUSES = 3  # The first ones, which outlast a limit by the second.
LATE_S = 0.004  # A call that goes so much late does not put off those after it.


def next_slot(slot: float, now: float, rate: float) -> float:
    """When the next call may go, if the one that was due at `slot` goes now."""
    return max(slot, now - LATE_S) + 1 / rate


class Pause:
    def __init__(self) -> None:
        self.until = -math.inf
        self.step = 0  # The place of the next one in `PAUSES_S`.
        self._probe_s = 0.0

    def extend(self, until: float) -> None:
        self.until = max(self.until, until)

    def sent(self, now: float) -> None:
        """The first call after a pause goes alone, until its refusal could be back."""
        if self._probe_s:
            self.extend(now + self._probe_s)
            self._probe_s = 0

    def refused(
        self, now: float, sent: float, hint_s: float | None, busy_since: float
    ) -> None:
        """`busy_since` is when the calls began that may have filled a minute."""
        seconds = PAUSES_S[min(self.step, len(PAUSES_S) - 1)]
        to_next_minute = busy_since + MINUTE_S + 1 - now
        if hint_s:  # It may be rounded down, so in a row it does not do alone.
            seconds = max(hint_s, seconds) if self.step else hint_s
        elif 0 < to_next_minute < seconds:  # Room comes soon, so start short again.
            seconds, self.step = to_next_minute, 0
        self.step += 1
        self.extend(now + seconds)
        self._probe_s = min(2 * (now - sent), 1)
