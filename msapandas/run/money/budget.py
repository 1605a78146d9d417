"""Counting what a run spends, and starting no call that could pass the cap."""

import math
import threading

import numpy as np

from msapandas.backends.function import Function
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.backends.stop import POLL_S, Stop
from msapandas.errors import RunStopped
from msapandas.run.calls import calls_at
from msapandas.run.models import Backends
from msapandas.run.money.earlier import HOW_TO_PRICE, Priced, earlier_spending
from msapandas.run.resume.plan import Plan
from msapandas.schema.groups import first_places, group_codes
from msapandas.schema.meta import fields
from msapandas.schema.meta.usage import read_usage


class BudgetSpent(Exception):
    """The run adds what the rest would cost, and raises it as RunStopped."""


class Budget:
    """With no cap, it only counts."""

    def __init__(self, cap: float | None, plan: Plan, backends: Backends) -> None:
        self.spent_now: float | None = None  # In this run. None while no cost is known.
        self._cap = cap
        self._backends = backends
        self._changed = threading.Condition()
        self._earlier = 0.0
        self._unconfirmed = 0.0  # The most that lost replies may have cost.
        self._reserved = 0.0
        self._in_flight = 0
        # By model, for a built-in backend: the highest cost seen, as a multiple of that
        # call's ceiling. A server may charge more than the price that we know.
        self._overruns: dict[str, float] = {}
        self._dearest: dict[str, float] = {}  # By model, for a function: in dollars.
        if cap is not None:
            earlier = earlier_spending(plan, _priced_models(plan, backends))
            self._earlier, self._unconfirmed, self._dearest = earlier

    @property
    def room(self) -> float:
        if self._cap is None:
            return math.inf
        return self._cap - self._spent - self._unconfirmed - self._reserved

    @property
    def _spent(self) -> float:
        return self._earlier + (self.spent_now or 0)

    def most_for(self, request: Request, *, batch: bool = False) -> float | None:
        """What to set aside for one attempt. None until a function has named a cost."""
        model_id = request.model_id
        ceiling = self._backends[model_id].ceiling(request, batch=batch)
        if ceiling is None:
            return self._dearest.get(model_id)
        return ceiling * self._overruns.get(model_id, 1)

    def reserve(self, request: Request, stop: Stop) -> float:
        """Wait until the call can't pass the cap, and set its most aside."""
        if self._cap is None:
            return 0
        with self._changed:
            while (amount := self._granted(request)) is None:
                self._changed.wait(POLL_S)
                stop.sleep(0)
            self._reserved += amount
            self._in_flight += 1
        return amount

    def settle(self, request: Request, reserved: float, reply: Reply | None) -> None:
        """A call that was reserved for has ended, with or without a reply."""
        with self._changed:
            if reply:
                self.count(reply)
                self._learn(request, reply)
            if self._cap is not None:
                self._reserved -= reserved
                self._in_flight -= 1
                self._changed.notify()

    def hold(self, amount: float) -> None:
        """Set money aside for a batch job, or with a negative `amount` free it."""
        self._reserved += amount

    def count(self, reply: Reply) -> None:
        cost = reply.usage.cost
        others = read_usage(reply.meta.get(fields.RETRIED)).cost
        if cost is not None or others is not None:
            self.spent_now = (self.spent_now or 0) + (cost or 0) + (others or 0)
        self._unconfirmed += read_usage(reply.meta.get(fields.UNCONFIRMED)).cost or 0

    def _learn(self, request: Request, reply: Reply) -> None:
        if self._cap is None or (cost := reply.usage.cost) is None:
            return
        model_id = request.model_id
        self._dearest[model_id] = max(self._dearest.get(model_id, 0), cost)
        if ceiling := self._backends[model_id].ceiling(request, batch=False):
            self._overruns[model_id] = max(
                self._overruns.get(model_id, 1), cost / ceiling
            )

    def check_priced(self, request: Request, reply: Reply) -> None:
        """A user's function shows only by its answers whether it has a price."""
        if self._cap is None or not reply.text or reply.usage.cost is not None:
            return
        if isinstance(self._backends[request.model_id], Function):
            raise RunStopped(
                "Stopped: budget= can't be kept, as the backend of "
                f"{request.model_id!r} names no cost. Have it return one in "
                "meta['usage']['cost'], in dollars, and run again with resume=True. "
                "Every answer so far is kept."
            )

    def spent(self) -> BudgetSpent:
        assert self._cap is not None
        words = (
            f"Stopped at budget={self._cap:g}: {dollars(self._spent)} is spent, and "
            "another call could pass it."
        )
        if self._unconfirmed:
            words += f" Lost replies may have cost {dollars(self._unconfirmed)} more."
        return BudgetSpent(words)

    def _granted(self, request: Request) -> float | None:
        """None means to wait, as calls in flight seldom use what was set aside."""
        most = self.most_for(request)
        if most is not None and self.room >= 2 * most:  # It may be billed twice.
            return 2 * most
        if self._in_flight:
            return None
        if self.room <= 0 or self.room < (most or 0):
            raise self.spent()
        request.may_resend = False
        return self.room


def dollars(amount: float) -> str:
    """To the cent, or to two digits if that would hide it."""
    if 0 < amount < 0.1:
        return "$" + np.format_float_positional(amount, 2, fractional=False, trim="-")
    return f"${amount:,.2f}"


def _priced_models(plan: Plan, backends: Backends) -> dict[str, Priced]:
    """Those of built-in backends. Raises if one that has calls to make has no price."""
    selected = np.flatnonzero(plan.selected)
    models = group_codes(plan.calls, ["model_id"])
    with_calls = set(plan.calls["model_id"].take(plan.pending).unique())
    priced = {}
    for _, request in calls_at(plan, selected[first_places(models[selected])]):
        backend = backends[request.model_id]
        if isinstance(backend, Function):
            continue
        priced[request.model_id] = Priced(backend, request)
        if (
            request.model_id in with_calls
            and backend.ceiling(request, batch=False) is None
        ):
            example = f"prices={{{request.model!r}: (input, output)}}"
            fix = f"Give its backend {example}, {HOW_TO_PRICE}"
            if backend.simulated:
                fix = "It is the mock, so leave budget= out."
            raise ValueError(
                f"budget= can't be kept, as the model {request.model!r} has no known "
                f"price. {fix}"
            )
    return priced
