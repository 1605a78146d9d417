"""Running a design: check, plan, make the pending calls, and fill the frame however the run ends."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import pandas as pd

from msapandas.backends.base import Ask, Stop
from msapandas.errors import RunStopped
from msapandas.run.call import Caller
from msapandas.run.interrupts import Interrupts
from msapandas.run.lanes import lanes
from msapandas.run.options import Options, backend_by_model
from msapandas.run.plan import Plan
from msapandas.run.progress import Progress
from msapandas.run.record import Recorder
from msapandas.run.retyped import check_ids
from msapandas.run.schedule import Schedule
from msapandas.run.stale import check_same_study
from msapandas.stores import Store, store_at
from msapandas.values import Parsers

__all__ = ["Options", "run"]


def run(frame: pd.DataFrame, backend: Any, parsers: Parsers, options: Options) -> None:
    store = None if options.store is None else store_at(options.store)
    with store.locked() if store else nullcontext():
        plan = Plan(frame, store, options)
        backends = backend_by_model(backend, plan.models)
        check_ids(plan, resaved=bool(store and store.resaved))
        check_same_study(plan, backends)
        try:
            _make_calls(plan, backends, parsers, store, options)
        except RunStopped as stopped:
            stopped.frame = frame
            raise


def _make_calls(
    plan: Plan,
    backends: Mapping[str, Ask],
    parsers: Parsers,
    store: Store | None,
    options: Options,
) -> None:
    stop = Stop()
    caller = Caller(backends, parsers, stop, options.executor)
    recorder = Recorder(store, options.max_consecutive_errors)
    schedule = Schedule(
        lanes(plan, backends, options),
        lambda call, started: recorder.add(call[0], caller.make(call[1], started)),
        stop,
        options,
    )
    with Interrupts(stop, lambda: schedule.in_flight) as interrupts:
        recorder.open()
        progress = Progress(recorder.made, len(plan.pending), options.verbose)
        try:
            recorder.adopt(plan.to_store)
            schedule.run(progress.update)
        finally:
            interrupts.hold()
            try:
                recorder.close()
            finally:
                # A copy: after a second interrupt, abandoned calls may still be adding rows.
                progress.close(plan.fill(recorder.made.copy()))
