"""Figures with their intervals, one below the other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from msapandas.analysis.counting import Flags
from msapandas.analysis.intervals import Figure
from msapandas.analysis.plots.canvas import (
    AS_WRITTEN,
    BLUE,
    GREY,
    SMALL,
    add_legend,
    axes,
    set_title,
    short,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_estimates(
    names: Sequence[Any],
    figures: Figure,
    *,
    marked: Flags,
    legend: tuple[str, str],
    axis: str,
    title: str,
    ax: "Axes | None",
) -> "Axes":
    """`legend` says what it means to be `marked`, and not to be."""
    ax = axes(ax, 9, 1.6 + 0.22 * max(len(names), 4))
    places = np.arange(len(names))
    handles, labels = [], []
    kinds = zip((marked, ~marked), (BLUE, GREY), "oD", legend, strict=True)
    for rows, colour, marker, label in kinds:
        if rows.any():
            ax.hlines(places[rows], figures.lower[rows], figures.upper[rows], colour)
            style: dict[str, Any] = {"color": colour, "ms": 6 if marker == "o" else 4}
            handles += ax.plot(figures.value[rows], places[rows], marker, **style)
            labels.append(label)
    add_legend(ax, handles, labels)
    ax.set_yticks(places, [short(name, 48) for name in names], **SMALL)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.set_xlabel(axis, **AS_WRITTEN)
    ax.grid(axis="x", color="#e6e6e6")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    set_title(ax, title)
    return ax
