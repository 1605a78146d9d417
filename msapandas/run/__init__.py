"""Running a design: check, plan, make the pending calls, and fill the frame however the run ends."""

from contextlib import nullcontext
from typing import Any

import pandas as pd

from msapandas.backends.base import Stop
from msapandas.errors import RunStopped
from msapandas.run.call import Caller
from msapandas.run.interrupts import Interrupts
from msapandas.run.lanes import lanes
from msapandas.run.options import Options, backend_by_model
from msapandas.run.plan import Plan
from msapandas.run.progress import Progress
from msapandas.run.record import Recorder
from msapandas.run.schedule import Schedule
from msapandas.run.stale import check_same_study
from msapandas.stores import store_at
from msapandas.values import Parsers

__all__ = ["Options", "run"]


def run(frame: pd.DataFrame, backend: Any, parsers: Parsers, options: Options) -> None:
    plan = Plan(frame, options.block)
    backends = backend_by_model(backend, plan.models)
    store = None if options.store is None else store_at(options.store)
    with store.locked() if store else nullcontext():
        plan.take_stock(store, resume=options.resume, retry_errors=options.retry_errors)
        queues = lanes(plan, backends, options)
        check_same_study(plan, backends, resaved=bool(store and store.resaved))

        stop = Stop()
        caller = Caller(backends, parsers, stop, options.executor)
        recorder = Recorder(store, options.max_consecutive_errors)
        schedule = Schedule(queues, lambda call: recorder.add(call.place, caller.make(call)), stop, options)
        try:
            with Interrupts(stop, lambda: schedule.in_flight) as interrupts:
                recorder.open(plan.only_in_frame)
                progress = Progress(len(plan.pending), options.verbose)
                try:
                    schedule.run(lambda: progress.update(len(recorder.made)))
                finally:
                    interrupts.hold()
                    try:
                        recorder.close()
                    finally:
                        progress.close(plan.fill(recorder.made))
        except RunStopped as stopped:
            stopped.frame = frame
            raise
