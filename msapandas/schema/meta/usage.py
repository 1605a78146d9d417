"""Tokens and dollars in one form, whichever provider counted them."""

from typing import Any, NamedTuple

from msapandas.arguments import is_number

INPUT = ("prompt_tokens", "input_tokens", "prompt_token_count", "inputTokens")
OUTPUT = (
    "completion_tokens",
    "output_tokens",
    "candidates_token_count",
    "outputTokens",
)
TOTAL = ("total_tokens", "total_token_count", "totalTokens")
CACHED = ("cached_tokens", "prompt_cache_hit_tokens", "cached_content_token_count")
INPUT_DETAILS = ("prompt_tokens_details", "input_tokens_details")


class Usage(NamedTuple):
    """Input includes cached tokens, and output includes reasoning. None is unknown."""

    input_tokens: float | None = None
    output_tokens: float | None = None
    total_tokens: float | None = None
    cost: float | None = None
    cache_read_tokens: float = 0
    cache_write_tokens: float = 0
    cache_write_1h_tokens: float = 0  # Those of them that are kept longer, and dearer.

    def plus(self, other: "Usage") -> "Usage":
        sums: list[Any] = [
            _sum(ours, theirs) for ours, theirs in zip(self, other, strict=True)
        ]
        return Usage(*sums)

    def as_fields(self) -> dict[str, float]:
        """The known AMOUNTS, as `read_usage` reads them."""
        amounts = {name: getattr(self, name) for name in AMOUNTS}
        return {name: amount for name, amount in amounts.items() if amount is not None}


UNKNOWN = Usage()
AMOUNTS = ["input_tokens", "output_tokens", "total_tokens", "cost"]


def read_usage(reported: object) -> Usage:
    """`reported` is the `usage` of a reply, as the server wrote it."""
    if not isinstance(reported, dict):
        return UNKNOWN
    input_tokens = _first_number(reported, INPUT)
    output_tokens = _first_number(reported, OUTPUT)
    total_tokens = _first_number(reported, TOTAL)

    # Anthropic counts what it reads from and writes to its cache beside the input.
    cache_read = _first_number(reported, ("cache_read_input_tokens",)) or 0
    cache_write = _first_number(reported, ("cache_creation_input_tokens",)) or 0
    if input_tokens is not None and "prompt_tokens" not in reported:
        input_tokens += cache_read + cache_write

    if input_tokens == output_tokens == 0:  # From a server that doesn't count.
        input_tokens = output_tokens = total_tokens = None
    if input_tokens is not None and output_tokens is not None:
        # Gemini and xAI show reasoning tokens only in the total, and bill them as
        # output.
        total_tokens = total_tokens or input_tokens + output_tokens
        output_tokens = max(output_tokens, total_tokens - input_tokens)
    return Usage(
        input_tokens,
        output_tokens,
        total_tokens,
        cost=_first_number(reported, ("cost",)),
        cache_read_tokens=cache_read or _cached_tokens(reported),
        cache_write_tokens=cache_write,
        cache_write_1h_tokens=_cached_for_an_hour(reported),
    )


def _cached_for_an_hour(reported: dict[str, Any]) -> float:
    if isinstance(details := reported.get("cache_creation"), dict):
        return _first_number(details, ("ephemeral_1h_input_tokens",)) or 0
    return 0


def _cached_tokens(reported: dict[str, Any]) -> float:
    for name in INPUT_DETAILS:
        if isinstance(details := reported.get(name), dict):
            return _first_number(details, CACHED) or 0
    return _first_number(reported, CACHED) or 0


def _first_number(fields: dict[str, Any], names: tuple[str, ...]) -> float | None:
    for name in names:
        if name in fields and is_number(fields[name]):
            number: float = fields[name]
            return number
    return None


def _sum(ours: float | None, theirs: float | None) -> float | None:
    return None if ours is None and theirs is None else (ours or 0) + (theirs or 0)
