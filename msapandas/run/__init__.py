"""Running a design: check, plan, make the pending calls, and fill the frame."""

from contextlib import nullcontext
from typing import Any

import pandas as pd

from msapandas.errors import RunStopped
from msapandas.run.models import assign_backends
from msapandas.run.options import Options
from msapandas.run.resume.changes import check_same_study
from msapandas.run.resume.parser_change import check_same_parser
from msapandas.run.resume.plan import Plan
from msapandas.run.resume.retyped import check_ids
from msapandas.run.resume.templates import check_templates
from msapandas.run.rotation import check_rotated_labels
from msapandas.run.sitting import Sitting
from msapandas.schema.tables import joined
from msapandas.stores import refuse_misleading_name, store_at
from msapandas.stores.lock import is_read_only, locked
from msapandas.values import Parsers

__all__ = ["Options", "run"]


def run(frame: pd.DataFrame, backend: Any, parsers: Parsers, options: Options) -> None:
    store = None if options.store is None else store_at(options.store)
    read_only = store is not None and is_read_only(store)
    if store:
        refuse_misleading_name(store)
    with locked(store) if store and not read_only else nullcontext():
        plan = Plan(frame, store.read_to_append() if store else joined([]), options)
        if store and read_only and (len(plan.pending) or plan.only_in_frame.any()):
            raise PermissionError(
                f"store='{store.path}' can't be written: it, or its folder, is "
                "read-only. Give another path."
            )
        backends = assign_backends(backend, plan)
        check_rotated_labels(frame, parsers)
        check_ids(plan, resaved=bool(store and store.resaved))
        check_same_study(plan, backends)
        templates = check_templates(plan)
        is_new_parser = check_same_parser(plan, parsers, options.reparse)
        sitting = Sitting(plan, backends, parsers, templates, is_new_parser, options)
        # Nothing has been written or paid for up to here.
        try:
            sitting.run(None if read_only else store)
        except RunStopped as stopped:
            stopped.frame = frame
            raise
