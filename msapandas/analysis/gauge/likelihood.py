"""The restricted (REML) likelihood and its derivatives, by the Woodbury identity on U and then on W."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from msapandas.analysis.gauge.layout import Layout
from msapandas.analysis.scale import Floats


@dataclass(frozen=True)
class Slope:
    """For each source with covariance A: the derivative of the log-likelihood is (seen - expected) / 2."""

    seen: Floats  # y'PAPy
    expected: Floats  # trace(PA)
    information: Floats  # y'PAPAPy, twice the average information
    by_item: dict[
        str, Floats
    ]  # trace(A / V) in each item, for the sources that lie within items


class Likelihood:
    """The model at given variances. V is the covariance given the shared effects; P, REML's projection."""

    def __init__(self, layout: Layout, variances: Floats) -> None:
        self.layout, self.variances = layout, variances
        self.variance = dict(zip(layout.sources, variances, strict=True))
        diagonal = [
            self.variance[name] * loading for name, loading in layout.diagonal.items()
        ]
        self.weights: Floats = 1 / np.sum(diagonal, axis=0)
        self.UU, self.UW, WW = layout.products(self.weights)

        sd = self._sds(layout.local, layout.width)
        local = np.linalg.cholesky(self.UU * np.outer(sd, sd) + np.eye(layout.width))
        self.local_root = np.linalg.inv(local) * sd
        absorbed = _flat(self.local_root @ layout.by_item(self.UW.toarray()))
        self.WVW = WW - absorbed.T @ absorbed

        sd = self._sds(layout.shared, len(WW))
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
        effects = self.shared_root.T @ (
            self.shared_root @ (self.layout.Wt @ self._solve(x))
        )
        return self._solve(x - self.layout.W @ effects), effects

    def slope(self) -> Slope:
        layout = self.layout
        local, shared = (
            (layout.Ut @ self.Py).reshape(layout.items, layout.width),
            layout.Wt @ self.Py,
        )
        products = {
            name: loading * self.Py for name, loading in layout.diagonal.items()
        }
        for name, span in layout.local.items():
            products[name] = layout.U @ _only(local, span).ravel()
        for name, span in layout.shared.items():
            products[name] = layout.W @ _only(shared, span)
        APy = np.column_stack([products.pop(name) for name in layout.sources])
        information = APy.T @ self.project(APy)[0]

        by_item, corrections = self._traces_within_items()
        traces = {name: by_item[name].sum() - corrections[name] for name in by_item}
        columns = np.diag(self.WVW) - ((self.shared_root @ self.WVW) ** 2).sum(axis=0)
        traces |= {name: columns[span].sum() for name, span in layout.shared.items()}
        expected = np.array([traces[name] for name in layout.sources])
        return Slope(
            self.Py @ APy, expected, (information + information.T) / 2, by_item
        )

    def _traces_within_items(self) -> tuple[dict[str, Floats], dict[str, float]]:
        """By source: trace(A / V) in each item, and what fitting the shared effects takes from their sum."""
        layout, root = self.layout, self.shared_root
        absorbed = self.local_root @ self.UU
        columns = np.einsum("ijj->ij", self.UU) - np.einsum(
            "ijk,ijk->ik", absorbed, absorbed
        )
        traces = {
            name: columns[:, span].sum(axis=1) for name, span in layout.local.items()
        }

        rest = layout.by_item(self.UW @ root.T)
        fitted = self.local_root.swapaxes(1, 2) @ (self.local_root @ rest)
        rest -= self.UU @ fitted
        columns = np.einsum("ijk,ijk->j", rest, rest)
        corrections = {name: columns[span].sum() for name, span in layout.local.items()}
        del rest

        for name, loading in layout.diagonal.items():
            UU, UW, WW = layout.products(loading * self.weights**2)
            plain = np.bincount(
                layout.cell_item, (loading * self.weights)[: len(layout.counts)]
            )
            traces[name] = plain - np.einsum(
                "ijk,ijk->i", self.local_root @ UU, self.local_root
            )
            corrections[name] = (
                np.vdot(root @ WW, root)
                - 2 * np.vdot(UW.T @ _flat(fitted), root.T)
                + np.vdot(UU @ fitted, fitted)
            )
        traces["residual"] += (
            np.bincount(layout.cell_item, layout.counts - 1) / self.variance["residual"]
        )
        return traces, corrections

    def _solve(self, x: Floats) -> Floats:
        layout, weights = self.layout, self.weights[:, None]
        half = self.local_root @ layout.by_item(layout.Ut @ (weights * x))
        solved: Floats = weights * (
            x - layout.U @ _flat(self.local_root.swapaxes(1, 2) @ half)
        )
        return solved

    def _sds(self, spans: dict[str, slice], width: int) -> Floats:
        sds = np.zeros(width)
        for name, span in spans.items():
            sds[span] = np.sqrt(self.variance[name])
        return sds


def _flat(blocks: Floats) -> Floats:
    return blocks.reshape(blocks.shape[0] * blocks.shape[1], blocks.shape[2])


def _only(columns: Floats, span: slice) -> Floats:
    kept = np.zeros_like(columns)
    kept[..., span] = columns[..., span]
    return kept
