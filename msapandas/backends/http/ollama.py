"""Noticing that Ollama cut a prompt to its context window, which it does in silence."""

import json
from typing import Any

from msapandas.backends.failures import Failure
from msapandas.backends.http.endpoint import Endpoint
from msapandas.backends.http.transport import Transport, TransportError
from msapandas.backends.limits.machine import FINGERPRINT
from msapandas.backends.refusals import first_object
from msapandas.backends.reply import Reply
from msapandas.backends.request import Message, size_of
from msapandas.schema.meta.fields import SETTINGS
from msapandas.schema.prompts import digest

TEMPLATE_TOKENS = 100  # Room for what a model's own template adds to the messages.
MOST_BYTES_PER_TOKEN = 8  # Real text has about half as many.
DEFAULT_WINDOW = 2048  # The smallest that Ollama picks by itself.


def is_from_ollama(reply: Reply) -> bool:
    return reply.meta.get("system_fingerprint") == FINGERPRINT


class ContextWindow:
    def __init__(self, endpoint: Endpoint, transport: Transport) -> None:
        self._endpoint = endpoint
        self._transport = transport
        self._windows: dict[str, int | None] = {}
        self._verdicts: dict[str, bool | None] = {}

    def refuse_if_cut(self, model: str, messages: list[Message], reply: Reply) -> None:
        """Turn an answer to only a part of `messages` into a failure."""
        if reply.failure or not is_from_ollama(reply):
            return
        if not self._was_cut(model, messages, reply.usage.input_tokens or 0):
            return
        window = self._windows.pop(model, None)  # The user is about to change it.
        self._verdicts.clear()
        size = f" of {window:,} tokens" if window else ""
        reply.failure = Failure(
            f"Ollama cut the prompt to its context window{size}, so the answer is to "
            "only a part of it. Raise the window with 'PARAMETER num_ctx 16384' in the "
            "model's Modelfile, or start Ollama with OLLAMA_CONTEXT_LENGTH=16384."
        )
        reply.meta["partial_response"] = reply.text
        reply.meta.pop(SETTINGS, None)
        reply.text = None

    def _was_cut(self, model: str, messages: list[Message], tokens_read: float) -> bool:
        window = self._window(model)
        size = size_of(messages, {}).input_bytes
        if window and tokens_read >= window:
            return True
        if size + TEMPLATE_TOKENS < (window or DEFAULT_WINDOW):
            return False
        # Ollama may also drop whole turns, or cut to well under the window.
        key = digest([model, window, messages])
        if (verdict := self._verdicts.get(key)) is None:
            verdict = self._verdicts[key] = self._is_refused_whole(model, messages)
        if verdict is None:  # A gateway may pass on nothing but /v1.
            return 0 < tokens_read < size / MOST_BYTES_PER_TOKEN
        return verdict

    def _window(self, model: str) -> int | None:
        """That of the model as it is loaded now."""
        if model not in self._windows:
            loaded = self._native("GET", "/api/ps").get("models")
            lengths = {
                entry.get("name"): entry.get("context_length")
                for entry in map(
                    first_object, loaded if isinstance(loaded, list) else []
                )
            }
            self._windows[model] = lengths.get(model) or lengths.get(f"{model}:latest")
        return self._windows.get(model)

    def _is_refused_whole(self, model: str, messages: list[Message]) -> bool | None:
        """Ollama's own API can be told not to cut. None if it gives no clear reply."""
        body = {
            "model": model,
            "messages": messages,
            "truncate": False,
            "stream": False,
            "options": {"num_predict": 1},
        }
        reply = self._native("POST", "/api/chat", json.dumps(body).encode())
        if "context" in str(reply.get("error", "")):
            return True
        return False if reply.get("done") else None

    def _native(
        self, method: str, path: str, body: bytes | None = None
    ) -> dict[str, Any]:
        root = (self._endpoint.base.path or "").removesuffix("/v1")
        try:
            response = self._transport.request(
                method, self._endpoint.url_of(root + path), body
            )
            return first_object(json.loads(response.data))
        except TransportError, ValueError:
            return {}
