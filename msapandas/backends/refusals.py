"""What a server's error says: its words, whether waiting can cure it, and how long."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from msapandas.backends import failures
from msapandas.backends.failures import LONGEST_WAIT_S, Failure, Retry
from msapandas.backends.limits.headers import read_allowances, read_number

LENIENT_JSON = json.JSONDecoder(strict=False)  # It takes raw line breaks in strings.
GATEWAY_TIMEOUTS = (504, 524)  # The model behind the gateway may have gone on working.
NO_CAPACITY = 498  # Groq's.

# Providers put their codes in different fields, so these search the whole error. They
# are exact, since a limit by the minute may speak of quotas and billing too.
NO_CREDIT = re.compile(
    "insufficient_quota|credit_balance_exhausted|billing_not_active"
    "|credit balance is too low"
)
SPENDING_LIMIT = re.compile(
    "spend_limit_(reached|exceeded)|billing_hard_limit_reached"
    r"|reached your specified (\w+ )?API usage limits"
    r"|openrouter_(key_limit|\w+(?<!in_flight)_budget)"
)
DAILY_QUOTA = re.compile(r"PerDay|(requests|tokens) per day|models-per-day")
TOO_LARGE = re.compile("(?i)request[ _]too[ _]large|weight_exceeds_budget")
TOO_MUCH_IN_FLIGHT = "in_flight_budget_exhausted"  # OpenRouter's 402 that passes.


def read_refusal(
    status: int, headers: Mapping[str, str], error: Any, text: str
) -> Failure:
    """`error` is that field of the reply's JSON, and `text` the whole reply."""
    fields = first_object(error)
    code = str(fields.get("code"))
    # An error inside a 200 counts as its own code.
    if status < 300 and code.isdecimal() and 400 <= int(code) < 600:
        status = int(code)
    words = fields.get("message") or (error if isinstance(error, str) else text.strip())
    if 300 <= status < 400:
        target = headers.get("location", "another address").partition("?")[0]
        words = f"redirected to {target}"
    message = f"HTTP {status}: {words}{_kinds(fields)}"

    # Other errors may quote the prompt, which can hold any words.
    said = str(error or text) if status in (402, 429) else _own_words(fields)
    if status in (402, 429) and TOO_LARGE.search(said):
        return Failure(message, status=413)
    wait_s = _wait_hint(headers, fields)
    if status == 429 and not wait_s:
        wait_s = _time_to_reset(headers)
    is_rate_limit = status == 429 or (status == 402 and TOO_MUCH_IN_FLIGHT in said)
    if exhausted := _exhausted(status, said, is_rate_limit, wait_s):
        return Failure(message, status=status, wait_s=wait_s, exhausted=exhausted)
    retry = _retry(status, is_rate_limit, headers.get("x-should-retry"))
    return Failure(
        message,
        retry,
        status,
        wait_s,
        maybe_billed=status in GATEWAY_TIMEOUTS,
        is_rate_limit=is_rate_limit and retry != failures.NEVER,
    )


def decoded_object(text: str) -> dict[str, Any] | None:
    """The `first_object` of a reply's JSON, or None if it is not JSON."""
    try:
        return first_object(LENIENT_JSON.decode(text))
    except ValueError, RecursionError:
        return None


def first_object(value: Any) -> dict[str, Any]:
    """An object, or the first of a list of them; else an empty one."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _kinds(error: dict[str, Any]) -> str:
    named = [error.get("type"), error.get("code")]
    kinds = dict.fromkeys(kind for kind in named if kind and isinstance(kind, str))
    return "".join(f" [{kind}]" for kind in kinds)


def _own_words(error: dict[str, Any]) -> str:
    """An error's codes, and the opening of its message if it speaks to the account."""
    message = str(error.get("message"))
    opening = message[:60] if message.startswith(("You ", "Your credit ")) else ""
    details = first_object(error.get("details")).get("error_code")
    source = first_object(error.get("metadata")).get("limit_source")
    return f"{opening} {details} {source}{_kinds(error)}"


def _exhausted(
    status: int, said: str, is_rate_limit: bool, wait_s: float | None
) -> str | None:
    if SPENDING_LIMIT.search(said):
        return "the account has reached a spending limit"
    if NO_CREDIT.search(said) or (status == 402 and not is_rate_limit):
        return "the account is out of credit"
    if is_rate_limit and DAILY_QUOTA.search(said):
        return "a daily quota is used up"
    if is_rate_limit and (wait_s or 0) > LONGEST_WAIT_S:
        return "a quota is used up"
    return None


def _retry(status: int, is_rate_limit: bool, should_retry: str | None) -> Retry:
    if should_retry == "false":
        return failures.NEVER
    if is_rate_limit or status == NO_CAPACITY:
        return failures.RATE_LIMITED
    if should_retry == "true" or status in (408, 409) or status >= 500:
        return failures.TRANSIENT
    return failures.NEVER


def _wait_hint(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    after = headers.get("retry-after", "")
    hints = [read_number(headers.get("retry-after-ms", "")) / 1000, read_number(after)]
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(after):
            hints.append(mktime_tz(date) - time.time())
    details = error.get("details")
    for detail in details if isinstance(details, list) else ():
        delay = str(first_object(detail).get("retryDelay"))
        hints.append(read_number(delay.removesuffix("s")))
    return next((hint for hint in hints if 0 < hint < math.inf), None)


def _time_to_reset(headers: Mapping[str, str]) -> float | None:
    """OpenRouter gives no hint, but the date at which its limit is back."""
    resets = [
        allowance.reset_s
        for allowance in read_allowances(headers)
        if allowance.is_dated and allowance.remaining <= 0
    ]
    return max(resets, default=None)
