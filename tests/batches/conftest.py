import pytest

from msapandas.backends.http.batches import client
from msapandas.run.dispatch.batches import backlog, loop, submitting
from tests.batches.providers import Anthropic, OpenAI, backend_for
from tests.studies import run


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    monkeypatch.setattr(submitting, "SETTLE_S", 0.3)
    monkeypatch.setattr(loop, "SHORTEST_POLL_S", 0.01)
    monkeypatch.setattr(backlog, "FIRST_REST_S", 0.01)
    monkeypatch.setattr(client, "BACK_OFFS_S", (0.01, 0.01))


@pytest.fixture(params=[OpenAI, Anthropic])
def provider(request, serve, tmp_path):
    """It also has the `server`, a `store`, and `run` and `backend` to reach it with."""
    provider = request.param()
    provider.server = serve(provider)
    provider.store = tmp_path / "runs.parquet"

    def backend(**options):
        return backend_for(request.param, provider.server.url, **options)

    def run_batch(calls, through=None, **options):
        defaults = {"store": provider.store, "resume": True, "batch": True}
        return run(calls, through or backend(), **defaults | options)

    provider.backend, provider.run = backend, run_batch
    return provider
