"""References against answers, as a shaded table."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from msapandas.analysis.counting import divide
from msapandas.analysis.plots.canvas import SLANTED, SMALL, axes, set_title, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_WRITTEN = 15  # With more labels, the counts don't fit in the cells.
MOST_TICKS = 60


def plot_confusion(table: pd.DataFrame, ax: "Axes | None") -> "Axes":
    side = min(3 + 0.5 * len(table), 12)
    ax = axes(ax, side + 1.8, side)
    counts = table.to_numpy()
    shares = divide(counts, counts.sum(axis=1, keepdims=True))
    image = ax.imshow(shares, "Blues", vmin=0, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="share of the row")
    if len(table) <= MOST_WRITTEN:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour)

    step = -(-len(table) // MOST_TICKS)
    answers = [short(label, 22) for label in table.columns]
    ax.set_xticks(range(0, len(answers), step), answers[::step], **SMALL, **SLANTED)
    ax.set_yticks(range(0, len(table), step), answers[: len(table) : step], **SMALL)
    ax.set(xlabel="answer", ylabel="reference")
    right = np.trace(counts) / counts.sum()
    set_title(ax, f"{right:.1%} of {counts.sum():,} answers are right")
    return ax
