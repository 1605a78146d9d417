"""The mechanism that finds the speed, on a simulated clock. `benchmarks/limits.py` uses real servers."""

import math
import random
from statistics import median

import pytest

from msapandas.backends.limits.pace import Pace
from tests import limits
from tests.backends.simulation import simulate

SEEDS = range(3)
COUNTERS = [
    limits.bucket,
    limits.small_bucket,
    limits.sliding_window,
    limits.fixed_window,
]
HINTS = [None, float, math.ceil]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rate", [20, 300])
@pytest.mark.parametrize("hint", HINTS)
@pytest.mark.parametrize("counter", COUNTERS)
def test_a_rate_limit_is_used_with_few_refusals(counter, hint, rate, seed):
    # With so little burst, finding the limit takes several pauses of a second, which are left out here.
    start = 15 if (counter, hint) == (limits.small_bucket, math.ceil) else 0
    result = simulate(
        30, latency=0.2, admit=counter(lambda _: rate), hint=hint, seed=seed
    )
    assert result.rate(start, 30) >= 0.9 * rate and result.refused_share <= 0.05


@pytest.mark.parametrize(
    ("rate", "latency", "seed"), [(20, 0.43, 162), (22, 0.46, 154), (22, 0.19, 18)]
)
def test_two_small_bursts_of_a_like_size_are_not_taken_for_the_limit(
    rate, latency, seed
):
    admit = limits.small_bucket(lambda _: rate)
    assert (
        simulate(45, latency=latency, admit=admit, hint=math.ceil, seed=seed).rate(
            15, 45
        )
        >= 0.85 * rate
    )


@pytest.mark.parametrize("hint", HINTS)
@pytest.mark.parametrize("counter", COUNTERS)
def test_a_limit_is_followed_down_and_up(counter, hint):
    result = simulate(
        70,
        latency=0.1,
        admit=counter(lambda now: 50 if 20 < now < 40 else 100),
        hint=hint,
    )
    low = (
        40 if hint is math.ceil else 45
    )  # Each look for the higher limit costs that second.
    assert (
        result.rate(24, 39) >= low
        and result.rate(55, 70) >= 90
        and result.refused_share <= 0.05
    )


@pytest.mark.parametrize("hint", [float, math.ceil])
@pytest.mark.parametrize(
    "counter", [limits.bucket, limits.sliding_window, limits.fixed_window]
)
def test_a_limit_by_the_minute_is_used(counter, hint):
    by_minute = counter(lambda _: 600)
    result = simulate(
        420, latency=0.5, admit=lambda now: 60 * by_minute(now / 60), hint=hint
    )
    assert result.rate(60, 420) >= 9 and result.refused_share <= 0.05


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("rate", "hint_s"), [(1, 1), (5, 1), (5, 5), (20, 10)])
def test_a_low_limit_or_a_long_hint_is_not_taken_for_chance(rate, hint_s, seed):
    result = simulate(
        600,
        latency=1,
        admit=limits.bucket(lambda _: rate),
        hint=lambda _: hint_s,
        seed=seed,
    )
    assert result.rate(120, 600) >= 0.75 * rate and result.refused_share <= 0.1


def test_time_with_nothing_to_send_does_not_lengthen_a_pause():
    pace = Pace()
    for now in [*range(20), 3600]:
        pace.sent(now)
    pace.failed(3600)
    pace.refused(3600, 3600, 0)
    assert pace.take_turn(3600.3) == pace.take_turn(3600.6) == 0


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("service", [0.05, 1, 25])
def test_one_slot_is_kept_busy_with_a_short_queue(service, seed):
    result = simulate(100 * service, latency=service, slots=1, seed=seed)
    assert (
        len(result.answered) >= 90
        and median(result.latencies) <= 3 * service
        and max(result.latencies) < 120
    )


@pytest.mark.parametrize("slots", [3, 8, 50])
def test_several_slots_are_filled(slots):
    assert simulate(60, latency=0.3, slots=slots).rate(10, 60) >= 0.9 * slots / 0.3


@pytest.mark.parametrize("seed", SEEDS)
def test_without_a_limit_it_reaches_the_most(seed):
    assert simulate(15, latency=1, seed=seed).rate(13, 15) >= 200


def test_the_most_is_256_in_flight():
    assert simulate(30, latency=1).most_in_flight == 256


def test_a_server_that_gets_slower_is_not_taken_for_a_queue():
    assert (
        simulate(90, latency=lambda now: 0.5 if now < 20 else 2).rate(30, 90)
        >= 0.9 * 256 / 2
    )


@pytest.mark.parametrize("share", [0.01, 0.03, 0.1, 0.3])
def test_refusals_at_any_rate_do_not_bring_it_to_a_crawl(share):
    chance = random.Random(1)
    assert (
        simulate(120, latency=1, admit=lambda _: chance.random() < share).rate(60, 120)
        >= 0.6 * 256
    )


def test_it_recovers_from_an_outage():
    assert (
        simulate(50, latency=0.5, admit=lambda now: 10 < now < 40).rate(45, 50) >= 450
    )
