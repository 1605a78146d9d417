"""95% intervals with the item as the unit, from how an estimate shifts when each item is left out."""

import numpy as np

from msapandas.analysis.scale import Floats

TAIL = 0.025
FEWEST_ITEMS = 3
FEW_UNSTABLE = 5
FEWEST_DF = 4


def t_quantile(df: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - TAIL))


def margin(shifts: Floats) -> float:
    """Half the width of the jackknife interval."""
    n = len(shifts)
    if n < 2:
        return np.inf
    squares = (shifts - shifts.mean()) ** 2
    if not (total := squares.sum()):
        return 0.0
    # A standard error that rests on a few items is itself unsure, and earns fewer degrees of freedom.
    # Normal shifts would keep all n with a factor of 3; 2.5 covered better in simulations of 40 items.
    df = max(2.5 / ((squares / total) ** 2).sum(), FEWEST_DF)
    return t_quantile(min(df, n - 1)) * float(np.sqrt(total * (n - 1) / n))


def unseen_share(items: int) -> float:
    """The largest share of all items that a kind could make up, given that none was among `items`."""
    return float(1 - TAIL ** (1 / items))


def unseen_noise(items: int, unstable: int, noise_of_one: float) -> float:
    """The noise that a sample with hardly any unstable items may have missed, which no jackknife shows."""
    return (
        unseen_share(items) * noise_of_one
        if unstable < min(FEW_UNSTABLE, items / 2)
        else 0.0
    )


def noise_share_interval(
    signal: float,
    noise: float,
    shifts: tuple[Floats, Floats],
    *,
    offset: float,
    unseen: float,
) -> tuple[float, float]:
    """Bounds on noise / (signal + noise), given the shifts of the two.

    They are set on the scale log(signal / noise + offset): the logit, moved as in Fisher's z so that a signal
    near 0 has an interval too.
    """
    lower = upper = 0.0
    if noise > 0:
        offset = max(offset, 1e-9 - signal / noise)
        centre = signal + offset * noise
        above, below = (shifts[0] + offset * shifts[1]) / centre, shifts[1] / noise
        width = min(max(margin(above - below), unseen_share(len(above))), 100)
        # The log of an estimate falls short, on average, by half its relative variance.
        bias = (above.var() - below.var()) * (len(above) - 1) / 2
        centre *= np.exp(np.clip(bias, -width / 2, width / 2))
        lower, upper = noise / (
            centre * np.exp([width, -width]) + max(1 - offset, 1e-9) * noise
        )
    if unseen:
        upper = max(upper, (noise + unseen) / (signal + noise + unseen))
    return float(lower), float(upper)
