"""A plot as an image that a page can hold."""

import base64
import io
import warnings
from typing import Any

from msapandas.report.content import Plot
from msapandas.report.safe_text import without_keys

WIDTH = 8.4  # Inches.
STYLE = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.edgecolor": "#8a93a0",
    "svg.fonttype": "none",  # The browser draws the text, and has fonts for any script.
    "svg.hashsalt": "msapandas",  # The same study gives the same file.
}


def as_data_url(plot: Plot) -> str:
    """An SVG in an <img> stays sharp in print, and can't run or fetch anything."""
    from matplotlib import style
    from matplotlib.figure import Figure

    text = io.StringIO()
    # The user's own style, such as a dark one, is theirs again afterwards.
    styles: Any = ["default", STYLE]
    with style.context(styles), warnings.catch_warnings():
        # matplotlib's font only measures the text here, so what it lacks is no loss.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does")
        figure = Figure((WIDTH, plot.height), layout="constrained")
        plot.draw(figure.subplots())
        figure.savefig(text, format="svg", metadata={"Date": None})
    svg = without_keys(text.getvalue())
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
