"""Backends: a request in, a reply out. They know nothing of frames or stores."""

from msapandas.backends.chatlas import backend_chatlas
from msapandas.backends.http import backend_anthropic, backend_openai_compatible
from msapandas.backends.mock import backend_mock

# These make backends, and are easily passed to a run without being called.
FACTORIES = (
    backend_anthropic,
    backend_chatlas,
    backend_mock,
    backend_openai_compatible,
)

__all__ = [
    "FACTORIES",
    "backend_anthropic",
    "backend_chatlas",
    "backend_mock",
    "backend_openai_compatible",
]
