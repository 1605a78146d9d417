"""What a server's error says: its words, whether waiting can cure it, and how long."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from msapandas.backends import failures
from msapandas.backends.failures import Failure, Retry

NO_CREDIT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_hard_limit_reached",
    "billing_not_active",
)
GATEWAY_TIMEOUTS = (504, 524)  # The model behind the gateway may have gone on working.


def read_refusal(
    status: int, headers: Mapping[str, str], error: Any, text: str
) -> Failure:
    """`error` is that field of the reply's JSON, and `text` the whole reply."""
    fields = first_object(error)
    code = fields.get("code")
    worked = status < 300  # An error inside a 200 counts as its own code.
    if worked and str(code).isdecimal() and 400 <= int(str(code)) < 600:
        status = int(str(code))
    words = fields.get("message") or (error if isinstance(error, str) else text.strip())
    if 300 <= status < 400:
        target = headers.get("location", "another address").partition("?")[0]
        words = f"redirected to {target}"
    named = [
        kind for kind in (fields.get("type"), code) if kind and isinstance(kind, str)
    ]
    kinds = list(dict.fromkeys(named))
    message = f"HTTP {status}: {words}" + "".join(f" [{kind}]" for kind in kinds)
    if any(kind in NO_CREDIT for kind in kinds):
        return Failure(message, failures.NEVER, 402)
    return Failure(
        message,
        _retry(status, headers.get("x-should-retry")),
        status,
        _wait_hint(headers, fields),
        maybe_billed=status in GATEWAY_TIMEOUTS,
    )


def first_object(value: Any) -> dict[str, Any]:
    """An object, or the first of a list of them; else an empty one."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _retry(status: int, should_retry: str | None) -> Retry:
    if should_retry == "false":
        return failures.NEVER
    if status == 429:
        return failures.RATE_LIMITED
    if should_retry == "true" or status in (408, 409) or status >= 500:
        return failures.TRANSIENT
    return failures.NEVER


def _wait_hint(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    after = headers.get("retry-after", "")
    hints = [_number(headers.get("retry-after-ms", "")) / 1000, _number(after)]
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(after):
            hints.append(mktime_tz(date) - time.time())
    details = error.get("details")
    for detail in details if isinstance(details, list) else ():
        delay = str(first_object(detail).get("retryDelay"))
        hints.append(_number(delay.removesuffix("s")))
    return next((hint for hint in hints if 0 < hint < math.inf), None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
