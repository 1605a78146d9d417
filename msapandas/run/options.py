"""The arguments of `run`, checked before anything is paid for."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import (
    is_number,
    number,
    show,
    some,
    true_or_false,
    whole_number,
)
from msapandas.schema.groups import Ints
from msapandas.schema.tables import Mask

MAX_CONCURRENCY = 4096  # Each call in flight has a thread.


@dataclass(kw_only=True)
class Options:
    block: int | Iterable[int] | None = None
    store: str | os.PathLike[str] | None = None
    resume: bool = False
    delay: float = 0
    verbose: bool = True
    concurrency: int | None = None
    retry_errors: bool = False
    retry_cut_off: bool = False
    reparse: bool | None = None
    max_consecutive_errors: int | None = None
    executor: Executor | None = None
    budget: float | None = None
    batch: bool = False
    wait: bool = True

    def __post_init__(self) -> None:
        self.delay = number("delay", self.delay)
        for name in ("resume", "retry_errors", "retry_cut_off", "batch", "wait"):
            true_or_false(name, getattr(self, name))
        if self.reparse is not None:
            self.reparse = true_or_false("reparse", self.reparse)
        if self.budget is not None:
            self.budget = number("budget", self.budget)
        for name in ("concurrency", "max_consecutive_errors"):
            if getattr(self, name) is not None:
                setattr(self, name, whole_number(name, getattr(self, name)))
        if (self.concurrency or 0) > MAX_CONCURRENCY:
            raise ValueError(
                f"concurrency={self.concurrency} won't work: give {MAX_CONCURRENCY:,} "
                "at most."
            )
        if not isinstance(self.executor, Executor | None):
            raise TypeError(
                f"executor={show(self.executor)} won't work: give a "
                "concurrent.futures.Executor. For Dask, that is client.get_executor()."
            )
        self._check_combinations()

    def _check_combinations(self) -> None:
        for name in ("retry_errors", "retry_cut_off"):
            if getattr(self, name) and not self.resume:
                raise ValueError(
                    f"{name}=True goes on from an earlier run, so it needs resume=True "
                    "as well."
                )
        if not self.wait and not self.batch:
            raise ValueError(
                "wait=False leaves batch jobs running, so it needs batch=True."
            )
        if self.batch and self.store is None:
            raise ValueError(
                "batch=True needs a store, beside which its jobs are noted. Give one, "
                "such as store='runs.parquet'."
            )
        if self.batch and self.executor:
            raise ValueError(
                "executor= won't work with batch=True, as the provider makes the "
                "calls. Leave one out."
            )

    def selects(self, blocks: Ints) -> Mask:
        """Which of the rows, whose blocks these are, are to be run."""
        if self.block is None:
            return np.ones(len(blocks), dtype=bool)
        given: Any = self.block
        wanted = list(given) if pd.api.types.is_list_like(given) else [given]
        present = np.unique(blocks).tolist()
        if not wanted or not all(is_number(one) and one in present for one in wanted):
            raise ValueError(
                f"block={show(given)} is not in this design. Give one or several of "
                f"{some(present)}."
            )
        return np.isin(blocks, wanted)

    @property
    def rests_between_calls(self) -> bool:
        return bool(self.delay) and self.concurrency is None
