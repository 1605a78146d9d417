"""What the HTTP backends share. Each wire format adds its body and its answer."""

import json
import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from msapandas.arguments import is_number, show
from msapandas.backends import failures
from msapandas.backends.failures import Failure
from msapandas.backends.http.endpoint import Endpoint
from msapandas.backends.http.fields import checked_fields
from msapandas.backends.http.transport import Response, Transport, TransportError
from msapandas.backends.limits.headers import read_allowances
from msapandas.backends.limits.throttle import Throttles
from msapandas.backends.prices import Prices
from msapandas.backends.refusals import decoded_object, first_object, read_refusal
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request, Size, refuse_placeholders, size_of
from msapandas.backends.service import Service
from msapandas.backends.settings import as_record

STREAMED = (
    "the server streamed its reply, though it was not asked to, and the stream is kept "
    "in meta. Pass stream=False, or turn streaming off on the server"
)


class HttpBackend(Service):
    factory: str  # The public function that makes it.

    def __init__(
        self,
        endpoint: Endpoint,
        system: str | None,
        fields: dict[str, Any],
        timeout: float,
        prices: Prices,
    ) -> None:
        if not is_number(timeout) or timeout <= 0:
            raise ValueError(
                f"timeout={show(timeout)} won't work: give a number of seconds above 0."
            )
        if not isinstance(system, str | None):
            raise TypeError(f"system={show(system)} won't work: give text, or None.")
        throttles = Throttles(endpoint.shown, is_local=endpoint.is_local)
        super().__init__(throttles, prices, endpoint.secrets)
        self.endpoint = endpoint
        self.transport = Transport(endpoint.url, endpoint.headers, timeout)
        self.system = system or None
        self.fields = checked_fields(fields)
        self._timeout = timeout
        others = {"deployment": endpoint.deployment, "system": self.system}
        self._record = as_record(self.fields | others)

    def __repr__(self) -> str:
        return f"{self.factory}({self.secrets.from_reply(self.endpoint.shown)!r})"

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]:
        """The JSON of a call, live or in a batch."""

    @abstractmethod
    def read_answer(self, reply: dict[str, Any], headers: Mapping[str, str]) -> Reply:
        """The JSON of a reply whose status is good, live or from a batch."""

    def headers(self, request: Request) -> dict[str, str]:
        """Those that a call needs beside the endpoint's."""
        return {}

    def build(self, request: Request) -> tuple[bytes, dict[str, str]]:
        return json.dumps(self.body(request)).encode(), self.headers(request)

    def send(self, payload: tuple[bytes, dict[str, str]]) -> Response:
        return self.transport.request("POST", self.endpoint.url, *payload)

    def read(self, received: Response) -> Reply:
        reply = self._read_body(*received)
        reply.limits = read_allowances(received.headers)
        return reply

    def _read_body(self, status: int, headers: Mapping[str, str], data: bytes) -> Reply:
        # A byte that is not UTF-8 becomes a surrogate, which the run keeps in meta.
        text = data.decode("utf-8-sig", "surrogateescape")
        decoded = decoded_object(text)
        if not 200 <= status < 300:
            error = decoded.get("error") if decoded else None
            return Reply(failure=read_refusal(status, headers, error, text))
        if decoded is None:
            return _not_json(status, text.strip())
        return self.read_answer(decoded, headers)

    def read_error(self, error: Exception) -> Reply:
        if isinstance(error, TransportError):
            return Reply(failure=error.failure)
        return super().read_error(error)

    def check(self, requests: list[Request]) -> None:
        for request in requests:
            refuse_placeholders(self.system, request.row)
            if request.settings:
                checked_fields(request.fields({}))

    def settings(self, request: Request) -> dict[str, Any]:
        return self._record

    def sent_fields(self, request: Request) -> dict[str, Any]:
        return request.fields(self.fields)

    def size(self, request: Request) -> Size:
        return size_of(request.messages(self.system), self.sent_fields(request))

    def provider_url(self, request: Request) -> str | None:
        return None if self.endpoint.is_local else self.endpoint.shown

    def request_facts(self, request: Request) -> dict[str, Any]:
        fields = self.sent_fields(request)
        routing = first_object(fields.get("provider"))
        facts = {
            "provider_order": routing.get("order"),
            "quantizations": routing.get("quantizations"),
            "allow_fallbacks": routing.get("allow_fallbacks"),
            "seed": fields.get("seed"),
            "temperature": fields.get("temperature"),
            "reasoning_effort": fields.get("reasoning_effort"),
            "timeout_s": self._timeout,
        }
        return {name: value for name, value in facts.items() if value is not None}

    def advice(self, request: Request, reply: Reply) -> str | None:
        assert reply.failure
        status = reply.failure.status or 0
        about_temperature = "temperature" in reply.failure.message
        if advice := self.key_advice(status):
            return advice
        if status == 413:
            return "Waiting won't help: shorten this prompt, or lower max_tokens"
        if (
            status in (400, 422)
            and about_temperature
            and "temperature" in self.sent_fields(request)
        ):
            return "Pass temperature=None to leave it out"
        if status == 404:
            return (
                f"Check the model name {request.model!r}, and base_url, which usually "
                "ends in /v1"
            )
        if 0 < status < 400 and "usage" not in reply.meta:
            return "Check base_url, which usually ends in /v1"
        if reply.failure.wait_s:
            return f"The server asks for a wait of {math.ceil(reply.failure.wait_s)} s"
        return None

    def key_advice(self, status: int | None) -> str | None:
        api = self.endpoint.api
        if status in (401, 403) and not self.endpoint.has_key:
            return (
                f"No key was sent: pass api_key=. {api.key_variable} goes only to "
                f"{api.provider}, the host in {api.url_variable} or this machine"
            )
        if status == 401:
            return f"Check the key in api_key= or {api.key_variable}"
        return None


def _not_json(status: int, text: str) -> Reply:
    if text.startswith(("data:", "event:", ":")):
        failure = Failure(f"HTTP {status}: {STREAMED}", maybe_billed=True)
        return Reply(meta={"returned": text}, failure=failure)
    if text[:1] in ("", "{"):
        message = f"HTTP {status}: the reply's JSON is incomplete: {text}"
        return Reply(failure=Failure(message, failures.ONCE, maybe_billed=True))
    message = f"HTTP {status}: the reply is not JSON: {text}"
    return Reply(failure=Failure(message, status=status))
