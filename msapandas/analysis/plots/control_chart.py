"""Each model's shift from its baseline, block by block."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from msapandas.analysis.plots.canvas import (
    SLANTED,
    SMALL,
    add_legend,
    axes,
    set_title,
    short,
)
from msapandas.analysis.result import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_TICKS = 25
MOST_NAMED = 9
# Red is kept for the alarms.
HUES = ["blue", "orange", "green", "purple", "brown", "pink", "gray", "olive", "cyan"]


def plot_control_chart(
    table: pd.DataFrame, baseline: list[Any], blocks: list[Any], ax: "Axes | None"
) -> "Axes":
    from matplotlib.lines import Line2D

    ax = axes(ax, 9, 4.5)
    place = {block: i for i, block in enumerate(blocks)}
    table = table.assign(place=[place[block] for block in table["block"]])
    handles: list[Any] = []
    labels = []
    for i, (model, rows) in enumerate(
        table.groupby("model_id", sort=False, observed=True)
    ):
        colour = f"tab:{HUES[i % len(HUES)]}"
        line = _draw_model(ax, rows, place[baseline[0]], colour)
        if i < MOST_NAMED:
            handles.append(line)
            labels.append(short(model))
    handles.append(Line2D([], [], color="black", linestyle=":"))
    labels.append("limits of a chance shift")

    alarms = table[table["drifted"]]
    # Changes that cancel are drift too, though their point lies within the limits.
    is_shift = alarms["shift"].abs() > alarms["limit"]
    kinds = {"drift": ("o", is_shift), "drift in single items": ("s", ~is_shift)}
    for label, (marker, which) in kinds.items():
        if which.any():
            style: dict[str, Any] = {
                "ms": 13,
                "mfc": "none",
                "mec": "tab:red",
                "mew": 2,
            }
            x, y = alarms["place"][which], alarms["shift"][which].fillna(0)
            handles += ax.plot(x, y, marker, **style)
            labels.append(label)
    add_legend(ax, handles, labels)

    ax.axhline(0, color="black", linewidth=0.8, zorder=1)
    _label_blocks(ax, baseline, blocks[: table["place"].max() + 1])
    what = "share of the label that moved most" if "label" in table else "mean"
    ax.set_ylabel(f"shift in the {what}")
    ax.spines[["top", "right"]].set_visible(False)
    set_title(ax, f"Drift in {len(alarms):,} of {counted(len(table), 'check')}")
    return ax


def _draw_model(ax: "Axes", rows: pd.DataFrame, start: int, colour: str) -> Any:
    edges = np.add.outer(rows["place"].to_numpy(), [-0.4, 0.4])
    for side in (-1, 1):
        ax.hlines(side * rows["limit"], edges[:, 0], edges[:, 1], colour, "dotted")
    x, y = [start, *rows["place"]], [0, *rows["shift"]]
    return ax.plot(x, y, "o-", color=colour, markersize=4)[0]


def _label_blocks(ax: "Axes", baseline: list[Any], blocks: list[Any]) -> None:
    step = -(-len(blocks) // MOST_TICKS)
    names = [short(block, 20) for block in blocks[::step]]
    slant = SLANTED if max(map(len, names)) > 4 else {}
    ax.set_xticks(range(0, len(blocks), step), names, **SMALL, **slant)
    for place, block in enumerate(blocks):
        if block in baseline:
            ax.axvspan(place - 0.5, place + 0.5, color="#eeeeee", linewidth=0, zorder=0)
    ax.set_xlim(-0.5, len(blocks) - 0.5)
    ax.set_xlabel("block (shaded: the baseline)")
