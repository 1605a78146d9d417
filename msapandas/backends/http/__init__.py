"""Providers' own HTTP APIs.

requests takes longer to import than the rest of this package, so these functions import
their backends only when they are called.
"""

from collections.abc import Mapping
from typing import Any

from msapandas.backends.prices import GivenPrices, Prices
from msapandas.backends.protocol import Ask


def backend_openai_compatible(
    base_url: str = "https://api.openai.com/v1",
    api_key: str | None = None,
    *,
    temperature: float | None = 0,
    system: str | None = None,
    max_tokens: int | None = None,
    timeout: float = 600,
    headers: Mapping[str, str] | None = None,
    prices: GivenPrices = None,
    **body: Any,
) -> Ask:
    """Ask OpenAI, Azure, OpenRouter, Ollama, vLLM or any server with the same API.

    It finds how many calls each model can take at once, keeps under rate limits, and
    retries failures that waiting can cure. No key is ever stored or shown.

    Parameters
    ----------
    base_url
        The address before `/chat/completions`, such as "http://localhost:11434/v1". It
        may have a query.
    api_key
        `None` reads `OPENAI_API_KEY`, but sends it only to OpenAI, to the host in
        `OPENAI_BASE_URL`, or to this machine. Any other host needs its key here. `""`
        sends no key.
    temperature
        `None` leaves it out, as some reasoning models require.
    system
        The system message. A design's own overrides it wherever that is not empty.
    max_tokens
        The longest answer. OpenAI's reasoning models take `max_completion_tokens=`
        instead.
    timeout
        Seconds for one whole attempt.
    headers
        More HTTP headers.
    prices
        `{model name: (input, output)}` in dollars for a million tokens, where the
        provider's listed prices are unknown or not what you pay.
    **body
        More fields for the request's JSON, such as `seed=1` or `top_p=0.9`.

    Examples
    --------
    >>> backend_openai_compatible("http://localhost:11434/v1", max_tokens=50)
    backend_openai_compatible('http://localhost:11434/v1/chat/completions')
    """
    from msapandas.backends.http.endpoint import Endpoint
    from msapandas.backends.http.openai import OPENAI, ChatCompletions

    endpoint = Endpoint(OPENAI, base_url, api_key, headers)
    fields = _given(temperature=temperature, max_tokens=max_tokens) | body
    return ChatCompletions(endpoint, system, fields, timeout, Prices(prices))


def backend_anthropic(
    api_key: str | None = None,
    *,
    base_url: str = "https://api.anthropic.com/v1",
    system: str | None = None,
    max_tokens: int = 1024,
    timeout: float = 600,
    prices: GivenPrices = None,
    **body: Any,
) -> Ask:
    """Ask Claude through Anthropic's own Messages API, live or in batches.

    It finds its pace, retries and fills `meta` as `backend_openai_compatible` does.

    Parameters
    ----------
    api_key
        `None` reads `ANTHROPIC_API_KEY`, but sends it only to Anthropic, to the host in
        `ANTHROPIC_BASE_URL`, or to this machine. `""` sends no key.
    base_url
        The address before `/messages`.
    system
        The system message. A design's own overrides it wherever that is not empty.
    max_tokens
        The longest answer, thinking included. The API requires one.
    timeout
        Seconds for one whole attempt.
    prices
        `{model name: (input, output)}` in dollars for a million tokens, in place of the
        listed prices.
    **body
        More fields for the request's JSON. No temperature is sent unless you give one,
        which only older models take. A parser's `response_format` works here too.

    Examples
    --------
    >>> backend_anthropic("my-key", max_tokens=50)
    backend_anthropic('https://api.anthropic.com/v1/messages')
    """
    from msapandas.backends.http.anthropic import ANTHROPIC, Messages
    from msapandas.backends.http.endpoint import Endpoint

    endpoint = Endpoint(ANTHROPIC, base_url, api_key, None)
    fields = {"max_tokens": max_tokens} | _given(**body)
    return Messages(endpoint, system, fields, timeout, Prices(prices))


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
