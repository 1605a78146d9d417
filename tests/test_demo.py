import subprocess
import sys

import pandas as pd

from tests.studies import ROOT


def demo(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "msapandas", *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )


def test_the_demo_runs_on_the_mock_gives_a_verdict_and_resumes(tmp_path):
    first, second = (
        demo("--store", tmp_path / "demo.parquet").stdout for _ in range(2)
    )
    assert "mock" in first and "720 made, 0 resumed" in first and "Gauge R&R" in first
    assert "0 made, 720 resumed" in second
    assert str(tmp_path / "demo.html") in first
    assert "mock" in (tmp_path / "demo.html").read_text(encoding="utf-8")
    assert len(pd.read_parquet(tmp_path / "demo.parquet")) == 720


def test_the_demo_runs_on_a_server(serve, tmp_path):
    server = serve()
    result = demo(
        "--base-url",
        server.url,
        "--model",
        "a",
        "--model",
        "b",
        "--reps",
        "1",
        "--store",
        tmp_path / "a.db",
    )
    assert result.returncode == 0 and len(server.requests) == 240


def test_the_demo_explains_bad_options():
    assert "go together" in demo("--model", "a").stderr
    assert demo("--reps", "0").stderr.startswith("reps=0")
