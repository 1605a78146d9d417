"""Which details matter: the effect of each factor's levels, within items."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from msapandas.analysis.grouping import Columns, Part, column_names
from msapandas.analysis.intervals import Figure
from msapandas.analysis.level_contrasts import level_contrasts
from msapandas.analysis.plots.canvas import GREY, plot_nothing
from msapandas.analysis.plots.estimates import plot_estimates
from msapandas.analysis.result import TableResult, listed, rounded
from msapandas.analysis.scale import Levels
from msapandas.analysis.scores import Measure, notes_on_missing, read_scores
from msapandas.analysis.sign_flips import (
    FEWEST_PAIRED,
    SIGNIFICANCE,
    adjusted_p_values,
    flipped,
)
from msapandas.analysis.study import read_factor, read_study
from msapandas.arguments import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS = [
    "factor",
    "level",
    "effect",
    "lower",
    "upper",
    "p_adjusted",
    "robust",
    "items",
]
MOST_DESCRIBED = 3


class EffectsResult(TableResult):
    """What `df.msa.effects()` found. It can be indexed as its table.

    Attributes
    ----------
    table : DataFrame
        A row for each `factor` and `level`. `effect` is the level's score minus the
        mean of the factor's other levels, with a 95% interval `lower` to `upper`.
        `p_adjusted` allows for all the rows together. `robust` is true if the whole
        interval is within `tolerance`, and missing without one.
    measure : str or None
        What the score is, such as "accuracy".
    conclusion, notes, scale
        The finding in words, what limits it, and how answers were compared.
    """

    measure: str | None = None
    tolerance: float | None = None

    @classmethod
    def undetermined(cls, reason: str) -> "EffectsResult":
        return cls(reason, pd.DataFrame(columns=COLUMNS))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each effect with its interval, and return the Axes."""
        if self.table.empty:
            return plot_nothing(self.conclusion, ax)
        # Of two levels, one is the mirror image of the other.
        by_factor = self.table.groupby("factor", sort=False)
        is_mirror = (by_factor["level"].transform("size") == 2) & (
            by_factor.cumcount() == 0
        )
        rows = self.table[~is_mirror]
        title = f"Effects on the {self.measure}"
        if self.tolerance is not None:
            title += f"\nShaded: the tolerance, ±{rounded(self.tolerance)}"
        ax = plot_estimates(
            [f"{row['factor']}: {row['level']}" for _, row in rows.iterrows()],
            Figure(*rows[["effect", "lower", "upper"]].to_numpy().T),
            marked=(rows["p_adjusted"] <= SIGNIFICANCE).to_numpy(),
            legend=("an effect is shown", "no effect is shown"),
            axis="difference from the factor's other levels, with its 95% interval",
            title=title,
            ax=ax,
        )
        ax.axvline(0, color="black", linewidth=0.8, zorder=1)
        if self.tolerance is not None:
            ax.axvspan(-self.tolerance, self.tolerance, color=GREY, alpha=0.15, lw=0)
        return ax


def effects(
    part: Part,
    factors: Columns,
    reference: str | None,
    tolerance: float | None,
    levels: Levels,
    numeric: bool,
) -> EffectsResult:
    names = column_names("factors", factors, part.rows)
    tolerance = None if tolerance is None else number("tolerance", tolerance)
    study = read_study(part, levels, "effects", apart=names)
    scores = read_scores(study, reference, numeric)
    if np.isnan(scores.values).all():
        return EffectsResult.undetermined(scores.why_none)

    contrasts = level_contrasts(
        study, [read_factor(study.frame, n) for n in names], scores
    )
    table = pd.DataFrame(
        {
            "factor": contrast.factor,
            "level": None,
            **contrast.effect.columns("effect", prefix=""),
            "items": contrast.items,
        }
        for contrast in contrasts
    )
    # As objects, so that a level 1 beside another factor's 0.8 doesn't become 1.0.
    table["level"] = pd.Series([contrast.level for contrast in contrasts], dtype=object)
    evidence = np.hstack([contrast.evidence for contrast in contrasts])
    table["p_adjusted"] = adjusted_p_values(flipped(evidence))
    table["robust"] = pd.Series(pd.NA, table.index, "boolean")
    if tolerance is not None:
        is_within = (table["lower"] >= -tolerance) & (table["upper"] <= tolerance)
        table["robust"] = is_within & (table["items"] >= FEWEST_PAIRED)

    conclusion = _conclusion(table, scores.measure, tolerance)
    notes = notes_on_missing(study, scores)
    result = EffectsResult(conclusion, table[COLUMNS], notes, scores.measure.scale)
    result.measure, result.tolerance = scores.measure.name, tolerance
    return result


def _conclusion(table: pd.DataFrame, measure: Measure, tolerance: float | None) -> str:
    tested = table[table["items"] >= FEWEST_PAIRED]
    if tested.empty:
        return (
            f"There are too few items to say which factors matter: it takes "
            f"{FEWEST_PAIRED} with answers at two levels."
        )
    # Each factor's clearest effect. Of two levels, that is the one with the gain.
    ranked = tested.assign(
        size=-tested["effect"].abs().round(12), sign=-tested["effect"]
    )
    ranked = ranked.sort_values(["p_adjusted", "size", "sign"]).drop_duplicates(
        "factor"
    )
    matter = ranked[ranked["p_adjusted"] <= SIGNIFICANCE].sort_values("size")
    described = (
        matter.head(MOST_DESCRIBED) if len(matter) else ranked.nsmallest(1, "size")
    )
    details = [_describe(row, table, measure) for _, row in described.iterrows()]

    if matter.empty:
        sentences = [
            f"No factor is shown to change the {measure.name}.",
            f"The largest difference: for {details[0]}.",
        ]
    else:
        sentences = [
            f"The {measure.name} depends on {listed(matter['factor'])}.",
            *(f"For {detail}." for detail in details),
        ]
    if 0 < len(matter) < len(ranked):
        others = ranked["factor"][~ranked["factor"].isin(matter["factor"])]
        sentences.append(f"No effect is shown for {listed(others)}.")
    if tolerance is not None:
        robust = table.groupby("factor", sort=False)["robust"].all()
        which = listed(robust.index[robust]) if robust.any() else "none"
        sentences.append(f"Shown to be within ±{rounded(tolerance)}: {which}.")
    return " ".join(sentences)


def _describe(row: "pd.Series[Any]", table: pd.DataFrame, measure: Measure) -> str:
    levels = table["level"][table["factor"] == row["factor"]]
    others = [level for level in levels if level != row["level"]]
    against = others[0] if len(others) == 1 else "the mean of the others"
    side = "above" if row["effect"] >= 0 else "below"
    effect = Figure(*row[["effect", "lower", "upper"]]).times(
        -1 if side == "below" else 1
    )
    size = measure.say_difference(effect)
    return f"{row['factor']}, {row['level']} is {side} {against} by {size}"
