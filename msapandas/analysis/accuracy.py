"""How close each set-up comes to known answers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Flags, Floats, rows_by
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.label_scores import MOST_LABELS, Marked
from msapandas.analysis.number_scores import Measured
from msapandas.analysis.references import KnownLabels, known_labels, known_numbers
from msapandas.analysis.scale import Levels
from msapandas.analysis.study import Crossing, Study, read_study
from msapandas.schema.groups import Ints, combine

LABEL_FIGURES = ["accuracy", "accuracy_of_read", "kappa", "macro_f1"]
ORDER_FIGURES = ["spearman", "weighted_kappa"]
NUMBER_FIGURES = ["bias", "mae"]
MOST_PER_LABEL_ROWS = 5_000


def accuracy(
    part: Part, reference: str, levels: Levels, numeric: bool, per_label: bool
) -> pd.DataFrame:
    if numeric and per_label:
        raise ValueError(
            "per_label=True is for labels, and numeric=True for measurements. Leave "
            "one out."
        )
    study = read_study(part, levels, "accuracy")
    setups = study.setups(by_block=True)
    if numeric:
        return _of_numbers(study, setups, known_numbers(study, reference))
    known = known_labels(study, reference)
    return (_per_label if per_label else _of_labels)(study, setups, known)


def _of_numbers(study: Study, setups: Crossing, known: Floats) -> pd.DataFrame:
    values = study.scale.measurements("numeric=True")
    has_reference = ~np.isnan(known)
    scored = study.has_value & has_reference
    records = {}
    for setup, rows in _rows_of_each(setups, scored):
        measured = Measured(combine(study.item.codes[rows]), values[rows], known[rows])
        records[setup] = {
            **measured.bias().columns("bias"),
            **measured.mae().columns("mae"),
            "baseline": measured.baseline(),
            **_order_figures(measured),
        }
    names = [*_with_ends(NUMBER_FIGURES), "baseline", *_with_ends(ORDER_FIGURES)]
    table = _table(setups, records, names)
    return table.assign(
        **_counts(study, setups, scored, has_reference), scale="interval"
    )


def _of_labels(study: Study, setups: Crossing, known: KnownLabels) -> pd.DataFrame:
    has_reference = known.codes >= 0
    scored = study.answered & has_reference
    records = {}
    for setup, rows in _rows_of_each(setups, scored):
        marked = _marked(study, known, rows)
        read = marked.said >= 0
        records[setup] = {
            **marked.accuracy().columns("accuracy"),
            **marked.accuracy(read).columns("accuracy_of_read"),
            **marked.kappa().columns("kappa"),
            **marked.macro_f1().columns("macro_f1"),
            "baseline": marked.baseline(),
        }
        if known.scores is not None and read.any():
            said, true = (
                known.scores[marked.said[read]],
                known.scores[marked.true[read]],
            )
            measured = Measured(combine(marked.item[read]), said, true)
            records[setup] |= _order_figures(measured)

    names = [*_with_ends(LABEL_FIGURES), "baseline"]
    if known.scores is not None:
        names += _with_ends(ORDER_FIGURES)
    table = _table(setups, records, names)
    return table.assign(
        **_counts(study, setups, scored, has_reference), scale="nominal"
    )


def _per_label(study: Study, setups: Crossing, known: KnownLabels) -> pd.DataFrame:
    scored = study.answered & (known.codes >= 0)
    labels = np.union1d(known.said[scored & (known.said >= 0)], known.codes[scored])
    if len(labels) > MOST_LABELS or len(labels) * len(setups.ids) > MOST_PER_LABEL_ROWS:
        raise CannotAssess(
            f"per_label=True takes up to {MOST_LABELS} labels and lists up to "
            f"{MOST_PER_LABEL_ROWS:,} rows, and this study has {len(labels):,} labels "
            f"for {len(setups.ids):,} set-ups. Keep fewer, or use plain accuracy()."
        )
    if not len(labels):
        raise CannotAssess("No answer has a reference to be compared with.")

    records = {}
    for setup, rows in _rows_of_each(setups, scored):
        marked = _marked(study, known, rows)
        columns: dict[str, Any] = {}
        for name, figure in marked.per_label(labels).items():
            columns |= figure.columns(name)
        true = np.searchsorted(labels, marked.true)
        first_rows = np.unique(marked.item, return_index=True)[1]
        columns["support"] = np.bincount(true, minlength=len(labels))
        columns["items"] = np.bincount(true[first_rows], minlength=len(labels))
        columns["unparsed"] = np.bincount(true[marked.said < 0], minlength=len(labels))
        records[setup] = pd.DataFrame(columns)

    order = known.in_order(labels).tolist()
    every = pd.MultiIndex.from_product([setups.ids.index, order])
    figures = pd.concat(records).reindex(every).reset_index(drop=True)
    counts = ["support", "items", "unparsed"]
    figures[counts] = figures[counts].fillna(0).astype("int64")
    ids = setups.ids.take(every.codes[0]).reset_index(drop=True)
    ids["label"] = [known.labels[code] for code in labels[order]] * len(setups.ids)
    return pd.concat([ids, figures], axis=1).assign(scale="nominal")


def _rows_of_each(setups: Crossing, scored: Flags) -> Iterator[tuple[int, Ints]]:
    """Each set-up that has `scored` rows, and their positions."""
    positions = np.flatnonzero(scored)
    for setup, places in enumerate(rows_by(setups.codes[positions])):
        if len(places):
            yield setup, positions[places]


def _marked(study: Study, known: KnownLabels, rows: Ints) -> Marked:
    item = combine(study.item.codes[rows])
    return Marked(item, known.said[rows], known.codes[rows])


def _order_figures(measured: Measured) -> dict[str, float]:
    spearman = measured.spearman().columns("spearman")
    return spearman | measured.weighted_kappa().columns("weighted_kappa")


def _with_ends(figures: list[str]) -> list[str]:
    return [name + end for name in figures for end in ("", "_lower", "_upper")]


def _table(
    setups: Crossing, records: dict[int, dict[str, float]], names: list[str]
) -> pd.DataFrame:
    """A set-up with nothing to score keeps its row."""
    figures = pd.DataFrame(list(records.values()), list(records), names, dtype=float)
    return pd.concat([setups.ids, figures.reindex(setups.ids.index)], axis=1)


def _counts(
    study: Study, setups: Crossing, scored: Flags, has_reference: Flags
) -> dict[str, Ints]:
    pair = combine(setups.codes[scored], study.item.codes[scored])
    is_first = np.zeros(len(scored), dtype=bool)
    is_first[np.flatnonzero(scored)[np.unique(pair, return_index=True)[1]]] = True
    rows = {
        "items": is_first,
        "answers": study.has_value & has_reference,
        "unparsed": study.answered & ~study.has_value & has_reference,
        "missing": ~study.has_value,
        "no_reference": ~has_reference,
    }
    return {
        name: np.bincount(setups.codes[flags], minlength=len(setups.ids))
        for name, flags in rows.items()
    }
