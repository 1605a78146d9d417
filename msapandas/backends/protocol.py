"""What every backend does: build a request, send it, and read the reply."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from msapandas.backends.failures import Failure
from msapandas.backends.limits.limiter import Hold
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request, Size, size_of
from msapandas.backends.stop import Stop
from msapandas.schema.meta.usage import Usage
from msapandas.schema.text import safe_str

# The public contract. Built-in backends keep it too, so that users can wrap them.
type Ask = Callable[[str, str, Mapping[str, Any]], Any]

LONG_ANSWER = 4096  # Tokens. It stands in for the token limit where there is none.


class Flow(Protocol):
    """How many calls a server should have in flight for one model."""

    @property
    def width(self) -> int: ...

    @property
    def held_back(self) -> bool:
        """Whether the server limits this model, so that others need not wait."""

    @property
    def limit(self) -> str | None:
        """The rate limit that it has met. Models with the same one may share it."""

    @property
    def machine(self) -> str | None:
        """The server's address, if it should have calls for one model at a time."""

    def hold(self) -> Hold | None:
        """The limit that makes its calls wait just now."""


class CallFailed(Exception):
    """A built-in backend, called as a function, got no answer."""

    reply: Reply


class Row(dict[str, Any]):
    """The `row` that a user's function gets.

    If the function passes it on to a built-in backend, that backend's waits end with
    the run, and do not count as latency.
    """

    stop: Stop
    waited_s = 0.0


class Backend(ABC):
    # Whether the answers are the mock's. None if only a reply can tell.
    simulated: bool | None = False

    @abstractmethod
    def build(self, request: Request) -> Any:
        """What `send` takes. It is built once, however many attempts follow."""

    @abstractmethod
    def send(self, payload: Any) -> Any:
        """Make one attempt. Gives what `read` takes, or raises."""

    @abstractmethod
    def read(self, received: Any) -> Reply: ...

    def read_error(self, error: Exception) -> Reply:
        """The reply for an exception from `send` or `read`."""
        return Reply(failure=Failure(safe_str(error), kind=type(error).__name__))

    def settings(self, request: Request) -> dict[str, Any] | None:
        """The backend's own settings, from `settings.as_record`. None if unknown."""
        return None

    def check(self, requests: list[Request]) -> None:  # noqa: B027
        """Raise if calls like these, one of each model and setting, can't be made."""

    def flows(self, models: Mapping[str, str]) -> Mapping[str, Flow]:
        """Start a run of `models`, id to name. Gives the flow of each that has one."""
        return {}

    def size(self, request: Request) -> Size:
        return size_of(request.messages(None), request.fields({}))

    def cost(self, request: Request, usage: Usage, *, batch: bool) -> float | None:
        """Dollars for a call that uses this much, or None if the price is unknown."""
        return None

    def ceiling(self, request: Request, *, batch: bool) -> float | None:
        """The most that one attempt can cost, or None if the price is unknown."""
        size = self.size(request)
        most = Usage(size.input_bytes, size.token_limit or LONG_ANSWER)
        return self.cost(request, most, batch=batch)

    def ask(self, request: Request, stop: Stop) -> Reply:
        """Make the call. Only an interrupt or `Cancelled` is raised."""
        return self.attempt(self.build(request))

    def attempt(self, payload: Any) -> Reply:
        started = time.perf_counter()
        try:
            reply = self.read(self.send(payload))
        except Exception as error:
            reply = self.read_error(error)
        reply.latency_s = time.perf_counter() - started
        return reply

    def __call__(
        self, prompt: str, model: str, row: Mapping[str, Any]
    ) -> dict[str, Any]:
        request = Request.from_row(prompt, model, row or {})
        self.check([request])
        started = time.perf_counter()
        reply = self.ask(request, row.stop if isinstance(row, Row) else Stop())
        if isinstance(row, Row):
            row.waited_s += time.perf_counter() - started - (reply.latency_s or 0)
        if reply.failure:
            error = CallFailed(reply.failure.message)
            error.reply = reply
            raise error
        return {"text": reply.text, "meta": reply.meta}
