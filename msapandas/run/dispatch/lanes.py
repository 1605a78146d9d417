"""Sorting the pending calls into lanes, each with its own number of calls in flight."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msapandas.backends.protocol import Flow
from msapandas.run.calls import Call, calls_at
from msapandas.run.dispatch.executors import capacity
from msapandas.run.models import models_by_backend
from msapandas.run.options import MAX_CONCURRENCY, Options
from msapandas.run.work import Work
from msapandas.schema.groups import Ints
from msapandas.schema.tables import where


@dataclass(frozen=True)
class FixedFlow:
    width: int
    held_back = True  # Calls made one at a time must not slow a server's lane.
    machine = None


SERIAL = FixedFlow(1)


class Turn(NamedTuple):
    """Where a call comes in the design's order."""

    block: int
    position: int


class Lane:
    def __init__(self, calls: Iterator[Call], flow: Flow) -> None:
        self._calls = calls
        self.flow = flow
        self.next = next(calls, None)
        self.in_flight = 0
        self.in_callers_thread = flow == SERIAL

    def take(self) -> Call:
        call = self.next
        assert call is not None
        self.next = next(self._calls, None)
        self.in_flight += 1
        return call

    def turn(self) -> Turn:
        assert self.next is not None
        row = self.next.request.row
        return Turn(row["block"], row["position"])


def make_lanes(work: Work, places: Ints) -> list[Lane]:
    """One for each model that finds its own level, and one for all the rest."""
    flows: dict[str, Flow] = {}
    for backend, model_ids in models_by_backend(work.backends).items():
        flows |= backend.flows({name: work.plan.models[name] for name in model_ids})
    width = _fixed_width(work.options)
    models_in: dict[Flow, list[str]] = {}
    for model_id in work.backends:
        flow = FixedFlow(width) if width else flows.get(model_id, SERIAL)
        models_in.setdefault(flow, []).append(model_id)

    models = work.plan.calls["model_id"].take(places)
    return [
        Lane(calls_at(work.plan, places[where(models.isin(names))]), flow)
        for flow, names in models_in.items()
    ]


def _fixed_width(options: Options) -> int | None:
    if options.rests_between_calls:
        return 1
    if options.executor and options.concurrency is None:
        return min(capacity(options.executor), MAX_CONCURRENCY)
    return options.concurrency
