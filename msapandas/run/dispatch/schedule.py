"""Starting calls in order, on as many threads as the lanes have room for."""

import contextvars
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from msapandas.backends.stop import POLL_S, Cancelled, Stop
from msapandas.run.calls import Call
from msapandas.run.dispatch.lanes import Lane, next_lane
from msapandas.run.options import Options


class Started(NamedTuple):
    lane: Lane
    call: Call
    at: datetime


class Schedule:
    """A worker that finishes a call takes the next itself, so nothing is queued."""

    def __init__(
        self,
        lanes: list[Lane],
        make: Callable[[Call, datetime], None],
        stop: Stop,
        options: Options,
    ) -> None:
        self._lanes = [lane for lane in lanes if lane.next]
        self._open = self._lanes  # Those with calls left.
        self._make = make
        self._stop = stop
        self._options = options
        self._lock = threading.RLock()
        self._workers_wanted = threading.Condition(self._lock)
        self._caller_wanted = threading.Condition(self._lock)
        self._idle_workers = 0
        # Whether a worker has been woken or started, and has yet to look for a call.
        self._worker_is_coming = False
        self._not_before = 0.0
        self._failure: BaseException | None = None
        self._context = contextvars.copy_context()

    @property
    def in_flight(self) -> int:
        return sum(lane.in_flight for lane in self._lanes)

    def run(self, tick: Callable[[], None]) -> None:
        """Return once every call is made or, after a stop, none is in flight."""
        try:
            while not self._is_done():
                if started := self._call_for_this_thread():
                    self._finish(started)
                tick()
        finally:
            self._stop.requested = True
            with self._lock:
                self._workers_wanted.notify_all()
        if self._failure:
            raise self._failure

    def _is_done(self) -> bool:
        with self._lock:
            return self._starts_no_more() and not self.in_flight

    def _starts_no_more(self) -> bool:
        return self._stop.requested or not self._open

    def _call_for_this_thread(self) -> Started | None:
        """For the thread that called `run`. With none to make, it waits a moment."""
        with self._lock:
            started = self._start(in_callers_thread=True)
            if not started and not self._is_done():
                rest = self._not_before - time.monotonic()
                self._caller_wanted.wait(rest if 0 < rest < POLL_S else POLL_S)
            return started

    def _work(self) -> None:
        with self._lock:
            self._worker_is_coming = False
        while started := self._call_for_a_worker():
            self._finish(started)

    def _call_for_a_worker(self) -> Started | None:
        """Waits for one. None means that there will be no more."""
        with self._lock:
            while not (started := self._start(in_callers_thread=False)):
                if self._starts_no_more():
                    self._caller_wanted.notify()
                    return None
                self._idle_workers += 1
                self._workers_wanted.wait()
                self._idle_workers -= 1
                self._worker_is_coming = False
            return started

    def _finish(self, started: Started) -> None:
        try:
            self._make(started.call, started.at)
        except Cancelled:
            pass
        except BaseException as error:
            self._fail(error)
            if started.lane.in_callers_thread and self._stop.urgent:
                raise
        finally:
            with self._lock:
                started.lane.in_flight -= 1
                if self._options.rests_between_calls:
                    self._not_before = time.monotonic() + self._options.delay

    def _start(self, *, in_callers_thread: bool) -> Started | None:
        """The next call, if this kind of thread may start it.

        Also wakes or starts a thread for the call that is next after that.
        """
        started = None
        lane = self._ready_lane()
        if lane and lane.in_callers_thread == in_callers_thread:
            started = Started(lane, lane.take(), datetime.now(UTC))
            if self._options.delay:
                self._not_before = time.monotonic() + self._options.delay
                self._caller_wanted.notify()
            if not lane.next:
                self._open = [lane for lane in self._open if lane.next]
            lane = self._ready_lane()
        if lane and lane.in_callers_thread:
            self._caller_wanted.notify()
        elif lane and not self._worker_is_coming:
            self._fetch_worker()
        return started

    def _ready_lane(self) -> Lane | None:
        if self._starts_no_more() or time.monotonic() < self._not_before:
            return None
        return next_lane(self._lanes)

    def _fetch_worker(self) -> None:
        self._worker_is_coming = True
        if self._idle_workers:
            self._workers_wanted.notify()
            return
        # A daemon, so that a call that hangs can't keep the interpreter from exiting.
        worker = threading.Thread(
            target=self._context.copy().run,
            args=[self._work],
            name="msapandas-call",
            daemon=True,
        )
        try:
            worker.start()
        except RuntimeError as error:  # The system has no more threads.
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        self._stop.requested = True
