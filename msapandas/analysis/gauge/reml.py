"""Variance components by REML, and how they move when each item is left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from msapandas.analysis.gauge.layout import Layout
from msapandas.analysis.gauge.likelihood import Likelihood, Slope
from msapandas.analysis.scale import Floats, Ints
from msapandas.analysis.study import mean_by, per_group, varies
from msapandas.schema.groups import combine, size

MAX_STEPS = 200
PILOT_ROWS = 100_000
EPSILON = np.finfo(float).eps


@dataclass(frozen=True)
class Fit:
    variances: Floats  # By source.
    shifts: Floats  # By item and source: the change in the variance without that item.
    converged: bool = True


def fit(y: Floats, sources: dict[str, Ints]) -> Fit:
    """Fit `y`, which must vary within some item. `sources` starts with item and ends with residual."""
    item = sources["item"]
    y = y - np.median(y)
    # Rounding error grows with rows / residual, so the residual is held above this share of the total.
    floor = 1e-12 * max(len(y), 1000)
    # Items so far apart that all noise would lie near the floor are fitted closer together: at such
    # distances, the other variances no longer depend on how far apart they are.
    means = mean_by(item, y)
    noise = y - means[item]
    between = means.var(ddof=1)
    kept = min(between, noise.var() / (1000 * floor))
    if kept < between:
        y = noise + means[item] * np.sqrt(kept / between)
    unit = y.var()

    lowest = np.append(np.zeros(len(sources) - 1), floor)
    y = (y - y.mean()) / np.sqrt(unit)
    start = _pilot(y, sources, lowest)
    best, slope, converged = _maximize(Layout(y, sources), lowest, start)
    variances, free = best.variances.copy(), best.variances > lowest
    if not free[
        -1
    ]:  # What the other sources leave unexplained, unless it is only rounding.
        left = floor * slope.seen[-1] / slope.expected[-1]
        variances[-1] = left if left > 1e-3 * floor else 0
    free[0] = True  # An item variance of 0 is still uncertain.
    variances, shifts = variances * unit, _shifts(best, slope, free) * unit
    if kept < between:
        variances[0] += between - kept
        shifts[:, 0] *= between / kept
    return Fit(variances, shifts, converged)


def _pilot(y: Floats, sources: dict[str, Ints], lowest: Floats) -> Floats | None:
    """For a large study, the variances of a sample of its items, from which few steps are left to take."""
    if len(y) < PILOT_ROWS or size(sources["item"]) < 1000:
        return None
    rows = sources["item"] % 16 == 0
    sample = {name: combine(codes[rows]) for name, codes in sources.items()}
    shared = [name for name in sources if not name.startswith(("item", "residual"))]
    if any(size(sample[name]) < size(sources[name]) for name in shared):
        return None
    if not varies(sample["item"], y[rows]).any():
        return None
    variances = _maximize(Layout(y[rows], sample), lowest, None)[0].variances
    return variances if variances[-1] > lowest[-1] else None


def _maximize(
    layout: Layout, lowest: Floats, start: Floats | None
) -> tuple[Likelihood, Slope, bool]:
    at = Likelihood(
        layout, np.full(len(lowest), 1 / len(lowest)) if start is None else start
    )
    slope = at.slope()
    # Newton's steps are poor until each variance has about the right size; these steps find it.
    for _ in range(3):
        if start is not None and np.allclose(
            slope.seen[[0, -1]], slope.expected[[0, -1]], rtol=0.5
        ):
            break
        at = Likelihood(
            layout, np.maximum(at.variances * slope.seen / slope.expected, lowest)
        )
        slope = at.slope()
    for _ in range(MAX_STEPS):
        target = _newton(at.variances, slope, lowest)
        gain = float((slope.seen - slope.expected) @ (target - at.variances))
        rounding = EPSILON * len(layout.y) / at.variances[-1]
        if gain < max(1e-10, min(rounding, 1e-6)):
            return at, slope, True
        for share in 0.5 ** np.arange(20):
            trial = Likelihood(
                layout, np.maximum((1 - share) * at.variances + share * target, lowest)
            )
            if trial.deviance < at.deviance - 0.1 * share * gain:
                break
            if (
                share * gain < 10 * rounding
            ):  # No smaller step could show an improvement.
                return at, slope, gain < 0.1
        at, slope = trial, trial.slope()
    return at, slope, False


def _curvature(slope: Slope) -> Floats:
    """The information in units of `expected`, kept invertible where the data say nothing."""
    scaled = slope.information / np.outer(slope.expected, slope.expected)
    values, vectors = np.linalg.eigh(scaled)
    curvature: Floats = (
        vectors * np.maximum(values, 1e-12 * max(values[-1], 1))
    ) @ vectors.T
    return curvature


def _newton(variances: Floats, slope: Slope, lowest: Floats) -> Floats:
    """The best variances, none below `lowest`, if the log-likelihood were quadratic."""
    root = np.linalg.cholesky(_curvature(slope))
    aim = root.T @ ((variances - lowest) * slope.expected)
    aim += np.linalg.solve(root, slope.seen / slope.expected - 1)
    above = optimize.lsq_linear(root.T, aim, (0, np.inf), method="bvls", tol=1e-14).x
    return lowest + np.where(above > 1e-12, above, 0) / slope.expected


def _shifts(at: Likelihood, slope: Slope, free: NDArray[np.bool_]) -> Floats:
    """A jackknife without refitting: one Newton step from the full fit, for each item left out."""
    layout = at.layout
    cell, item = layout.cell, layout.item
    left = layout.y - layout.by_row @ at.effects
    Py = (at.Py[: len(layout.counts)] / layout.counts)[cell]
    Py += (left - mean_by(cell, left)[cell]) / at.variance["residual"]

    scores = {}
    for name, expected in slope.by_item.items():
        codes = layout.sources[name]
        scores[name] = (
            np.bincount(per_group(codes, item), np.bincount(codes, Py) ** 2) - expected
        )
    # An item reaches the shared variances through its pull on the shared effects.
    pulls = sparse.csr_matrix((Py, (item, np.arange(len(item))))) @ layout.by_row
    totals = layout.by_row.T @ Py
    passed_on = np.eye(len(totals)) - (at.shared_root.T @ (at.shared_root @ at.WVW))
    for name, span in layout.shared.items():
        scores[name] = 2 * pulls @ (passed_on[:, span] @ totals[span])

    scaled = np.column_stack([scores[name] for name in layout.sources]) / slope.expected
    scaled -= scaled.mean(axis=0)
    shifts = np.zeros_like(scaled)
    shifts[:, free] = -np.linalg.solve(
        _curvature(slope)[np.ix_(free, free)], scaled[:, free].T
    ).T
    return shifts / slope.expected * layout.items / (layout.items - 1)
