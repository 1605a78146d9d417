"""The restricted (REML) likelihood and its derivatives.

The covariance is never formed. It is inverted by the Woodbury identity, first on U and
then on W. V is the covariance given the shared effects, and P is REML's projection.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from msapandas.analysis.counting import Floats, sum_by
from msapandas.analysis.gauge.layout import Layout


@dataclass(frozen=True)
class Slope:
    """For each source with covariance A, the derivative is (seen - expected) / 2."""

    seen: Floats  # y'PAPy
    expected: Floats  # trace(PA)
    information: Floats  # y'PAPAPy, twice the average information
    by_item: dict[str, Floats]  # trace(A / V) in each item, for sources within items


class Trace(NamedTuple):
    """trace(PA) for a source within items is by_item.sum() - correction."""

    by_item: Floats
    correction: float  # What fitting the shared effects takes away.


class Likelihood:
    """The model at given variances."""

    def __init__(self, layout: Layout, variances: Floats) -> None:
        self.layout = layout
        self.variances = variances
        self.variance = dict(zip(layout.names, variances, strict=True))
        diagonal = [self.variance[name] * at for name, at in layout.diagonal.items()]
        self.weights: Floats = 1 / np.sum(diagonal, axis=0)
        self.UU, self.UW, WW = layout.products(self.weights)

        sd = self._sds(layout.local, layout.width)
        local = np.linalg.cholesky(self.UU * np.outer(sd, sd) + np.eye(layout.width))
        self.local_root = np.linalg.inv(local) * sd
        absorbed = _stacked(self.local_root @ layout.by_item(self.UW.toarray()))
        self.WVW = WW - absorbed.T @ absorbed

        sd = self._sds(layout.shared, len(WW))
        prior = np.eye(len(sd))
        sd[0], prior[0, 0] = 1, 0  # The mean is a fixed effect.
        shared = np.linalg.cholesky(self.WVW * np.outer(sd, sd) + prior)
        self.shared_root = linalg.solve_triangular(shared, np.diag(sd), lower=True)

        self.Py = self.project(layout.response[:, None])[:, 0]
        self.deviance = float(
            layout.unlisted * np.log(self.variance["residual"])
            - np.log(self.weights).sum()
            + 2 * np.log(_diagonals(local)).sum()
            + 2 * np.log(np.diag(shared)).sum()
            + layout.response @ self.Py
        )

    def project(self, x: Floats) -> Floats:
        """P times `x`."""
        pull = self.layout.Wt @ self._solve(x)
        effects = self.shared_root.T @ (self.shared_root @ pull)
        return self._solve(x - self.layout.W @ effects)

    def slope(self) -> Slope:
        APy = self._covariances_times(self.Py)
        information = APy.T @ self.project(APy)

        within = self._traces_within_items()
        traces = {name: t.by_item.sum() - t.correction for name, t in within.items()}
        fitted = ((self.shared_root @ self.WVW) ** 2).sum(axis=0)
        by_column = np.diag(self.WVW) - fitted
        for name, span in self.layout.shared.items():
            traces[name] = by_column[span].sum()
        return Slope(
            seen=self.Py @ APy,
            expected=np.array([traces[name] for name in self.layout.names]),
            information=(information + information.T) / 2,
            by_item={name: trace.by_item for name, trace in within.items()},
        )

    def _covariances_times(self, x: Floats) -> Floats:
        """A times `x`, in a column for each source's A."""
        layout = self.layout
        local = (layout.Ut @ x).reshape(layout.items, layout.width)
        shared = layout.Wt @ x
        products = {name: loading * x for name, loading in layout.diagonal.items()}
        for name, span in layout.local.items():
            products[name] = layout.U @ _only(local, span).ravel()
        for name, span in layout.shared.items():
            products[name] = layout.W @ _only(shared, span)
        return np.column_stack([products.pop(name) for name in layout.names])

    def _traces_within_items(self) -> dict[str, Trace]:
        layout, root = self.layout, self.shared_root
        # The local effects that would be fitted to each shared one.
        left = layout.by_item(self.UW @ root.T)
        fitted = self.local_root.swapaxes(1, 2) @ (self.local_root @ left)
        left -= self.UU @ fitted
        corrections = np.einsum("ijk,ijk->j", left, left)
        del left

        absorbed = self.local_root @ self.UU
        by_column = _diagonals(self.UU) - np.einsum("ijk,ijk->ik", absorbed, absorbed)
        del absorbed
        traces = {
            name: Trace(by_column[:, span].sum(axis=1), corrections[span].sum())
            for name, span in layout.local.items()
        }
        for name in layout.diagonal:
            traces[name] = self._trace_on_diagonal(name, fitted)
        return traces

    def _trace_on_diagonal(self, name: str, fitted: Floats) -> Trace:
        layout, root = self.layout, self.shared_root
        loading = layout.diagonal[name]
        UU, UW, WW = layout.products(loading * self.weights**2)
        by_item = sum_by(layout.item, (loading * self.weights)[:-1])
        by_item -= np.einsum("ijk,ijk->i", self.local_root @ UU, self.local_root)
        if name == "residual":  # The differences inside cells.
            by_item += sum_by(layout.item, layout.counts - 1) / self.variance[name]
        correction = (
            np.vdot(root @ WW, root)
            - 2 * np.vdot(UW.T @ _stacked(fitted), root.T)
            + np.vdot(UU @ fitted, fitted)
        )
        return Trace(by_item, float(correction))

    def _solve(self, x: Floats) -> Floats:
        """The inverse of V, times `x`."""
        layout, weights = self.layout, self.weights[:, None]
        half = self.local_root @ layout.by_item(layout.Ut @ (weights * x))
        effects = _stacked(self.local_root.swapaxes(1, 2) @ half)
        solved: Floats = weights * (x - layout.U @ effects)
        return solved

    def _sds(self, spans: dict[str, slice], width: int) -> Floats:
        sds = np.zeros(width)
        for name, span in spans.items():
            sds[span] = np.sqrt(self.variance[name])
        return sds


def _stacked(matrices: Floats) -> Floats:
    count, rows, columns = matrices.shape
    return matrices.reshape(count * rows, columns)


def _diagonals(matrices: Any) -> Floats:
    return np.diagonal(matrices, axis1=1, axis2=2)


def _only(columns: Floats, span: slice) -> Floats:
    kept = np.zeros_like(columns)
    kept[..., span] = columns[..., span]
    return kept
