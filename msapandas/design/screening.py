"""Plackett-Burman designs, which measure many two-level factors in few runs.

A store's calls follow from what is here: never change the designs or the signs.
"""

import hashlib

import numpy as np
import numpy.typing as npt

from msapandas.arguments import some
from msapandas.design.factors import Factor

# Each is a prime plus one, or twice an earlier size. n runs measure n - 1 factors.
SIZES = [2, 4, 8, 12, 16, 20, 24, 32, 40, 44, 48]
DOUBLED_SIZES = [2, 16, 40]
MOST_FACTORS = SIZES[-1] - 1


def count_runs(factors: list[Factor]) -> int:
    """The size of the smallest design for `factors`.

    In a larger one, two runs could agree on every factor, and so be the same call.
    """
    for factor in factors:
        if len(factor.ids) > 2:
            raise ValueError(
                f"screen=True takes factors with two levels, but {factor.name!r} has "
                f"{len(factor.ids)}: {some(factor.ids)}. Keep the two that differ "
                "most, or leave out screen= to cross them all."
            )
    count = sum(len(factor.ids) == 2 for factor in factors)
    if not count:
        raise ValueError(
            "screen=True has no factor with two levels to screen. Give some in vary=, "
            "settings= or rotate=, or leave out screen=."
        )
    if count > MOST_FACTORS:
        raise ValueError(
            f"screen=True takes at most {MOST_FACTORS} factors, and this design has "
            f"{count}. Screen them in several studies."
        )
    return next(size for size in SIZES if size > count)


def screened_levels(
    factors: list[Factor], item_ids: list[str], seed: int
) -> npt.NDArray[np.uint8]:
    """The number of the level, by item, run and factor.

    Each item's columns have random signs, so that over the items an interaction can't
    pass for the effect of another factor.
    """
    runs = count_runs(factors)
    design = _hadamard(runs)[:, 1:] > 0
    flips = _random_bits(item_ids, seed)
    # Going by names and ids, not by places, makes the order of the arguments moot.
    screened = sorted(factor.name for factor in factors if len(factor.ids) == 2)

    levels = np.zeros((len(item_ids), runs, len(factors)), dtype=np.uint8)
    for place, factor in enumerate(factors):
        if factor.name in screened:
            column = screened.index(factor.name)
            is_high = design[:, column] ^ flips[:, column, np.newaxis]
            is_descending = factor.ids[0] > factor.ids[1]
            levels[:, :, place] = is_high ^ is_descending
    return levels


def _hadamard(size: int) -> npt.NDArray[np.int64]:
    """A square of 1 and -1 whose columns are orthogonal, and whose first is all 1."""
    square = np.ones((size, size), dtype=np.int64)
    if size in DOUBLED_SIZES:
        half = _hadamard(size // 2)
        return np.block([[half, half], [half, -half]])
    # Paley's construction: shifts of one row, which marks the squares modulo a prime.
    prime = size - 1
    residues = np.arange(1, prime) ** 2 % prime
    row = np.where(np.isin(np.arange(prime), residues), 1, -1)
    for shift in range(prime):
        square[1 + shift, 1:] = np.roll(row, shift)
    return square


def _random_bits(item_ids: list[str], seed: int) -> npt.NDArray[np.bool_]:
    """64 for each item, from the seed and its id alone, so that items can be added."""
    hashes = b"".join(
        hashlib.sha256(f"{seed}:{item_id}".encode()).digest()[:8]
        for item_id in item_ids
    )
    bits = np.unpackbits(np.frombuffer(hashes, dtype=np.uint8))
    return bits.reshape(len(item_ids), 64).astype(bool)
