"""What came of one attempt at a call."""

from dataclasses import dataclass, field
from typing import Any

from msapandas.backends.failures import Failure
from msapandas.backends.limits.headers import Allowance
from msapandas.schema.meta.usage import Usage, read_usage


@dataclass(slots=True)
class Reply:
    """Every backend gives these facts the same names in `meta`, which is stored."""

    text: str | None = None
    meta: dict[Any, Any] = field(default_factory=dict)
    failure: Failure | None = None
    latency_s: float | None = None
    limits: tuple[Allowance, ...] = ()  # From its headers.

    @property
    def usage(self) -> Usage:
        return read_usage(self.meta.get("usage"))

    @property
    def ending(self) -> object:
        return self.meta.get("finish_reason")

    @property
    def snapshot(self) -> object:
        return self.meta.get("model_snapshot")
