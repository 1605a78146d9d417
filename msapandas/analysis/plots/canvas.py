"""What the plots share."""

import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#8c8c8c"
# Ids and labels are the user's text, in which "$" must not start a formula.
AS_WRITTEN: dict[str, Any] = {"parse_math": False, "usetex": False}
SMALL: dict[str, Any] = {"fontsize": "small", **AS_WRITTEN}
SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}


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
            "ax must be one matplotlib Axes, or None for a new figure; got "
            f"{type(ax).__name__}."
        )
    return ax


def short(value: Any, most: int = 28) -> str:
    """`value` on one line. Long ids often differ at the end, so the middle goes."""
    text = "".join(c if c.isprintable() else " " for c in str(value))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def set_title(ax: "Axes", text: str, width: int = 55) -> None:
    lines = [textwrap.fill(line, width) for line in text.splitlines()]
    ax.set_title("\n".join(lines), **AS_WRITTEN)


def add_legend(ax: "Axes", handles: list[Any], labels: list[str]) -> None:
    """To the right of the Axes."""
    # The text is set afterwards, as a legend drops labels that start with "_".
    box = ax.legend(
        handles,
        ["x"] * len(handles),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
    )
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **AS_WRITTEN)


def plot_nothing(reason: str, ax: "Axes | None") -> "Axes":
    """For a result with no figures."""
    ax = axes(ax, 7, 2)
    set_title(ax, reason, 70)
    ax.set_axis_off()
    return ax
