"""Variance components by REML, and each item's part in them."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from msapandas.analysis.counting import (
    Flags,
    Floats,
    mean_by,
    per_group,
    sum_by,
    varies,
)
from msapandas.analysis.gauge.layout import Layout
from msapandas.analysis.gauge.likelihood import Likelihood, Slope
from msapandas.analysis.sign_flips import SIGNIFICANCE
from msapandas.schema.groups import Ints, combine, size

MAX_STEPS = 200
PILOT_ROWS = 100_000
# A climb ends when the deviance could fall by no more than this. The second leaves an
# error of a hundredth of a standard error, which is enough for each of many labels.
EXACTLY, ROUGHLY = 1e-10, 1e-4
CERTAINLY = 50  # A fall in deviance that no number of optional sources gives by chance.
EPSILON = np.finfo(float).eps


class Fit(NamedTuple):
    variances: Floats  # By source.
    by_item: Floats  # By item and source: the jackknife's pseudo-values.
    converged: bool = True


class Search(NamedTuple):
    layout: Layout
    lowest: Floats  # For each variance.
    tolerance: float


class Peak(NamedTuple):
    """Where a climb up the likelihood ended."""

    at: Likelihood
    slope: Slope
    converged: bool


def fit(
    y: Floats, sources: dict[str, Ints], optional: Flags, like: Floats | None = None
) -> Fit:
    """Fit `y`, which must vary within some item.

    `sources` starts with item and ends with residual. The `optional` ones stay at 0
    unless, together, they make the fit significantly better. `like` has the variances
    of another label of the same study, which make a good start.
    """
    item = sources["item"]
    y = y - np.median(y)
    # Rounding error grows with rows / residual, so the residual is held above this
    # share of the total.
    floor = 1e-12 * max(len(y), 1000)
    # Items so far apart that all noise would lie near the floor are fitted closer
    # together: at such distances, the other variances no longer depend on them.
    means = mean_by(item, y)
    noise = y - means[item]
    between = means.var(ddof=1)
    closer = min(between, noise.var() / (1000 * floor))
    if closer < between:
        y = noise + means[item] * np.sqrt(closer / between)
    unit = y.var()
    y = (y - y.mean()) / np.sqrt(unit)

    lowest = np.append(np.zeros(len(sources) - 1), floor)
    if like is not None and like[-1] > 1000 * floor * like.sum():
        start = like / like.sum()
        peak = _select(Search(Layout(y, sources), lowest, ROUGHLY), start, optional)
    else:
        search = Search(Layout(y, sources), lowest, EXACTLY)
        peak = _select(search, _pilot(y, sources, lowest), optional)
    variances = peak.at.variances.copy()
    shifts = _shifts(peak, is_above=variances > lowest) * unit
    if variances[-1] <= floor:
        # What the other sources leave unexplained, unless it is only rounding.
        left = peak.slope.seen[-1] / peak.slope.expected[-1]
        variances[-1] = floor * left if left > 1e-3 else 0
    variances *= unit
    if closer < between:
        variances[0] += between - closer
        shifts[:, 0] *= between / closer
    return Fit(variances, variances - shifts * (len(means) - 1), peak.converged)


def _pilot(y: Floats, sources: dict[str, Ints], lowest: Floats) -> Floats | None:
    """For a large study, the variances of a sample, from which few steps are left."""
    if len(y) < PILOT_ROWS or size(sources["item"]) < 1000:
        return None
    rows = sources["item"] % 16 == 0
    sample = {name: combine(codes[rows]) for name, codes in sources.items()}
    shared = [name for name in sources if not name.startswith(("item", "residual"))]
    if any(size(sample[name]) < size(sources[name]) for name in shared):
        return None
    if not varies(sample["item"], y[rows]).any():
        return None
    search = Search(Layout(y[rows], sample), lowest, ROUGHLY)
    everything = np.ones(len(lowest), dtype=bool)
    variances = _climb(search, None, everything).at.variances
    return variances if variances[-1] > lowest[-1] else None


def _select(search: Search, start: Floats | None, optional: Flags) -> Peak:
    """The fit with or without the optional sources, by a likelihood-ratio test."""
    full = _climb(search, start, np.ones(len(optional), dtype=bool))
    variances = full.at.variances
    if not variances[optional].any() or _wald(full, optional) > CERTAINLY:
        return full
    start = np.where(optional, 0, variances)
    start[-1] += variances[optional].sum()
    reduced = _climb(search, start, ~optional)

    # Without the effects, each variance would come out above 0 half of the time.
    count = int(optional.sum())
    above = np.arange(1, count + 1)
    gain = max(reduced.at.deviance - full.at.deviance, 0)
    p_value = special.comb(count, above) / 2**count @ special.chdtrc(above, gain)
    return full if p_value <= SIGNIFICANCE else reduced


def _wald(peak: Peak, optional: Flags) -> float:
    """About the least that the deviance would rise without the `optional` sources."""
    covariance = np.linalg.inv(_curvature(peak.slope, np.ones(len(optional), bool)))
    scaled = peak.at.variances * peak.slope.expected
    return float((scaled**2 / np.diag(covariance))[optional].max() / 2)


def _climb(search: Search, start: Floats | None, free: Flags) -> Peak:
    """Maximize the likelihood over the `free` variances."""
    layout, lowest, tolerance = search
    at = Likelihood(layout, free / free.sum() if start is None else start)
    slope = at.slope()
    # Newton's steps are poor until each variance has about the right size, which these
    # steps find.
    for _ in range(3):
        ratios = slope.seen / slope.expected
        if start is not None and np.allclose(ratios[[0, -1]], 1, rtol=0.5):
            break
        at = Likelihood(layout, np.maximum(at.variances * ratios, lowest))
        slope = at.slope()

    for _ in range(MAX_STEPS):
        target = _newton(at.variances, slope, lowest, free)
        gain = float((slope.seen - slope.expected) @ (target - at.variances))
        rounding = EPSILON * layout.answers / at.variances[-1]
        if gain < max(tolerance, min(rounding, 1e-6)):
            return Peak(at, slope, True)
        for share in 0.5 ** np.arange(20):
            between = (1 - share) * at.variances + share * target
            trial = Likelihood(layout, np.maximum(between, lowest))
            if trial.deviance < at.deviance - 0.1 * share * gain:
                break
            if share * gain < 10 * rounding:  # No smaller step could show a gain.
                return Peak(at, slope, gain < 0.1)
        at = trial
        slope = at.slope()
    return Peak(at, slope, False)


def _curvature(slope: Slope, free: Flags) -> Floats:
    """The information in units of `expected`, and always invertible."""
    scaled = slope.information / np.outer(slope.expected, slope.expected)
    values, vectors = np.linalg.eigh(scaled[np.ix_(free, free)])
    values = np.maximum(values, 1e-12 * max(values[-1], 1))
    curvature: Floats = (vectors * values) @ vectors.T
    return curvature


def _newton(variances: Floats, slope: Slope, lowest: Floats, free: Flags) -> Floats:
    """The best variances, none below `lowest`, if the log-likelihood were quadratic."""
    root = np.linalg.cholesky(_curvature(slope, free))
    aim = root.T @ ((variances - lowest) * slope.expected)[free]
    aim += np.linalg.solve(root, (slope.seen / slope.expected - 1)[free])
    above = optimize.lsq_linear(root.T, aim, (0, np.inf), method="bvls", tol=1e-14).x
    target = lowest.copy()
    target[free] += np.where(above > 1e-12, above, 0) / slope.expected[free]
    return target


def _shifts(peak: Peak, is_above: Flags) -> Floats:
    """How the variances would change without each item, by one Newton step."""
    layout, slope = peak.at.layout, peak.slope
    scores = _scores(peak) / slope.expected
    scores -= scores.mean(axis=0)
    # A variance of 0 within items is still uncertain, which matters to a plan that
    # averages the others away. With no residual, only that of the items is.
    free = is_above.copy()
    free[0] = True
    if is_above[-1]:
        free |= [name in slope.by_item for name in layout.names]
    shifts = np.zeros_like(scores)
    shifts[:, free] = -np.linalg.solve(_curvature(slope, free), scores[:, free].T).T
    return shifts / slope.expected * layout.items / (layout.items - 1)


def _scores(peak: Peak) -> Floats:
    """By item and source: the item's part in seen - expected."""
    at, layout = peak.at, peak.at.layout
    Py, item = at.Py[:-1], layout.item
    seen = {
        "residual": sum_by(item, Py**2 / layout.counts)
        + layout.inside / at.variance["residual"] ** 2
    }
    for name, codes in layout.effects.items():
        if name not in layout.shared:
            seen[name] = sum_by(per_group(codes, item), sum_by(codes, Py) ** 2)
    scores = {name: seen[name] - peak.slope.by_item[name] for name in seen}

    # An item reaches the shared variances through its pull on the shared effects.
    by_item = sparse.csr_matrix((Py, (item, np.arange(len(item)))))
    pulls = by_item @ layout.W[:-1]
    totals = layout.Wt @ at.Py
    passed_on = np.eye(len(totals)) - at.shared_root.T @ (at.shared_root @ at.WVW)
    for name, span in layout.shared.items():
        scores[name] = 2 * pulls @ (passed_on[:, span] @ totals[span])
    return np.column_stack([scores[name] for name in layout.names])
