"""Whether to try a failed call again, and after how long."""

import math
import random
from dataclasses import dataclass

from msapandas.backends.failures import LONGEST_WAIT_S, Failure

FIRST_BACK_OFF_S, LONGEST_BACK_OFF_S = 0.2, 4.0
# A longer time between two failures was a wait that the server asked for, or this
# machine slept. Only this much of it counts towards an outage.
LONGEST_SILENCE_S = 20


@dataclass(slots=True)
class Tries:
    """One call's failures so far."""

    may_resend: bool
    failures: int = 0
    struck_at: float = -math.inf
    strikes: int = 0  # Those that can't be put down to an outage.
    billed: int = 0


class Retries:
    """For all of one model's calls, since an outage is shared by them."""

    def __init__(self) -> None:
        self._newest_answered = -math.inf  # When that call was sent.
        self.is_failing = False
        self._outage_s = 0.0
        self._last_failure = 0.0
        self.jitter = random.Random()

    def answered(self, sent: float) -> None:
        self._newest_answered = max(self._newest_answered, sent)
        self.is_failing = False

    def back_off_s(self, now: float, tries: Tries, failure: Failure) -> float | None:
        """How long the call should rest after `failure`. None means to give it up."""
        attempts, patience_s = failure.retry
        if patience_s:
            self._count_outage(now, is_new_call=not tries.failures)
        # In an outage, calls that were sent before it may still be answered.
        others_succeed = self._newest_answered > tries.struck_at
        if not tries.failures or others_succeed or not patience_s:
            tries.strikes += 1
            tries.struck_at = now
        tries.failures += 1
        tries.billed += failure.maybe_billed
        if (
            tries.billed > tries.may_resend
            or tries.strikes >= attempts
            or (patience_s and self._outage_s > patience_s)
            or (failure.wait_s or 0) > LONGEST_WAIT_S
        ):
            return None
        doubled = FIRST_BACK_OFF_S * 2 ** min(tries.failures - 1, 10)
        back_off = min(doubled, LONGEST_BACK_OFF_S) * self.jitter.uniform(0.5, 1)
        return failure.wait_s or back_off

    def _count_outage(self, now: float, is_new_call: bool) -> None:
        silence = now - self._last_failure
        if not self.is_failing or (is_new_call and silence > LONGEST_SILENCE_S):
            self._outage_s = 0
        else:
            self._outage_s += min(silence, LONGEST_SILENCE_S)
        self.is_failing = True
        self._last_failure = now
