"""The result of a gauge study, and how it prints."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from msapandas.analysis.gauge import wording
from msapandas.analysis.gauge.planning import Counts, plan
from msapandas.analysis.gauge.readings import NUMBER_LIMITS
from msapandas.analysis.gauge.sources import Decomposition, is_block_interaction
from msapandas.analysis.gauge.study_var import StudyVar
from msapandas.analysis.gauge.wording import Limits, verdict_of
from msapandas.analysis.plots.sources import plot_sources
from msapandas.analysis.result import Result, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class GaugeResult(Result):
    """What `df.msa.gauge_rr()` found. Print it for the verdict in plain words.

    Attributes
    ----------
    components : DataFrame
        One row for each source, with its `variance`, and that as a percentage of the
        total, `pct_variance`. `table` is the same.
    pct_study_var : float
        The standard deviation of the noise as a percentage of that of all answers.
        Lower is better.
    interval : (float, float)
        The lower and upper end of its 95% interval.
    verdict : str
        "acceptable", "marginal" or "unacceptable" by `limits`. It is "undetermined" if
        the study can't say: the figures are then NaN, and the first of `notes` gives
        the reason.
    settled : bool
        Whether both ends of the interval give that verdict.
    scale : str
        How the answers were read: "nominal", "ordinal" or "interval".
    ndc : int
        How many groups of items one answer can tell apart; infinite without noise.
    repeatability, reproducibility : float
        The variance between repeats of one call, and that of all other noise.
    answers, missing : int
        The rows with a value and without one.
    conclusion : str
        The verdict and the figure, in words.
    notes : list of str
        What limits the result.
    """

    def __init__(
        self,
        study_var: StudyVar | None,
        notes: list[str],
        *,
        scale: str | None = None,
        limits: Limits = NUMBER_LIMITS,
        answers: int = 0,
        missing: int = 0,
    ) -> None:
        self._study_var = study_var
        self.limits = limits
        self.answers = answers
        self.missing = missing
        self.components = _components(study_var.parts if study_var else None)
        self.pct_study_var = self.ndc = math.nan
        self.repeatability = self.reproducibility = math.nan
        self.interval = (math.nan, math.nan)
        self.verdict = "undetermined"
        self.settled = False
        if study_var:
            self._measure(study_var)
        super().__init__("", self.components, notes, scale)
        self.conclusion = self._conclusion()

    @classmethod
    def undetermined(cls, reason: str) -> "GaugeResult":
        return cls(None, [reason])

    def plan(
        self,
        *,
        prompts: Counts = None,
        models: Counts = None,
        reps: Counts = None,
        target: float | None = None,
    ) -> pd.DataFrame:
        """Predict the noise if each item's answer were the average of several calls.

        As many prompts or models as were studied means those very ones, whose offsets
        then cancel. More than that means new ones, and gets a wider interval.

        Parameters
        ----------
        prompts, models, reps : int or list of int, optional
            How many to average over. Every combination is listed, and one that is left
            out counts as 1. With none of the three, only set-ups that beat all cheaper
            ones are listed: up to 10 prompts, 5 models and 20 replicates, or until
            `target` is met, up to 20, 10 and 100.
        target : float, optional
            The highest `pct_study_var` that is good enough. By default the lower of
            `limits`.

        Returns
        -------
        DataFrame
            One row for each set-up, the cheapest first.

            - `prompts`, `models`, `reps`, and their product `calls_per_item`.
            - `pct_study_var` of the average, its 95% interval `lower` to `upper`, and
              its `verdict`.
            - `meets_target`: whether the whole interval does.
            - `cheapest` marks the first such row. There may be none.
            - `extrapolated`: it takes more prompts or models than were studied.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": np.repeat(range(50), 2), "prompt_id": "p"})
        >>> runs = runs.assign(model_id="m", value=runs["item_id"] + [0, 5] * 50)
        >>> plan = runs.msa.gauge_rr().plan(target=20)
        >>> plan[["reps", "pct_study_var", "cheapest"]].round(1)
           reps  pct_study_var  cheapest
        0     1           23.9     False
        1     2           17.1      True
        """
        if self._study_var is None:
            raise ValueError(
                "plan() needs a verdict, and this study's is undetermined. "
                + self.notes[0]
            )
        counts = {"prompts": prompts, "models": models, "reps": reps}
        return plan(self._study_var, counts, target, self.limits)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each source's share of the variance, and return the Axes."""
        shares = self.components["pct_variance"]
        if self._study_var is None:
            return plot_sources(shares, {}, f"Undetermined. {self.notes[0]}", ax)
        title = (
            f"Noise is {self.pct_study_var:.0f}% of the standard deviation: "
            + self._verdict()
        )
        return plot_sources(shares, wording.meanings(self._study_var.parts), title, ax)

    def _measure(self, study_var: StudyVar) -> None:
        noise = study_var.parts.variances[1:]
        self.repeatability = float(noise[-1])
        self.reproducibility = float(noise[:-1].sum())
        one_call = np.ones(len(noise))
        self.pct_study_var = float(study_var.percent(one_call))
        lower, upper = study_var.interval(one_call, study_var.generalize)
        self.interval = lower, upper
        self.ndc = _ndc(self.pct_study_var)
        self.verdict = verdict_of(self.pct_study_var, self.limits)
        self.settled = verdict_of(lower, self.limits) == verdict_of(upper, self.limits)

    def _verdict(self) -> str:
        is_plain = self.settled or self._study_var is None
        return self.verdict if is_plain else f"{self.verdict}, but not settled"

    def _conclusion(self) -> str:
        if self._study_var is None:
            return f"The gauge is undetermined. {self.notes[0]}"
        lower, upper = self.interval
        return (
            f"Noise is {self.pct_study_var:.1f}% of the spread of the answers (95% "
            f"interval {lower:.1f} to {upper:.1f}): {self._verdict()}."
        )

    def _above(self) -> list[str]:
        headline = f"Gauge R&R: {self._verdict()}"
        if self.answers or self.missing:
            headline += f" ({self.answers:,} answers, {self.missing:,} missing)"
        if self._study_var is None:
            return [headline, *self.notes]

        low, high = self.limits
        figure = (
            f"Noise is {self.pct_study_var:.1f}% of the spread (SD) of the answers "
            f"(pct_study_var). Under {low:g}% is acceptable, and over {high:g}% "
            f"unacceptable. The scale is {wording.SCALES[str(self.scale)]}."
        )
        lower, upper = self.interval
        generalize = self._study_var.generalize
        interval = (
            f"95% interval: {lower:.1f}% to {upper:.1f}%, for new items with "
            f"{'other' if generalize else 'these'} prompts and models."
        )
        if not self.settled:
            more = "prompts, models or items" if generalize else "items"
            interval += (
                f" It spans a limit, from {verdict_of(lower, self.limits)} to "
                f"{verdict_of(upper, self.limits)}; more {more} would narrow it."
            )
        return [headline, figure, interval]

    def _shown(self) -> pd.DataFrame:
        if self._study_var is None:
            return pd.DataFrame()
        meanings = wording.meanings(self._study_var.parts)
        sources = self.components.index
        columns = {
            "source": _flush_left(list(sources)),
            "variance": self.components["variance"].map(rounded).tolist(),
            "share": self.components["pct_variance"].map("{:.1f}%".format).tolist(),
            "": _flush_left([meanings[source] for source in sources]),
        }
        return pd.DataFrame(columns)

    def _below(self) -> list[str]:
        if self._study_var is None:
            return []
        lines = [wording.advice(self._study_var.parts)]
        # Labels have their groups already.
        if self.ndc < math.inf and not self._study_var.are_labels:
            most, fewest = map(_ndc, self.interval)
            has_span = fewest < most < math.inf
            span = f" (interval {fewest:,} to {most:,})" if has_span else ""
            lines.append(
                "Groups of items that one answer can tell apart (ndc): "
                f"{self.ndc:,}{span}."
            )
        return lines + super()._below()


def _components(parts: Decomposition | None) -> pd.DataFrame:
    sources = pd.Index(parts.names if parts else [], name="source")
    variance = pd.Series(parts.variances if parts else [], sources, dtype=float)
    # Up to seven more sources would only hide the others, if the study shows none.
    is_drift = np.array([is_block_interaction(name) for name in sources], dtype=bool)
    if not variance[is_drift].any():
        variance = variance[~is_drift]
    percent = 100 * variance / variance.sum()
    return pd.DataFrame({"variance": variance, "pct_variance": percent})


def _ndc(percent: float) -> float:
    """1.41 √(item / noise), from the noise as a percentage of the spread."""
    if not percent:
        return math.inf
    return max(1, math.floor(141 * math.sqrt(1 - (percent / 100) ** 2) / percent))


def _flush_left(texts: list[str]) -> list[str]:
    return [text.ljust(max(map(len, texts))) for text in texts]
