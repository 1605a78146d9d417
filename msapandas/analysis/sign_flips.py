"""The permutation test for differences that are paired by item.

If two set-ups are equally good, an item's difference was as likely to have the other
sign. Each item's sign is flipped for all contrasts at once, which keeps their
correlation, and so costs less power than Bonferroni's or Holm's correction.
"""

import numpy as np

from msapandas.analysis.counting import Floats
from msapandas.analysis.intervals import pooled

SIGNIFICANCE = 0.05
FLIPS = 999
# With fewer items, even the same sign in all of them could be chance.
FEWEST_PAIRED = 6


def evidence(differences: Floats, rounding: float) -> Floats:
    """Items' differences, with a column for each contrast, made ready for `flipped`.

    NaN marks a gap. A contrast with too few items shows nothing.
    """
    enough = (~np.isnan(differences)).sum(axis=0) >= FEWEST_PAIRED
    # The test ignores the scale, so it would take `rounding` for a real difference.
    return pooled(np.where(enough & (np.abs(differences) > rounding), differences, 0))


def flipped(differences: Floats) -> Floats:
    """Each column's sum over its root sum of squares: as seen, then in a row a flip."""
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (FLIPS + 1, len(differences)))
    signs[0] = 1
    lengths = np.linalg.norm(differences, axis=0)
    # Rounded, so that flips which tie with what was seen do so exactly.
    statistics: Floats = (signs @ differences / np.where(lengths, lengths, 1)).round(9)
    return statistics


def p_value(statistics: Floats) -> Floats:
    """The share of rows that are as large as the first."""
    shares: Floats = (statistics >= statistics[0]).mean(axis=0)
    return shares


def adjusted_p_values(statistics: Floats) -> Floats:
    """Two-sided, by Romano and Wolf's step-down.

    Each contrast is held against the largest of those that were no larger than it.
    """
    sizes = np.abs(statistics)
    rising = np.argsort(sizes[0])
    unordered = p_value(np.maximum.accumulate(sizes[:, rising], axis=1))
    # A smaller contrast never gets a smaller p-value.
    ordered = np.maximum.accumulate(unordered[::-1])[::-1]
    adjusted: Floats = ordered[np.argsort(rising)]
    return adjusted
