"""A batch on a server that others wrote. docs/local-server.md says how to start one."""

import os

import pytest
import requests

import msapandas as msa
from msapandas import demo

URL = os.environ.get("MSAPANDAS_LIVE_BATCH_URL")
MODEL = os.environ.get("MSAPANDAS_LIVE_BATCH_MODEL", "local/smollm2-135m:latest")

pytestmark = pytest.mark.skipif(
    not URL, reason="MSAPANDAS_LIVE_BATCH_URL names no server"
)


def test_a_batch_is_submitted_and_collected_later(tmp_path):
    backend = msa.backend_openai_compatible(URL, max_tokens=10, prices={MODEL: (1, 2)})
    options = {"store": tmp_path / "runs.parquet", "resume": True, "batch": True}
    items = demo.reviews().head(3)
    items.msa.design(demo.PROMPTS, MODEL, reps=1).msa.run(
        backend, wait=False, **options
    )
    runs = items.msa.design(demo.PROMPTS, MODEL, reps=1).msa.run(backend, **options)
    assert runs.response.notna().all() and runs.msa.summary().cost.sum() > 0
    assert len(msa.read_runs(options["store"], history=True)) == 9
    files = requests.get(f"{URL}/files", timeout=30).json()["data"]
    assert not any(file["filename"].startswith("msapandas") for file in files)
