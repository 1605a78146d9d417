"""Making each attempt at a call wait its turn, on the real clock and in any thread."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from msapandas.backends.limits.limiter import Hold, Limiter, Sent
from msapandas.backends.limits.machine import Machine
from msapandas.backends.limits.retries import Tries
from msapandas.backends.limits.width import MOST
from msapandas.backends.reply import Reply
from msapandas.backends.request import Size
from msapandas.backends.stop import POLL_S, Stop

# More would gain nothing, and would have their timestamps long before they are sent.
MOST_WAITING = 8


class Throttles:
    """A backend's throttle for each model."""

    def __init__(self, url: str, *, is_local: bool) -> None:
        self._machine = Machine(url, is_local)
        self._by_model: dict[str, Throttle] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_model": {}}  # Locks don't pickle.

    def of(self, model: str) -> "Throttle":
        if model not in self._by_model:
            self._by_model.setdefault(model, Throttle(self._machine))
        return self._by_model[model]

    def start_run(self, models: Mapping[str, str]) -> dict[str, "Throttle"]:
        self._machine.run_starts()
        names = set(models.values())
        most = _most_connections() // len(names)
        for name in names:
            self._by_model[name] = Throttle(self._machine, most)
        return {model_id: self._by_model[name] for model_id, name in models.items()}


def _most_connections() -> int:
    """Each is an open file. macOS allows only 256, and the store needs some too."""
    files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return files * 3 // 4 if files > 0 else 1024


class Throttle:
    def __init__(self, machine: Machine, most: int = MOST) -> None:
        self.limiter = Limiter(most)
        # In order of arrival. The first watches the clock, and wakes the second.
        self.waiting: deque[threading.Condition] = deque()
        self._machine = machine
        self._lock = threading.Lock()

    @property
    def width(self) -> int:
        return self.limiter.width.calls if len(self.waiting) < MOST_WAITING else 0

    @property
    def machine(self) -> str | None:
        return self._machine.address()

    @property
    def held_back(self) -> bool:
        return self.limiter.is_held_back

    @property
    def limit(self) -> str | None:
        return self.limiter.held_by

    def hold(self) -> Hold | None:
        with self._lock:
            return self.limiter.hold(time.monotonic())

    def call(
        self,
        send: Callable[[], Reply],
        measure: Callable[[], Size],
        stop: Stop,
        may_resend: bool,
    ) -> list[Reply]:
        """The replies to `send`, which is tried again for as long as that may help."""
        size = measure() if self.limiter.needs_sizes else None
        tries = Tries(may_resend)
        attempts: list[Reply] = []
        while True:
            sent = self._take_turn(size, stop)
            try:
                reply = send()
            except BaseException:
                with self._lock:
                    self.limiter.forget(sent)
                raise
            attempts.append(reply)
            self._machine.saw(reply.meta.get("system_fingerprint"))
            with self._lock:
                rest_s = self.limiter.finish(time.monotonic(), sent, reply, tries)
                self._wake_first()
            if rest_s is None:
                return attempts
            stop.sleep(rest_s)

    def _take_turn(self, size: Size | None, stop: Stop) -> Sent:
        with self._lock:
            stop.check()
            if self.waiting or self.limiter.wait_s(time.monotonic(), size):
                self._wait_in_line(size, stop)
            return self.limiter.start(time.monotonic(), size)

    def _wait_in_line(self, size: Size | None, stop: Stop) -> None:
        turn = threading.Condition(self._lock)
        self.waiting.append(turn)
        try:
            while self.waiting[0] is not turn:
                turn.wait()
            while wait_s := self.limiter.wait_s(time.monotonic(), size):
                stop.check()
                turn.wait(min(wait_s, POLL_S))
            stop.check()
        finally:
            self.waiting.remove(turn)
            self._wake_first()

    def _wake_first(self) -> None:
        if self.waiting:
            self.waiting[0].notify()
