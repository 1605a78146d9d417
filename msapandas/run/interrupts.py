"""Ctrl-C, or Jupyter's stop button: the first stops the run gently, the second at once."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from msapandas.backends.base import Stop


class Interrupts:
    """Raises KeyboardInterrupt on leaving, if there was one."""

    def __init__(self, stop: Stop, in_flight: Callable[[], int]) -> None:
        self._stop, self._in_flight = stop, in_flight
        self._process = os.getpid()
        self._previous: Any = None
        self._seen = self._holding = False

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread() and callable(
            signal.getsignal(signal.SIGINT)
        ):
            self._previous = signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._previous:
            signal.signal(signal.SIGINT, self._previous)
        if self._seen and kind is None:
            raise KeyboardInterrupt

    def hold(self) -> None:
        """From here on nothing is cut short: the answers are being put away."""
        self._holding = True

    def _handle(self, *_: object) -> None:
        if (
            os.getpid() != self._process
        ):  # A pool's worker, forked during the run, should finish its call.
            return
        seen, self._seen, self._stop.requested = self._seen, True, True
        if self._holding:
            return
        if seen:
            self._holding = self._stop.urgent = True
            raise KeyboardInterrupt
        with suppress(
            RuntimeError
        ):  # The interrupt may have come in the middle of a print.
            print(
                f"\nInterrupted: waiting for the calls in flight ({self._in_flight()}), to keep them. "
                "Interrupt again to leave at once.",
                file=sys.stderr,
                flush=True,
            )
