import pytest

import msapandas as msa
from msapandas.backends import failures as failure
from msapandas.backends.limits import throttle
from tests.studies import design, run


@pytest.fixture
def hurried(monkeypatch):
    """Back-off and patience twenty times shorter."""
    for name in ("FIRST_BACK_OFF_S", "LONGEST_BACK_OFF_S"):
        monkeypatch.setattr(throttle, name, getattr(throttle, name) / 20)
    for name in ("UNREACHABLE", "TRANSIENT", "RATE_LIMITED"):
        retry = getattr(failure, name)
        monkeypatch.setattr(
            failure, name, retry._replace(patience_s=retry.patience_s / 20)
        )


@pytest.fixture
def ask(serve, hurried):
    """Make one call to a server that gives `replies` in turn. Gives the row and the requests."""

    def one_call(*replies, **options):
        server = serve(lambda request: replies[min(request.number, len(replies)) - 1])
        return run(
            design(1), msa.backend_openai_compatible(server.url, **options)
        ).iloc[0], server.requests

    return one_call
