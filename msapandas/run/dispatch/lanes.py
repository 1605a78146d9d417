"""Lanes of pending calls, each with its own number in flight, and which goes next."""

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
    limit = None
    machine = None

    def hold(self) -> None:
        return None


SERIAL = FixedFlow(1)


class Turn(NamedTuple):
    """Where a call comes in the design's order."""

    block: int
    position: int


class Lane:
    def __init__(self, calls: Iterator[Call], count: int, flow: Flow) -> None:
        self._calls = calls
        self.unstarted = count
        self.flow = flow
        self.next = next(calls, None)
        self.in_flight = 0
        self.in_callers_thread = flow == SERIAL

    def take(self) -> Call:
        call = self.next
        assert call is not None
        self.next = next(self._calls, None)
        self.unstarted -= 1
        self.in_flight += 1
        return call

    def turn(self) -> Turn:
        assert self.next is not None
        row = self.next.request.row
        return Turn(row["block"], row["position"])


def next_lane(lanes: list[Lane]) -> Lane | None:
    """The one whose call comes next. Within a block, it may pass those held back."""
    in_order = [lane for lane in lanes if lane.next]
    if len(in_order) > 1:
        in_order.sort(key=Lane.turn)
    passed: list[Lane] = []
    for lane in in_order:
        if passed and lane.turn().block > passed[0].turn().block:
            break
        if lane.flow.machine and _machine_is_busy(lane, lanes):
            break
        if lane.in_flight < lane.flow.width and not _is_ahead(lane, passed):
            return lane
        if not lane.flow.held_back:
            break
        passed.append(lane)
    return None


def _machine_is_busy(lane: Lane, lanes: list[Lane]) -> bool:
    busy = [other for other in lanes if other is not lane and other.in_flight]
    return any(other.flow.machine == lane.flow.machine for other in busy)


def _is_ahead(lane: Lane, others: list[Lane]) -> bool:
    """Of one that may share its limit, and from which it would then take."""
    return bool(others and lane.flow.limit) and any(
        other.flow.limit == lane.flow.limit and other.unstarted > lane.unstarted
        for other in others
    )


def start_flows(work: Work) -> dict[str, Flow]:
    """By model_id, for the models whose backend finds its own level."""
    flows: dict[str, Flow] = {}
    for backend, model_ids in models_by_backend(work.backends).items():
        flows |= backend.flows({name: work.plan.models[name] for name in model_ids})
    return flows


def make_lanes(work: Work, places: Ints, flows: dict[str, Flow]) -> list[Lane]:
    """One for each model that finds its own level, and one for all the rest."""
    width = _fixed_width(work.options)
    models_in: dict[Flow, list[str]] = {}
    for model_id in work.backends:
        flow = FixedFlow(width) if width else flows.get(model_id, SERIAL)
        models_in.setdefault(flow, []).append(model_id)

    models = work.plan.calls["model_id"].take(places)
    lanes = []
    for flow, names in models_in.items():
        own = places[where(models.isin(names))]
        lanes.append(Lane(calls_at(work.plan, own), len(own), flow))
    return lanes


def _fixed_width(options: Options) -> int | None:
    if options.rests_between_calls:
        return 1
    if options.executor and options.concurrency is None:
        return min(capacity(options.executor), MAX_CONCURRENCY)
    return options.concurrency
