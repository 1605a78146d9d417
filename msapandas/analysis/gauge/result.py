"""The result of a gauge study, and how it prints."""

import html
import math
import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from msapandas.analysis import wording
from msapandas.analysis.gauge.planning import Counts, plan
from msapandas.analysis.gauge.sources import Decomposition
from msapandas.analysis.gauge.study_var import StudyVar
from msapandas.analysis.plots.canvas import plot_sources

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH = 88


def _ndc(percent: float) -> float:
    """1.41 √(item / noise), from the noise as a percentage of the spread."""
    return (
        max(1, math.floor(141 * math.sqrt(1 - (percent / 100) ** 2) / percent))
        if percent
        else math.inf
    )


class GaugeResult:
    """What `df.msa.gauge_rr()` found. Print it for the verdict in plain words.

    Attributes
    ----------
    components : DataFrame
        One row for each source, with its `variance`, and that as a percentage of the total, `pct_variance`.
    pct_study_var : float
        The standard deviation of the noise as a percentage of that of all answers. Lower is better.
    interval : (float, float)
        The lower and upper end of its 95% interval.
    verdict : str
        "acceptable", "marginal" or "unacceptable" by `limits`; "undetermined" if the study can't say, in
        which case the figures are NaN and the first of `notes` gives the reason.
    settled : bool
        Whether both ends of the interval give that verdict.
    ndc : int
        How many groups of items one answer can tell apart; infinite if there is no noise.
    repeatability, reproducibility : float
        The variance between repeats of one call, and that of all other noise.
    answers, missing : int
        The rows with a value and without one.
    notes : list of str
        What limits the result.
    """

    def __init__(
        self,
        parts: Decomposition | None,
        study_var: StudyVar | None,
        limits: tuple[float, float],
        answers: int,
        missing: int,
        notes: list[str],
    ) -> None:
        self._study_var = study_var
        self._meanings = wording.meanings(parts) if parts else {}
        self.limits, self.answers, self.missing, self.notes = (
            limits,
            answers,
            missing,
            notes,
        )
        sources = pd.Index(parts.names if parts else [], name="source")
        variance = pd.Series(parts.variances if parts else [], sources, dtype=float)
        self.components = pd.DataFrame(
            {"variance": variance, "pct_variance": 100 * variance / variance.sum()}
        )
        self.repeatability = float(variance.iloc[-1]) if parts else math.nan
        self.reproducibility = float(variance.iloc[1:-1].sum()) if parts else math.nan
        self.pct_study_var = self.ndc = math.nan
        self.interval = (math.nan, math.nan)
        self.verdict, self.settled = "undetermined", False
        if study_var:
            one_call = np.ones(len(variance) - 1)
            self.pct_study_var, self.interval = (
                float(study_var.percent(one_call)),
                study_var.interval(one_call),
            )
            self.ndc = _ndc(self.pct_study_var)
            self.verdict = wording.verdict_of(self.pct_study_var, limits)
            self.settled = all(
                wording.verdict_of(end, limits) == self.verdict for end in self.interval
            )

    def plan(
        self,
        *,
        prompts: Counts = None,
        models: Counts = None,
        reps: Counts = None,
        target: float | None = None,
    ) -> pd.DataFrame:
        """Predict the noise if each item's answer were the average of several calls.

        Parameters
        ----------
        prompts, models, reps : int or list of int, optional
            How many to average over. Every combination is listed, and one that is left out counts as 1.
            With none of the three, only set-ups that beat all cheaper ones are listed: up to 10 prompts,
            5 models and 20 replicates, or until `target` is met, up to 20, 10 and 100.
        target : float, optional
            The highest `pct_study_var` that is good enough. By default the lower of `limits`.

        Returns
        -------
        DataFrame
            One row for each set-up, the cheapest first.

            - `prompts`, `models`, `reps`, and their product `calls_per_item`.
            - `pct_study_var` of the average, its 95% interval `lower` to `upper`, and its `verdict`.
            - `meets_target`, and `cheapest`, which marks the first row that does. No row may.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("aabbccdd"), "prompt_id": "p", "model_id": "m",
        ...                      "value": [1, 2, 4, 4, 5, 7, 9, 8]})
        >>> plan = runs.msa.gauge_rr().plan(target=20)
        >>> plan[["reps", "pct_study_var", "cheapest"]].round(1)
           reps  pct_study_var  cheapest
        0     1           28.5     False
        1     2           20.6     False
        2     3           16.9      True
        """
        if self._study_var is None:
            raise ValueError(
                f"plan() needs a verdict, and this study's is undetermined. {self.notes[0]}"
            )
        counts = {"prompts": prompts, "models": models, "reps": reps}
        return plan(self._study_var, counts, target, self.limits)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each source's share of the variance, on `ax` or on a new figure, and return the Axes."""
        title = f"Noise is {self.pct_study_var:.0f}% of the standard deviation: {self._verdict()}"
        if self._study_var is None:
            title = f"Undetermined. {self.notes[0]}"
        return plot_sources(
            self.components["pct_variance"].dropna(), self._meanings, title, ax
        )

    def __repr__(self) -> str:
        head, table, tail = self._report()
        lines = [textwrap.fill(line, WIDTH) for line in head]
        if len(table) > 1:
            first = max(len(row[0]) for row in table)
            lines += [
                "",
                *(
                    f"{a:<{first}}  {b:>9}  {c:>6}  {d}".rstrip()
                    for a, b, c, d in table
                ),
                "",
            ]
        return "\n".join(
            lines
            + [textwrap.fill(line, WIDTH, subsequent_indent="  ") for line in tail]
        )

    def _repr_html_(self) -> str:
        def tag(name: str, text: str, align: str = "left") -> str:
            return f'<{name} style="text-align: {align}">{html.escape(text)}</{name}>'

        (headline, *head), table, tail = self._report()
        aligns = ("left", "right", "right", "left")
        rows = [
            "".join(
                tag("td" if i else "th", *cell)
                for cell in zip(row, aligns, strict=True)
            )
            for i, row in enumerate(table)
        ]
        body = [tag("b", headline), *(tag("p", line) for line in head)]
        if len(rows) > 1:
            body += ["<table>", *(f"<tr>{row}</tr>" for row in rows), "</table>"]
        body += [tag("p", line) for line in tail]
        # The classes keep MathJax from reading an id with dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(body)}</div>'

    def _verdict(self) -> str:
        return (
            self.verdict
            if self.settled or not self._study_var
            else f"{self.verdict}, but not settled"
        )

    def _report(self) -> tuple[list[str], list[tuple[str, str, str, str]], list[str]]:
        """The lines above the table, its rows, and the lines below."""
        head = [
            f"Gauge R&R: {self._verdict()} ({self.answers:,} answers, {self.missing:,} missing)"
        ]
        table = [("source", "variance", "share", "")]
        if self._study_var is None:
            return head + self.notes, table, []
        (low, high), (lower, upper) = self.limits, self.interval
        scope = "these" if self._study_var.draws is None else "other"
        head += [
            f"Noise is {self.pct_study_var:.1f}% of the spread (SD) of the answers (pct_study_var). "
            f"Under {low:g}% is acceptable, and over {high:g}% unacceptable.",
            f"95% interval: {lower:.1f}% to {upper:.1f}%, for new items with {scope} prompts and models.",
        ]
        if not self.settled:
            ends = [wording.verdict_of(end, self.limits) for end in self.interval]
            more = "items" if scope == "these" else "prompts, models or items"
            head[-1] += (
                f" It spans a limit, from {ends[0]} to {ends[1]}; more {more} would narrow it."
            )
        for source, variance, share in self.components.itertuples():
            table.append(
                (source, f"{variance:.3g}", f"{share:.1f}%", self._meanings[source])
            )
        tail = [wording.advice(self._study_var.parts)]
        if self.ndc < math.inf:
            most, fewest = map(_ndc, self.interval)
            span = (
                f" (interval {fewest:,} to {most:,})"
                if fewest < most < math.inf
                else ""
            )
            tail.append(
                f"Groups of items that one answer can tell apart (ndc): {self.ndc:,}{span}."
            )
        return head, table, tail + [f"Note: {note}" for note in self.notes]
