"""Servers that speak OpenAI's chat-completions API."""

from collections.abc import Mapping
from typing import Any

from msapandas.backends.base import Ask


def backend_openai_compatible(
    base_url: str = "https://api.openai.com/v1",
    api_key: str | None = None,
    *,
    temperature: float | None = 0,
    system: str | None = None,
    max_tokens: int | None = None,
    timeout: float = 120,
    headers: Mapping[str, str] | None = None,
    **body: Any,
) -> Ask:
    """Ask OpenAI, Azure, OpenRouter, Ollama, vLLM, llama.cpp, LM Studio or any server with the same API.

    It finds how many calls each model can take at once, keeps under rate limits, and retries failures
    that waiting can cure. No key is ever stored or shown.

    Parameters
    ----------
    base_url
        The address before `/chat/completions`, such as "http://localhost:11434/v1". It may have a query.
    api_key
        `None` reads `OPENAI_API_KEY`, but sends it only to OpenAI, to the host in `OPENAI_BASE_URL`, or to
        this machine. Any other host needs its key here. `""` sends no key.
    temperature
        `None` leaves it out, as some reasoning models require.
    system
        The system message. An item column named `system` overrides it wherever that is not empty.
    max_tokens
        The longest answer. For OpenAI's reasoning models pass `max_completion_tokens=` instead.
    timeout
        Seconds for one whole attempt.
    headers
        More HTTP headers.
    **body
        More fields for the request's JSON, such as `seed=1` or `top_p=0.9`.

    Examples
    --------
    >>> backend_openai_compatible("http://localhost:11434/v1", temperature=0.7, max_tokens=50)
    backend_openai_compatible('http://localhost:11434/v1/chat/completions')
    """
    # requests takes longer to import than the rest of this package.
    from msapandas.backends.http.backend import ChatCompletions
    from msapandas.backends.http.endpoint import Endpoint

    fields = {"temperature": temperature, "max_tokens": max_tokens}
    fields = {name: value for name, value in fields.items() if value is not None} | body
    return ChatCompletions(
        Endpoint(base_url, api_key, headers), system, fields, timeout
    )
