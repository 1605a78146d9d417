"""Recognising Ollama, which must get one model at a time.

It gives each model every core, so two at once fight over them, and on a CPU are some 30
times slower.
"""

import math
import time

PORT, FINGERPRINT = 11434, "fp_ollama"
# How long a server on this machine is taken for Ollama, until its first reply tells.
DOUBT_S = 10


class Machine:
    def __init__(self, url: str, is_local: bool) -> None:
        self._url = url
        self._is_local = is_local
        self._until = math.inf if f":{PORT}/" in url else 0.0

    def run_starts(self) -> None:
        if self._is_local:
            self._until = max(self._until, time.monotonic() + DOUBT_S)

    def saw(self, fingerprint: object) -> None:
        is_ollama = fingerprint == FINGERPRINT or self._until == math.inf
        self._until = math.inf if is_ollama else 0

    def address(self) -> str | None:
        return self._url if self._until and time.monotonic() < self._until else None
