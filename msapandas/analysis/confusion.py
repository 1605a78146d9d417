"""Which labels are taken for which."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Floats, cross_table
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.intervals import Figure
from msapandas.analysis.label_scores import MOST_LABELS, Marked
from msapandas.analysis.plots.canvas import plot_nothing
from msapandas.analysis.plots.confusion import plot_confusion
from msapandas.analysis.references import known_labels
from msapandas.analysis.result import TableResult, counted, with_interval
from msapandas.analysis.scale import NO_VALUE, Levels
from msapandas.analysis.sign_flips import FEWEST_PAIRED
from msapandas.analysis.study import read_study
from msapandas.schema.groups import Ints, combine, size

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ConfusionResult(TableResult):
    """What `df.msa.confusion()` found. It can be indexed as its table.

    Attributes
    ----------
    table : DataFrame
        The number of answers for each reference, in the rows, and each answer, in the
        columns. A last column "(no value)" counts any that could not be read.
    conclusion, notes, scale
        The finding in words, what limits it, and how answers were compared.
    """

    @classmethod
    def undetermined(cls, reason: str) -> "ConfusionResult":
        return cls(reason, pd.DataFrame())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the table, shaded by the share of each row, and return the Axes."""
        if self.table.empty:
            return plot_nothing(self.conclusion, ax)
        return plot_confusion(self.table, ax)

    def _shown(self) -> pd.DataFrame:
        table = self.table.rename_axis(columns=None)
        return table.reset_index(names="reference \\ answer", allow_duplicates=True)


def confusion(part: Part, reference: str, levels: Levels) -> ConfusionResult:
    study = read_study(part, levels, "confusion")
    known = known_labels(study, reference)
    rows = study.answered & (known.codes >= 0)
    if not rows.any():
        return ConfusionResult.undetermined(
            "No answer has a reference to be compared with."
        )
    item = combine(study.item.codes[rows])
    marked = Marked(item, known.said[rows], known.codes[rows])
    codes = np.arange(len(known.labels)) if study.scale.ordered else marked.labels
    if len(codes) > MOST_LABELS:
        raise CannotAssess(
            f"confusion() takes up to {MOST_LABELS} labels, and this study has "
            f"{len(codes):,}. Keep fewer, or use .msa.accuracy()."
        )

    names = [known.labels[code] for code in codes]
    said = np.where(marked.said < 0, len(codes), np.searchsorted(codes, marked.said))
    true = np.searchsorted(codes, marked.true)
    counts = cross_table(true, said, (len(codes), len(codes) + 1))
    table = pd.DataFrame(
        counts.astype("int64"),
        pd.Index(names, name="reference", tupleize_cols=False),
        pd.Index([*names, NO_VALUE], name="answer", tupleize_cols=False),
    )
    if not counts[:, -1].any():
        table = table.iloc[:, :-1]
    order = known.in_order(codes)
    table = table.iloc[order, [*order, *range(len(codes), table.shape[1])]]

    notes = []
    if (setups := size(combine(study.setups(by_block=True).codes[rows]))) > 1:
        blocks = ", 'block'" if len(study.block.ids) > 1 else ""
        notes.append(
            f"This adds up the answers of {setups:,} set-ups. Pass by=['model_id', "
            f"'prompt_id'{blocks}] for a table of each."
        )
    if left_out := (~rows).sum():
        notes.append(
            f"Rows with no answer or no reference ({left_out:,}) are left out."
        )
    conclusion = _conclusion(marked, codes, counts, [*map(repr, names), "no value"])
    return ConfusionResult(conclusion, table, notes, "nominal")


def _conclusion(marked: Marked, codes: Ints, counts: Floats, names: list[str]) -> str:
    items = size(marked.item)
    if items < FEWEST_PAIRED:
        return f"With {counted(items, 'item')}, it can't be said which labels go wrong."
    accuracy = with_interval(marked.accuracy(), "%")
    if marked.right.all():
        return f"Every answer on these {items:,} items is right: accuracy {accuracy}."

    recall = marked.per_label(codes)["recall"]
    weakest = int(np.nanargmin(recall.value))
    its_recall = with_interval(Figure(*np.array(recall)[:, weakest]), "%")
    mistakes = np.where(np.arange(len(names)) == weakest, 0, counts[weakest])
    return (
        f"Accuracy is {accuracy}. The label that is missed most is {names[weakest]}, "
        f"with a recall of {its_recall}. "
        f"In its place, {mistakes.max() / counts[weakest].sum():.0%} of the answers "
        f"give {names[mistakes.argmax()]}."
    )
