"""The result of a comparison, and its conclusion in words."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from msapandas.analysis.intervals import Figure
from msapandas.analysis.plots.canvas import plot_nothing
from msapandas.analysis.plots.estimates import plot_estimates
from msapandas.analysis.result import Result, counted, listed, rounded
from msapandas.analysis.scores import Measure
from msapandas.analysis.sign_flips import FEWEST_PAIRED, SIGNIFICANCE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAIRS = ["a", "b", "difference", "lower", "upper", "p_adjusted", "items"]


@dataclass(frozen=True)
class Findings:
    """Set-ups are numbered by their row in `table`, in which the leader is first."""

    names: list[Any]
    table: pd.DataFrame
    pairs: pd.DataFrame
    measure: Measure
    upsets: dict[Any, int]  # The blocks in which another clearly beats the leader.

    @cached_property
    def rivals(self) -> pd.DataFrame:
        """The leader's pairs that could be tested, with the rival as the index."""
        pairs = self.pairs.head(len(self.names) - 1).set_axis(self.table.index[1:])
        return pairs[pairs["items"] >= FEWEST_PAIRED]

    @cached_property
    def contenders(self) -> pd.DataFrame:
        """The best, without any that are so only for want of data."""
        tested = self.table.loc[[0, *self.rivals.index]]
        return tested[tested["best"] & (not self.rivals.empty)]

    @cached_property
    def cheapest(self) -> int | None:
        if self.upsets:
            return None
        if len(self.contenders) == 1:
            return int(self.contenders.index[0])
        costs = self.contenders["cost"].dropna()
        return int(costs.index[int(costs.argmin())]) if len(costs) else None

    def score(self, setup: int) -> str:
        figure = self.table[["score", "lower", "upper"]].iloc[setup]
        return self.measure.say(Figure(*figure))

    def lead_over(self, rival: int) -> str:
        pair = self.pairs[["difference", "lower", "upper"]].iloc[rival - 1]
        return self.measure.say_difference(Figure(*pair).times(self.measure.direction))


class CompareResult(Result):
    """What `df.msa.compare()` found. Print it for the conclusion.

    Attributes
    ----------
    table : DataFrame
        A row for each set-up, the leader first: its `score` with a 95% interval `lower`
        to `upper`, the mean `cost` of a call, and `best`, true unless it is shown to be
        worse than another. `items`, `unparsed` and `missing` count what it rests on.
    pairs : DataFrame
        A row for each two set-ups `a` and `b`: the `difference` a - b on the `items`
        that they share, its 95% interval, and `p_adjusted` for all pairs together.
    best : list
        The names of the set-ups that are `best`.
    cheapest : str or None
        The name of the cheapest of those, or None if that is not known.
    measure : str or None
        What the score is, such as "accuracy".
    conclusion, notes, scale
        The finding in words, what limits it, and how answers were compared.
    """

    def __init__(self, findings: Findings | None, notes: list[str]) -> None:
        self._findings = findings
        self.pairs = pd.DataFrame(columns=PAIRS)
        self.best: list[Any] = []
        self.cheapest = self.measure = None
        if findings is None:
            empty = pd.DataFrame(columns=["score", "lower", "upper", "cost", "best"])
            super().__init__(notes[0], empty)
            return

        names, table = findings.names, findings.table
        self.pairs = findings.pairs
        self.best = [names[i] for i in table.index[table["best"]]]
        if findings.cheapest is not None:
            self.cheapest = names[findings.cheapest]
        self.measure = findings.measure.name
        notes = _notes_on_untested(findings) + notes
        super().__init__(_conclusion(findings), table, notes, findings.measure.scale)

    @classmethod
    def undetermined(cls, reason: str) -> "CompareResult":
        return cls(None, [reason])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each set-up's score with its interval, and return the Axes."""
        if self._findings is None:
            return plot_nothing(self.conclusion, ax)
        title = (
            f"{len(self.best):,} of {counted(len(self.table), 'set-up')} among the best"
        )
        if self._findings.rivals.empty:
            title = "Too little data to compare"
        return plot_estimates(
            self._findings.names,
            Figure(*self.table[["score", "lower", "upper"]].to_numpy().T),
            marked=self.table["best"].to_numpy(),
            legend=("not shown to be worse", "worse than another"),
            axis=f"{self.measure}, with its 95% interval",
            title=title,
            ax=ax,
        )


def _conclusion(found: Findings) -> str:
    leader, measure, rivals = found.names[0], found.measure, found.rivals
    if len(found.names) == 1:
        return f"There is only one set-up, {leader}, and so nothing to compare it with."
    if rivals.empty:
        return (
            f"There are too few items to say which set-up is best: it takes "
            f"{FEWEST_PAIRED} that two of them have both answered."
        )
    if found.upsets:
        wins = (f"{found.names[i]} in block {at}" for at, i in found.upsets.items())
        rival = next(iter(found.upsets.values()))
        return (
            f"Which set-up is best depends on the block. {leader} comes first on "
            f"average, and leads {found.names[rival]} by {found.lead_over(rival)}, but "
            f"it is clearly beaten by {listed(wins)}."
        )
    sentences = [f"{leader} comes first: its {measure.name} is {found.score(0)}."]
    if measure.name != "accuracy" and (unparsed := found.table["unparsed"][0]):
        sentences.append(
            f"That leaves out its {counted(unparsed, 'answer')} with no value."
        )
    return " ".join([*sentences, _on_lead(found), _on_cost(found)]).strip()


def _on_lead(found: Findings) -> str:
    as_good = found.contenders.index.difference([0])
    unsettled = found.rivals.index[found.rivals["p_adjusted"] > SIGNIFICANCE]
    rival = [*as_good, *unsettled, *found.rivals.index][0]
    lead = f"It leads {found.names[rival]} by {found.lead_over(rival)}"
    if len(as_good):
        names = listed(found.names[i] for i in as_good)
        return f"{lead}. Not shown to be worse: {names}."
    if len(unsettled):
        return f"{lead}: it is probably the best, but that is not settled."
    return f"{lead}, and is clearly the best."


def _on_cost(found: Findings) -> str:
    best, cheapest = found.contenders, found.cheapest
    if len(best) < 2 or cheapest is None:
        return ""
    known = " with a known cost" if best["cost"].isna().any() else ""
    sentence = (
        f"Of the {len(best)} best, the cheapest{known} is {found.names[cheapest]}, at "
        f"${rounded(1000 * best['cost'][cheapest])} for 1,000 calls"
    )
    if cheapest not in (0, best.index[1]):
        sentence += f"; it trails by {found.lead_over(cheapest)}"
    return sentence + "."


def _notes_on_untested(found: Findings) -> list[str]:
    untested = found.table.index[1:].difference(found.rivals.index)
    if found.rivals.empty or untested.empty:
        return []
    return [
        f"Nothing is known about {listed(found.names[i] for i in untested)}: fewer "
        f"than {FEWEST_PAIRED} items in common with the leader."
    ]
