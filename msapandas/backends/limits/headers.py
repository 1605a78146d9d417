"""What a reply's headers say of its rate limits, in one form for all providers."""

import math
import re
import time
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

REQUESTS = "requests"
INPUT_TOKENS = "input-tokens"
OUTPUT_TOKENS = "output-tokens"


class Allowance(NamedTuple):
    """One limit, as it stood when the server counted a request."""

    kind: str  # What is counted: requests, or one of the kinds of tokens.
    limit: float
    remaining: float
    reset_s: float  # Until all of it is back, or until some is: servers differ.
    is_dated: bool = False  # The reset was a date, so `reset_s` counts from the reply.


class Names(NamedTuple):
    kind: str
    limit: str
    remaining: str
    reset: str


def _names(pattern: str, *kinds: str) -> list[Names]:
    parts = Names._fields[1:]
    return [
        Names(kind, *(pattern.format(kind=kind, part=part) for part in parts))
        for kind in kinds
    ]


OPENAI = _names(  # Azure and Groq use these too.
    "x-ratelimit-{part}-{kind}", REQUESTS, "tokens", "project-tokens"
)
ANTHROPIC = _names(
    "anthropic-ratelimit-{kind}-{part}", REQUESTS, "tokens", INPUT_TOKENS, OUTPUT_TOKENS
)
OPENROUTER = _names("x-ratelimit-{part}", REQUESTS)
BY_LIMIT_HEADER = {names.limit: names for names in [*OPENAI, *ANTHROPIC, *OPENROUTER]}

DURATION_PART = re.compile(r"(\d+\.?\d*)(ms|s|m|h|d)")
UNIT_S = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
# No wait is as long as these, so such a number counts from 1970.
EPOCH_S, EPOCH_MS = 1e9, 1e12


def read_allowances(headers: Mapping[str, str]) -> tuple[Allowance, ...]:
    allowances = []
    for header in headers:
        if names := BY_LIMIT_HEADER.get(header.lower()):
            limit = read_number(headers[header])
            remaining = read_number(headers.get(names.remaining, ""))
            # Azure sends -1 where it does not know.
            if 0 < limit < math.inf and abs(remaining) < math.inf and remaining != -1:
                reset_s, is_dated = _read_reset(headers.get(names.reset, ""))
                allowances.append(
                    Allowance(names.kind, limit, remaining, reset_s, is_dated)
                )
    return tuple(allowances)


def read_number(text: str) -> float:
    """NaN if it is none."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def _read_reset(text: str) -> tuple[float, bool]:
    """Seconds from now, and whether it was a date. 0 if it can't be read."""
    if parts := DURATION_PART.findall(text):
        return sum(float(count) * UNIT_S[unit] for count, unit in parts), False
    number = read_number(text)
    if 0 <= number < EPOCH_S:
        return number, False
    if EPOCH_S <= number < math.inf:
        moment = number / 1000 if number >= EPOCH_MS else number
    else:
        try:
            moment = datetime.fromisoformat(text).timestamp()
        except ValueError:
            return 0, False
    return max(moment - time.time(), 0), True
