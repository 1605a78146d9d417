"""Every answer as a stripe of colour: items against models and prompts."""

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from msapandas.analysis.consensus import mean_and_sd, mode
from msapandas.analysis.plots.canvas import axes, short
from msapandas.analysis.scale import Floats, Ints, Levels, Scale
from msapandas.analysis.study import Study, read_study, setups

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELS = 11
MOST_STRIPES = 30
MOST_TICKS = 50
MOST_COLUMN_TICKS = 40
MOST_CELLS = 2_000_000
NO_VALUE = "#e6e6e6"
PALETTE = [
    *(
        f"tab:{c}"
        for c in (
            "blue",
            "orange",
            "green",
            "red",
            "purple",
            "brown",
            "pink",
            "olive",
            "cyan",
        )
    ),
    "navy",
    "black",
]


def plot_items(
    frame: pd.DataFrame,
    levels: Levels,
    numeric: bool,
    top: int | None,
    ax: "Axes | None",
) -> "Axes":
    if top is not None and not (isinstance(top, Integral) and top > 0):
        raise ValueError(
            f"top must be a number of items, 1 or more, or None for all; got {top!r}."
        )
    study = read_study(frame, levels, "plot")
    scale = study.scale
    if not (scale.codes >= 0).any():
        raise ValueError(
            "No row has a value, so there is nothing to plot. See .msa.summary() for why."
        )
    has_order = scale.ordered or scale.numbers is not None
    numeric = numeric or (has_order and len(scale.labels) > MOST_LABELS)
    items = _least_stable_first(study, numeric or has_order)[:top]
    setup, names = setups(study.model, study.prompt)
    if len(items) * len(names) > MOST_CELLS:
        raise ValueError(
            f"plot() draws up to {MOST_CELLS:,} cells, and top={top!r} gives {len(items) * len(names):,}. "
            "Pass a smaller top."
        )
    values, legend = (
        (scale.measurements("numeric=True"), []) if numeric else _legend(scale)
    )
    place = np.full(len(study.item.ids), -1)
    place[items] = np.arange(len(items))
    shown = place[study.item.codes] >= 0
    cell = place[study.item.codes[shown]] * len(names) + setup[shown]
    image = _stripes(cell, values[shown], len(items) * len(names)).reshape(
        len(items), -1
    )

    ax = axes(
        ax, min(6 + 0.4 * len(names), 15), 3.2 + 0.17 * min(len(items), MOST_TICKS)
    )
    _draw(ax, image, len(names), legend, has_order)
    _label(ax, study.item.ids[items].tolist(), names)
    total = len(study.item.ids)
    which = (
        f"The {len(items):,} least stable of {total:,} items"
        if len(items) < total
        else "Least stable first"
    )
    missing = (scale.codes < 0).sum()
    ax.set_title(
        f"{which}\n{missing:,} of {len(frame):,} rows have no value"
        if missing
        else which
    )
    return ax


def _least_stable_first(study: Study, has_order: bool) -> Ints:
    spread = mean_and_sd(study)["sd"].to_numpy() if has_order else 1 - mode(study)[1]
    missing = np.bincount(study.item.codes, study.scale.codes < 0)
    return np.lexsort((-missing, -np.nan_to_num(spread)))


def _legend(scale: Scale) -> tuple[Floats, list[str]]:
    """Each row's place in the legend, and its entries. Rare labels share the last."""
    counts = np.bincount(scale.codes[scale.codes >= 0], minlength=len(scale.labels))
    named = np.arange(len(counts))
    if len(counts) > MOST_LABELS:
        named = np.argsort(-counts, kind="stable")[: MOST_LABELS - 1]
    elif not scale.ordered and scale.numbers is None:
        named = np.argsort([str(label) for label in scale.labels])
    places = np.full(len(counts), float(len(named)))
    places[named] = np.arange(len(named))
    others = (
        [f"({len(counts) - len(named):,} others)"] if len(named) < len(counts) else []
    )
    return scale.by_row(places), [short(scale.labels[i]) for i in named] + others


def _stripes(cell: Ints, values: Floats, cells: int) -> Floats:
    """By cell: its values in rising order and the missing ones last, stretched to one width."""
    counts = np.bincount(cell, minlength=cells)
    width = min(
        np.lcm.reduce(np.unique(counts[counts > 0])[-8:]),
        MOST_STRIPES,
        max(MOST_CELLS // cells, 2),
    )
    ordered = np.append(values[np.lexsort((values, cell))], np.nan)
    # The first and last stripe show the extremes, so that a lone odd answer is never lost.
    picks = (np.arange(width) + 0.5) / width * counts[:, None]
    picks[:, 0], picks[:, -1] = 0, counts - 1
    return ordered[
        np.where(
            counts[:, None] > 0,
            (counts.cumsum() - counts)[:, None] + picks.astype(int),
            -1,
        )
    ]


def _draw(
    ax: "Axes", image: Floats, columns: int, legend: list[str], has_order: bool
) -> None:
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    colours = colormaps["viridis"]
    if legend:
        palette = (
            colours(np.linspace(0.1, 0.95, len(legend)))
            if has_order
            else PALETTE[: len(legend)]
        )
        colours = ListedColormap(palette)
    drawn = ax.imshow(
        image,
        colours.with_extremes(bad=NO_VALUE),
        aspect="auto",
        interpolation="nearest",
        extent=(-0.5, columns - 0.5, len(image) - 0.5, -0.5),
    )
    if not legend:
        ax.figure.colorbar(drawn, ax=ax, label="value (grey: none)")
        return
    drawn.set_clim(-0.5, len(legend) - 0.5)
    entries: dict[float, str] = dict(enumerate(legend))
    if np.isnan(image).any():
        entries[np.nan] = "(no value)"
    patches = [Patch(color=NO_VALUE if np.isnan(i) else colours(i)) for i in entries]
    # The text is set afterwards, as a legend drops labels that start with an underscore.
    box = ax.legend(
        patches,
        ["x"] * len(patches),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
    )
    for text, label in zip(box.get_texts(), entries.values(), strict=True):
        text.set(text=label, parse_math=False, usetex=False)


def _label(ax: "Axes", items: list[Any], names: pd.DataFrame) -> None:
    plain: dict[str, Any] = {"fontsize": "small", "parse_math": False, "usetex": False}
    if len(items) <= MOST_TICKS:
        ax.set_yticks(range(len(items)), [short(item) for item in items], **plain)
        ax.hlines(
            np.arange(1, len(items)) - 0.5,
            -0.5,
            len(names) - 0.5,
            color="white",
            linewidth=1,
        )
    ax.set_ylabel("item" if len(items) <= MOST_TICKS else "item, by rank")
    step = -(-len(names) // MOST_COLUMN_TICKS)
    labels = [
        f"{short(model, 22)} / {short(prompt, 18)}"
        for model, prompt in names.to_numpy()[::step]
    ]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(0, len(names), step), labels, **plain, **slant)
    ax.set_xlabel("model / prompt (each stripe in a cell is an answer)")
    new_model = np.diff(pd.factorize(names["model_id"])[0]) > 0
    widths = (
        np.where(new_model, 4, 1.5)
        if step == 1
        else new_model * min(1, 20 / max(new_model.sum(), 1))
    )
    ax.vlines(
        np.arange(1, len(names)) - 0.5,
        -0.5,
        len(items) - 0.5,
        color="white",
        linewidth=widths,
    )
