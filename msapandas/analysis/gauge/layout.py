"""A study as the matrices of a mixed model.

Answers are collapsed to the mean of each cell (item, prompt, model). Their covariance is

    diagonal + U local U' + W shared W'

The diagonal holds the residual and the cell's own effect. U holds the other effects within an item, so that
part is one small block per item. W holds the mean and the few effects that all items share.
"""

from typing import Any

import numpy as np
from scipy import sparse

from msapandas.analysis.scale import Floats, Ints
from msapandas.analysis.study import mean_by, per_group
from msapandas.schema.groups import combine, size

MAX_SHARED = 2_000
MAX_ENTRIES = 50_000_000


class Layout:
    """The parts of the model that don't depend on the variances, which come in the order of `sources`."""

    def __init__(self, y: Floats, sources: dict[str, Ints]) -> None:
        self.y, self.sources, self.item = y, sources, sources["item"]
        self.cell = combine(
            *(
                codes
                for name, codes in sources.items()
                if name not in ("block", "residual")
            )
        )
        self.counts = np.bincount(self.cell)
        self.cell_item = per_group(self.cell, self.item)
        cells, self.items = len(self.counts), size(self.item)

        # Each source's columns in U or in W, or its loading on the diagonal.
        self.local: dict[str, slice] = {}
        self.shared: dict[str, slice] = {}
        loadings = {"residual": 1 / self.counts}
        places, columns = [], [np.zeros(len(y), dtype=np.intp)]
        self.width, shared = 0, 1
        for name, codes in sources.items():
            if name.startswith("item") and size(codes) == cells:
                loadings[name] = np.ones(cells)
            elif name.startswith("item"):
                first = np.searchsorted(per_group(codes, self.item), self.cell_item)
                place = per_group(self.cell, codes) - first
                places.append(self.width + place)
                self.local[name] = slice(self.width, self.width + size(place))
                self.width += size(place)
            elif name != "residual":
                columns.append(shared + codes)
                self.shared[name] = slice(shared, shared + size(codes))
                shared += size(codes)
        _refuse_if_large(self.items, self.width, shared)

        self.by_row = _indicators(columns, shared)
        averaging = sparse.csr_matrix(
            (1 / self.counts[self.cell], (self.cell, np.arange(len(y))))
        )
        means, design = mean_by(self.cell, y), averaging @ self.by_row
        # What varies inside cells is condensed to a few more rows, which carry the residual alone.
        extra_design, extra_y = self._inside_cells(y - means[self.cell], design)
        self.W = sparse.vstack([design, extra_design], format="csr")
        self.response = np.append(means, extra_y)
        self.unlisted = len(y) - len(self.response)  # The rows left out are zeros.
        self.diagonal = {
            name: np.append(loading, np.full(len(extra_y), float(name == "residual")))
            for name, loading in loadings.items()
        }
        width = self.items * self.width
        self.U: Any = sparse.csr_matrix((len(self.response), width))
        if places:
            self.U = _indicators(
                [self.cell_item * self.width + place for place in places], width
            )
            self.U.resize(len(self.response), width)
        self.Ut, self.Wt = self.U.T.tocsr(), self.W.T.tocsr()

    def products(self, weights: Floats) -> tuple[Floats, Any, Floats]:
        """U'DU by item, U'DW (sparse) and W'DW, where D has `weights` on its diagonal."""
        DU, DW = _scaled(self.U, weights), _scaled(self.W, weights)
        entries = self.Ut @ DU
        rows = np.repeat(np.arange(entries.shape[0]), np.diff(entries.indptr))
        UU = np.zeros((entries.shape[0], self.width))
        UU[rows, entries.indices % max(self.width, 1)] = entries.data
        return self.by_item(UU), self.Ut @ DW, (self.Wt @ DW).toarray()

    def by_item(self, x: Floats) -> Floats:
        """`x`, which has a row for each column of U, as one block for each item."""
        return x.reshape(self.items, self.width, x.shape[-1])

    def _inside_cells(self, deviations: Floats, design: Any) -> tuple[Any, Floats]:
        """Rows with the same sums of squares and products as the deviations from the cell means."""
        span = self.shared.get("block", slice(0, 0))
        blocks, shares = self.by_row[:, span], design[:, span]
        spread = (
            blocks.T @ blocks - shares.T @ sparse.diags(self.counts * 1.0) @ shares
        ).toarray()
        values, vectors = np.linalg.eigh(spread)
        kept = values > 1e-12 * len(deviations)
        roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
        explained = (blocks.T @ deviations) @ vectors / roots
        rows = np.zeros((len(roots) + 1, design.shape[1]))
        rows[:-1, span] = (vectors * roots).T
        rest = max(deviations @ deviations - explained @ explained, 0)
        return sparse.csr_matrix(rows), np.append(explained, np.sqrt(rest))


def _scaled(matrix: Any, weights: Floats) -> Any:
    data = matrix.data * np.repeat(weights, np.diff(matrix.indptr))
    return sparse.csr_matrix((data, matrix.indices, matrix.indptr), matrix.shape)


def _indicators(columns: list[Ints], width: int) -> Any:
    """A matrix with ones, in each row, at that row's entry in each of `columns`."""
    places = np.column_stack(columns).ravel()
    starts = np.arange(0, len(places) + 1, len(columns))
    return sparse.csr_matrix(
        (np.ones(len(places)), places, starts), (len(columns[0]), width)
    )


def _refuse_if_large(items: int, local: int, shared: int) -> None:
    if shared > MAX_SHARED:
        raise ValueError(
            f"gauge_rr() fits up to {MAX_SHARED:,} prompts, models, pairs of the two and blocks in all, and "
            f"this study has {shared:,}. Keep fewer of them, or use .msa.agreement(), which has no limit."
        )
    if items > (most := MAX_ENTRIES // (max(local, 1) * max(local, shared))):
        raise ValueError(
            f"With this many prompts, models and blocks, gauge_rr() fits up to {most:,} items, and this "
            f"study has {items:,}. Keep a sample of the items, or use .msa.agreement(), which has no limit."
        )
