"""Why an attempt gave no answer, and how long it is worth trying again."""

from dataclasses import dataclass
from typing import NamedTuple

MINUTE_S = 60  # What providers count their limits by.
# A longer wait is for a daily quota: better to stop, say so, and resume later.
LONGEST_WAIT_S = 300


class Retry(NamedTuple):
    attempts: int  # For one call, while the model's other calls succeed.
    patience_s: float  # While none does.


NEVER = Retry(1, 0)
ONCE = Retry(2, 0)
UNREACHABLE = Retry(6, 8)  # More likely a wrong address than an outage.
TRANSIENT = Retry(8, 45)
RATE_LIMITED = Retry(40, 70)  # Outlasts a limit that is counted by the minute.


@dataclass
class Failure:
    message: str
    retry: Retry = NEVER
    status: int | None = None
    wait_s: float | None = None  # The server's own hint.
    timed_out: bool = False
    maybe_billed: bool = False  # The server may have done the work.
    is_rate_limit: bool = False  # Too many calls were sent, or too fast.
    # What has run out, if no other call can succeed either: a quota, or the credit.
    exhausted: str | None = None
    kind: str = "CallFailed"  # The type that the `error` column names.

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}".removesuffix(": ")
