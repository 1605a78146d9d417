"""The `df.msa` methods that choose between set-ups."""

from collections.abc import Iterable
from typing import Any, overload

import pandas as pd

from msapandas.accessor.base import Methods
from msapandas.analysis import CompareResult, EffectsResult
from msapandas.analysis.compare.ranking import compare
from msapandas.analysis.effects import effects
from msapandas.analysis.grouping import Columns, results_by, table_by
from msapandas.analysis.scale import Levels
from msapandas.analysis.votes.table import plan_vote

SETUP = ("model_id", "prompt_id")


class DecidingMethods(Methods):
    """They treat the item as the unit, and give the same figures each time."""

    @overload
    def compare(
        self,
        setup: Columns = SETUP,
        *,
        reference: str | None = "reference",
        levels: Levels = None,
        numeric: bool = False,
        by: None = None,
    ) -> CompareResult: ...

    @overload
    def compare(
        self,
        setup: Columns = SETUP,
        *,
        reference: str | None = "reference",
        levels: Levels = None,
        numeric: bool = False,
        by: Columns,
    ) -> dict[Any, CompareResult]: ...

    def compare(
        self,
        setup: Columns = SETUP,
        *,
        reference: str | None = "reference",
        levels: Levels = None,
        numeric: bool = False,
        by: Columns | None = None,
    ) -> Any:
        """Find which set-ups are the best, by comparing them on the same items.

        Parameters
        ----------
        setup : str or list of str
            The columns that make a set-up. Scores are averaged over any others.
        reference : str or None
            The column of known answers. With None, the answers' means are compared, and
            the highest is the best.
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            Score by the mean absolute error, instead of by accuracy.
        by : str or list of str, optional
            Give a dict, with a result for each group of these columns.

        Returns
        -------
        CompareResult
            It prints the conclusion, and has `table` (each set-up's `score`, `cost` and
            whether it is among the `best`), `pairs`, `cheapest` and `plot()`.

        Examples
        --------
        >>> items = pd.DataFrame({"item_id": range(20), "reference": ["y", "n"] * 10})
        >>> careful = items.assign(model_id="careful", value=items["reference"])
        >>> runs = pd.concat([careful, items.assign(model_id="lazy", value="y")])
        >>> runs.assign(prompt_id="p").msa.compare("model_id").best
        ['careful']
        """
        return results_by(
            self._frame,
            by,
            lambda part: compare(part, setup, reference, levels, numeric),
            CompareResult.undetermined,
        )

    @overload
    def effects(
        self,
        factors: Columns,
        *,
        reference: str | None = None,
        tolerance: float | None = None,
        levels: Levels = None,
        numeric: bool = False,
        by: None = None,
    ) -> EffectsResult: ...

    @overload
    def effects(
        self,
        factors: Columns,
        *,
        reference: str | None = None,
        tolerance: float | None = None,
        levels: Levels = None,
        numeric: bool = False,
        by: Columns,
    ) -> dict[Any, EffectsResult]: ...

    def effects(
        self,
        factors: Columns,
        *,
        reference: str | None = None,
        tolerance: float | None = None,
        levels: Levels = None,
        numeric: bool = False,
        by: Columns | None = None,
    ) -> Any:
        """Find which details of a crossed or screened design change the answers.

        Parameters
        ----------
        factors : str or list of str
            The columns that hold the levels. Each must vary within items.
        reference : str, optional
            The column of known answers, to find the effects on accuracy. Without it,
            they are on the mean answer, or for two labels on the share of the second.
        tolerance : float, optional
            The largest effect that doesn't matter to you, in the units of the score:
            0.05 is five points of accuracy.
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            With `reference`, score by the mean absolute error instead of by accuracy.
        by : str or list of str, optional
            Give a dict, with a result for each group of these columns.

        Returns
        -------
        EffectsResult
            It prints the conclusion, and has `plot()` and `table`, with each `factor`
            and `level`: its `effect` against the other levels, `lower`, `upper`,
            `p_adjusted` and `robust`.

        Examples
        --------
        >>> items = pd.DataFrame({"item_id": range(20), "model_id": "m"})
        >>> plain = items.assign(prompt_id="plain", value=items["item_id"] % 5)
        >>> kind = plain.assign(prompt_id="kind", value=plain["value"] + 1)
        >>> effects = pd.concat([plain, kind]).msa.effects("prompt_id")
        >>> effects.table[["level", "effect", "p_adjusted"]].round(3)
           level  effect  p_adjusted
        0   kind     1.0       0.001
        1  plain    -1.0       0.001
        """
        return results_by(
            self._frame,
            by,
            lambda part: effects(part, factors, reference, tolerance, levels, numeric),
            EffectsResult.undetermined,
        )

    def plan_vote(
        self,
        calls: int | Iterable[int] = (1, 3, 5),
        *,
        reference: str | None = None,
        levels: Levels = None,
        by: Columns | None = None,
    ) -> pd.DataFrame:
        """Predict what a majority vote of several calls for each item would give.

        An answer with no value abstains, and a tie is drawn by lot.

        Parameters
        ----------
        calls : int or list of int
            The sizes of vote to try, up to 101.
        reference : str, optional
            The column of known answers, without which `accuracy` is missing.
        levels : list, optional
            The labels in scale order; any other value raises.
        by : str or list of str, optional
            Work within each group of these columns, which the table gains.

        Returns
        -------
        DataFrame
            A row for each `model_id`, `prompt_id` and number of `calls`, and for each
            `block` if there are several. In the last rows, whose ids are "(all)", the
            calls are spread evenly over the set-ups.

            - `stability`: the chance that the same vote, asked again, gives the same
              answer. It takes a study with replicates.
            - `accuracy`: the chance that the vote is right.
            - `cost`: of one item's vote.
            - `extrapolated`: the study has too few replicates for two such votes, so a
              model supplies the rest. Figures that need none have a 95% interval.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": sorted([*range(10)] * 3), "prompt_id": "p"})
        >>> runs = runs.assign(model_id="m", value=list("yyn") * 10, reference="y")
        >>> votes = runs.msa.plan_vote((1, 3), reference="reference")
        >>> votes[["calls", "accuracy"]].round(2)
           calls  accuracy
        0      1      0.67
        1      3      1.00
        """
        return table_by(
            self._frame, by, lambda part: plan_vote(part, calls, reference, levels)
        )
