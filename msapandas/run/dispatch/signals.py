"""Ctrl-C or Jupyter's stop button: the first stops a run gently, the second at once.

SIGTERM and SIGHUP stop it gently too, and then end the process as they would have.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, Self

from msapandas.backends.stop import Stop
from msapandas.run.progress import say

FATAL = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class Signals:
    def __init__(self, stop: Stop, in_flight: Callable[[], int]) -> None:
        self._stop = stop
        self._in_flight = in_flight
        self._process = os.getpid()
        self._previous: dict[int, Any] = {}
        self._seen = False
        self._fatal: int | None = None
        self._holding = False

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            numbers = [
                number for number in FATAL if signal.getsignal(number) == signal.SIG_DFL
            ]
            if callable(signal.getsignal(signal.SIGINT)):
                numbers.append(signal.SIGINT)
            self._previous = {
                number: signal.signal(number, self._handle) for number in numbers
            }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)
        if self._fatal:
            signal.raise_signal(self._fatal)

    def hold(self) -> None:
        """From here on nothing is cut short: the answers are being put away."""
        self._holding = True

    def raise_if_seen(self) -> None:
        if self._seen:
            raise KeyboardInterrupt

    def _handle(self, number: int, _: object) -> None:
        if os.getpid() != self._process:
            self._handle_in_worker(number)
            return
        is_first = not self._seen
        self._seen = self._stop.requested = True
        if number in FATAL:
            self._fatal = number
        if self._holding:
            return
        if is_first and not self._in_flight():
            say("\nInterrupted: putting the answers away.", sys.stderr)
        elif is_first:
            say(
                "\nInterrupted: waiting for the calls in flight "
                f"({self._in_flight()}), to keep them. Interrupt again to leave at "
                "once.",
                sys.stderr,
            )
        elif number not in FATAL:  # A closing terminal sends SIGHUP twice.
            self._holding = self._stop.urgent = True
            raise KeyboardInterrupt

    def _handle_in_worker(self, number: int) -> None:
        """One that was forked during the run outlasts a Ctrl-C, to finish its call."""
        if number in FATAL:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
