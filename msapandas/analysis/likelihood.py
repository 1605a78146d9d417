"""The restricted (REML) likelihood and its derivatives, by the Woodbury identity on U and then on W."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from msapandas.analysis.layout import Layout
from msapandas.analysis.scale import Floats


@dataclass(frozen=True)
class Slope:
    """For each source with covariance A: the derivative of the log-likelihood is (seen - expected) / 2."""

    seen: Floats  # y'PAPy
    expected: Floats  # trace(PA)
    information: Floats  # y'PAPAPy, twice the average information


class Likelihood:
    """The model at one set of variances. V is the covariance given the shared effects, P the REML projection."""

    def __init__(self, layout: Layout, variances: Floats) -> None:
        self.layout, self.variances = layout, variances
        self.variance = dict(zip(layout.sources, variances, strict=True))
        U, W = layout.U, layout.W
        self.weights = 1 / sum(self.variance[name] * loading for name, loading in layout.diagonal.items())

        weighted = sparse.diags(self.weights)
        sd = self._sds(layout.local, layout.width)
        self.UU = self._blocks(U.T @ weighted @ U)
        local = np.linalg.cholesky(self.UU * np.outer(sd, sd) + np.eye(layout.width))
        self.local_root = np.linalg.inv(local) * sd
        self.UW = U.T @ weighted @ W
        absorbed = self._flat(self.local_root @ self._stacked(self.UW.toarray()))
        self.WVW = (W.T @ weighted @ W).toarray() - absorbed.T @ absorbed

        sd = self._sds(layout.shared, W.shape[1])
        prior = np.eye(len(sd))
        sd[0], prior[0, 0] = 1, 0  # The mean is a fixed effect.
        shared = np.linalg.cholesky(self.WVW * np.outer(sd, sd) + prior)
        self.shared_root = linalg.solve_triangular(shared, np.diag(sd), lower=True)

        projected, effects = self.project(layout.response[:, None])
        self.Py, self.effects = projected[:, 0], effects[:, 0]
        self.deviance = float(
            layout.unlisted * np.log(self.variance["residual"])
            - np.log(self.weights).sum()
            + 2 * np.log(np.einsum("ijj->ij", local)).sum()
            + 2 * np.log(np.diag(shared)).sum()
            + layout.response @ self.Py
        )

    def project(self, x: Floats) -> tuple[Floats, Floats]:
        """P times `x`, and the shared effects fitted on the way."""
        effects = self.shared_root.T @ (self.shared_root @ (self.layout.W.T @ self._solve(x)))
        return self._solve(x - self.layout.W @ effects), effects

    def slope(self) -> Slope:
        layout, U, W = self.layout, self.layout.U, self.layout.W
        local, shared = (U.T @ self.Py).reshape(layout.items, layout.width), W.T @ self.Py
        products = {name: loading * self.Py for name, loading in layout.diagonal.items()}
        for name, span in layout.local.items():
            products[name] = U @ _only(local, span).ravel()
        for name, span in layout.shared.items():
            products[name] = W @ _only(shared, span)
        APy = np.column_stack([products.pop(name) for name in layout.sources])
        traces = {name: by_item.sum() for name, by_item in self.item_traces().items()} | self._shared_traces()
        for name, correction in self._corrections().items():
            traces[name] -= correction
        information = APy.T @ self.project(APy)[0]
        expected = np.array([traces[name] for name in layout.sources])
        return Slope(self.Py @ APy, expected, (information + information.T) / 2)

    def item_traces(self) -> dict[str, Floats]:
        """trace(A / V) in each item, for the sources that lie within items."""
        layout = self.layout
        absorbed = self.local_root @ self.UU
        columns = np.einsum("ijj->ij", self.UU) - np.einsum("ijk,ijk->ik", absorbed, absorbed)
        traces = {name: columns[:, span].sum(axis=1) for name, span in layout.local.items()}
        for name, loading in layout.diagonal.items():
            UU = self._blocks(layout.U.T @ sparse.diags(loading * self.weights**2) @ layout.U)
            plain = np.bincount(layout.cell_item, (loading * self.weights)[: len(layout.counts)])
            traces[name] = plain - np.einsum("ijk,ijk->i", self.local_root @ UU, self.local_root)
        traces["residual"] += np.bincount(layout.cell_item, layout.counts - 1) / self.variance["residual"]
        return traces

    def _shared_traces(self) -> dict[str, float]:
        columns = np.diag(self.WVW) - ((self.shared_root @ self.WVW) ** 2).sum(axis=0)
        return {name: columns[span].sum() for name, span in self.layout.shared.items()}

    def _corrections(self) -> dict[str, float]:
        """What fitting the shared effects takes from the trace of each source within items."""
        layout, U, W, root = self.layout, self.layout.U, self.layout.W, self.shared_root
        rest = self._stacked(self.UW @ root.T)
        fitted = self.local_root.swapaxes(1, 2) @ (self.local_root @ rest)
        rest -= self.UU @ fitted
        columns = np.einsum("ijk,ijk->j", rest, rest)
        corrections = {name: columns[span].sum() for name, span in layout.local.items()}
        del rest
        for name, loading in layout.diagonal.items():
            weighted = sparse.diags(loading * self.weights**2)
            corrections[name] = (
                np.vdot((W.T @ weighted @ W) @ root.T, root.T)
                - 2 * np.vdot((U.T @ weighted @ W) @ root.T, fitted)
                + np.vdot(self._blocks(U.T @ weighted @ U) @ fitted, fitted)
            )
        return corrections

    def _solve(self, x: Floats) -> Floats:
        U, weights = self.layout.U, self.weights[:, None]
        half = self.local_root @ self._stacked(U.T @ (weights * x))
        return weights * (x - U @ self._flat(self.local_root.swapaxes(1, 2) @ half))

    def _sds(self, spans: dict[str, slice], width: int) -> Floats:
        sds = np.zeros(width)
        for name, span in spans.items():
            sds[span] = np.sqrt(self.variance[name])
        return sds

    def _blocks(self, matrix: Any) -> Floats:
        """The items' blocks of a block-diagonal matrix."""
        entries, width = matrix.tocoo(), self.layout.width
        blocks = np.zeros((matrix.shape[0], width))
        blocks[entries.row, entries.col % max(width, 1)] = entries.data
        return self._stacked(blocks)

    def _stacked(self, x: Floats) -> Floats:
        return x.reshape(self.layout.items, self.layout.width, x.shape[-1])

    def _flat(self, x: Floats) -> Floats:
        return x.reshape(self.layout.items * self.layout.width, x.shape[-1])


def _only(columns: Floats, span: slice) -> Floats:
    kept = np.zeros_like(columns)
    kept[..., span] = columns[..., span]
    return kept
