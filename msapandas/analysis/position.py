"""Whether a judge favours the option that it is shown first."""

import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from msapandas.analysis.counting import (
    Flags,
    group_size,
    is_largest,
    per_group,
    rows_by,
    sum_by,
    varies,
)
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.intervals import share
from msapandas.analysis.sameness import Spellings, meaning, read_spellings
from msapandas.analysis.scale import Levels
from msapandas.analysis.sign_flips import FEWEST_PAIRED
from msapandas.analysis.study import Study, read_study
from msapandas.arguments import some
from msapandas.schema.columns import SHOWN_LABELS
from msapandas.schema.groups import Ints, combine, size
from msapandas.schema.meta.facts import read_facts


class Picks(NamedTuple):
    """By row."""

    item: Ints
    order: Ints  # The order in which the options were shown.
    label: Ints
    position: Ints  # Where the label was shown, or -1 for one such as a tie.

    def take(self, rows: Flags | Ints) -> "Picks":
        return Picks(*(codes[rows] for codes in self))


def position_bias(part: Part, levels: Levels) -> pd.DataFrame:
    # In a frame made elsewhere, the rotations may share a prompt_id.
    shown_labels = part.rows.filter([SHOWN_LABELS]).dropna(axis="columns")
    study = read_study(part, levels, "position_bias", apart=list(shown_labels.columns))
    orders = _read_orders(study.frame)
    shown = [list(json.loads(text).values()) for text in orders.distinct]
    if len({frozenset(labels) for labels in shown}) > 1:
        raise ValueError(
            "These rows rotate different sets of options. Pass by= with a column that "
            "tells them apart, such as 'base_prompt'."
        )
    position = _positions(study, shown)[orders.codes, study.scale.codes]
    picks = Picks(study.item.codes, orders.codes, study.scale.codes, position)
    counts = study.has_value & _is_rotated(study, orders.codes)

    if counts.any() and (position[counts] < 0).all():
        raise CannotAssess(
            f"No value is one of the rotated labels ({some(shown[0])}), so no pick can "
            f"be traced. The values are {some(study.scale.labels)}."
        )

    records = []
    for rows in rows_by(study.model.codes):
        record = _of_one_model(picks.take(rows[counts[rows]]), options=len(shown[0]))
        records.append(record | {"missing": int((~study.has_value[rows]).sum())})
    table = pd.DataFrame(records).astype({"fair": "boolean"}).assign(scale="nominal")
    table.insert(0, "model_id", study.model.ids)
    if (unsure := table["fair"].isna()).any():
        note = (
            f"There are too few items to say: it takes {FEWEST_PAIRED} with a pick in "
            "every rotation."
        )
        table["note"] = pd.Series(note, table.index).where(unsure)
    return table


def _of_one_model(picks: Picks, options: int) -> dict[str, object]:
    # An item that lacks a rotation would favour the position of its better option.
    showing = combine(picks.item, picks.order)
    rotations = np.bincount(per_group(showing, picks.item))
    picks = picks.take(rotations[picks.item] >= options)
    item, showing = combine(picks.item), combine(picks.item, picks.order)

    weight = 1 / group_size(showing)  # Each rotation counts once.
    picked = sum_by(item, weight * (picks.position >= 0))
    first = share(sum_by(item, weight * (picks.position == 0)), picked, len(item))
    flipped = _has_flipped(item, showing, picks.label)
    enough = np.count_nonzero(picked) >= FEWEST_PAIRED
    return {
        **first.columns("first", prefix=""),
        "expected": 1 / options,
        "fair": first.lower <= 1 / options <= first.upper if enough else None,
        **share(flipped.astype(float), np.ones(len(flipped))).columns("flipped"),
        "items": size(item),
    }


def _has_flipped(item: Ints, showing: Ints, label: Ints) -> Flags:
    """By item: whether no label is its usual pick in every rotation."""
    candidate = combine(showing, label)
    votes = np.bincount(candidate).astype(float)
    is_usual = is_largest(per_group(candidate, showing), votes)

    choice = combine(item, label)
    chooser = per_group(choice, item)
    usual_in = sum_by(per_group(candidate, choice), is_usual)
    rotations = np.bincount(per_group(showing, item))
    flipped: Flags = sum_by(chooser, usual_in == rotations[chooser]) == 0
    return flipped


def _read_orders(frame: pd.DataFrame) -> Spellings:
    """Each row's JSON from the labels as shown to those in rotation 0."""
    if SHOWN_LABELS in frame:
        orders = read_spellings(frame[SHOWN_LABELS])
    else:
        orders = read_spellings(read_facts(frame, "rotation")["rotation"])
    if len(orders.distinct) < 2:
        raise CannotAssess(
            "position_bias() needs answers to the same options in several orders. Make "
            "the design with rotate=, as in rotate={'A': 'answer_1', 'B': 'answer_2'}."
        )
    return orders


def _positions(study: Study, shown: list[list[str]]) -> Ints:
    """By order and label. A last row and column stand for having none."""
    positions = np.full((len(shown) + 1, len(study.scale.labels) + 1), -1)
    code_of = {key: code for code, key in enumerate(study.scale.meanings)}
    for order, labels in enumerate(shown):
        for position, key in enumerate(map(meaning, labels)):
            if key in code_of:
                positions[order, code_of[key]] = position
    return positions


def _is_rotated(study: Study, order: Ints) -> Flags:
    """By row. A design may also have a prompt that shows no option, and never moves."""
    known = order >= 0
    plain_ids = [str(name).partition("[")[0] for name in study.prompt.ids]
    base = np.unique(plain_ids, return_inverse=True)[1][study.prompt.codes]
    moving = np.flatnonzero(varies(base[known], order[known]))
    return known & np.isin(base, moving) if len(moving) else known
