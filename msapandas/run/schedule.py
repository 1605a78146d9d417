"""Starting calls in order, on as many threads as the lanes have room for."""

import contextvars
import threading
import time
from collections.abc import Callable

from msapandas.backends.base import POLL_S, Cancelled, Stop
from msapandas.run.lanes import Call, Lane
from msapandas.run.options import Options


class Schedule:
    """A worker that finishes a call takes the next itself, so nothing is queued or handed over."""

    def __init__(
        self,
        lanes: list[Lane],
        make: Callable[[Call, float], None],
        stop: Stop,
        options: Options,
    ) -> None:
        self._lanes = self._open = [lane for lane in lanes if lane.next]
        self._make, self._stop, self._options = make, stop, options
        self._lock = threading.RLock()
        self._workers_wanted = threading.Condition(self._lock)
        self._caller_wanted = threading.Condition(self._lock)
        self._idle = 0
        self._summoned = (
            False  # A worker has been woken or started, and has yet to look for a call.
        )
        self._not_before = 0.0
        self._failure: BaseException | None = None
        self._context = contextvars.copy_context()

    @property
    def in_flight(self) -> int:
        return sum(lane.in_flight for lane in self._lanes)

    def run(self, tick: Callable[[], None]) -> None:
        """Return once every call is made or, after a stop, once those in flight have ended."""
        try:
            while True:
                with self._lock:
                    taken = self._take(in_callers_thread=True)
                    if not taken:
                        if self._over() and not self.in_flight:
                            break
                        rest = self._not_before - time.monotonic()
                        self._caller_wanted.wait(rest if 0 < rest < POLL_S else POLL_S)
                if taken:
                    self._do(*taken)
                tick()
        finally:
            self._stop.requested = True
            with self._lock:
                self._workers_wanted.notify_all()
        if self._failure:
            raise self._failure

    def _work(self) -> None:
        fresh = True
        while True:
            with self._lock:
                self._summoned = self._summoned and not fresh
                while not (taken := self._take(in_callers_thread=False)):
                    if self._over():
                        self._caller_wanted.notify()
                        return
                    self._idle += 1
                    self._workers_wanted.wait()
                    self._idle -= 1
                    self._summoned = False
            fresh = False
            self._do(*taken)

    def _do(self, lane: Lane, call: Call, started: float) -> None:
        try:
            self._make(call, started)
        except Cancelled:
            pass
        except BaseException as error:
            self._fail(error)
            if lane.in_callers_thread and self._stop.urgent:
                raise
        finally:
            with self._lock:
                lane.in_flight -= 1
                if self._options.delay and self._options.rests_between_calls:
                    self._not_before = time.monotonic() + self._options.delay

    def _over(self) -> bool:
        return self._stop.requested or not self._open

    def _take(self, *, in_callers_thread: bool) -> tuple[Lane, Call, float] | None:
        """The next call, if this kind of thread may start it. Fetches a thread for the one after."""
        lane, taken = self._ready(), None
        if lane and lane.in_callers_thread == in_callers_thread:
            taken = lane, lane.take(), time.time()
            if self._options.delay:
                self._not_before = time.monotonic() + self._options.delay
                self._caller_wanted.notify()
            if not lane.next:
                self._open = [lane for lane in self._open if lane.next]
            lane = (
                self._ready() if len(self._lanes) > 1 or not in_callers_thread else None
            )
        if lane and lane.in_callers_thread:
            self._caller_wanted.notify()
        elif lane and not self._summoned:
            self._summon()
        return taken

    def _ready(self) -> Lane | None:
        """The lane whose call comes next. It may pass lanes that are held back, within a block."""
        if self._over() or (self._not_before and time.monotonic() < self._not_before):
            return None
        waiting = (
            self._open if len(self._open) == 1 else sorted(self._open, key=Lane.order)
        )
        for lane in waiting:
            if lane is not waiting[0] and lane.order()[0] > waiting[0].order()[0]:
                break
            if lane.flow.machine and self._machine_is_busy(lane):
                break
            if lane.in_flight < lane.flow.width:
                return lane
            if not lane.flow.held_back:
                break
        return None

    def _machine_is_busy(self, lane: Lane) -> bool:
        others = (
            other for other in self._lanes if other is not lane and other.in_flight
        )
        return any(other.flow.machine == lane.flow.machine for other in others)

    def _summon(self) -> None:
        self._summoned = True
        if self._idle:
            self._workers_wanted.notify()
            return
        # A daemon, so that a call that hangs can't keep the interpreter from exiting.
        work = self._context.copy().run
        try:
            threading.Thread(
                target=work, args=[self._work], name="msapandas-call", daemon=True
            ).start()
        except RuntimeError as error:  # The system has no more threads.
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        self._stop.requested = True
