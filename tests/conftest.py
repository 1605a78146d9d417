import os

import pytest
from hypothesis import settings

from tests.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_ambient_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(params=["csv", "parquet", "sqlite"])
def store(request, tmp_path):
    """A test that takes this runs for each kind of store."""
    return tmp_path / f"runs.{request.param}"


@pytest.fixture
def serve():
    servers = []

    def start(respond=lambda request: "positive", **options):
        servers.append(Server(respond, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
