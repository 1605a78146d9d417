"""One failed attempt, and how long it is worth trying again."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Retry(NamedTuple):
    attempts: int  # For one call, while the model's other calls succeed.
    patience_s: float  # While none does.


NEVER = Retry(1, 0)
ONCE = Retry(2, 0)  # The server may have done, and billed, the work.
UNREACHABLE = Retry(
    6, 8
)  # Never connected: more likely a wrong address than an outage.
TRANSIENT = Retry(8, 45)
RATE_LIMITED = Retry(40, 70)  # Outlasts a limit that is counted by the minute.


@dataclass
class Failure(Exception):
    message: str
    retry: Retry
    status: int | None = None
    wait_s: float | None = None  # The server's own hint.
    timed_out: bool = False
    meta: dict[str, Any] = field(default_factory=dict)
