"""What a call is likely to take from each of a server's limits."""

from msapandas.backends.limits.headers import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    REQUESTS,
    Allowance,
)
from msapandas.backends.request import Size
from msapandas.schema.meta.usage import Usage

LEAST_TOKENS_PER_BYTE = 0.25  # Servers estimate by this before they have counted.


class Charges:
    def __init__(self) -> None:
        self._answers = self._input_bytes = 0
        self._input_tokens = self._output_tokens = 0.0
        self._token_limit_counts = True  # As at OpenAI and Azure.

    def of(self, kind: str, size: Size | None) -> float:
        if kind == REQUESTS:
            return 1
        if size is None:
            return 0
        per_byte = self._input_tokens / max(self._input_bytes, 1)
        prompt = size.input_bytes * max(per_byte, LEAST_TOKENS_PER_BYTE)
        answer = self._output_tokens / max(self._answers, 1)
        if kind == INPUT_TOKENS:
            return prompt
        if kind == OUTPUT_TOKENS:
            return answer
        if size.token_limit and self._token_limit_counts:
            return prompt + size.token_limit
        return prompt + answer

    def learn(self, size: Size, usage: Usage, limits: tuple[Allowance, ...]) -> None:
        self._answers += 1
        self._input_bytes += size.input_bytes
        self._input_tokens += usage.input_tokens or 0
        self._output_tokens += usage.output_tokens or 0
        for allowance in limits:
            used = allowance.limit - allowance.remaining
            if allowance.kind == "tokens" and used < (size.token_limit or 0):
                self._token_limit_counts = False
