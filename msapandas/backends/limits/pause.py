"""Holding back all of a model's calls after a refusal."""

import math

from msapandas.backends.failures import MINUTE_S

# For refusals in a row. The first three add up to a limit's second.
PAUSES_S = (0.1, 0.3, 0.6, 3, 10, 20)


class Pause:
    def __init__(self) -> None:
        self.until = -math.inf
        self.began = -math.inf
        self._step = 0
        self._probe_s = 0.0

    def extend(self, until: float) -> None:
        self.until = max(self.until, until)

    def sent(self, now: float) -> None:
        """The first call after a pause goes alone, until its refusal could be back."""
        if self._probe_s:
            self.extend(now + self._probe_s)
            self._probe_s = 0

    def begin(self, now: float) -> None:
        self.began, self._step = now, 0

    def refused(
        self, now: float, sent: float, hint_s: float | None, busy_since: float
    ) -> None:
        """`busy_since` is when the calls began that may have filled a minute."""
        seconds = PAUSES_S[min(self._step, len(PAUSES_S) - 1)]
        self._step += 1
        to_next_minute = busy_since + MINUTE_S + 1 - now
        if 0 < to_next_minute < seconds:
            seconds, self._step = to_next_minute, 2
        if hint_s:  # It may be rounded down, so in a row it does not do alone.
            seconds = hint_s if self._step == 1 else max(hint_s, seconds)
        self.extend(now + seconds)
        self._probe_s = min(2 * (now - sent), 1)
