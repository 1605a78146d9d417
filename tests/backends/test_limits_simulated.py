"""How well limits are used, on a simulated clock. Shares are of the whole run."""

import itertools
import random
from collections import Counter
from statistics import mean

import pytest

from tests.backends.simulation import Simulation, simulate
from tests.limits import Setup

SECONDS = 180
WINDOWS = ["bucket", "fixed", "sliding"]
HEADERS = ["openai", "azure", "anthropic"]
RESETS = ["full", "next"]


def runs(seeds, seconds=SECONDS, **choices):
    """A setup and its result for each seed, which draws from the `choices` in lists."""
    choices = {"latency": [0.2, 0.5, 1, 2], "sigma": [0, 0.3, 0.6]} | choices
    for seed in range(seeds):
        draw = random.Random(seed).choice
        drawn = {
            name: draw(given) if isinstance(given, list) else given
            for name, given in choices.items()
        }
        setup = Setup(**drawn)
        result = simulate(setup, seconds, seed)
        assert not result.errors, setup
        yield setup, result


def share(setup, result, seconds=SECONDS):
    allowed = setup.requests * (1 - setup.other) * seconds / setup.period
    return len(result.answers) / allowed


@pytest.mark.parametrize(
    ("window", "reset", "late"), [*itertools.product(WINDOWS, RESETS, [False, True])]
)
def test_a_limit_in_the_headers_is_used(window, reset, late):
    how = {"window": window, "reset": reset, "late": late, "headers": HEADERS}
    for setup, result in runs(8, requests=[20, 30, 60, 100, 200], **how):
        assert share(setup, result) >= 0.95 and result.refused_share <= 0.02, setup


def test_ten_thousand_requests_a_minute_are_used():
    setup = Setup(requests=10_000, window="sliding", headers="openai", latency=1)
    result = simulate(setup, 120)
    assert share(setup, result, 120) >= 0.95 and not result.refused


@pytest.mark.parametrize("part", [1, 10])
@pytest.mark.parametrize("shown", [True, False])
def test_a_minute_that_is_enforced_in_parts_is_used(part, shown):
    azure = {"headers": "azure", "window": "fixed", "hint": "exact"}
    for setup, result in runs(
        4, requests=[60, 120, 300], part=part, part_shown=shown, **azure
    ):
        assert share(setup, result) >= 0.95 and result.refused_share <= 0.02, setup


@pytest.mark.parametrize("window", WINDOWS)
def test_a_limit_by_the_second_is_not_taken_for_one_by_the_minute(window):
    how = {"window": window, "headers": HEADERS, "latency": 0.2}
    for setup, result in runs(4, 60, requests=[2, 10], period=1, **how):
        assert share(setup, result, 60) >= 0.3 and result.refused_share <= 0.02, setup


@pytest.mark.parametrize("window", WINDOWS)
def test_groqs_daily_requests_are_not_taken_for_a_minutes(window):
    groq = {"headers": "groq", "hint": "seconds", "tokens": 10**6}
    for setup, result in runs(4, requests=[30, 100], window=window, **groq):
        assert share(setup, result) >= 0.9 and result.refused_share <= 0.1, setup


@pytest.mark.parametrize("window", WINDOWS)
def test_a_token_limit_is_used_with_prompts_of_any_length(window):
    how = {"headers": [*HEADERS, "groq"], "reset": RESETS, "late": [False, True]}
    for setup, result in runs(
        10, tokens=[60_000, 150_000], prompt=(20, 4000), window=window, **how
    ):
        used = sum(answer.tokens for answer in result.answers)
        assert used >= 0.9 * 3 * setup.tokens and result.refused_share <= 0.02, setup


def test_the_token_limit_of_a_call_is_charged_where_it_counts():
    how = {"headers": ["openai", "azure"], "window": WINDOWS}
    for setup, result in runs(6, tokens=60_000, max_tokens=1000, **how):
        assert len(result.answers) >= 160 and result.refused_share <= 0.02, setup


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("sharing", [{"models": 3}, {"other": 0.4}])
def test_a_shared_limit_is_used_evenly(window, sharing):
    how = {"window": window, "reset": RESETS, "headers": HEADERS, **sharing}
    for setup, result in runs(6, requests=[60, 120, 240], **how):
        assert share(setup, result) >= 0.9 and result.refused_share <= 0.05, setup
        counts = Counter(answer.model for answer in result.answers).values()
        assert min(counts) >= 0.8 * max(counts), setup


@pytest.mark.parametrize("window", ["fixed", "sliding"])
@pytest.mark.parametrize("hint", ["gemini", "seconds"])
def test_a_minute_with_only_a_hint_is_used(window, hint):
    """Gemini's, and any provider's through chatlas, which passes on no headers."""
    for setup, result in runs(8, requests=[15, 60, 150], window=window, hint=hint):
        assert share(setup, result) >= 0.85 and result.refused_share <= 0.1, setup


def test_a_minute_that_an_earlier_run_used_up_is_not_taken_for_the_limit():
    setup = Setup(requests=60, window="sliding", hint="gemini", latency=1)
    simulation = Simulation(setup, seed=0)
    simulation.provider.counters["requests"].take(-20, 48)
    assert len(simulation.run(40 + SECONDS).answers) >= 0.95 * 3 * 60


def test_openrouters_reset_serves_as_a_hint():
    for setup, result in runs(4, requests=20, window="fixed", headers="openrouter"):
        assert share(setup, result) >= 0.85 and result.refused_share <= 0.1, setup


@pytest.mark.parametrize("window", WINDOWS)
def test_a_bare_429_is_enough(window):
    how = {"window": window, "counted": [True, False]}
    for setup, result in runs(8, requests=[60, 150, 300], **how):
        assert share(setup, result) >= 0.85 and result.refused_share <= 0.1, setup


@pytest.mark.parametrize("hint", ["", "exact", "seconds"])
def test_a_bucket_of_one_second_is_used(hint):
    how = {"period": 1, "counted": False, "hint": hint, "latency": 0.2}
    for setup, result in runs(3, 30, requests=[20, 60], **how):
        assert share(setup, result, 30) >= 0.85 and result.refused_share <= 0.1, setup


@pytest.mark.parametrize("hint", ["", "seconds"])
def test_a_cap_on_calls_in_flight_is_used(hint):
    for setup, result in runs(8, cap=[1, 2, 4, 8, 20], latency=[1, 2], hint=hint):
        busy = sum(answer.service for answer in result.answers)
        assert busy >= 0.85 * setup.cap * SECONDS, setup
        assert result.refused_share <= 0.1, setup


@pytest.mark.parametrize("slots", [1, 2, 4, 12, 32])
@pytest.mark.parametrize("service", [0.1, 50])
def test_slots_are_kept_busy_with_a_short_queue(slots, service):
    seconds = max(40 * service, 10)
    for setup, result in runs(5, seconds, slots=slots, latency=service, sigma=[0, 0.3]):
        settled = result.between(seconds / 2, seconds)
        assert sum(answer.service for answer in settled) >= 0.85 * slots * seconds / 2
        assert mean(answer.latency for answer in settled) <= 3 * service, setup
        assert max(answer.latency for answer in result.answers) < 600


def test_slow_calls_of_any_length_reach_300_a_minute():
    # From 5 to 180 s, with a median of 30. The first few may all be long by chance.
    results = [result for _, result in runs(20, 300, latency=41, sigma=0.8)]
    assert sum(result.rate(240, 300) >= 5 for result in results) >= 18


def test_quick_calls_reach_200_a_second_with_256_in_flight_at_most():
    for _, result in runs(6, 15, latency=1, sigma=[0, 0.3]):
        assert result.rate(13, 15) >= 200 and 200 < result.most_in_flight <= 256


@pytest.mark.parametrize("chance", [0.01, 0.1, 0.3])
def test_refusals_at_any_rate_do_not_bring_it_to_a_crawl(chance):
    results = [simulate(Setup(chance=chance, latency=4), 240, n) for n in range(3)]
    assert mean(result.rate(120, 240) for result in results) >= 0.3 * 256 / 4


@pytest.mark.parametrize("status", [429, 503])
def test_it_recovers_from_an_outage(status):
    result = simulate(Setup(outage=(40, 70), status=status, latency=4), 130)
    assert result.rate(110, 130) >= 0.8 * 256 / 4 and not result.errors


def test_it_recovers_from_time_asleep():
    setup = Setup(latency=4, outage=(49, 175), status=503)
    result = simulate(setup, 260, asleep=(50, 170))
    assert result.rate(240, 260) >= 0.9 * 256 / 4 and not result.errors
