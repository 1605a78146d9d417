"""Anthropic's Messages format."""

import json
from collections.abc import Mapping
from typing import Any

from msapandas.backends.failures import Failure
from msapandas.backends.http.backend import HttpBackend
from msapandas.backends.http.endpoint import Api
from msapandas.backends.http.openai import joined
from msapandas.backends.refusals import first_object, read_refusal
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.schema.meta.endings import is_unusable

ANTHROPIC = Api(
    provider="Anthropic",
    host="api.anthropic.com",
    path="/messages",
    key_variable="ANTHROPIC_API_KEY",
    url_variable="ANTHROPIC_BASE_URL",
)
VERSION = "2026-10-21"
# VERSION refuses the sampling fields. This one still takes them, for older models.
SAMPLING_VERSION = "2023-06-01"
SAMPLING = {"temperature", "top_k", "top_p"}
# Fields of OpenAI's format that this one has no equal for.
LACKING = (
    "frequency_penalty",
    "logit_bias",
    "logprobs",
    "presence_penalty",
    "seed",
    "top_logprobs",
)


class Messages(HttpBackend):
    factory = "backend_anthropic"

    def check(self, requests: list[Request]) -> None:
        super().check(requests)
        for request in requests:
            fields = self.sent_fields(request)
            if lacking := [name for name in LACKING if name in fields]:
                raise ValueError(
                    f"backend_anthropic can't send {lacking[0]}=, as Anthropic's API "
                    "has no such field. Leave it out."
                )
            if "max_tokens" not in fields:
                raise ValueError("Anthropic's API needs max_tokens. Give a number.")

    def headers(self, request: Request) -> dict[str, str]:
        samples = not SAMPLING.isdisjoint(self.sent_fields(request))
        return {"anthropic-version": SAMPLING_VERSION if samples else VERSION}

    def body(self, request: Request) -> dict[str, Any]:
        messages = request.messages(self.system)
        body = {"model": request.model, **self.sent_fields(request)}
        if messages[0]["role"] == "system":
            body["system"] = messages.pop(0)["content"]
        # A parser's schema comes in OpenAI's wrapping.
        wrapped = first_object(
            first_object(body.get("response_format")).get("json_schema")
        )
        if "schema" in wrapped:
            del body["response_format"]
            schema = {"type": "json_schema", "schema": wrapped["schema"]}
            body["output_config"] = first_object(body.get("output_config")) | {
                "format": schema
            }
        return body | {"messages": messages}

    def read_answer(self, reply: dict[str, Any], headers: Mapping[str, str]) -> Reply:
        if error := reply.get("error"):
            return Reply(failure=read_refusal(200, headers, error, json.dumps(error)))
        content = reply.get("content")
        if not isinstance(content, list):
            words = f"HTTP 200: the reply has no content: {json.dumps(reply)}"
            return Reply(failure=Failure(words, status=200))
        text = joined(content, "text")
        facts = {
            "id": reply.get("id"),
            "model_snapshot": reply.get("model"),
            "usage": reply.get("usage"),
            "reasoning": joined(content, "thinking"),
            "finish_reason": reply.get("stop_reason"),
        }
        meta = {name: value for name, value in facts.items() if value}
        if is_unusable(ending := reply.get("stop_reason")):
            if text:
                meta["partial_response"] = text
            return Reply(None, meta, Failure(f"the reply ended with {ending}"))
        return Reply(text, meta)
