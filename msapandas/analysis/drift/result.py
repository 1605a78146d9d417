"""The result of a check for drift, and its conclusion in words."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from msapandas.analysis.intervals import Figure
from msapandas.analysis.plots.canvas import plot_nothing
from msapandas.analysis.plots.control_chart import plot_control_chart
from msapandas.analysis.result import Result, counted, listed, with_interval
from msapandas.analysis.scale import NO_VALUE
from msapandas.analysis.sign_flips import FEWEST_PAIRED

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS = [
    *("model_id", "block", "label", "shift", "lower", "upper", "limit", "changed"),
    *("p_value", "p_adjusted", "drifted", "items", "missing", "note"),
]
ITEM_COLUMNS = ["model_id", "block", "item_id", "prompt_id", "before", "after"]
MOST_DESCRIBED = 3


class DriftResult(Result):
    """What `df.msa.drift()` found. Print it for the conclusion.

    Attributes
    ----------
    passed : bool
        True if every check could be made, and none found drift.
    table : DataFrame
        A row for each `model_id` and later `block`.

        - `shift`, with a 95% interval `lower` to `upper`: the change in the mean, or in
          the share of the `label` that moved most.
        - `limit`: about the largest shift that chance would give, as drawn in the plot.
        - `changed`: the share of the `items` whose answers moved.
        - `p_value`, for a shift or for changes that cancel; `p_adjusted` for all the
          checks together; and `drifted`, true if that is 0.05 or less.
        - `note`: why the check could not have seen drift, if so.
    items : DataFrame
        The items that moved, with their usual or mean answer `before` and `after`.
    conclusion, notes, scale
        The finding in words, what limits it, and how answers were compared.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        items: pd.DataFrame,
        *,
        baseline: list[Any],
        blocks: list[Any],
        notes: list[str],
    ) -> None:
        self.items = items
        self.baseline = baseline
        self._blocks = blocks
        is_checked = (table["items"] >= FEWEST_PAIRED) & table["note"].isna()
        is_clear = is_checked & ~table["drifted"].astype(bool)
        self.passed = bool(len(table) and is_clear.all())
        scale = "nominal" if "label" in table else "interval"
        conclusion = _conclusion(table, baseline) if len(table) else ""
        super().__init__(conclusion, table, notes, scale if len(table) else None)

    @classmethod
    def undetermined(cls, reason: str) -> "DriftResult":
        table, items = pd.DataFrame(columns=COLUMNS), pd.DataFrame(columns=ITEM_COLUMNS)
        result = cls(table, items, baseline=[], blocks=[], notes=[])
        result.conclusion = reason
        return result

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a control chart of each model's shift, and return the Axes."""
        if not self.table["p_value"].notna().any():
            return plot_nothing(self.conclusion, ax)
        return plot_control_chart(self.table, self.baseline, self._blocks, ax)

    def _shown(self) -> pd.DataFrame:
        return (
            super()._shown().drop(columns=["limit", "p_value", "note"], errors="ignore")
        )


def _conclusion(table: pd.DataFrame, baseline: list[Any]) -> str:
    since = f"since block{'s' * (len(baseline) > 1)} {listed(baseline)}"
    drifted = table[table["drifted"]]
    unchecked = table[table["items"] < FEWEST_PAIRED]
    blind = table.drop([*drifted.index, *unchecked.index]).dropna(subset="note")
    sentences = []
    if len(drifted):
        checks = counted(len(table), "check")
        sentences.append(f"There is drift {since}, in {len(drifted):,} of {checks}.")
        first = drifted.drop_duplicates("model_id")
        sentences += [_describe(row) for _, row in first[:MOST_DESCRIBED].iterrows()]
        if len(first) > MOST_DESCRIBED:
            sentences.append(
                f"{listed(first['model_id'][MOST_DESCRIBED:])} drifted too."
            )
    elif unchecked.empty and blind.empty:
        sentences.append(
            f"No drift {since} is shown, in {counted(len(table), 'check')}."
        )
        by_size = table.sort_values("shift", key=abs, ascending=False)
        sentences.append(_describe(by_size.iloc[0]))
    if len(unchecked):
        which = (
            f"{row.model_id} in block {row.block}" for row in unchecked.itertuples()
        )
        sentences.append(
            f"There are too few items to check {listed(which)}: it takes "
            f"{FEWEST_PAIRED} that are answered both there and in the baseline."
        )
    sentences += [
        f"Drift can't be ruled out for {row.model_id} in block {row.block}: {row.note}"
        for row in blind.drop_duplicates("model_id")[:MOST_DESCRIBED].itertuples()
    ]
    return " ".join(sentences)


def _describe(row: "pd.Series[Any]") -> str:
    shift = Figure(*row[["shift", "lower", "upper"]])
    if "label" not in row:
        what = f"the mean shifted by {with_interval(shift)}"
    else:
        label = row["label"]
        if isinstance(label, np.generic):  # It would print as np.True_.
            label = label.item()
        label = "no value" if label == NO_VALUE else repr(label)
        what = f"the share of {label} shifted by {with_interval(shift, 'points')}"
    if pd.isna(shift.value):
        what = "no value could be compared"
    return (
        f"For {row['model_id']} in block {row['block']}, {what}, and "
        f"{row['changed']:.0%} of the items changed."
    )
