"""Prices, the forecast and the budget."""

import json
import random
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest

import msapandas as msa
from tests.server import completion, message, refusal
from tests.studies import Counting, design, run

PER_TOKEN = {"m": (1e6, 1e6)}  # A dollar each.
NOWHERE = "http://127.0.0.1:1/v1"


def used(input_tokens, output_tokens, **more):
    usage = {"prompt_tokens": input_tokens, "completion_tokens": output_tokens, **more}
    return completion(usage=usage)


def cost_of(runs):
    return [json.loads(meta)["usage"].get("cost") for meta in runs.meta]


def test_cached_and_reasoning_tokens_are_priced_rightly(impersonate):
    details = {
        "prompt_tokens_details": {"cached_tokens": 800},
        "completion_tokens_details": {"reasoning_tokens": 90},
    }
    impersonate("api.openai.com", lambda _: used(1000, 100, **details))
    runs = run(design(1, models="gpt-4.1-mini"), msa.backend_openai_compatible())
    assert cost_of(runs) == [pytest.approx((200 * 0.4 + 800 * 0.1 + 100 * 1.6) / 1e6)]


def test_anthropics_cache_is_counted_beside_its_input(impersonate):
    usage = {"input_tokens": 100, "output_tokens": 10}
    usage |= {"cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200}
    impersonate("api.anthropic.com", lambda _: message(usage=usage))
    summary = run(
        design(1, models="claude-haiku-4-5"), msa.backend_anthropic()
    ).msa.summary()
    assert summary.input_tokens[0] == 1300
    assert summary.cost[0] == pytest.approx(
        (100 + 1000 * 0.1 + 200 * 1.25 + 10 * 5) / 1e6
    )


def test_a_cache_for_an_hour_is_dearer(impersonate):
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 300}
    usage["cache_creation"] = {"ephemeral_1h_input_tokens": 100}
    impersonate("api.anthropic.com", lambda _: message(usage=usage))
    runs = run(design(1, models="claude-haiku-4-5"), msa.backend_anthropic())
    assert cost_of(runs) == [pytest.approx((200 * 1.25 + 100 * 2) / 1e6)]


@pytest.mark.parametrize(
    ("asked", "reply", "price"),
    [
        ("priority", {}, 3.5),
        ("priority", {"service_tier": "default"}, 2),
        ("auto", {"service_tier": "priority"}, 3.5),
        (None, {"model": "gpt-4.1-mini-2025-04-14"}, 0.4),
    ],
)
def test_the_tier_and_the_model_that_answered_set_the_price(
    impersonate, asked, reply, price
):
    impersonate("api.openai.com", lambda _: used(1000, 0) | reply)
    backend = msa.backend_openai_compatible(service_tier=asked)
    runs = run(design(1, models="gpt-4.1"), backend)
    assert cost_of(runs) == [pytest.approx(price / 1000)]


def test_the_forecast_knows_each_tiers_price():
    tiers = {"service_tier": ["default", "priority"]}
    calls = design(models="gpt-4.1", settings=tiers)
    usual, priority = calls.msa.cost(msa.backend_openai_compatible(max_tokens=9)).cost
    assert priority == pytest.approx(1.75 * usual, rel=0.02)


def test_the_servers_figure_wins_and_a_local_model_has_no_price(serve):
    replies = [used(1, 1, cost=0.5), used(1, 1)]
    url = serve(lambda request: replies[request.number % 2 - 1]).url
    for prices, expected in [(None, [0.5, None]), ({"gpt-4.1": (1e6, 2e6)}, [0.5, 3])]:
        backend = msa.backend_openai_compatible(url, prices=prices)
        assert (
            cost_of(run(design(2, models="gpt-4.1"), backend, concurrency=1))
            == expected
        )
    local = design(models="gpt-4.1").msa.cost(msa.backend_openai_compatible(url))
    assert local.loc[0, "cost":"cost_upper"].isna().all()


@pytest.mark.parametrize(
    "prices", [{"m": 1}, {"m": (1, -1)}, {"m": ("1", "2")}, [1, 2]]
)
def test_bad_prices_are_named(prices):
    with pytest.raises((TypeError, ValueError), match=r"^prices="):
        msa.backend_openai_compatible(prices=prices)


@pytest.mark.parametrize(
    ("url", "model", "share"),
    [
        ("https://api.openai.com/v1", "gpt-4.1-mini", 0.5),
        ("https://api.groq.com/openai/v1", "llama-3.1-8b-instant", 1),
    ],
)
def test_a_batch_discount_is_the_tables_or_none(url, model, share):
    calls, backend = (
        design(models=model),
        msa.backend_openai_compatible(url, max_tokens=10),
    )
    batch, live = (
        calls.msa.cost(backend, batch=batch).cost[0] for batch in (True, False)
    )
    assert batch == pytest.approx(share * live) and "response" not in calls


def test_the_price_table_is_loaded_only_when_needed():
    code = (
        "import sys, msapandas; msapandas.backend_anthropic(); "
        "print('genai_prices' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_an_attempt_that_was_asked_again_is_in_the_bill(serve, capsys):
    broke = completion("posi", "error", choice={"error": {"code": 502}})
    server = serve(lambda request: broke if request.number == 1 else "x")
    backend = msa.backend_openai_compatible(server.url, prices=PER_TOKEN)
    runs = run(design(1), backend, verbose=True)
    assert runs.msa.summary().loc[0, ["input_tokens", "cost"]].tolist() == [14, 16]
    printed = capsys.readouterr()
    assert "spent $16.00" in printed.out and "$16.00 spent" in printed.err


@pytest.mark.parametrize(
    ("text", "bytes_per_token"),
    [
        ("The food was good. ", 4.7),
        ("x[i] += f(y);\n", 2.6),
        ("とても美味しかった。", 4.4),
    ],
)
@pytest.mark.parametrize("answer", [1, 20])
def test_before_any_call_the_range_holds_the_bill(text, bytes_per_token, answer):
    calls = design([text * n for n in range(1, 9)], "{text}")
    backend = msa.backend_openai_compatible(NOWHERE, max_tokens=20, prices=PER_TOKEN)
    bill = sum(
        len(prompt.encode()) / bytes_per_token + 7 + answer for prompt in calls.prompt
    )
    forecast = calls.msa.cost(backend).iloc[0]
    assert forecast.cost_lower <= bill <= forecast.cost_upper < 5 * bill
    assert (forecast.pending, forecast.spent) == (8, 0)


def test_with_no_token_limit_and_no_pilot_there_is_no_upper_bound():
    forecast = design().msa.cost(
        msa.backend_openai_compatible(NOWHERE, prices=PER_TOKEN)
    )
    assert (
        0 < forecast.cost_lower[0] < forecast.cost[0] < forecast.cost_upper[0] == np.inf
    )


def test_a_pilot_narrows_the_range_around_the_bill(serve):
    rng = random.Random(0)
    server = serve(
        lambda request: used(
            len(request.prompt) // 3, int(rng.lognormvariate(4, 1)) + 1
        )
    )
    backend = msa.backend_openai_compatible(
        server.url, max_tokens=4000, prices=PER_TOKEN
    )
    calls = design([f"{n} " * (n % 50 + 1) for n in range(300)], order="random")
    calls = pd.concat([run(calls.head(30), backend, concurrency=1), calls.tail(270)])
    forecast = calls.msa.cost(backend).iloc[0]
    bill = run(calls, backend, resume=True, concurrency=1).msa.summary().cost[0]
    assert forecast.cost_lower < bill - forecast.spent < forecast.cost_upper < 3 * bill
    assert calls.msa.cost(backend).loc[0, ["pending", "cost", "spent"]].tolist() == [
        0,
        0,
        bill,
    ]


def test_a_functions_own_costs_give_a_forecast_and_obey_a_budget():
    backend = Counting(lambda _: {"text": "x", "meta": {"usage": {"cost": 1}}})
    with pytest.raises(
        msa.RunStopped, match=r"\$10\.00 is spent.*30 calls.*\$30\.00"
    ) as stopped:
        run(design(40), backend, budget=10.5, concurrency=8)
    assert len(backend.calls) == 10
    assert stopped.value.frame.msa.cost(backend).loc[0, ["cost", "spent"]].tolist() == [
        30,
        10,
    ]


def test_with_no_price_a_budget_buys_nothing_more(serve):
    server, function = serve(), Counting()
    with pytest.raises(ValueError, match=r"no known price.*prices="):
        run(design(), msa.backend_openai_compatible(server.url), budget=1)
    with pytest.raises(msa.RunStopped, match="names no cost"):
        run(design(), function, budget=1, concurrency=4)
    assert not server.requests and len(function.calls) == 1


def test_a_budget_is_never_passed_and_is_nearly_used_up(serve, store):
    rng, lock, bill = random.Random(0), threading.Lock(), []

    def respond(request):
        with lock:
            bill.append(rng.randint(1, 10))
            is_lost, tokens = rng.random() < 0.02, bill[-1]
        time.sleep(0.02)
        return None if is_lost else used(5, tokens)

    server = serve(respond)
    backend = msa.backend_openai_compatible(
        server.url, max_tokens=10, prices={"m": (0, 1e6)}
    )
    options = {"store": store, "resume": True, "retry_errors": True, "concurrency": 256}
    for budget in (600, 600, 1500):
        with pytest.raises(msa.RunStopped, match=f"budget={budget}"):
            run(design(600), backend, budget=budget, **options)
        assert 0.95 * budget <= sum(bill) <= budget


def test_rows_from_before_a_price_was_known_count_too(serve, store):
    url = serve(lambda _: used(0, 5)).url
    run(design(10), msa.backend_openai_compatible(url), store=store)
    backend = msa.backend_openai_compatible(url, max_tokens=5, prices={"m": (0, 1e6)})
    with pytest.raises(msa.RunStopped, match=r"\$60\.00 is spent"):
        run(design(20), backend, store=store, resume=True, budget=60)


def test_refusals_cost_nothing(serve):
    server = serve(lambda request: refusal(400) if request.number % 2 else used(0, 5))
    backend = msa.backend_openai_compatible(
        server.url, max_tokens=5, prices={"m": (0, 1e6)}
    )
    assert run(design(8), backend, budget=20, concurrency=1).response.count() == 4


def test_a_functions_budget_holds_when_the_line_is_run_again(store):
    backend = Counting(lambda _: {"text": "x", "meta": {"usage": {"cost": 1}}})
    for _ in range(2):
        with pytest.raises(msa.RunStopped, match="budget"):
            run(design(), backend, store=store, resume=True, budget=2.5)
    assert len(backend.calls) == 2


def test_another_models_unpriced_rows_are_priced_or_named(serve, store):
    url, price = serve(lambda _: used(0, 5)).url, (0, 1e6)
    run(design(2, models="a"), msa.backend_openai_compatible(url), store=store)
    for prices, error, words in [
        ({"m": price}, ValueError, "2 earlier calls of the model 'a'"),
        ({"m": price, "a": price}, msa.RunStopped, r"\$15\.00 is spent"),
    ]:
        backend = msa.backend_openai_compatible(url, max_tokens=5, prices=prices)
        with pytest.raises(error, match=words):
            run(design(), backend, store=store, resume=True, budget=15)


def test_the_forecast_learns_from_a_pilot_in_the_store(serve, store):
    backend = msa.backend_openai_compatible(serve().url, prices=PER_TOKEN)
    assert design(9).msa.cost(backend, store=store).pending[0] == 9
    run(design(4), backend, store=store)
    forecast = design(9).msa.cost(backend, store=store)
    assert forecast.loc[0, ["pending", "cost", "spent"]].tolist() == [5, 40, 32]


def test_counts_of_zero_are_no_licence_to_go_on(serve, store):
    server = serve(lambda _: used(0, 0))
    backend = msa.backend_openai_compatible(server.url, max_tokens=5, prices=PER_TOKEN)
    with pytest.raises(msa.RunStopped, match="budget=500"):
        run(design(50), backend, budget=500, store=store)
    assert 0 < len(server.requests) < 20
