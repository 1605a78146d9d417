"""The arguments of `run`, checked before anything is paid for."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import function, is_number, number, show, some, whole_number
from msapandas.backends import backend_chatlas, backend_mock, backend_openai_compatible
from msapandas.backends.base import Ask
from msapandas.schema.ids import as_id
from msapandas.schema.tables import Indices, Mask

MAX_CONCURRENCY = 4096  # Each call in flight has a thread.
FACTORIES = (backend_chatlas, backend_mock, backend_openai_compatible)


@dataclass
class Options:
    block: int | Iterable[int] | None
    store: str | os.PathLike[str] | None
    resume: bool
    delay: float
    verbose: bool
    concurrency: int | None
    retry_errors: bool
    max_consecutive_errors: int | None
    executor: Executor | None

    def __post_init__(self) -> None:
        self.delay = number("delay", self.delay)
        for name in ("concurrency", "max_consecutive_errors"):
            if getattr(self, name) is not None:
                setattr(self, name, whole_number(name, getattr(self, name)))
        if (self.concurrency or 0) > MAX_CONCURRENCY:
            raise ValueError(
                f"concurrency={self.concurrency} won't work: give {MAX_CONCURRENCY:,} at most."
            )
        for name in ("resume", "retry_errors"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise TypeError(
                    f"{name}={show(getattr(self, name))} won't work: give True or False."
                )
        if self.retry_errors and not self.resume:
            raise ValueError(
                "retry_errors=True goes on from an earlier run, so it needs resume=True as well."
            )
        if not isinstance(self.executor, Executor | None):
            raise TypeError(
                f"executor={show(self.executor)} won't work: give a concurrent.futures.Executor. "
                "For Dask, that is client.get_executor()."
            )

    def selects(self, blocks: Indices) -> Mask:
        """Which of the rows, whose blocks these are, are to be run."""
        if self.block is None:
            return np.ones(len(blocks), dtype=bool)
        given: Any = self.block
        wanted, present = (
            list(given) if pd.api.types.is_list_like(given) else [given],
            np.unique(blocks).tolist(),
        )
        if not wanted or not all(
            is_number(block) and block in present for block in wanted
        ):
            raise ValueError(
                f"block={show(given)} is not in this design. Give one or several of {some(present)}."
            )
        return np.isin(blocks, wanted)

    @property
    def rests_between_calls(self) -> bool:
        return bool(self.delay) and self.concurrency is None


def backend_by_model(backend: Any, model_ids: Iterable[str]) -> dict[str, Ask]:
    if not isinstance(backend, Mapping):
        return dict.fromkeys(
            model_ids,
            function("backend", backend, ("prompt", "model", "row"), FACTORIES),
        )
    given = {as_id(model_id): value for model_id, value in backend.items()}
    if absent := [model_id for model_id in model_ids if model_id not in given]:
        raise ValueError(
            f"backend has no entry for the model_id {some(absent)}; it has [{some(given)}]. "
            "Add one, or pass a single backend for all models."
        )
    return {
        model_id: function(
            f"backend[{model_id!r}]",
            given[model_id],
            ("prompt", "model", "row"),
            FACTORIES,
        )
        for model_id in model_ids
    }
