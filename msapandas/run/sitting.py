"""The part of a run that spends money, and keeps what it bought however it ends."""

import sys
from contextlib import ExitStack

from msapandas.errors import RunStopped, StoreFailed
from msapandas.run.closing import closing_line
from msapandas.run.dispatch.batches.jobs import JobFile
from msapandas.run.dispatch.live import LiveCalls
from msapandas.run.dispatch.signals import Signals
from msapandas.run.filling import fill_frame, reparse_held
from msapandas.run.money.budget import BudgetSpent
from msapandas.run.money.forecast import cost_of_the_rest
from msapandas.run.progress import Progress, say
from msapandas.run.recorder import Recorder
from msapandas.run.rescue import rescue_frame
from msapandas.run.work import Work
from msapandas.schema.tables import keep
from msapandas.stores import Store
from msapandas.values import Parsers


class Sitting:
    def __init__(
        self, work: Work, parsers: Parsers, store: Store | None, jobs: JobFile | None
    ) -> None:
        self._work = work
        self._parsers = parsers
        self._store = store
        self._jobs = jobs
        self._live = LiveCalls(work)
        self._batches = None
        if jobs:
            work.budget.hold(sum(job.reserved for job in jobs.running()))
        if jobs and work.options.batch:
            # It imports requests, which `import msapandas` should not wait for.
            from msapandas.run.dispatch.batches.loop import BatchCalls

            self._batches = BatchCalls(work, jobs)

    def run(self) -> None:
        options = self._work.options
        with Signals(self._work.stop, lambda: self._live.in_flight) as signals:
            recorder = Recorder(self._store, options.max_consecutive_errors)
            try:
                self._make_and_keep(recorder, signals)
                signals.raise_if_seen()
            except BaseException as error:
                if options.store is None or isinstance(error, StoreFailed):
                    self._rescue(error)
                raise

    def _make_and_keep(self, recorder: Recorder, signals: Signals) -> None:
        work = self._work
        total = work.plan.wanted.sum() if self._batches else len(work.plan.pending)
        progress = Progress(int(total), work.options.verbose)
        try:
            # These steps come last first, and each comes even if one before it fails.
            with ExitStack() as ending:
                ending.callback(self._fill, recorder, progress)
                ending.callback(recorder.close)
                ending.callback(signals.hold)
                self._make_calls(recorder, progress)
        except BudgetSpent as spent:
            rest = cost_of_the_rest(work.plan.frame, work.backends, work.options)
            raise RunStopped(
                f"{spent} {rest} Every answer so far is kept. To go on, raise budget= "
                "and run again with resume=True."
            ) from None

    def _make_calls(self, recorder: Recorder, progress: Progress) -> None:
        plan = self._work.plan
        if self._store and self._work.options.resume:
            recorder.adopt(keep(plan.calls, plan.only_in_frame))
        if self._batches:
            self._batches.make(recorder, progress)
        else:
            self._live.make(plan.pending, recorder, progress)

    def _fill(self, recorder: Recorder, progress: Progress) -> None:
        work = self._work
        made = recorder.hand_over()
        fill_frame(work.plan, made)
        progress.update(len(made.places), work.budget.spent_now)
        progress.close()
        if work.options.reparse:
            reparse_held(work.plan, made.places, self._parsers)
        if work.options.verbose:
            in_jobs = (
                sum(len(job.calls) for job in self._jobs.running()) if self._jobs else 0
            )
            line = closing_line(
                work.plan, len(made.places), work.budget.spent_now, in_jobs
            )
            say(line, sys.stdout)

    def _rescue(self, error: BaseException) -> None:
        if note := rescue_frame(self._work.plan.frame):
            error.add_note(note)
            say(note, sys.stderr)  # After SIGTERM there is no traceback to show it.
