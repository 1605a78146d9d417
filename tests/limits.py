"""A provider's limits, for the simulated clock and for loopback servers alike."""

import math
import random
import time
from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple


@dataclass(frozen=True)
class Setup:
    requests: float = 0  # In a period. 0 is no limit.
    tokens: float = 0
    period: float = 60
    window: str = "bucket"  # Or fixed, or sliding.
    counted: bool = True  # Whether refused requests count against the limit.
    headers: str = ""  # openai, azure, anthropic, groq or openrouter.
    reset: str = "full"  # The time until all is back, or until the "next" part is.
    late: bool = False  # The headers tell how things stand at the reply.
    hint: str = ""  # seconds, exact or gemini.
    part: float = 0  # Requests are also enforced over this many seconds, as at Azure.
    part_shown: bool = True  # Whether the headers then count down that part.
    other: float = 0  # The share of the requests that another program takes.
    models: int = 1  # They share the limits.
    cap: int = 0  # More calls in flight are refused.
    slots: int = 0  # More calls in flight are queued.
    latency: float = 0  # The mean, of a log-normal.
    sigma: float = 0.3
    chance: float = 0  # Of a refusal at any rate.
    status: int = 429
    outage: tuple[float, float] = (0, 0)
    prompt: tuple[int, int] = (10, 10)  # Its tokens are log-uniform between these.
    max_tokens: int | None = None


class Bucket:
    def __init__(self, limit, period, phase):
        self.limit, self.rate = limit, limit / period
        self.level, self.at = limit, 0

    def left(self, now):
        self.level = min(self.level + (now - self.at) * self.rate, self.limit)
        self.at = now
        return self.level

    def take(self, now, amount):
        self.level = max(self.left(now) - amount, -self.limit)

    def wait(self, now, amount):
        return max(amount - self.left(now), 0) / self.rate

    def next_part(self, now):
        return self.wait(now, 1)


class Fixed:
    def __init__(self, limit, period, phase):
        self.limit, self.period = limit, period
        self.used, self.end = 0, period * phase

    def left(self, now):
        while now >= self.end:
            self.used, self.end = 0, self.end + self.period
        return self.limit - self.used

    def take(self, now, amount):
        self.left(now)
        self.used += amount

    def wait(self, now, amount):
        return 0 if self.left(now) >= amount else self.end - now

    def next_part(self, now):
        return self.wait(now, math.inf)


class Sliding:
    def __init__(self, limit, period, phase):
        self.limit, self.period = limit, period
        self.used, self.taken = 0, deque()

    def left(self, now):
        while self.taken and self.taken[0][0] <= now:
            self.used -= self.taken.popleft()[1]
        return self.limit - self.used

    def take(self, now, amount):
        self.taken.append((now + self.period, amount))
        self.used += amount

    def wait(self, now, amount):
        lacking, end = amount - self.left(now), now
        if amount >= self.limit and self.taken:
            return self.taken[-1][0] - now
        for expiry, taken in self.taken:
            if lacking <= 0:
                break
            lacking, end = lacking - taken, expiry
        return end - now

    def next_part(self, now):
        self.left(now)
        return self.taken[0][0] - now if self.taken else 0


WINDOWS = {"bucket": Bucket, "fixed": Fixed, "sliding": Sliding}
GROQ_DAILY_REQUESTS = 500_000


class Refusal(NamedTuple):
    status: int
    headers: dict
    error: dict


class Provider:
    """Its clock starts at the first request."""

    def __init__(self, setup, seed=0):
        self.setup, self.random = setup, random.Random(seed)
        self.in_flight = self.refused = 0
        kinds = {"requests": setup.requests, "tokens": setup.tokens}
        self.counters = {
            kind: WINDOWS[setup.window](limit, setup.period, self.random.random())
            for kind, limit in kinds.items()
            if limit
        }
        if setup.part:
            limit = setup.requests * setup.part / setup.period
            self.counters["part"] = Fixed(limit, setup.part, self.random.random())
        self.daily = Bucket(GROQ_DAILY_REQUESTS, 86400, 0)
        self.other_at = 0

    def service_time(self):
        sigma = self.setup.sigma
        seconds = self.setup.latency * self.random.lognormvariate(
            -(sigma**2) / 2, sigma
        )
        return min(max(seconds, self.setup.latency / 8), self.setup.latency * 4.5)

    def admit(self, now, tokens):
        """None if the request is taken, and then in flight."""
        setup = self.setup
        self._let_other_program_run(now)
        amounts = {"requests": 1, "part": 1, "tokens": tokens}
        waits = [
            counter.wait(now, amounts[kind]) for kind, counter in self.counters.items()
        ]
        is_refused = (
            any(waits)
            or 0 < setup.cap <= self.in_flight
            or self.random.random() < setup.chance
            or setup.outage[0] <= now < setup.outage[1]
        )
        for kind, counter in self.counters.items():
            if not is_refused or (setup.counted and kind != "tokens"):
                counter.take(now, amounts[kind])
        if is_refused:
            self.refused += 1
            return self._refusal(now, amounts)
        self.daily.take(now, 1)
        self.in_flight += 1
        return None

    def _let_other_program_run(self, now):
        while self.setup.other and self.other_at < now:
            counter = self.counters["requests"]
            if counter.left(self.other_at) >= 1 or self.setup.counted:
                counter.take(self.other_at, 1)
            gap = self.setup.period / self.setup.requests / self.setup.other
            self.other_at += gap * self.random.uniform(0.5, 1.5)

    def _refusal(self, now, amounts):
        waits = [
            counter.wait(now, amounts[kind]) for kind, counter in self.counters.items()
        ]
        wait = max(waits, default=0) or 1
        headers, error = self.headers(now), {"message": "Not now."}
        if self.setup.headers == "openrouter":
            headers = {
                "x-ratelimit-limit": f"{self.setup.requests:.0f}",
                "x-ratelimit-remaining": "0",
                "x-ratelimit-reset": f"{(time.time() + wait) * 1000:.0f}",
            }
        if self.setup.hint == "seconds":
            headers["retry-after"] = str(math.ceil(wait))
        if self.setup.hint == "exact":
            headers["retry-after-ms"] = str(math.ceil(wait * 1000))
        if self.setup.hint == "gemini":
            error["details"] = [{"retryDelay": f"{math.floor(wait)}s"}]
        return Refusal(self.setup.status, headers, error)

    def headers(self, now):
        style = self.setup.headers
        if style in ("", "openrouter"):
            return {}
        self._let_other_program_run(now)
        shown = dict(self.counters)
        if (part := shown.pop("part", None)) and self.setup.part_shown:
            shown["requests"] = part
        if style == "groq":
            shown["requests"] = self.daily
        headers = {}
        for kind, counter in shown.items():
            is_until_full = self.setup.reset == "full" or counter is self.daily
            until_full = counter.wait(now, counter.limit)
            reset = until_full if is_until_full else counter.next_part(now)
            facts = {
                "limit": int(self.setup.requests if counter is part else counter.limit),
                "remaining": max(int(counter.left(now)), 0),
                "reset": _spelled(reset, style),
            }
            for name, value in facts.items():
                headers[_header_name(style, kind, name)] = str(value)
        return headers


def _header_name(style, kind, name):
    if style == "anthropic":
        return f"anthropic-ratelimit-{kind.replace('tokens', 'input-tokens')}-{name}"
    return f"x-ratelimit-{name}-{kind}"


def _spelled(seconds, style):
    if style == "azure":
        return math.ceil(seconds)
    if style == "anthropic":
        moment = datetime.fromtimestamp(math.ceil(time.time() + seconds), UTC)
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
    if seconds < 1:
        return f"{math.ceil(seconds * 1000)}ms"
    minutes, seconds = divmod(seconds, 60)
    return f"{minutes:.0f}m{seconds:.3f}s".removeprefix("0m")


def prompt_lengths(setup, seed):
    """In tokens of four bytes, without end."""
    chance = random.Random(seed)
    shortest, longest = setup.prompt
    while True:
        yield round(shortest * (longest / shortest) ** chance.random())
