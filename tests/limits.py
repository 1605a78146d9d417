"""Ways in which servers count requests. Each gives 0 for an accepted request, else the seconds to wait."""

import math
from collections import deque


def bucket(limit, burst_s=1.0):
    """Tokens come at `limit(now)` a second, and `burst_s` seconds' worth can be saved up."""
    tokens, last = math.inf, 0.0

    def admit(now):
        nonlocal tokens, last
        rate = limit(now)
        tokens, last = min(tokens + (now - last) * rate, max(rate * burst_s, 2)), now
        if tokens < 1:
            return (1 - tokens) / rate
        tokens -= 1
        return 0

    return admit


def small_bucket(limit):
    return bucket(limit, burst_s=0.25)


def sliding_window(limit):
    accepted = deque()

    def admit(now):
        while accepted and accepted[0] <= now - 1:
            accepted.popleft()
        if len(accepted) >= limit(now):
            return accepted[0] + 1 - now
        accepted.append(now)
        return 0

    return admit


def fixed_window(limit):
    second, count = None, 0

    def admit(now):
        nonlocal second, count
        count = count + 1 if second == int(now) else 1
        second = int(now)
        return second + 1 - now if count > limit(now) else 0

    return admit
