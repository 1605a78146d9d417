"""Sorting the pending calls into lanes, each with its own number of calls in flight."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from msapandas.backends.base import Ask, Flow, ModelBackend
from msapandas.run import remote
from msapandas.run.call import IDENTITY
from msapandas.run.frame import CHUNK, cells
from msapandas.run.options import MAX_CONCURRENCY, Options
from msapandas.run.plan import Plan
from msapandas.schema.columns import RESULTS
from msapandas.schema.tables import Indices, where

Call: TypeAlias = tuple[
    int, dict[str, Any]
]  # A place in the frame, and the design's row there.


@dataclass(frozen=True)
class Fixed:
    width: int
    held_back = True  # Calls made one at a time must not slow a server's lane.
    machine = None


class Lane:
    def __init__(self, calls: Iterator[Call], flow: Flow) -> None:
        self._calls, self.flow = calls, flow
        self.next = next(calls, None)
        self.in_flight = 0
        self.in_callers_thread = flow == Fixed(1)

    def take(self) -> Call:
        call, self.next = self.next, next(self._calls, None)
        assert call is not None
        self.in_flight += 1
        return call

    def order(self) -> tuple[int, int]:
        assert self.next is not None
        _, row = self.next
        return row["block"], row["position"]


def lanes(plan: Plan, backends: Mapping[str, Ask], options: Options) -> list[Lane]:
    """One for each model that finds its own level, and one for all the rest."""
    flows: dict[str, Flow] = {}
    for backend in {id(backend): backend for backend in backends.values()}.values():
        if isinstance(backend, ModelBackend):
            flows |= backend.prepare(
                {
                    name: plan.models[name]
                    for name in backends
                    if backends[name] is backend
                }
            )
    width = 1 if options.rests_between_calls else options.concurrency
    if width is None and options.executor:
        width = min(remote.capacity(options.executor), MAX_CONCURRENCY)
    groups: dict[Flow, list[str]] = {}
    for model_id in backends:
        groups.setdefault(
            Fixed(width) if width else flows.get(model_id, Fixed(1)), []
        ).append(model_id)
    model_ids = plan.calls["model_id"].take(plan.pending)
    return [
        Lane(
            _calls(
                plan,
                plan.pending[
                    where(pc.is_in(model_ids, pa.array(group, model_ids.type)))
                ],
            ),
            flow,
        )
        for flow, group in groups.items()
    ]


def _calls(plan: Plan, places: Indices) -> Iterator[Call]:
    """Rows are built as they are needed, so a million pending calls cost no more than their places."""
    columns = {
        str(name): column for name, column in plan.frame.items() if name not in RESULTS
    }
    # The ids as they are stored, whatever dtype the frame has for them.
    ids = plan.calls.select(IDENTITY).take(places).to_batches(CHUNK)

    def stored(name: str) -> Iterator[Any]:
        return chain.from_iterable(
            batch[name].to_numpy(zero_copy_only=False).tolist() for batch in ids
        )

    values = [
        stored(name) if name in IDENTITY else cells(column, places)
        for name, column in columns.items()
    ]
    rows = map(dict, map(zip, repeat(list(columns)), zip(*values, strict=True)))
    return zip(places.data, rows, strict=True)
