"""What a run and a built-in backend know of each other. Any `f(prompt, model, row)` is a backend too."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, Protocol, TypeAlias

from msapandas.schema.text import is_missing

Ask: TypeAlias = Callable[[str, str, Mapping[str, Any]], Any]

POLL_S = 0.05


class Flow(Protocol):
    """How many calls a server should have in flight for one model."""

    @property
    def width(self) -> int: ...

    @property
    def held_back(self) -> bool:
        """Whether the server is what limits this model, so that other models need not wait for it."""

    @property
    def machine(self) -> str | None:
        """Set if the server should have calls for only one model at a time: its address."""


class ModelBackend(ABC):
    """A backend that reaches a real model, and can say with which settings."""

    @abstractmethod
    def __call__(
        self, prompt: str, model: str, row: Mapping[str, Any]
    ) -> dict[str, Any]: ...

    @abstractmethod
    def settings(self, model_id: str) -> dict[str, Any]:
        """Everything but the prompt that shapes this model's answers, `system` included."""

    def prepare(self, models: Mapping[str, str]) -> Mapping[str, Flow]:
        """Get ready for a run of `models` (id to name). Gives each one's flow, if there is one."""
        return {}


class CallFailed(Exception):
    """A call that gave no answer. Its `meta` is kept in the error row."""

    def __init__(self, message: str, meta: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.meta = meta


class Cancelled(BaseException):
    """The run stopped while this call was waiting for its turn. The call stays pending."""


class Stop:
    """Whether a run is stopping. A plain flag, because a signal handler must take no lock."""

    requested = False
    urgent = False  # Do not wait for the calls in flight.


class Attempt:
    """The current try at a call: when it started, and whether to go on."""

    def __init__(self, stop: Stop) -> None:
        self._stop = stop
        self.started = time.perf_counter()

    def wait(self, seconds: float) -> None:
        """Sleep, then start the clock again, so that waiting is not counted as latency."""
        end = time.perf_counter() + seconds
        while not self._stop.requested:
            self.started = time.perf_counter()
            if self.started >= end:
                return
            time.sleep(min(POLL_S, end - self.started))
        raise Cancelled


ATTEMPT: ContextVar[Attempt | None] = ContextVar("msapandas_attempt")


def system_of(row: Mapping[str, Any] | None) -> str | None:
    """The row's own system message, if it has one."""
    system = row.get("system") if row is not None else None
    return None if is_missing(system) else str(system) or None
