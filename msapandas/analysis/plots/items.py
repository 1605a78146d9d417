"""Every answer as a stripe of colour: items against models, prompts and blocks."""

from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from msapandas.analysis.consensus import mean_and_sd, vote
from msapandas.analysis.counting import Flags, Floats, sum_by, varies
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.plots.canvas import (
    SLANTED,
    SMALL,
    add_legend,
    axes,
    set_title,
    short,
)
from msapandas.analysis.result import counted
from msapandas.analysis.scale import NO_VALUE, Levels, Scale
from msapandas.analysis.study import Study, read_study
from msapandas.arguments import show
from msapandas.schema.groups import Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELS = 11
MOST_STRIPES = 30
MOST_TICKS = 50
MOST_COLUMN_TICKS = 50
MOST_CELLS = 2_000_000
NO_VALUE_COLOUR = "#e6e6e6"
HUES = ["blue", "orange", "green", "red", "purple", "brown", "pink", "olive", "cyan"]
PALETTE = [*(f"tab:{hue}" for hue in HUES), "navy", "black"]


class Colouring(NamedTuple):
    values: Floats  # By row: a number for the colour bar, or a place in the legend.
    legend: list[str]  # Empty for a colour bar.


def plot_items(
    part: Part, levels: Levels, numeric: bool, top: int | None, ax: "Axes | None"
) -> "Axes":
    if top is not None and not (isinstance(top, Integral) and top > 0):
        raise ValueError(
            "top must be a number of items, 1 or more, or None for all; got "
            f"{show(top)}."
        )
    study = read_study(part, levels, "plot")
    scale = study.scale
    if not study.has_value.any():
        raise CannotAssess(
            "No row has a value, so there is nothing to plot. See .msa.summary() for "
            "why."
        )
    has_order = scale.has_order and not scale.has_gap
    numeric = numeric or (has_order and len(scale.labels) > MOST_LABELS)
    items = _least_stable_first(study, numeric or has_order)[:top]
    columns = study.setups(by_block=True)
    if (cells := len(items) * len(columns.ids)) > MOST_CELLS:
        raise ValueError(
            f"plot() draws up to {MOST_CELLS:,} cells, and top={top!r} gives "
            f"{cells:,}. Pass a smaller top."
        )

    colouring = _colouring(scale, numeric)
    place = np.full(len(study.item.ids), -1)
    place[items] = np.arange(len(items))
    row = place[study.item.codes]
    cell = (row * len(columns.ids) + columns.codes)[row >= 0]
    image = _stripes(cell, colouring.values[row >= 0], cells).reshape(len(items), -1)

    width = min(6 + 0.4 * len(columns.ids), 15)
    ax = axes(ax, width, 3.2 + 0.17 * min(len(items), MOST_TICKS))
    _draw(ax, image, len(columns.ids), colouring.legend, has_order)
    _label_items(ax, study.item.ids[items].tolist())
    _label_columns(ax, columns.ids)
    set_title(ax, _title(study, len(items)))
    return ax


def _least_stable_first(study: Study, has_order: bool) -> Ints:
    spread = mean_and_sd(study)["sd"] if has_order else 1 - vote(study).share
    spread = np.where(_is_unstable(study), spread, 0)
    missing = sum_by(study.item.codes, ~study.has_value)
    return np.lexsort((-missing, -spread))


def _is_unstable(study: Study) -> Flags:
    item, label = (
        source.codes[study.has_value] for source in (study.item, study.scale)
    )
    differing = np.flatnonzero(varies(item, label))
    return np.isin(np.arange(len(study.item.ids)), differing)


def _title(study: Study, shown: int) -> str:
    total, unstable = len(study.item.ids), int(_is_unstable(study).sum())
    if sum_by(study.item.codes, study.has_value).max() < 2:
        title = "No item has two answers to compare"
    elif not unstable:
        title = f"No item got different answers ({shown:,} of {total:,} shown)"
    else:
        title = f"{unstable:,} of {counted(total, 'item')} got different answers"
        if shown < unstable:
            title += f"\nThese are the {shown:,} least stable"
        elif unstable < shown:
            title += "\nThey come first"
    if missing := (~study.has_value).sum():
        title += f"\n{missing:,} of {len(study.frame):,} rows have no value"
    return title


def _colouring(scale: Scale, numeric: bool) -> Colouring:
    """If there are many labels, the rare ones share the last entry of the legend."""
    if numeric:
        return Colouring(scale.measurements("numeric=True"), [])
    counts = np.bincount(scale.codes[scale.codes >= 0], minlength=len(scale.labels))
    named = np.arange(len(counts))
    if len(counts) > MOST_LABELS:
        named = np.argsort(-counts, kind="stable")[: MOST_LABELS - 1]
    places = np.full(len(counts), float(len(named)))
    places[named] = np.arange(len(named))
    legend = [short(scale.labels[i]) for i in named]
    if len(named) < len(counts):
        legend.append(f"({len(counts) - len(named):,} others)")
    return Colouring(scale.by_row(places), legend)


def _stripes(cell: Ints, values: Floats, cells: int) -> Floats:
    """By cell: its values in rising order, the missing ones last, at one width."""
    counts = np.bincount(cell, minlength=cells)
    even_width = int(np.lcm.reduce(np.unique(counts[counts > 0])[-8:]))
    width = min(even_width, MOST_STRIPES, max(MOST_CELLS // cells, 2))
    picks = (np.arange(width) + 0.5) / width * counts[:, None]
    # The first and last stripe show the extremes, so a lone odd answer is never lost.
    picks[:, 0] = 0
    picks[:, -1] = counts - 1

    in_order = np.append(values[np.lexsort((values, cell))], np.nan)
    places = (counts.cumsum() - counts)[:, None] + picks.astype(int)
    stripes: Floats = in_order[np.where(counts[:, None] > 0, places, -1)]
    return stripes


def _draw(
    ax: "Axes", image: Floats, columns: int, legend: list[str], has_order: bool
) -> None:
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    colours = colormaps["viridis"]
    if legend and has_order:
        colours = ListedColormap(colours(np.linspace(0.1, 0.95, len(legend))))
    elif legend:
        colours = ListedColormap(PALETTE[: len(legend)])
    drawn = ax.imshow(
        image,
        colours.with_extremes(bad=NO_VALUE_COLOUR),
        aspect="auto",
        interpolation="nearest",
        extent=(-0.5, columns - 0.5, len(image) - 0.5, -0.5),
    )
    if not legend:
        ax.figure.colorbar(drawn, ax=ax, label="value (grey: none)")
        return
    drawn.set_clim(-0.5, len(legend) - 0.5)
    patches = [Patch(color=colours(i)) for i in range(len(legend))]
    if np.isnan(image).any():
        patches.append(Patch(color=NO_VALUE_COLOUR))
        legend = [*legend, NO_VALUE]
    add_legend(ax, patches, legend)


def _label_items(ax: "Axes", items: list[Any]) -> None:
    if len(items) > MOST_TICKS:
        ax.set_ylabel("item, by rank")
        return
    ax.set_ylabel("item")
    ax.set_yticks(range(len(items)), [short(item) for item in items], **SMALL)
    between = np.arange(1, len(items)) - 0.5
    ax.hlines(between, *ax.get_xlim(), color="white", linewidth=1)


def _label_columns(ax: "Axes", ids: pd.DataFrame) -> None:
    step = -(-len(ids) // MOST_COLUMN_TICKS)
    labels = [
        " / ".join([short(model, 22), short(prompt, 18), *map(short, block)])
        for model, prompt, *block in ids.astype(object).to_numpy()[::step]
    ]
    ax.set_xticks(range(0, len(ids), step), labels, **SMALL, **SLANTED)
    factors = " / ".join(str(name).removesuffix("_id") for name in ids)
    ax.set_xlabel(f"{factors} (each stripe in a cell is an answer)")

    new_model = np.diff(pd.factorize(ids["model_id"])[0]) > 0
    widths = np.where(new_model, 4, 1.5)
    if step > 1:  # Lines between so many columns would hide them.
        widths = new_model * min(1, 20 / max(int(new_model.sum()), 1))
    between = np.arange(1, len(ids)) - 0.5
    ax.vlines(between, *ax.get_ylim(), color="white", linewidth=widths)
