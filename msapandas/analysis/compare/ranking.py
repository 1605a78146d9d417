"""Set-ups compared on the same items."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from msapandas.analysis.compare.result import CompareResult, Findings
from msapandas.analysis.counting import (
    Flags,
    Floats,
    cross_table,
    divide,
    group_size,
    rows_by,
    sum_by,
)
from msapandas.analysis.grouping import CannotAssess, Columns, Part, column_names
from msapandas.analysis.intervals import Figure, mean_difference
from msapandas.analysis.scale import Levels
from msapandas.analysis.scores import (
    Scores,
    cost_of_a_call,
    notes_on_missing,
    read_scores,
)
from msapandas.analysis.sign_flips import (
    FEWEST_PAIRED,
    SIGNIFICANCE,
    adjusted_p_values,
    evidence,
    flipped,
    p_value,
)
from msapandas.analysis.study import (
    Crossing,
    Factor,
    Study,
    cross,
    read_factor,
    read_study,
)
from msapandas.schema.groups import Ints, combine, size
from msapandas.schema.ids import without_rotation

MOST_SETUPS = 100
MOST_ENTRIES = 30_000_000  # Items times set-ups.
COLUMNS = ["score", "lower", "upper", "cost", "best", "items", "unparsed", "missing"]
OVER_BLOCKS = "The scores are averages over the blocks; by='block' compares in each."
OVER_ROTATIONS = "The scores are averages over the orders of the options."


class Tests(NamedTuple):
    pairs: pd.DataFrame
    is_beaten: Flags  # By set-up.


def compare(
    part: Part, setup: Columns, reference: str | None, levels: Levels, numeric: bool
) -> CompareResult:
    columns = column_names("setup", setup, part.rows, reserved=COLUMNS)
    study = read_study(part, levels, "compare", apart=columns)
    factors = {name: read_factor(study.frame, name) for name in columns}
    notes = []
    if "prompt_id" in factors and (prompts := _over_rotations(study.prompt)):
        factors["prompt_id"] = prompts
        notes += [] if "rotation" in factors else [OVER_ROTATIONS]
    setups = cross(*factors.values())
    count = len(setups.ids)
    if count > MOST_SETUPS or count * len(study.item.ids) > MOST_ENTRIES:
        raise CannotAssess(
            f"{count:,} set-ups are too many for compare(), which takes up to "
            f"{MOST_SETUPS}, and fewer for very many items. Keep some of them, pass a "
            "coarser setup=, or use .msa.effects() for factors."
        )
    scores = read_scores(study, reference, numeric)
    measure = scores.measure
    if np.isnan(scores.values).all():
        return CompareResult.undetermined(scores.why_none)

    by_item = _item_scores(study, setups, scores.values)
    order = _best_first(measure.direction * by_item)
    names = np.array([_name(ids) for ids in setups.ids.astype(object).values], object)
    tests = _test_pairs(by_item[:, order], names[order], scores)
    table = _table(study, setups, scores, by_item).take(order).reset_index(drop=True)

    notes += notes_on_missing(study, scores)
    upsets = {}
    if len(study.block.ids) > 1 and "block" not in columns:
        notes.append(OVER_BLOCKS)
        upsets = _upsets(study, setups, scores, order)
    # One that beats the leader in a block is not simply worse.
    holds_its_own = ~tests.is_beaten | table.index.isin(list(upsets.values()))
    table["best"] = holds_its_own & (table["items"] > 0)
    findings = Findings(list(names[order]), table, tests.pairs, measure, upsets)
    return CompareResult(findings, notes)


def _over_rotations(prompt: Factor) -> Factor | None:
    """Nobody chooses between orders, and one order alone flatters a biased judge."""
    plain = pd.Index([without_rotation(name) for name in prompt.ids])
    if plain.is_unique:
        return None
    codes, ids = pd.factorize(plain, sort=True)
    return Factor(prompt.name, codes[prompt.codes], ids)


def _name(ids: NDArray[Any]) -> object:
    return ids[0] if len(ids) == 1 else " / ".join(map(str, ids))


def _item_scores(
    study: Study, setups: Crossing, values: Floats, rows: Ints | None = None
) -> Floats:
    """By item and set-up. Within one, each model, prompt and block weighs the same."""
    rows = np.arange(len(values)) if rows is None else rows
    rows = rows[~np.isnan(values[rows])]
    item, setup = combine(study.item.codes[rows]), setups.codes[rows]
    within = [factor.codes[rows] for factor in (study.model, study.prompt, study.block)]
    weight = 1 / group_size(combine(item, setup, *within))
    shape = size(item), len(setups.ids)
    sums = cross_table(item, setup, shape, weight * values[rows])
    return divide(sums, cross_table(item, setup, shape, weight))


def _best_first(merit: Floats) -> Ints:
    """By how far above the others each is on its items, which may be the easy ones."""
    above = merit - np.nanmean(merit, axis=1, keepdims=True)
    items = (~np.isnan(merit)).sum(axis=0)
    lead = divide(np.nansum(above, axis=0), items)
    return np.lexsort((-lead, items < FEWEST_PAIRED))


def _test_pairs(by_item: Floats, names: NDArray[Any], scores: Scores) -> Tests:
    count = len(names)
    a, b = np.array(list(combinations(range(count), 2)), dtype=np.intp).reshape(-1, 2).T
    figures, pooled, shared = [], [], []
    for first in range(count):  # All pairs at once would take too much memory.
        differences = by_item[:, [first]] - by_item[:, first + 1 :]
        figures.append(mean_difference(differences, scores.measure.step))
        pooled.append(evidence(differences, scores.rounding))
        shared.append((~np.isnan(differences)).sum(axis=0))
    for_a = scores.measure.direction * flipped(np.hstack(pooled))

    def is_beaten(setup: int) -> bool:
        for_rivals = np.hstack([for_a[:, b == setup], -for_a[:, a == setup]])
        return bool(p_value(for_rivals.max(axis=1, initial=-np.inf)) <= SIGNIFICANCE)

    pairs = {
        "a": list(names[a]),
        "b": list(names[b]),
        **Figure(*np.hstack(figures)).columns("difference", prefix=""),
        "p_adjusted": adjusted_p_values(for_a),
        "items": np.hstack(shared),
    }
    return Tests(pd.DataFrame(pairs), np.array([is_beaten(i) for i in range(count)]))


def _table(
    study: Study, setups: Crossing, scores: Scores, by_item: Floats
) -> pd.DataFrame:
    answers = sum_by(setups.codes, ~np.isnan(scores.values)).astype(int)
    figures = map(scores.measure.of_items, by_item.T, answers, strict=True)
    return setups.ids.assign(
        **Figure(*np.transpose(list(figures))).columns("score", prefix=""),
        cost=cost_of_a_call(study, setups.codes),
        best=False,
        items=(~np.isnan(by_item)).sum(axis=0),
        unparsed=sum_by(setups.codes, study.answered & ~study.has_value).astype(int),
        missing=sum_by(setups.codes, ~study.has_value).astype(int),
    )


def _upsets(
    study: Study, setups: Crossing, scores: Scores, order: Ints
) -> dict[Any, int]:
    """The blocks in which the leader is clearly beaten, and the rank of the winner."""
    upsets = {}
    blocks = study.block.ids.tolist()
    for block, rows in zip(blocks, rows_by(study.block.codes), strict=True):
        by_item = _item_scores(study, setups, scores.values, rows)[:, order]
        gains = scores.measure.direction * (by_item - by_item[:, :1])
        statistics = flipped(evidence(gains, scores.rounding))
        if p_value(statistics.max(axis=1)) * len(blocks) <= SIGNIFICANCE:
            upsets[block] = int(statistics[0].argmax())
    return upsets
