"""Which combinations of levels a design has, their ids, and which item gets which."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pandas as pd

from msapandas.arguments import some
from msapandas.design.factors import Factor, Factors
from msapandas.design.naming import repeated
from msapandas.design.screening import screened_levels
from msapandas.schema.groups import Ints


@dataclass(frozen=True)
class Variants:
    """Each prompt, or each model, with each combination of its factors' levels.

    They are numbered from 0, with the combination changing fastest.
    """

    bases: list[str]  # The plain ids.
    factors: list[Factor]
    levels: npt.NDArray[Any]  # The number of the level, by combination and factor.

    def number(self, base: Ints, combination: Ints) -> Ints:
        return base * len(self.levels) + combination

    def base_of(self, numbers: Ints) -> Ints:
        return numbers // len(self.levels)

    def levels_of(self, numbers: Ints) -> Iterator[tuple[Factor, Ints]]:
        combinations = numbers % len(self.levels)
        for factor, levels in zip(self.factors, self.levels.T, strict=True):
            yield factor, levels[combinations]

    def __iter__(self) -> Iterator[tuple[str, dict[str, int]]]:
        """Each variant's plain id, and the number of its level for each factor."""
        names = [factor.name for factor in self.factors]
        for base, levels in product(self.bases, self.levels.tolist()):
            yield base, dict(zip(names, levels, strict=True))

    def ids(self) -> list[str]:
        """Such as `small[seed=1,temperature=0.8]`, with the factors sorted by name."""
        if not self.factors:
            return self.bases
        parts = {
            factor.name: [f"{factor.name}={level_id}" for level_id in factor.ids]
            for factor in self.factors
        }
        names = sorted(parts)
        ids = []
        for base, levels in self:
            inside = ",".join([parts[name][levels[name]] for name in names])
            ids.append(f"{base}[{inside}]")
        if twice := repeated(ids):
            raise ValueError(
                f"Different combinations of levels would share the id {some(twice)}. "
                "Give the levels as a mapping, with ids that hold no ',', '=' or '['."
            )
        return ids


class Layout(NamedTuple):
    """An item gets some runs of each prompt, and in each run some of each model.

    Crossed, there is a run for each combination of the prompts' factors, and it meets
    every combination of settings. Screened, each run has one combination of its own.
    """

    prompts: Variants
    models: Variants
    prompt_combination: Ints  # By item and run.
    model_combination: Ints  # By item, run and place within the run.

    def prompt_grid(self) -> Ints:
        """A row for each item, with the numbers of the prompts' variants it gets."""
        bases = np.arange(len(self.prompts.bases))[:, np.newaxis]
        grid = self.prompts.number(bases, self.prompt_combination[:, np.newaxis, :])
        return grid.reshape(len(grid), -1)


def count_combinations(factors: list[Factor]) -> int:
    return math.prod(len(factor.ids) for factor in factors)


def crossed(
    items: int, prompts: list[str], models: list[str], factors: Factors
) -> Layout:
    runs = count_combinations(factors.of_prompts)
    places = count_combinations(factors.settings)
    return Layout(
        Variants(prompts, factors.of_prompts, _every_combination(factors.of_prompts)),
        Variants(models, factors.settings, _every_combination(factors.settings)),
        np.broadcast_to(np.arange(runs), (items, runs)),
        np.broadcast_to(np.arange(places), (items, runs, places)),
    )


def screened(
    item_ids: list[str],
    prompts: list[str],
    models: list[str],
    factors: Factors,
    seed: int,
) -> Layout:
    levels = screened_levels(factors.all, item_ids, seed)
    first_setting = len(factors.of_prompts)
    prompt_levels, prompt_combination = _those_used(levels[:, :, :first_setting])
    model_levels, model_combination = _those_used(levels[:, :, first_setting:])
    return Layout(
        Variants(prompts, factors.of_prompts, prompt_levels),
        Variants(models, factors.settings, model_levels),
        prompt_combination,
        model_combination[:, :, np.newaxis],
    )


def _every_combination(factors: list[Factor]) -> Ints:
    levels = [range(len(factor.ids)) for factor in factors]
    return np.array(list(product(*levels)), dtype=np.intp)


def _those_used(levels: npt.NDArray[np.uint8]) -> tuple[npt.NDArray[np.uint8], Ints]:
    """The combinations that occur, and which of them each item's each run has."""
    items, runs, count = levels.shape
    rows = levels.reshape(items * runs, count)
    as_number = np.zeros(len(rows), dtype=np.int64)
    for bit in rows.T:
        if bit.any():
            as_number = 2 * as_number + bit
    combination, distinct = pd.factorize(as_number)
    used = np.empty((len(distinct), count), dtype=np.uint8)
    used[combination] = rows
    return used, combination.reshape(items, runs)
