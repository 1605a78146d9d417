"""Making calls now, each answered on its own."""

from collections import Counter
from datetime import datetime

from msapandas.backends.protocol import Backend, Flow
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.errors import RunStopped
from msapandas.run.calls import Call
from msapandas.run.dispatch.executors import Remote
from msapandas.run.dispatch.lanes import make_lanes, start_flows
from msapandas.run.dispatch.schedule import Schedule
from msapandas.run.progress import Progress
from msapandas.run.recorder import Recorder
from msapandas.run.rescue import rescue_strays
from msapandas.run.resume.replies import ReplyCheck
from msapandas.run.work import Work
from msapandas.schema.groups import Ints
from msapandas.schema.tables import Attempt, from_attempts


class LiveCalls:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._check = ReplyCheck(work.plan, work.backends)
        self._remote = Remote(work.options.executor) if work.options.executor else None
        self._schedule: Schedule | None = None
        self._strays: list[Attempt] = []  # Replies that belong to another study.
        self._flows: dict[str, Flow] = {}
        self._unfinished: Counter[Flow | None] = Counter()  # To tell the time left.

    @property
    def in_flight(self) -> int:
        return self._schedule.in_flight if self._schedule else 0

    def make(self, places: Ints, recorder: Recorder, progress: Progress) -> None:
        work = self._work
        self._flows = start_flows(work)
        counts = work.plan.calls["model_id"].take(places).value_counts()
        for model_id, count in counts.items():
            self._unfinished[self._flows.get(str(model_id))] += count
        self._schedule = Schedule(
            make_lanes(work, places, self._flows),
            lambda call, started: self._make_one(call, started, recorder),
            work.stop,
            work.options,
        )
        try:
            self._schedule.run(lambda: self._show(progress, len(recorder)))
        except BaseException as error:
            if self._strays and (note := rescue_strays(from_attempts(self._strays))):
                error.add_note(note)
            raise

    def _show(self, progress: Progress, done: int) -> None:
        """With the limit that will take the longest, if one holds the run back."""
        status, seconds = "", 0.0
        for flow, calls in self._unfinished.items():
            hold = flow.hold() if flow and calls else None
            if hold and calls / hold.calls_per_s >= seconds:
                status, seconds = f"held back by {hold.name}", calls / hold.calls_per_s
        progress.update(done, self._work.budget.spent_now, status, seconds)

    def _make_one(self, call: Call, started: datetime, recorder: Recorder) -> None:
        work, request = self._work, call.request
        model_id = request.row["model_id"]
        reserved = work.budget.reserve(request, work.stop)
        reply = None
        try:
            reply = self._ask(work.backends[model_id], request)
        finally:
            work.budget.settle(request, reserved, reply)
        if reply.failure and reply.failure.exhausted:
            raise RunStopped(
                f"Stopped: {reply.failure.exhausted}. Model {model_id!r} got:\n"
                f"{reply.failure.message}\n"
                "Every answer so far is kept, and the calls not made are pending. Once "
                "the provider takes calls again, run again with resume=True."
            )
        self._unfinished[self._flows.get(model_id)] -= 1
        problem = self._check.problem(model_id, reply)
        attempt = work.maker.make(request, reply, started)
        if problem:
            self._strays.append(attempt)
            raise problem
        recorder.add(call.place, attempt)
        work.budget.check_priced(request, reply)

    def _ask(self, backend: Backend, request: Request) -> Reply:
        if self._remote:
            return self._remote.ask(backend, request, self._work.stop)
        return backend.ask(request, self._work.stop)
