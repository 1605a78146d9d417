"""All that is needed of chatlas and has no public way to it.

Each function has a test that fails when a release of chatlas moves what it reads.
"""

from typing import Any


def keys(provider: Any) -> list[str]:
    client = _client(provider)
    found = [getattr(client, name, None) for name in ("api_key", "auth_token")]
    return [key for key in found if isinstance(key, str)]


def base_url(provider: Any) -> str:
    client = _client(provider)
    options = getattr(client, "_http_options", client)  # Google's.
    return str(getattr(options, "base_url", None) or "")


def seed(provider: Any) -> int | None:
    """The one that the `Chat` was made with."""
    return getattr(provider, "_seed", None)


def drop_seed(provider: Any) -> None:
    """It would override one from `set_model_params`."""
    provider._seed = None


def token_limit(provider: Any) -> int | None:
    """The one that an Anthropic `Chat` was made with."""
    return getattr(provider, "_max_tokens", None)


def stop_retrying(provider: Any) -> None:
    """OpenAI's and Anthropic's clients send a call again twice, even a billed one."""
    if hasattr(getattr(provider, "_client", None), "with_options"):
        provider._client = provider._client.with_options(max_retries=0)


def _client(provider: Any) -> Any:
    client = getattr(provider, "_client", None)
    return getattr(client, "_api_client", client)  # Google's holds another.
