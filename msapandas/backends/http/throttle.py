"""When each attempt at one model's calls may go, and when to give up."""

import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from msapandas.backends.base import Attempt
from msapandas.backends.http.failure import Failure
from msapandas.backends.http.level import MOST, Level
from msapandas.backends.http.ollama import Ollama
from msapandas.backends.http.pace import Pace

T = TypeVar("T")

FIRST_BACK_OFF_S, LONGEST_BACK_OFF_S = 0.2, 4.0
LONGEST_HINT_S = (
    300  # A longer one is a daily quota: better to stop, say so, and resume later.
)
NEW_OUTAGE_AFTER_S = 30


class Throttle:
    def __init__(self, timeout: float, ollama: Ollama, most: int = MOST) -> None:
        self._ollama = ollama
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
        return self._ollama.address()

    @property
    def held_back(self) -> bool:
        return (
            self._level.queueing or self._pace.active or self._failing_since is not None
        )

    def call(self, send: Callable[[], T], attempt: Attempt) -> T:
        """The result of `send`, which is tried again for as long as that may help."""
        if (
            time.monotonic() - self._last_failure > NEW_OUTAGE_AFTER_S
            and not self._in_flight
        ):
            self._failing_since = None
        failures = strikes = 0
        successes = self._successes
        while True:
            self._wait_turn(attempt)
            try:
                return self._send(send)
            except Failure as failed:
                failures += 1
                # In an outage every call fails, so that is not held against this one.
                strikes += self._successes > successes or not failed.retry.patience_s
                successes = self._successes
                if not self._worth_retrying(failed, strikes):
                    raise
                back_off = min(
                    FIRST_BACK_OFF_S * 2 ** min(failures - 1, 10), LONGEST_BACK_OFF_S
                )
                wait = failed.wait_s or back_off * self._jitter.uniform(0.5, 1)
            attempt.wait(wait)

    def _wait_turn(self, attempt: Attempt) -> None:
        if self._pace.active:
            with self._turnstile:
                while True:
                    with self._lock:
                        wait = self._pace.take_turn(time.monotonic())
                    if not wait:
                        break
                    attempt.wait(wait)
        attempt.wait(0)

    def _send(self, send: Callable[[], T]) -> T:
        with self._lock:
            self._in_flight += 1
            load, sent = self._in_flight, time.monotonic()
            self._pace.sent(sent)
        try:
            result = send()
        except Failure as failed:
            with self._lock:
                self._pace.failed(sent)
                if failed.status == 429:
                    self._pace.refused(time.monotonic(), sent, failed.wait_s or 0)
                if failed.timed_out:
                    self._level.timed_out(time.monotonic(), sent)
            raise
        else:
            with self._lock:
                self._successes += 1
                self._failing_since = None
                self._level.answered(time.monotonic(), sent, load)
            return result
        finally:
            with self._lock:
                self._in_flight -= 1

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
