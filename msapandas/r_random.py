"""R's default random numbers, so that a seed gives the same study here as in llmsa.

R uses the Mersenne Twister (MT19937), and fills its state from the seed with a linear
congruential generator.
"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
import numpy.typing as npt

ALL_BITS = 0xFFFFFFFF
TOP_BIT = 0x80000000
LOWER_BITS = 0x7FFFFFFF

SEEDING_MULTIPLIER = 69069
SEEDING_WARM_UP = 51  # R discards this many values before the state's first word.

STATE_SIZE = 624
TWIST_OFFSET = 397
TWIST_MATRIX = 0x9908B0DF

MOST_DRAWS_AT_A_TIME = 65_536

INVERSE_CDF = NormalDist().inv_cdf


def _seeding_terms() -> tuple[list[int], list[int]]:
    """Word i of the state is `slopes[i] * seed + intercepts[i]`, modulo 2**32."""
    slopes, intercepts = [1], [0]
    for _ in range(SEEDING_WARM_UP + STATE_SIZE):
        slopes.append((SEEDING_MULTIPLIER * slopes[-1]) & ALL_BITS)
        intercepts.append((SEEDING_MULTIPLIER * intercepts[-1] + 1) & ALL_BITS)
    return slopes[-STATE_SIZE:], intercepts[-STATE_SIZE:]


SLOPES, INTERCEPTS = _seeding_terms()


def uniform(seed: int, skip: int = 0) -> float:
    """`runif(1)` after `set.seed(seed)` and `skip` other draws, up to 226.

    Each of those depends on three words of the state alone, which is far cheaper than
    seeding all 624.
    """
    own = SLOPES[skip] * seed + INTERCEPTS[skip]
    following = SLOPES[skip + 1] * seed + INTERCEPTS[skip + 1]
    distant = SLOPES[skip + TWIST_OFFSET] * seed + INTERCEPTS[skip + TWIST_OFFSET]

    # The generator's twist.
    joined = (own & TOP_BIT) | (following & LOWER_BITS)
    word = (distant & ALL_BITS) ^ (joined >> 1)
    if joined & 1:
        word ^= TWIST_MATRIX

    # Its tempering.
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    word ^= word >> 18
    return word * 2.0**-32


def normal(seed: int, skip: int = 0) -> float:
    """`rnorm(1)`, likewise. It joins two draws, as one is too coarse in the tails."""
    coarse = (2.0**27 * uniform(seed, skip)) // 1
    fine = uniform(seed, skip + 1)
    return INVERSE_CDF((coarse + fine) / 2.0**27)


def shuffles(seed: int, size: int) -> Iterator[npt.NDArray[np.int64]]:
    """Successive values of `sample(size) - 1` after `set.seed(seed)`."""
    generator = _seeded(seed)
    while True:
        order = np.arange(size, dtype=np.int64)
        rows = order.data  # A memoryview reaches single values faster than the array.
        last = size - 1
        while last >= 0:
            # R draws just enough bits for `last`, and again if the number is too high.
            # Each row takes at least one draw, so none of this batch is left over.
            bits = last.bit_length()
            rows_with_these_bits = last + 1 - 2**bits // 2
            count = min(rows_with_these_bits, MOST_DRAWS_AT_A_TIME)
            for pick in _draw(generator, bits, count):
                if pick <= last:
                    rows[pick], rows[last] = rows[last], rows[pick]
                    last -= 1
        # The picks have gathered at the end, with the first of them last.
        yield order[::-1]


def _seeded(seed: int) -> "np.random.MT19937":
    """The generator as `set.seed(seed)` leaves it."""
    words = [
        (slope * seed + intercept) & ALL_BITS
        for slope, intercept in zip(SLOPES, INTERCEPTS, strict=True)
    ]
    generator = np.random.MT19937(0)
    generator.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(words, dtype=np.uint32), "pos": STATE_SIZE},
    }
    return generator


def _draw(generator: "np.random.MT19937", bits: int, count: int) -> list[int]:
    """Numbers of up to 31 `bits`. R takes only the top 16 bits of each word."""
    if bits < 16:
        numbers = generator.random_raw(count) >> 16
    else:
        halves = generator.random_raw(2 * count) >> 16
        numbers = (halves[0::2] << 16) | halves[1::2]
    picks: list[int] = (numbers % 2**bits).tolist()
    return picks
