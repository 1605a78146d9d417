"""The part of a run that spends money, and keeps what it bought however it ends."""

import sys
from contextlib import ExitStack

from msapandas.backends.stop import Stop
from msapandas.errors import RunStopped, StoreFailed
from msapandas.run.attempts import AttemptMaker
from msapandas.run.closing import closing_line
from msapandas.run.dispatch.live import LiveCalls
from msapandas.run.dispatch.signals import Signals
from msapandas.run.filling import fill_frame, reparse_held
from msapandas.run.models import Backends
from msapandas.run.money.budget import Budget, BudgetSpent
from msapandas.run.money.forecast import cost_of_the_rest
from msapandas.run.options import Options
from msapandas.run.progress import Progress, say
from msapandas.run.recorder import Recorder
from msapandas.run.rescue import rescue_frame
from msapandas.run.resume.plan import Plan
from msapandas.run.resume.templates import Renamed
from msapandas.run.work import Work
from msapandas.schema.tables import keep
from msapandas.stores import Store
from msapandas.values import Parsers


class Sitting:
    def __init__(
        self,
        plan: Plan,
        backends: Backends,
        parsers: Parsers,
        templates: Renamed,
        is_new_parser: bool,
        options: Options,
    ) -> None:
        self._parsers = parsers
        self._work = Work(
            plan,
            backends,
            AttemptMaker(backends, parsers, templates, is_new_parser),
            Budget(options.budget, plan, backends),
            options,
            Stop(),
        )

    def run(self, store: Store | None) -> None:
        work = self._work
        live = LiveCalls(work)
        with Signals(work.stop, lambda: live.in_flight) as signals:
            recorder = Recorder(store, work.options.max_consecutive_errors)
            try:
                self._make_calls(live, recorder, signals, store)
                signals.raise_if_seen()
            except BaseException as error:
                if work.options.store is None or isinstance(error, StoreFailed):
                    self._rescue(error)
                raise

    def _make_calls(
        self, live: LiveCalls, recorder: Recorder, signals: Signals, store: Store | None
    ) -> None:
        work = self._work
        progress = Progress(len(work.plan.pending), work.options.verbose)
        try:
            # These steps come last first, and each comes even if one before it fails.
            with ExitStack() as ending:
                ending.callback(self._fill, recorder, progress)
                ending.callback(recorder.close)
                ending.callback(signals.hold)
                if store and work.options.resume:
                    recorder.adopt(keep(work.plan.calls, work.plan.only_in_frame))
                live.make(work.plan.pending, recorder, progress)
        except BudgetSpent as spent:
            rest = cost_of_the_rest(work.plan.frame, work.backends, work.options)
            raise RunStopped(
                f"{spent} {rest} Every answer so far is kept. To go on, raise budget= and "
                "run again with resume=True."
            ) from None

    def _fill(self, recorder: Recorder, progress: Progress) -> None:
        work = self._work
        made = recorder.hand_over()
        fill_frame(work.plan, made)
        progress.update(len(made.places), work.budget.spent_now)
        progress.close()
        if work.options.reparse:
            reparse_held(work.plan, made.places, self._parsers)
        if work.options.verbose:
            say(
                closing_line(work.plan, len(made.places), work.budget.spent_now),
                sys.stdout,
            )

    def _rescue(self, error: BaseException) -> None:
        if note := rescue_frame(self._work.plan.frame):
            error.add_note(note)
            say(note, sys.stderr)  # After SIGTERM there is no traceback to show it.
