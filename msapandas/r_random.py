"""R's default random numbers, so that a seed gives the same study here as in llmsa."""

from collections.abc import Iterator
from itertools import chain, repeat
from statistics import NormalDist

import numpy as np
import numpy.typing as npt

MASK = 0xFFFFFFFF
INVERSE_CDF = NormalDist().inv_cdf
STATE_SIZE, TWIST_OFFSET = 624, 397


def _state_terms() -> list[tuple[int, int]]:
    """For each word of the generator's state, (a, c) such that the word is a * seed + c."""
    terms = [(1, 0)]
    for _ in range(51 + STATE_SIZE):
        a, c = terms[-1]
        terms.append((69069 * a & MASK, (69069 * c + 1) & MASK))
    return terms[-STATE_SIZE:]


TERMS = _state_terms()
TWISTS = [
    (*TERMS[i], *TERMS[i + 1], *term) for i, term in enumerate(TERMS[TWIST_OFFSET:])
]


def uniform(seed: int, skip: int = 0) -> float:
    """`runif(1)` after `set.seed(seed)` and `skip` other draws, up to 226.

    Each of those depends on three words of the state alone, which is far cheaper than seeding all 624.
    """
    a0, c0, a1, c1, a2, c2 = TWISTS[skip]
    y = (a0 * seed + c0) & 0x80000000 | (a1 * seed + c1) & 0x7FFFFFFF
    y = (a2 * seed + c2) & MASK ^ y >> 1 ^ (0x9908B0DF if y & 1 else 0)
    y ^= y >> 11
    y ^= y << 7 & 0x9D2C5680
    y ^= y << 15 & 0xEFC60000
    return (y ^ y >> 18) * 2**-32


def normal(seed: int, skip: int = 0) -> float:
    """`rnorm(1)`, likewise. It takes two draws."""
    return INVERSE_CDF(
        (2.0**27 * uniform(seed, skip) // 1 + uniform(seed, skip + 1)) / 2.0**27
    )


def shuffles(seed: int, size: int) -> Iterator[npt.NDArray[np.int64]]:
    """Successive values of `sample(size) - 1` after `set.seed(seed)`."""
    generator = np.random.MT19937(0)
    key = np.array([(a * seed + c) & MASK for a, c in TERMS], dtype=np.uint32)
    generator.state = {
        "bit_generator": "MT19937",
        "state": {"key": key, "pos": STATE_SIZE},
    }
    words = chain.from_iterable(
        (generator.random_raw(n) >> 16).tolist() for n in repeat(4096)
    )
    while True:
        order = np.arange(size, dtype=np.int64)
        rows = order.data
        for last in range(size - 1, -1, -1):
            bits = last.bit_length()
            pick = size
            while pick > last:
                pick = (
                    next(words) if bits < 16 else next(words) << 16 | next(words)
                ) & (1 << bits) - 1
            rows[pick], rows[last] = rows[last], rows[pick]
        yield order[::-1]
