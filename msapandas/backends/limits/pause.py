"""Holding back all of a model's calls after a refusal."""

import math

from msapandas.backends.failures import MINUTE_S

PAUSES_S = (0.1, 0.3, 0.6, 3, 10, 20)  # For refusals in a row.
SHORT_PAUSES = 3  # The first ones, which outlast a limit by the second.
WINDOW_PAUSE_S = 10  # A longer pause suggests a limit by the minute.


class Pause:
    def __init__(self) -> None:
        self.until = -math.inf
        self.began = -math.inf
        self._step = 0
        self._probe_s = 0.0

    @property
    def is_long(self) -> bool:
        return self._step > 0 and self.until - self.began > WINDOW_PAUSE_S

    def extend(self, until: float) -> None:
        self.until = max(self.until, until)

    def sent(self, now: float) -> None:
        """The first call after a pause goes alone, until its refusal could be back."""
        if self._probe_s:
            self.extend(now + self._probe_s)
            self._probe_s = 0

    def begin(self, now: float, is_paced: bool) -> None:
        """A burst after a long pause has filled a window, so short ones are skipped."""
        self._step = SHORT_PAUSES if self.is_long and not is_paced else 0
        self.began = now

    def refused(
        self, now: float, sent: float, hint_s: float | None, busy_since: float
    ) -> None:
        """`busy_since` is when the calls began that may have filled a minute."""
        seconds = PAUSES_S[min(self._step, len(PAUSES_S) - 1)]
        self._step += 1
        to_next_minute = busy_since + MINUTE_S + 1 - now
        if 0 < to_next_minute < seconds:
            seconds, self._step = to_next_minute, SHORT_PAUSES - 1
        if hint_s:  # It may be rounded down, so in a row it does not do alone.
            seconds = hint_s if now == self.began else max(hint_s, seconds)
        self.extend(now + seconds)
        self._probe_s = min(2 * (now - sent), 1)
