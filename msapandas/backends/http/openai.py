"""OpenAI's chat-completions format, which most servers speak."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from msapandas.backends.failures import Failure
from msapandas.backends.http.backend import HttpBackend
from msapandas.backends.http.endpoint import Api
from msapandas.backends.http.ollama import ContextWindow
from msapandas.backends.refusals import first_object, read_refusal
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.backends.stop import Stop
from msapandas.schema.meta.endings import is_unusable

OPENAI = Api(
    provider="OpenAI",
    host="api.openai.com",
    path="/chat/completions",
    key_variable="OPENAI_API_KEY",
    url_variable="OPENAI_BASE_URL",
)


class ChatCompletions(HttpBackend):
    factory = "backend_openai_compatible"

    def body(self, request: Request) -> dict[str, Any]:
        messages = request.messages(self.system)
        return {
            "model": request.model,
            "messages": messages,
            **self.sent_fields(request),
        }

    def read_answer(self, reply: dict[str, Any], headers: Mapping[str, str]) -> Reply:
        return read_completion(reply, headers)

    def ask(self, request: Request, stop: Stop) -> Reply:
        reply = super().ask(request, stop)
        self._window.refuse_if_cut(request.model, request.messages(self.system), reply)
        return reply

    @cached_property
    def _window(self) -> ContextWindow:
        return ContextWindow(self.endpoint, self.transport)


def read_completion(reply: dict[str, Any], headers: Mapping[str, str]) -> Reply:
    choice = first_object(reply.get("choices"))
    message = first_object(choice.get("message"))
    text = _content(message.get("content"))
    meta = _meta(reply, choice, message)

    error = reply.get("error") or choice.get("error")
    if not error and is_unusable(choice.get("finish_reason")):
        error = f"the reply ended with {choice['finish_reason']}"
    if error:
        failure = read_refusal(200, headers, error, json.dumps(error))
        if text:
            meta["partial_response"] = text
        failure.maybe_billed |= bool(text) or "usage" in meta
        return Reply(None, meta, failure)
    if not message:
        words = (
            f"HTTP 200: the reply has no choices with a message: {json.dumps(reply)}"
        )
        return Reply(None, meta, Failure(words, status=200))
    if not text and "refusal" in meta:
        return Reply(None, meta, Failure(f"the model refused: {meta['refusal']}"))
    return Reply(text, meta)


def joined(parts: list[Any], kind: str) -> str:
    """The text of the content parts of one kind."""
    objects = [first_object(part) for part in parts]
    texts = [part.get(kind) for part in objects if part.get("type") == kind]
    return "".join(text for text in texts if isinstance(text, str))


def _content(content: Any) -> str | None:
    if isinstance(content, list):
        return joined(content, "text")
    return content if isinstance(content, str | None) else json.dumps(content)


def _meta(
    reply: dict[str, Any], choice: dict[str, Any], message: dict[str, Any]
) -> dict[str, Any]:
    facts = {
        "id": reply.get("id"),
        "model_snapshot": reply.get("model"),
        "usage": reply.get("usage"),
        "provider": reply.get("provider"),
        "logprobs": choice.get("logprobs"),
    }
    words = {
        "reasoning": message.get("reasoning") or message.get("reasoning_content"),
        "refusal": message.get("refusal"),
        "finish_reason": choice.get("finish_reason"),
        "native_finish_reason": choice.get("native_finish_reason"),
        "service_tier": reply.get("service_tier"),
    }
    meta = {name: value for name, value in facts.items() if value is not None}
    meta["system_fingerprint"] = reply.get("system_fingerprint")
    meta |= {
        name: word for name, word in words.items() if word and isinstance(word, str)
    }
    return meta
