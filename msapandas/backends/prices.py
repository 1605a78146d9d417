"""What tokens cost: the user's own prices, else those of the genai-prices table."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from msapandas.arguments import is_number, show
from msapandas.schema.meta.usage import Usage

GivenPrices: TypeAlias = Mapping[str, Sequence[float]] | None


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float


class Prices:
    def __init__(self, given: GivenPrices) -> None:
        if not isinstance(given, Mapping | None):
            raise TypeError(_wrong(given))
        self._given = {
            name: _checked(name, pair) for name, pair in (given or {}).items()
        }

    def __bool__(self) -> bool:
        return bool(self._given)

    def cost(
        self, names: list[str], usage: Usage, provider_url: str | None, *, batch: bool
    ) -> float | None:
        """Dollars at the price of the first of the model's `names` that has one.

        The table is asked only about the provider at `provider_url`: a model of the
        same name elsewhere may cost anything.
        """
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        for name in names:
            if price := self._given.get(name):
                return (
                    usage.input_tokens * price.input
                    + usage.output_tokens * price.output
                ) / 1e6
        for name in names if provider_url else ():
            if (cost := _listed_cost(name, usage, provider_url, batch)) is not None:
                return cost
        return None


@lru_cache(4096)
def _listed_cost(model: str, usage: Usage, url: str, batch: bool) -> float | None:
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=round(usage.input_tokens or 0),
        cache_read_tokens=round(usage.cache_read_tokens),
        cache_write_tokens=round(usage.cache_write_tokens),
        output_tokens=round(usage.output_tokens or 0),
    )
    context: Any = {"processing": "batch"} if batch else None
    try:
        listed = genai_prices.calc_price(
            tokens, model, provider_api_url=url, price_context=context
        )
    except (LookupError, ValueError):  # An unknown model, or counts that don't add up.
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
