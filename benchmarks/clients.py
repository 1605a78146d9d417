"""`clients.py NAME URL CALLS FOLDER` prints the seconds of one client's run."""

import asyncio
import os
import sys
import time

IN_FLIGHT = 64


def ours(store, concurrency=IN_FLIGHT):
    def prepare(url, prompts, folder):
        import pandas as pd

        import msapandas as msa

        backend, parser = (
            msa.backend_openai_compatible(url, "test-key"),
            msa.parse_choice(["negative", "positive"]),
        )

        def ask():
            design = pd.DataFrame({"text": prompts}).msa.design("{text}", "m", reps=1)
            runs = design.msa.run(
                backend, parser, store=f"{folder}/{store}", concurrency=concurrency
            )
            return runs.value.tolist()

        return ask

    return prepare


def deluge(cached):
    def prepare(url, prompts, folder):
        from lm_deluge import LLMClient
        from lm_deluge.cache import SqliteCache
        from lm_deluge.models import register_model

        os.environ["LOOPBACK_KEY"] = "test-key"
        register_model(id="m", name="m", api_base=url, api_key_env_var="LOOPBACK_KEY")
        client = LLMClient(
            "m",
            max_requests_per_minute=10**9,
            max_tokens_per_minute=10**12,
            max_concurrent_requests=IN_FLIGHT,
            cache=SqliteCache(f"{folder}/cache.db") if cached else None,
        )
        return lambda: [
            reply.completion
            for reply in client.process_prompts_sync(prompts, show_progress=False)
        ]

    return prepare


def async_openai(url, prompts, folder):
    from openai import AsyncOpenAI

    client, slots = (
        AsyncOpenAI(base_url=url, api_key="test-key"),
        asyncio.Semaphore(IN_FLIGHT),
    )
    create = client.chat.completions.create

    async def one(prompt):
        async with slots:
            reply = await create(
                model="m", messages=[{"role": "user", "content": prompt}]
            )
        return reply.choices[0].message.content

    async def every():
        return await asyncio.gather(*map(one, prompts))

    return lambda: asyncio.run(every())


CLIENTS = {
    "msapandas, CSV": ours("runs.csv"),
    "msapandas, Parquet": ours("runs.parquet"),
    "msapandas, SQLite": ours("runs.sqlite"),
    "msapandas, Parquet, concurrency=None": ours("runs.parquet", None),
    "lm-deluge, SQLite cache": deluge(cached=True),
    "lm-deluge, no cache": deluge(cached=False),
    "AsyncOpenAI, gather": async_openai,
}

if __name__ == "__main__":
    name, url, calls, folder = sys.argv[1:]
    ask = CLIENTS[name](
        url,
        [f"What is the sentiment of review {n}?" for n in range(int(calls))],
        folder,
    )
    start = time.perf_counter()
    answers = ask()
    seconds = time.perf_counter() - start
    assert len(answers) == int(calls) and all(
        "positive" in answer for answer in answers
    )
    print(f"\n{seconds}")
