"""The providers' batch APIs. A call's body and its reply are those of a live call."""

from msapandas.backends.http.anthropic import Messages
from msapandas.backends.http.batches.anthropic import MessageBatches
from msapandas.backends.http.batches.api import BatchApi
from msapandas.backends.http.batches.openai import FileBatches
from msapandas.backends.http.openai import ChatCompletions
from msapandas.backends.protocol import Backend
from msapandas.backends.stop import Stop


def batch_api_of(backend: Backend, stop: Stop) -> BatchApi | None:
    if isinstance(backend, ChatCompletions):
        return FileBatches(backend, stop)
    if isinstance(backend, Messages):
        return MessageBatches(backend, stop)
    return None
