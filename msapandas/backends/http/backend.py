"""One call: build the request, try until it is answered or hopeless, and say what went wrong."""

import json
import math
from collections.abc import Mapping
from typing import Any

from msapandas.arguments import is_number, number, show, whole_number
from msapandas.backends.base import (
    ATTEMPT,
    Attempt,
    CallFailed,
    Flow,
    ModelBackend,
    Stop,
    system_of,
)
from msapandas.backends.http import replies
from msapandas.backends.http.endpoint import Endpoint
from msapandas.backends.http.failure import Failure
from msapandas.backends.http.ollama import Ollama
from msapandas.backends.http.throttle import Throttle
from msapandas.backends.http.transport import Transport, most_connections

MAX_MESSAGE = 2000
NOT_FIELDS = {
    "model": "name the models in design(models=)",
    "messages": "give the prompts to design(prompts=), and a system message as system=",
    "extra_headers": "pass them as headers=",
    "extra_body": "pass its fields as keywords, as in **extra_body",
    "extra_query": "put the query in base_url",
    "stream": "answers are read whole",
    "n": "only one answer to a call is kept; ask for more with design(reps=)",
}


class ChatCompletions(ModelBackend):
    def __init__(
        self,
        endpoint: Endpoint,
        system: str | None,
        fields: dict[str, Any],
        timeout: float,
    ) -> None:
        if not is_number(timeout) or timeout <= 0:
            raise ValueError(
                f"timeout={show(timeout)} won't work: give a number of seconds above 0."
            )
        if not isinstance(system, str | None):
            raise TypeError(f"system={show(system)} won't work: give text, or None.")
        self._endpoint, self._system, self._timeout = endpoint, system or None, timeout
        self._fields = _checked(fields)
        self._request_meta = _request_meta(self._fields) | {"timeout_s": timeout}
        self._transport = Transport(endpoint, timeout)
        self._throttles: dict[str, Throttle] = {}
        self._ollama = Ollama(endpoint)

    def __repr__(self) -> str:
        return f"backend_openai_compatible({self._endpoint.secrets.from_reply(self._endpoint.shown)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return ChatCompletions, (
            self._endpoint,
            self._system,
            self._fields,
            self._timeout,
        )

    def settings(self, model_id: str) -> dict[str, Any]:
        return {
            **self._fields,
            "deployment": self._endpoint.deployment,
            "system": self._system,
        }

    def prepare(self, models: Mapping[str, str]) -> Mapping[str, Flow]:
        self._ollama.run_starts()
        most = most_connections() // len(models)
        throttles = {
            model: Throttle(self._timeout, self._ollama, most)
            for model in models.values()
        }
        self._throttles.update(throttles)
        return {model_id: throttles[model] for model_id, model in models.items()}

    def __call__(
        self, prompt: str, model: str, row: Mapping[str, Any]
    ) -> dict[str, Any]:
        messages = [{"role": "user", "content": prompt}]
        if system := system_of(row) or self._system:
            messages.insert(0, {"role": "system", "content": system})
        body = json.dumps(
            {"model": model, "messages": messages, **self._fields}
        ).encode()
        throttle = self._throttles.get(model) or self._throttles.setdefault(
            model, Throttle(self._timeout, self._ollama)
        )
        secrets = self._endpoint.secrets
        attempt = ATTEMPT.get(None) or Attempt(Stop())  # A call outside a run has none.
        try:
            text, meta = throttle.call(lambda: self._send(body), attempt)
            return {
                "text": secrets.from_reply(text),
                "meta": secrets.from_reply(meta) | self._request_meta,
            }
        except Failure as failed:
            message = secrets.from_error(failed.message)[:MAX_MESSAGE] + self._advice(
                failed, model
            )
            meta = secrets.from_reply(failed.meta) | self._request_meta
        raise CallFailed(
            message, meta
        )  # Out here, it has no link to the failure, which may hold a key.

    def _send(self, body: bytes) -> tuple[str | None, dict[str, Any]]:
        meta: dict[str, Any] = {}
        try:
            text, meta = replies.read(*self._transport.post(body))
        finally:
            self._ollama.saw(meta.get("system_fingerprint"))
        return text, meta

    def _advice(self, failed: Failure, model: str) -> str:
        if failed.status in (401, 403) and not self._endpoint.has_key:
            advice = (
                "No key was sent: pass api_key=. OPENAI_API_KEY goes only to OpenAI, the host in "
                "OPENAI_BASE_URL or this machine"
            )
        elif failed.status == 401:
            advice = "Check the key in api_key= or OPENAI_API_KEY"
        elif failed.status == 402:
            advice = "The account is out of credit; waiting won't help"
        elif (
            failed.status in (400, 422)
            and "temperature" in failed.message
            and "temperature" in self._fields
        ):
            advice = "Pass temperature=None to leave it out"
        elif failed.status == 404:
            advice = f"Check the model name {model!r}, and base_url, which usually ends in /v1"
        elif failed.status and failed.status < 400 and "usage" not in failed.meta:
            advice = "Check base_url, which usually ends in /v1"
        elif failed.wait_s:
            advice = f"The server asks for a wait of {math.ceil(failed.wait_s)} s"
        else:
            return ""
        return f" ({advice}.)"


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    """A copy of `fields` that is plain JSON."""
    for name, instead in NOT_FIELDS.items():
        if fields.get(name) and (name, fields[name]) != ("n", 1):
            raise ValueError(f"{name}= won't work here: {instead}.")
    if "temperature" in fields:
        number("temperature", fields["temperature"])
    if "max_tokens" in fields:
        whole_number(
            "max_tokens", fields["max_tokens"], least=-1
        )  # Local servers take -1 for no limit.
    copied = {}
    for name, value in fields.items():
        try:
            copied[name] = json.loads(
                json.dumps(value, allow_nan=False, default=lambda array: array.tolist())
            )
        except (AttributeError, TypeError, ValueError):
            raise TypeError(
                f"{name}={show(value)} can't be sent: give a value that JSON can hold."
            ) from None
    return copied


def _request_meta(fields: dict[str, Any]) -> dict[str, Any]:
    provider = fields["provider"] if isinstance(fields.get("provider"), dict) else {}
    meta = {
        "provider_order": provider.get("order"),
        **{name: provider.get(name) for name in ("quantizations", "allow_fallbacks")},
        **{
            name: fields.get(name)
            for name in ("seed", "temperature", "reasoning_effort")
        },
    }
    return {name: value for name, value in meta.items() if value is not None}
