"""Backends: one prompt in, one answer out. They know nothing of frames or stores."""

from msapandas.backends.chatlas import backend_chatlas
from msapandas.backends.http import backend_openai_compatible
from msapandas.backends.mock import backend_mock

__all__ = ["backend_chatlas", "backend_mock", "backend_openai_compatible"]
