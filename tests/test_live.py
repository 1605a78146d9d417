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
