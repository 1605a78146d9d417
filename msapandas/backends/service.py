"""What the backends that reach a real model share: retries, prices and hidden keys."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from msapandas.backends.limits.throttle import Throttles
from msapandas.backends.prices import Prices, Sale
from msapandas.backends.protocol import Backend, Flow
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.backends.secrets import Secrets
from msapandas.backends.settings import settings_record
from msapandas.backends.stop import Stop
from msapandas.schema.meta import fields
from msapandas.schema.meta.usage import Usage

MAX_MESSAGE = 2000


class Service(Backend):
    def __init__(self, throttles: Throttles, prices: Prices, secrets: Secrets) -> None:
        self._throttles = throttles
        self._prices = prices
        self.secrets = secrets

    @abstractmethod
    def provider_url(self, request: Request) -> str | None:
        """The address by which the price table knows the provider."""

    def priced_as(self, request: Request) -> str:
        """The name of the model that the provider is asked for."""
        return request.model

    @abstractmethod
    def sent_fields(self, request: Request) -> dict[str, Any]:
        """The request's fields, beside its model and messages."""

    def request_facts(self, request: Request) -> dict[str, Any]:
        """What `meta` keeps of the request."""
        return {}

    def advice(self, request: Request, reply: Reply) -> str | None:
        """What the user can do about a reply that failed."""
        return None

    def flows(self, models: Mapping[str, str]) -> Mapping[str, Flow]:
        return self._throttles.start_run(models)

    def cost(self, request: Request, usage: Usage, *, batch: bool) -> float | None:
        return self._prices.cost(self._sale(request, batch), usage)

    def _sale(self, request: Request, batch: bool) -> Sale:
        sent = self.sent_fields(request)
        return Sale(
            self.provider_url(request),
            self.priced_as(request),
            is_batch=batch,
            service_tier=str(sent.get("service_tier", "")),
            speed=str(sent.get("speed", "")),
        )

    def ask(self, request: Request, stop: Stop) -> Reply:
        payload = self.build(request)
        throttle = self._throttles.of(request.model)
        attempts = throttle.call(
            send=lambda: self.attempt(payload),
            measure=lambda: self.size(request),
            stop=stop,
            may_resend=request.may_resend,
        )
        return self.conclude(request, attempts)

    def conclude(
        self, request: Request, attempts: list[Reply], *, batch: bool = False
    ) -> Reply:
        """The last attempt as it is stored: with the call's bill, and with no key."""
        for attempt in attempts:
            self._add_cost(request, attempt, batch)
        reply = attempts[-1]
        reply.text = self.secrets.from_reply(reply.text)
        reply.meta = self.secrets.from_reply(reply.meta) | self.request_facts(request)
        reply.meta["attempts"] = len(attempts)
        if self._prices or self.provider_url(request) or len(attempts) > 1:
            reply.meta |= self._rest_of_bill(request, attempts, batch)
        if reply.failure:
            message = self.secrets.from_error(reply.failure.message)[:MAX_MESSAGE]
            if advice := self.advice(request, reply):
                message += f" ({advice}.)"
            reply.failure = replace(reply.failure, message=message)
        elif reply.text:
            # A run that calls this backend through a user's function learns them here.
            reply.meta[fields.SETTINGS] = settings_record(self, request)
        return reply

    def _add_cost(self, request: Request, reply: Reply, batch: bool) -> None:
        url = self.provider_url(request)
        if not (url or self._prices) or (usage := reply.usage).cost is not None:
            return
        sale = self._sale(request, batch)
        if isinstance(reply.snapshot, str):
            sale = sale._replace(snapshot=reply.snapshot)
        # An account's settings, or the load, can give another tier than was asked for.
        if isinstance(tier := reply.meta.get("service_tier"), str):
            sale = sale._replace(service_tier=tier)
        cost = self._prices.cost(sale, usage)
        if cost is not None:
            reply.meta["usage"] = reply.meta["usage"] | {"cost": cost}

    def _rest_of_bill(
        self, request: Request, attempts: list[Reply], batch: bool
    ) -> dict[str, Any]:
        """What the earlier attempts used, and the most for those with no count."""
        earlier = reduce(Usage.plus, [reply.usage for reply in attempts[:-1]], Usage())
        bill: dict[str, Any] = {}
        if amounts := earlier.as_fields():
            bill[fields.RETRIED] = amounts
        uncounted = sum(map(_is_billed_but_uncounted, attempts))
        if uncounted and (ceiling := self.ceiling(request, batch=batch)) is not None:
            bill[fields.UNCONFIRMED] = {"cost": uncounted * ceiling}
        return bill


def _is_billed_but_uncounted(reply: Reply) -> bool:
    maybe_billed = reply.failure.maybe_billed if reply.failure else True
    return maybe_billed and reply.usage.cost is None
