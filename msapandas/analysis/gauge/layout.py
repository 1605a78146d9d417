"""A study as the matrices of a mixed model.

Answers are collapsed to the mean of each cell (item, prompt, model, block). Their
covariance is

    diagonal + U local U' + W shared W'

The diagonal holds the residual and the cell's own effect. U holds the other effects
within an item, so that part is one small matrix for each item. W holds the mean and the
few effects that all items share.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from msapandas.analysis.counting import Floats, mean_by, per_group
from msapandas.schema.groups import Ints, combine, size


class Products(NamedTuple):
    """U'DU, U'DW and W'DW for a diagonal matrix D."""

    UU: Floats  # One matrix for each item.
    UW: Any  # Sparse.
    WW: Floats


class Layout:
    """The parts of the model that don't depend on the variances.

    Its rows are the cells, and a last one that stands for all that varies inside them.
    """

    def __init__(self, y: Floats, sources: dict[str, Ints]) -> None:
        effects = {name: codes for name, codes in sources.items() if name != "residual"}
        cell = combine(*effects.values())
        self.names = list(sources)  # The order of the variances.
        self.answers = len(y)
        self.counts = np.bincount(cell)
        self.effects = {name: per_group(cell, codes) for name, codes in effects.items()}
        self.item = self.effects["item"]
        self.items = size(self.item)

        means = mean_by(cell, y)
        self.inside = np.bincount(sources["item"], (y - means[cell]) ** 2)  # By item.
        self.response = np.append(means, np.sqrt(self.inside.sum()))
        self.unlisted = len(y) - len(self.response)  # The rows left out are zeros.

        # Each source is a loading on the diagonal, or has columns in U or in W.
        self.diagonal = {"residual": np.append(1 / self.counts, 1)}
        local, shared = {}, {"mean": np.zeros(len(means), dtype=np.intp)}
        for name, codes in self.effects.items():
            if not name.startswith("item"):
                shared[name] = codes
            elif size(codes) == len(means):
                self.diagonal[name] = np.append(np.ones(len(means)), 0)
            else:
                local[name] = self._place_in_item(codes)

        self.local, self.width = _spans(local)
        self.shared, shared_width = _spans(shared)
        self.U = self._indicators(
            [self.item * self.width + self.local[n].start + local[n] for n in local],
            self.items * self.width,
        )
        self.W = self._indicators(
            [self.shared[name].start + shared[name] for name in shared], shared_width
        )
        del self.shared["mean"]
        self.Ut, self.Wt = self.U.T.tocsr(), self.W.T.tocsr()

    def products(self, diagonal: Floats) -> Products:
        DU, DW = _scaled(self.U, diagonal), _scaled(self.W, diagonal)
        entries = self.Ut @ DU
        rows = np.repeat(np.arange(entries.shape[0]), np.diff(entries.indptr))
        UU = np.zeros((entries.shape[0], self.width))
        UU[rows, entries.indices % max(self.width, 1)] = entries.data
        return Products(self.by_item(UU), self.Ut @ DW, (self.Wt @ DW).toarray())

    def by_item(self, x: Floats) -> Floats:
        """`x`, which has a row for each column of U, as one matrix for each item."""
        return x.reshape(self.items, self.width, x.shape[-1])

    def _place_in_item(self, codes: Ints) -> Ints:
        """`codes`, which rise with the item, counted from 0 within each item."""
        first = np.searchsorted(per_group(codes, self.item), self.item)
        return codes - first

    def _indicators(self, columns: list[Ints], width: int) -> Any:
        """A matrix with ones, in each cell's row, at its entry in each of `columns`."""
        shape = len(self.response), width
        if not columns:
            return sparse.csr_matrix(shape)
        places = np.column_stack(columns).ravel()
        starts = np.append(np.arange(0, len(places) + 1, len(columns)), len(places))
        return sparse.csr_matrix((np.ones(len(places)), places, starts), shape)


def _spans(effects: dict[str, Ints]) -> tuple[dict[str, slice], int]:
    """The columns of each source, side by side, and how many there are in all."""
    spans, width = {}, 0
    for name, codes in effects.items():
        spans[name] = slice(width, width + size(codes))
        width += size(codes)
    return spans, width


def _scaled(matrix: Any, weights: Floats) -> Any:
    data = matrix.data * np.repeat(weights, np.diff(matrix.indptr))
    return sparse.csr_matrix((data, matrix.indices, matrix.indptr), matrix.shape)
