"""What tokens cost: the user's own prices, else those of the genai-prices table."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msapandas.arguments import is_number, show
from msapandas.schema.meta.usage import Usage

type GivenPrices = Mapping[str, Sequence[float]] | None


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float


class Sale(NamedTuple):
    """All that a token's price depends on."""

    provider_url: str | None
    model: str  # As it was asked for.
    is_batch: bool
    service_tier: str  # Such as "priority" or "flex", or else empty.
    speed: str
    snapshot: str | None = None  # The model that answered.


class Prices:
    def __init__(self, given: GivenPrices) -> None:
        if not isinstance(given, Mapping | None):
            raise TypeError(_wrong(given))
        self._given = {
            name: _checked(name, pair) for name, pair in (given or {}).items()
        }

    def __bool__(self) -> bool:
        return bool(self._given)

    def cost(self, sale: Sale, usage: Usage) -> float | None:
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        # Users know a model by the name that they asked for.
        for name in filter(None, [sale.model, sale.snapshot]):
            if price := self._given.get(name):
                return (
                    usage.input_tokens * price.input
                    + usage.output_tokens * price.output
                ) / 1e6
        # The provider bills the one that answered, whatever a deployment is called.
        for name in filter(None, [sale.snapshot, sale.model]):
            if (cost := _listed_cost(name, sale, usage)) is not None:
                return cost
        return None


@lru_cache(4096)
def _listed_cost(model: str, sale: Sale, usage: Usage) -> float | None:
    if not sale.provider_url:  # A model of the same name elsewhere may cost anything.
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=round(usage.input_tokens or 0),
        cache_read_tokens=round(usage.cache_read_tokens),
        cache_write_tokens=round(usage.cache_write_tokens),
        cache_write_1h_tokens=round(usage.cache_write_1h_tokens),
        output_tokens=round(usage.output_tokens or 0),
    )
    context = {"service_tier": sale.service_tier, "speed": sale.speed}
    if sale.is_batch:
        context = {"processing": "batch"}
    try:
        listed = genai_prices.calc_price(
            tokens, model, provider_api_url=sale.provider_url, price_context=context
        )
    except LookupError, ValueError:  # An unknown model, or counts that don't add up.
        return None
    return float(listed.total_price)


def _checked(name: str, pair: Any) -> Price:
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    if not is_pair or not all(is_number(price) and price >= 0 for price in pair):
        raise ValueError(_wrong({name: pair}))
    return Price(*map(float, pair))


def _wrong(given: object) -> str:
    return (
        f"prices={show(given)} won't work: give {{model name: (input, output)}}, in "
        "dollars for a million tokens, such as {'gpt-4.1-mini': (0.4, 1.6)}."
    )
