"""When each attempt at one model's calls may go, and when to give up."""

import os
import random
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from msapandas.backends.failures import Failure
from msapandas.backends.limits.level import MOST, Level
from msapandas.backends.limits.machine import Machine
from msapandas.backends.limits.pace import Pace
from msapandas.backends.reply import Reply
from msapandas.backends.stop import Stop

FIRST_BACK_OFF_S, LONGEST_BACK_OFF_S = 0.2, 4.0
LONGEST_HINT_S = (
    300  # A longer one is a daily quota: better to stop, say so, and resume later.
)
NEW_OUTAGE_AFTER_S = 30


class Throttles:
    """A backend's throttle for each model."""

    def __init__(self, timeout: float, url: str, *, is_local: bool) -> None:
        self._timeout = timeout
        self._machine = Machine(url, is_local)
        self._by_model: dict[str, Throttle] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_model": {}}  # Locks don't pickle.

    def of(self, model: str) -> "Throttle":
        if model not in self._by_model:
            self._by_model.setdefault(model, Throttle(self._timeout, self._machine))
        return self._by_model[model]

    def start_run(self, models: Mapping[str, str]) -> dict[str, "Throttle"]:
        self._machine.run_starts()
        names = set(models.values())
        most = _most_connections() // len(names)
        for name in names:
            self._by_model[name] = Throttle(self._timeout, self._machine, most)
        return {model_id: self._by_model[name] for model_id, name in models.items()}


def _most_connections() -> int:
    """Each is an open file. macOS allows only 256, and the store needs some too."""
    files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return files * 3 // 4 if files > 0 else 1024


class Throttle:
    def __init__(self, timeout: float, machine: Machine, most: int = MOST) -> None:
        self._machine = machine
        self._level, self._pace = Level(timeout, most), Pace()
        self._lock = threading.Lock()
        self._turnstile = (
            threading.Lock()
        )  # One thread watches the clock; the others queue behind it.
        self._jitter = random.Random()
        self._in_flight = 0
        self._successes = 0
        self._failing_since: float | None = None
        self._last_failure = 0.0

    @property
    def width(self) -> int:
        return self._level.width

    @property
    def machine(self) -> str | None:
        return self._machine.address()

    @property
    def held_back(self) -> bool:
        return (
            self._level.queueing or self._pace.active or self._failing_since is not None
        )

    def call(
        self, send: Callable[[], Reply], stop: Stop, may_resend: bool
    ) -> list[Reply]:
        """The replies to `send`, which is tried again for as long as that may help."""
        if (
            time.monotonic() - self._last_failure > NEW_OUTAGE_AFTER_S
            and not self._in_flight
        ):
            self._failing_since = None
        attempts: list[Reply] = []
        strikes = billed = 0
        successes = self._successes
        while True:
            self._wait_turn(stop)
            attempts.append(self._send(send))
            if not (failed := attempts[-1].failure):
                return attempts
            # In an outage every call fails, so that is not held against this one.
            strikes += self._successes > successes or not failed.retry.patience_s
            successes = self._successes
            billed += failed.maybe_billed
            if billed > may_resend or not self._worth_retrying(failed, strikes):
                return attempts
            back_off = min(
                FIRST_BACK_OFF_S * 2 ** min(len(attempts) - 1, 10), LONGEST_BACK_OFF_S
            )
            stop.sleep(failed.wait_s or back_off * self._jitter.uniform(0.5, 1))

    def _wait_turn(self, stop: Stop) -> None:
        if self._pace.active:
            with self._turnstile:
                while True:
                    with self._lock:
                        wait = self._pace.take_turn(time.monotonic())
                    if not wait:
                        break
                    stop.sleep(wait)
        stop.sleep(0)

    def _send(self, send: Callable[[], Reply]) -> Reply:
        with self._lock:
            self._in_flight += 1
            load, sent = self._in_flight, time.monotonic()
            self._pace.sent(sent)
        try:
            reply = send()
        finally:
            with self._lock:
                self._in_flight -= 1
        self._machine.saw(reply.meta.get("system_fingerprint"))
        with self._lock:
            if failed := reply.failure:
                self._pace.failed(sent)
                if failed.status == 429:
                    self._pace.refused(time.monotonic(), sent, failed.wait_s or 0)
                if failed.timed_out:
                    self._level.timed_out(time.monotonic(), sent)
            else:
                self._successes += 1
                self._failing_since = None
                self._level.answered(time.monotonic(), sent, load)
        return reply

    def _worth_retrying(self, failed: Failure, strikes: int) -> bool:
        hint = failed.wait_s or 0
        if strikes >= failed.retry.attempts or hint > LONGEST_HINT_S:
            return False
        with self._lock:
            now = self._last_failure = time.monotonic()
            if failed.retry.patience_s:
                self._failing_since = self._failing_since or now
                if now - self._failing_since > failed.retry.patience_s:
                    return False
            if hint:
                self._pace.pause(now + hint)
                self._last_failure += hint
        return True
