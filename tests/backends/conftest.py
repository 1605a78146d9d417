import pytest

import msapandas as msa
from msapandas.backends import failures
from msapandas.backends.limits import pause, retries
from tests.studies import design, run

HASTE = 20


@pytest.fixture
def hurried(monkeypatch):
    """Back-off and patience twenty times shorter."""
    for name in ("FIRST_BACK_OFF_S", "LONGEST_BACK_OFF_S"):
        monkeypatch.setattr(retries, name, getattr(retries, name) / HASTE)
    monkeypatch.setattr(pause, "PAUSES_S", [each / HASTE for each in pause.PAUSES_S])
    for name in ("UNREACHABLE", "TRANSIENT", "RATE_LIMITED"):
        retry = getattr(failures, name)
        shorter = retry._replace(patience_s=retry.patience_s / HASTE)
        monkeypatch.setattr(failures, name, shorter)


@pytest.fixture
def ask(serve, hurried):
    """Make one call to a server with these `replies`. Gives its row and requests."""

    def one_call(*replies, **options):
        server = serve(lambda request: replies[min(request.number, len(replies)) - 1])
        runs = run(design(1), msa.backend_openai_compatible(server.url, **options))
        return runs.iloc[0], server.requests

    return one_call
