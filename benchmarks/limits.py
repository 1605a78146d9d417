"""How much of a server's limit a run uses with default settings, on the real clock.

`python -m benchmarks.limits WORD ...` runs only the cases with such a word in the name.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import islice
from tempfile import TemporaryDirectory

import pandas as pd

import msapandas as msa
from benchmarks.server import serving
from tests.limits import Setup, prompt_lengths
from tests.studies import design, run

SIDE_BY_SIDE = 12  # The runs mostly sleep.
SECONDS = 180
CASES = {
    "OpenAI, 20, sliding": {"requests": 20, "window": "sliding", "headers": "openai"},
    "OpenAI, 100, fixed": {"requests": 100, "window": "fixed", "headers": "openai"},
    "OpenAI, 10,000, sliding, next": {
        "requests": 10_000,
        "window": "sliding",
        "headers": "openai",
        "reset": "next",
    },
    "Azure, 600, by the second": {
        "requests": 600,
        "window": "fixed",
        "headers": "azure",
        "part": 1,
        "part_shown": False,
        "hint": "exact",
    },
    "Anthropic, 50, bucket": {"requests": 50, "headers": "anthropic"},
    "Groq, 30, sliding": {
        "requests": 30,
        "tokens": 10**6,
        "window": "sliding",
        "headers": "groq",
        "hint": "seconds",
    },
    "Tokens, 60,000, sliding": {
        "tokens": 60_000,
        "prompt": (20, 4000),
        "window": "sliding",
        "headers": "openai",
    },
    "Three models, 600, sliding": {
        "requests": 600,
        "models": 3,
        "window": "sliding",
        "headers": "openai",
    },
    "Another program, 600, bucket": {
        "requests": 600,
        "other": 0.4,
        "headers": "openai",
    },
    "Gemini, 15, sliding": {"requests": 15, "window": "sliding", "hint": "gemini"},
    "Bare 429, 300, sliding": {"requests": 300, "window": "sliding"},
    "A cap of 16": {"cap": 16},
    "A bucket of 100 a second": {
        "requests": 100,
        "period": 1,
        "counted": False,
        "hint": "seconds",
        "latency": 0.2,
    },
    "chatlas, 15, fixed": {"requests": 15, "window": "fixed", "hint": "seconds"},
    "1 slot, 0.1 s": {"slots": 1, "latency": 0.1},
    "4 slots, 50 s": {"slots": 4, "latency": 50, "seconds": 900},
    "32 slots, 20 s": {"slots": 32, "latency": 20, "seconds": 360},
    "No limit, 5 to 180 s": {"latency": 41, "sigma": 0.8, "seconds": 300},
    "No limit, 1 s": {"latency": 1},
}


def backend_for(name, url):
    if not name.startswith("chatlas"):
        return msa.backend_openai_compatible(url)
    import chatlas

    chat = chatlas.ChatOpenAICompletions(base_url=url, api_key="none", model="a")
    return msa.backend_chatlas(chat)


def measure(name):
    options = {"latency": 1} | CASES[name]
    seconds = options.pop("seconds", SECONDS)
    setup = Setup(**options)
    lengths = islice(prompt_lengths(setup, 0), 2000 if setup.tokens else 60_000)
    texts = [f"{number:<{4 * tokens}}" for number, tokens in enumerate(lengths)]
    calls = design(texts, models=list("abc"[: setup.models]), order="random")
    with (
        TemporaryDirectory() as folder,
        serving(seconds, **options) as server,
        suppress(msa.RunStopped),
    ):
        run(calls, backend_for(name, server["url"]), store=f"{folder}/runs.parquet")
    answers = pd.DataFrame(server["answers"])
    refused = server["refused"] / (server["refused"] + len(answers))
    return (
        f"{name}: {describe(setup, answers, seconds)}; {refused:.1%} refused, "
        f"{calls.error.count()} errors, {server['billed_twice']} billed twice"
    )


def describe(setup, answers, seconds):
    if setup.slots:
        settled = answers[answers.end.between(seconds / 2, seconds)]
        used = settled.service.sum() / (setup.slots * seconds / 2)
        latency = (settled.end - settled.arrived).mean() / setup.latency
        return f"{used:.0%} in the second half, at {latency:.1f} times the service time"
    answers = answers[answers.end <= seconds]
    periods = seconds / setup.period
    if setup.cap:
        return f"{answers.service.sum() / (setup.cap * seconds):.0%}"
    if setup.requests:
        used = len(answers) / (setup.requests * (1 - setup.other) * periods)
        return f"{used:.0%}, answers {answers.model.value_counts().tolist()}"
    if setup.tokens:
        return f"{answers.tokens.sum() / (setup.tokens * periods):.0%}"
    in_second_15 = answers.end.between(14, 15).sum()
    in_last_minute = (answers.end > seconds - 60).sum()
    return f"{in_second_15} calls in second 15, {in_last_minute:,} in the last minute"


if __name__ == "__main__":
    words = sys.argv[1:] or [""]
    names = [name for name in CASES if any(word in name for word in words)]
    with ProcessPoolExecutor(SIDE_BY_SIDE) as pool:
        for line in pool.map(measure, names):
            print(line, flush=True)
