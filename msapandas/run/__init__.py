"""Running a design: check, plan, make the pending calls, and fill the frame."""

from contextlib import nullcontext
from typing import Any

import pandas as pd

from msapandas.backends.stop import Stop
from msapandas.errors import RunStopped
from msapandas.run.attempts import AttemptMaker
from msapandas.run.dispatch.batches.jobs import JobFile
from msapandas.run.models import assign_backends
from msapandas.run.money.budget import Budget
from msapandas.run.options import Options
from msapandas.run.resume.changes import check_same_study
from msapandas.run.resume.parser_change import check_same_parser
from msapandas.run.resume.plan import Plan
from msapandas.run.resume.retyped import check_ids
from msapandas.run.resume.templates import check_templates
from msapandas.run.rotation import check_rotated_labels
from msapandas.run.sitting import Sitting
from msapandas.run.work import Work
from msapandas.schema.tables import joined
from msapandas.stores import Store, refuse_misleading_name, store_at
from msapandas.stores.lock import is_read_only, locked
from msapandas.values import Parsers

__all__ = ["Options", "run"]


def run(frame: pd.DataFrame, backend: Any, parsers: Parsers, options: Options) -> None:
    store = None if options.store is None else store_at(options.store)
    read_only = store is not None and is_read_only(store)
    if store:
        refuse_misleading_name(store)
    with locked(store) if store and not read_only else nullcontext():
        jobs = JobFile(store) if store else None
        plan = Plan(
            frame,
            store.read_to_append() if store else joined([]),
            jobs.submitted() if jobs else joined([]),
            options,
            parsers,
        )
        if store and read_only:
            _refuse_to_write(store, plan)
            store = jobs = None
        work = _checked_work(plan, backend, parsers, options, store)
        # Nothing has been written or paid for up to here.
        try:
            Sitting(work, parsers, store, jobs).run()
        except RunStopped as stopped:
            stopped.frame = frame
            raise


def _checked_work(
    plan: Plan, backend: Any, parsers: Parsers, options: Options, store: Store | None
) -> Work:
    backends = assign_backends(backend, plan)
    check_rotated_labels(plan.frame, parsers)
    check_ids(plan, resaved=bool(store and store.resaved))
    check_same_study(plan, backends)
    renamed_templates = check_templates(plan)
    is_new_parser = check_same_parser(plan, parsers, options.reparse)
    maker = AttemptMaker(backends, parsers, renamed_templates, is_new_parser)
    budget = Budget(options.budget, plan, backends)
    return Work(plan, backends, maker, budget, options, Stop())


def _refuse_to_write(store: Store, plan: Plan) -> None:
    """A finished study loads from a read-only store."""
    if plan.wanted.any() or plan.only_in_frame.any():
        raise PermissionError(
            f"store='{store.path}' can't be written: it, or its folder, is read-only. "
            "Give another path."
        )
