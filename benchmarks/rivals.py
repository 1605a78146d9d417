"""The usual methods that the decisions are measured against, written from their rules.

Run as a script with ppi_py installed, it reads studies and prints ppi_py's intervals.
"""

import json
import sys

import numpy as np
from scipy import stats


def mcnemar_holm(right):
    """Adjusted p-values for all pairs of columns of `right`, in which NaN is a gap."""
    a, b = np.triu_indices(right.shape[1], 1)
    differences = right[:, a] - right[:, b]
    wins, losses = (differences > 0).sum(axis=0), (differences < 0).sum(axis=0)
    p = np.minimum(2 * stats.binom.cdf(np.minimum(wins, losses), wins + losses, 0.5), 1)
    rising = np.argsort(p)
    adjusted = np.maximum.accumulate(p[rising] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(rising)]


def lenth(effects):
    """Which of the effects of a saturated design pass Lenth's simultaneous margin."""
    sizes = np.abs(effects)
    inactive = sizes[sizes < 2.5 * 1.5 * np.median(sizes)]
    error = 1.5 * np.median(inactive) if len(inactive) else 0
    level = (1 + 0.95 ** (1 / len(sizes))) / 2
    return sizes > error * stats.t.ppf(level, len(sizes) / 3)


def westgard(means, baseline):
    """Whether the rules 1-3s, 2-2s, R-4s, 4-1s or 10-x fire after the baseline."""
    sd = means[:baseline].std(ddof=1)
    if sd < 1e-12:  # There is no chart.
        return np.nan
    z = (means - means[:baseline].mean()) / sd
    for end in range(baseline + 1, len(z) + 1):
        for run, limit in [(1, 3), (2, 2), (4, 1), (10, 0)]:
            recent = z[end - run : end]
            if recent.min() > limit or recent.max() < -limit:
                return True
        if z[end - 2 : end].min() < -2 and z[end - 2 : end].max() > 2:
            return True
    return False


def wilson_width(hits, count):
    interval = stats.binomtest(int(hits), count).proportion_ci(method="wilson")
    return interval.high - interval.low


def ppi_intervals():
    from ppi_py import ppi_mean_ci

    for line in sys.stdin:
        true, predicted = map(np.array, json.loads(line))
        labelled, rest = np.split(predicted, [len(true)])
        ends = ppi_mean_ci(true, labelled, rest, alpha=0.05)
        print(json.dumps(np.ravel(ends).tolist()))


if __name__ == "__main__":
    ppi_intervals()
