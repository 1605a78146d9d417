"""Level and Pace against a server on a simulated clock."""

import heapq
import itertools
import math
import random
from types import SimpleNamespace

from msapandas.backends.limits.level import Level
from msapandas.backends.limits.pace import Pace


def simulate(
    seconds,
    *,
    latency,
    noise=0.3,
    slots=None,
    admit=None,
    hint=None,
    seed=0,
    timeout=120,
):
    """`latency` may be a function of the time. `hint` turns the true wait into the one that is sent."""
    rng, level, pace = random.Random(seed), Level(timeout), Pace()
    events, order = [], itertools.count()
    free_at = [0.0] * (slots or 0)
    result = SimpleNamespace(answered=[], latencies=[], refused=0, most_in_flight=0)
    now = start = rng.random()
    waiting = busy = load = 0

    def at(time, *event):
        heapq.heappush(events, (time, next(order), *event))

    alarm = 0
    while now < start + seconds:
        waiting += max(level.width - busy, 0)
        busy = max(busy, level.width)
        while waiting:
            if wait := pace.active and pace.take_turn(now):
                if alarm <= now:
                    alarm = now + wait + 1e-9
                    at(alarm, "wake", None, None)
                break
            waiting, load = waiting - 1, load + 1
            result.most_in_flight = max(result.most_in_flight, load)
            pace.sent(now)
            if wait := admit and admit(now):
                at(now + 0.005, "refused", now, hint(wait) if hint else 0)
                continue
            service = (latency(now) if callable(latency) else latency) * math.exp(
                rng.gauss(-(noise**2) / 2, noise)
            )
            end = now + service
            if slots:
                end = max(now, heapq.heappop(free_at)) + service
                heapq.heappush(free_at, end)
            at(end, "answered", now, load)
        now, _, kind, sent, detail = heapq.heappop(events)
        if kind == "answered":
            load, busy = load - 1, busy - 1
            level.answered(now, sent, detail)
            result.answered.append(now - start)
            result.latencies.append(now - sent)
        elif kind == "refused":
            load, result.refused = load - 1, result.refused + 1
            pace.failed(sent)
            pace.refused(now, sent, detail)
            if detail:
                pace.pause(now + detail)
            at(now + (detail or 0.15), "retry", None, None)
        elif kind == "retry":
            waiting += 1
    result.rate = lambda first, last: (
        sum(first <= time < last for time in result.answered) / (last - first)
    )
    result.refused_share = result.refused / (result.refused + len(result.answered))
    return result
