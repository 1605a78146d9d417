import os
import signal
import tempfile

import pytest
from hypothesis import settings

from tests.server import Server, certified

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores interrupts, and tests that send one would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _no_ambient_settings(monkeypatch):
    # Or each of the many child processes would compile the package anew.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")) or name.lower().endswith(
            "_proxy"
        ):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _own_temporary_folder(monkeypatch, tmp_path_factory):
    """A run that ends early leaves a store there."""
    folder = str(tmp_path_factory.getbasetemp())
    monkeypatch.setenv("TMPDIR", folder)
    monkeypatch.setattr(tempfile, "tempdir", folder)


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


@pytest.fixture
def impersonate(serve, monkeypatch, tmp_path_factory):
    """Start a loopback server that a loopback proxy passes off as https://`host`."""

    def start(host, respond=lambda request: "positive"):
        authority = tmp_path_factory.mktemp("tls") / "ca.pem"
        server = serve(respond, tls=certified(host, authority))
        proxy = serve(lambda _: server.server_port)
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(authority))
        return server

    return start
