"""How far the mean of many calls may lie from that of a few, when some are long."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from msapandas.schema.groups import Ints

TAIL = 0.025
RUNAWAY = 10  # Times as long as the longest answer seen.
FEWEST = 3  # Independent calls, to tell a spread from.


class Range(NamedTuple):
    lower: float
    estimate: float
    upper: float


def mean_of_more(values: NDArray[np.float64], groups: Ints, calls: int) -> Range:
    """A 95% interval for the mean of so many further `calls`. Groups are independent.

    A pilot seldom holds the longest answers, so Student's interval alone is too low. It
    is joined to Cox's interval for a log-normal mean, and to the mean that the pilot
    would have had with one runaway answer more.
    """
    from scipy import stats

    if not len(values):
        return Range(np.nan, np.nan, np.nan)
    mean = float(values.mean())
    means = np.bincount(groups, values) / np.bincount(groups)
    if len(means) < FEWEST:
        return Range(0, mean, np.inf)
    if not mean:
        return Range(0, 0, 0)
    t = stats.t.isf(TAIL, len(means) - 1)
    weight = 1 / len(means) + 1 / calls  # The further calls are a sample too.
    margin = t * np.sqrt(means.var(ddof=1) * weight)

    logs = np.log(means[means > 0])
    spread = logs.var(ddof=1) if len(logs) > 1 else 0
    centre = logs.mean() + spread / 2
    log_margin = t * np.sqrt(spread * weight + spread**2 / (2 * (len(means) - 1)))
    with_runaway = mean + RUNAWAY * values.max() / len(values)
    return Range(
        lower=max(min(mean - margin, np.exp(centre - log_margin)), 0),
        estimate=mean,
        upper=max(mean + margin, np.exp(centre + log_margin), with_runaway),
    )
