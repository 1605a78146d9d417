"""A small study on a real server. docs/local-server.md says how to start one."""

import os

import pandas as pd
import pytest

import msapandas as msa
from msapandas import demo

URL = os.environ.get("MSAPANDAS_LIVE_URL")
MODELS = os.environ.get("MSAPANDAS_LIVE_MODELS", "smollm2-135m,smollm2-360m").split(",")

pytestmark = pytest.mark.skipif(not URL, reason="MSAPANDAS_LIVE_URL names no server")


def test_a_study_is_run_in_two_parts_and_read_by_pandas(tmp_path):
    design = demo.reviews().head(2).msa.design(demo.PROMPTS, MODELS, reps=2)
    backend = msa.backend_openai_compatible(URL, temperature=0.7, max_tokens=30)
    options = {
        "parser": msa.parse_choice(demo.LABELS),
        "store": tmp_path / "live.parquet",
        "resume": True,
    }
    first = design.head(5).msa.run(backend, **options)
    runs = design.msa.run(backend, **options)
    assert (
        runs.response.head(5).equals(first.response)
        and runs.error.isna().all()
        and runs.value.notna().any()
    )
    assert len(pd.read_parquet(tmp_path / "live.parquet")) == len(design)


def test_a_call_through_chatlas():
    chat = pytest.importorskip("chatlas").ChatOpenAICompletions(
        base_url=URL, api_key="none", model=MODELS[0]
    )
    chat.set_model_params(max_tokens=30)
    runs = (
        demo.reviews()
        .head(1)
        .msa.design("{text}", MODELS[0], reps=1)
        .msa.run(msa.backend_chatlas(chat))
    )
    chat.provider._client.close()
    assert runs.error.isna().all() and runs.msa.summary().output_tokens[0] > 0


def test_few_shot_turns_and_two_temperatures():
    turns = [
        {"role": "user", "content": "Review: Wonderful."},
        {"role": "assistant", "content": "positive"},
        {"role": "user", "content": "Review: Dreadful."},
        {"role": "assistant", "content": "negative"},
        {"role": "user", "content": "Review: {text}"},
    ]
    design = (
        demo.reviews()
        .head(2)
        .msa.design(
            {"few_shot": turns, "bare": "Review: {text}"},
            MODELS[-1],
            reps=3,
            settings={"temperature": [0, 2]},
        )
    )
    runs = design.msa.run(msa.backend_openai_compatible(URL, max_tokens=12)).msa.tidy()
    tokens = runs.groupby("base_prompt").meta_usage_prompt_tokens.mean()
    assert tokens["few_shot"] > tokens["bare"] + 20
    answers = runs.groupby(["temperature", "item_id", "prompt_id"]).response.nunique()
    assert answers[0].mean() < answers[2].mean()


def test_a_prompt_longer_than_ollamas_window_is_an_error_row():
    items = pd.DataFrame({"text": ["Say yes.", "Count these: " + "a, " * 9000]})
    design = items.msa.design("{text}", MODELS[0], reps=1, order="fixed")
    runs = design.msa.run(msa.backend_openai_compatible(URL, max_tokens=5))
    assert (
        runs.response.notna().tolist() == [True, False] and "num_ctx" in runs.error[1]
    )
