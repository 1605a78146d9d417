"""What the plots share, and the chart of a gauge study's sources."""

import textwrap
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIGNAL, NOISE = "#0072b2", "#d55e00"


def axes(ax: "Axes | None", width: float, height: float) -> "Axes":
    """`ax`, or the Axes of a new figure of that many inches."""
    try:
        import matplotlib.pyplot as plt
        from matplotlib.axes import Axes
    except ImportError as error:
        raise ImportError(
            "Plots need matplotlib. Install it with: pip install matplotlib"
        ) from error
    if ax is None:
        return plt.subplots(figsize=(width, height), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise TypeError(
            f"ax must be one matplotlib Axes, or None for a new figure; got {type(ax).__name__}."
        )
    return ax


def short(value: Any, most: int = 28) -> str:
    """`value` on one line. Long ids often differ only at the end, so the middle is what goes."""
    text = "".join(c if c.isprintable() else " " for c in str(value))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def plot_sources(
    shares: "pd.Series[float]", meanings: dict[str, str], title: str, ax: "Axes | None"
) -> "Axes":
    ax = axes(ax, 8, 1.4 + 0.45 * max(len(shares), 2))
    places = range(len(shares))
    bars = ax.barh(
        places,
        shares,
        color=[SIGNAL if source == "item" else NOISE for source in shares.index],
    )
    ax.bar_label(bars, fmt="{:.1f}%", padding=3)
    ax.set_yticks(
        places,
        [f"{source}\n{meanings[source]}" for source in shares.index],
        fontsize="small",
    )
    ax.set_xticks(range(0, 101, 20))
    ax.set(xlim=(0, 112), ylim=(max(len(shares), 1) - 0.4, -0.6))
    ax.set_xlabel("Share of the variance (%): signal in blue, noise in orange")
    ax.set_title(textwrap.fill(title, 55))
    ax.spines[["top", "right"]].set_visible(False)
    return ax
