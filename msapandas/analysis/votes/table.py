"""What votes of several calls would give, for each set-up and across them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Floats, mean_by, per_group, rows_by, sum_by
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.intervals import Figure, share
from msapandas.analysis.references import known_labels
from msapandas.analysis.scale import Levels
from msapandas.analysis.scores import cost_of_a_call
from msapandas.analysis.sign_flips import FEWEST_PAIRED
from msapandas.analysis.study import Crossing, Study, read_study
from msapandas.analysis.votes.ballots import Cells, Outcomes, play
from msapandas.arguments import is_number, show
from msapandas.schema.groups import Ints, combine

ALL = "(all)"  # The model_id and prompt_id of a vote across set-ups.
MOST_CALLS = 101
MOST_SETUPS = 200
MOST_ANSWERS = 30_000_000  # Dealt in one round.
# Rounds are played until each figure rests on the first number of votes, or the second
# number of answers has been dealt.
VOTES = 40_000
ANSWERS = 2_000_000
FEW_ITEMS = "There are too few items for these figures to say much."
NO_REPLICATES = "It takes replicates to tell stability, or to call a set-up twice."


@dataclass
class Panels:
    """The cells grouped into those that vote together, and the votes played so far."""

    cells: Cells
    turns: Ints
    panel: Ints  # By cell.
    _played: dict[int, Outcomes] = field(default_factory=dict)

    def outcomes(self, calls: int) -> Outcomes:
        if calls not in self._played:
            self._played[calls] = self._play(calls)
        return self._played[calls]

    def _play(self, calls: int) -> Outcomes:
        cells = self.cells
        reference = per_group(cells.cell, cells.reference)
        random = np.random.default_rng(calls)
        right, repeated = play(self.turns, self.panel, reference, calls, random)
        if calls == 1:  # There is no need to draw lots for the plain accuracy.
            right = mean_by(self.panel, mean_by(cells.cell, cells.right))
        has_reference = per_group(self.panel, reference) >= 0
        return Outcomes(np.where(has_reference, right, np.nan), repeated)


@dataclass(frozen=True)
class Voter:
    """One set-up, or all of them together, in one block."""

    ids: dict[str, Any]
    setups: Ints
    cells: Ints
    panels: Panels


def plan_vote(
    part: Part, calls: int | Iterable[int], reference: str | None, levels: Levels
) -> pd.DataFrame:
    calls = _checked(calls)
    study = read_study(part, levels, "plan_vote")
    setups = study.setups(by_block=True)
    if len(setups.ids) > MOST_SETUPS:
        raise CannotAssess(
            f"plan_vote() takes up to {MOST_SETUPS} set-ups, and this study has "
            f"{len(setups.ids):,}. Keep some of them."
        )
    said, true = study.scale.codes, np.full(len(study.frame), -1)
    if reference is not None:
        known = known_labels(study, reference)
        said, true = known.said, known.codes
    if not study.answered.any():
        raise CannotAssess("No call has been answered, so there is nothing to vote on.")

    # In an order that doesn't depend on that of the frame, and so nor do the lots.
    rows = np.lexsort((study.scale.codes, study.item.codes, setups.codes))
    rows = rows[study.answered[rows]]
    cell = combine(setups.codes[rows], study.item.codes[rows])
    cells = Cells(cell, setups.codes[rows], said[rows], true[rows])
    turns = _deal(cells, max(calls), len(study.item.ids))
    costs = cost_of_a_call(study, setups.codes)
    missing = sum_by(setups.codes, ~study.has_value)

    records = [
        {
            **voter.ids,
            "calls": count,
            "cost": count * costs[voter.setups].mean(),
            "missing": int(missing[voter.setups].sum()),
            **_figures(voter, count),
        }
        for voter in _voters(study, setups, cells, turns, per_group(cell, rows))
        for count in calls
    ]
    figures = [*Figure().columns("stability"), *Figure().columns("accuracy")]
    names = [*setups.ids, "calls", *figures, "cost", "extrapolated", "items", "missing"]
    table = pd.DataFrame(records)
    notes = table[["note"]].dropna(axis="columns", how="all")
    return table[names].assign(scale="nominal").join(notes)


def _checked(calls: Any) -> list[int]:
    counts = (
        list(islice(calls, MOST_CALLS + 1)) if isinstance(calls, Iterable) else [calls]
    )
    usable = range(1, MOST_CALLS + 1)
    if not counts or not all(is_number(count) and count in usable for count in counts):
        raise ValueError(
            f"calls={show(calls)} won't work: give whole numbers from 1 to "
            f"{MOST_CALLS}, such as (1, 3, 5)."
        )
    return sorted(set(map(int, counts)))


def _deal(cells: Cells, most_calls: int, items: int) -> Ints:
    """Enough answers from each cell for two votes, in as many rounds as are needed."""
    length = 1 if cells.counts.max() == 1 else 2 * most_calls
    answers = max(len(cells.counts) * length, items * most_calls, len(cells.cell))
    if answers > MOST_ANSWERS:
        raise CannotAssess(
            f"Votes of {most_calls} calls are too many to play out on a study of this "
            "size. Ask about fewer calls, or keep a sample of the items."
        )
    rounds = max(min(VOTES // items, ANSWERS // answers), 1)
    return cells.deal(rounds, length, np.random.default_rng(0))


def _voters(
    study: Study, setups: Crossing, cells: Cells, turns: Ints, row: Ints
) -> Iterator[Voter]:
    """`row` is one of the frame's rows for each cell."""
    setup, block = setups.codes[row], study.block.codes[row]
    ids: list[Any] = setups.ids.to_dict("records")
    alone = Panels(cells, turns, np.arange(len(row)))
    for code, own in enumerate(rows_by(setup)):
        if len(own):
            yield Voter(ids[code], np.array([code]), own, alone)

    together = Panels(cells, turns, combine(block, study.item.codes[row]))
    for own in rows_by(block):
        if len(members := np.unique(setup[own])) > 1:
            names = ids[members[0]] | {"model_id": ALL, "prompt_id": ALL}
            yield Voter(names, members, own, together)


def _figures(voter: Voter, calls: int) -> dict[str, Any]:
    cells = voter.panels.cells
    panels = np.unique(voter.panels.panel[voter.cells])
    answers = int(cells.counts[voter.cells].sum())
    has_replicates = not np.isnan(cells.strength[voter.setups]).any()
    needed = -(-calls // len(voter.setups))  # From a cell, for one vote.
    studied = np.median(cells.counts[voter.cells])

    def figure(by_panel: Floats, votes: int) -> Figure:
        values = by_panel[panels]
        found = share(np.nan_to_num(values), (~np.isnan(values)).astype(float), answers)
        # No interval is known to hold for the model that continues the answers.
        return found if votes * needed <= studied else Figure(found.value)

    stability = accuracy = Figure()
    if has_replicates or needed == 1:
        accuracy = figure(voter.panels.outcomes(calls).right, votes=1)
    if has_replicates:
        stability = figure(voter.panels.outcomes(calls).repeated, votes=2)
    note = None if has_replicates else NO_REPLICATES
    return {
        **stability.columns("stability"),
        **accuracy.columns("accuracy"),
        "extrapolated": bool(2 * needed > studied if has_replicates else needed > 1),
        "items": len(panels),
        "note": FEW_ITEMS if len(panels) < FEWEST_PAIRED else note,
    }
