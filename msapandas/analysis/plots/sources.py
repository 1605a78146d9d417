"""A gauge study's sources, as bars."""

from typing import TYPE_CHECKING

import pandas as pd

from msapandas.analysis.plots.canvas import BLUE, ORANGE, axes, plot_nothing, set_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_sources(
    shares: "pd.Series[float]", meanings: dict[str, str], title: str, ax: "Axes | None"
) -> "Axes":
    if shares.empty:
        return plot_nothing(title, ax)
    ax = axes(ax, 8, 1.4 + 0.45 * len(shares))
    places = range(len(shares))
    colours = [BLUE if source == "item" else ORANGE for source in shares.index]
    ax.bar_label(ax.barh(places, shares, color=colours), fmt="{:.1f}%", padding=3)
    labels = [f"{source}\n{meanings[source]}" for source in shares.index]
    ax.set_yticks(places, labels, fontsize="small")
    ax.set_xticks(range(0, 101, 20))
    ax.set(xlim=(0, 112), ylim=(len(shares) - 0.4, -0.6))
    ax.set_xlabel("Share of the variance (%): signal in blue, noise in orange")
    set_title(ax, title)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
