"""The `df.msa` methods that check a set-up, and correct for its errors."""

from typing import Any, overload

import pandas as pd

from msapandas.accessor.base import Methods
from msapandas.analysis import ConfusionResult, DriftResult
from msapandas.analysis.confusion import confusion
from msapandas.analysis.drift.checks import drift
from msapandas.analysis.estimate import estimate
from msapandas.analysis.grouping import Columns, results_by, table_by
from msapandas.analysis.position import position_bias
from msapandas.analysis.scale import Levels


class CheckingMethods(Methods):
    """They treat the item as the unit, and give the same figures each time."""

    @overload
    def confusion(
        self, reference: str = "reference", *, levels: Levels = None, by: None = None
    ) -> ConfusionResult: ...

    @overload
    def confusion(
        self, reference: str = "reference", *, levels: Levels = None, by: Columns
    ) -> dict[Any, ConfusionResult]: ...

    def confusion(
        self,
        reference: str = "reference",
        *,
        levels: Levels = None,
        by: Columns | None = None,
    ) -> Any:
        """Count the answers of each kind for the references of each kind.

        Parameters
        ----------
        reference : str
            The column of known answers.
        levels : list, optional
            The labels in scale order; any other value raises.
        by : str or list of str, optional
            Give a dict, with a result for each group of these columns.

        Returns
        -------
        ConfusionResult
            It prints the label that is missed most, and has `table` and `plot()`.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("abcd"), "prompt_id": "p"}).assign(
        ...     model_id="m", value=["y", "n", "n", None], reference=list("yynn")
        ... )
        >>> runs.msa.confusion().table
        answer     n  y  (no value)
        reference
        n          1  0           1
        y          1  1           0
        """
        return results_by(
            self._frame,
            by,
            lambda part: confusion(part, reference, levels),
            ConfusionResult.undetermined,
        )

    def estimate(
        self,
        reference: str = "reference",
        *,
        levels: Levels = None,
        numeric: bool = False,
        by: Columns | None = None,
    ) -> pd.DataFrame:
        """Estimate each label's true share, or the true mean, however the model errs.

        It takes answers for all items, and references for ten or more of them, drawn at
        random. It raises if they plainly were not.

        Parameters
        ----------
        reference : str
            The column of known answers, which is missing for the other items.
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            Estimate the mean, as is done anyway for continuous numbers.
        by : str or list of str, optional
            Work within each group of these columns, which the table gains.

        Returns
        -------
        DataFrame
            A row for each `label`, or one whose label is "mean".

            - `estimate`, with a 95% interval `lower` to `upper`.
            - `model_only`: what the answers say, taken at their word.
            - `labelled`, `items`: the items with a reference, and all items.
            - `effective_n`: how many references alone would be as precise.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": range(200), "prompt_id": "p"}).assign(
        ...     model_id="m", value=list("ynnn") * 50, reference=list("yynn") * 50
        ... )
        >>> runs["reference"] = runs["reference"].head(40)
        >>> runs.msa.estimate()[["label", "estimate", "model_only"]].round(2)
          label  estimate  model_only
        0     n       0.5        0.75
        1     y       0.5        0.25
        """
        return table_by(
            self._frame, by, lambda part: estimate(part, reference, levels, numeric)
        )

    @overload
    def drift(
        self,
        *,
        baseline: Any = 1,
        levels: Levels = None,
        numeric: bool = False,
        by: None = None,
    ) -> DriftResult: ...

    @overload
    def drift(
        self,
        *,
        baseline: Any = 1,
        levels: Levels = None,
        numeric: bool = False,
        by: Columns,
    ) -> dict[Any, DriftResult]: ...

    def drift(
        self,
        *,
        baseline: Any = 1,
        levels: Levels = None,
        numeric: bool = False,
        by: Columns | None = None,
    ) -> Any:
        """Check whether each model answers in later blocks as it did in the baseline.

        Parameters
        ----------
        baseline : int or list of int
            The block or blocks to compare with. Earlier ones are ignored.
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            Compare means, as is done anyway for continuous numbers, instead of labels.
        by : str or list of str, optional
            Give a dict, with a result for each group of these columns.

        Returns
        -------
        DriftResult
            It prints the conclusion, and has `passed`, `table` (for each model and
            later block: `shift`, `changed`, `p_value`, `drifted`), the `items` that
            moved, and `plot()`.

        Examples
        --------
        >>> first = pd.DataFrame({"item_id": range(20), "prompt_id": "p"}).assign(
        ...     model_id="m", block=1, value=["y", "n"] * 10
        ... )
        >>> drift = pd.concat([first, first.assign(block=2, value="y")]).msa.drift()
        >>> drift.passed, len(drift.items)
        (False, 10)
        """
        return results_by(
            self._frame,
            by,
            lambda part: drift(part, baseline, levels, numeric),
            DriftResult.undetermined,
        )

    def position_bias(
        self, *, levels: Levels = None, by: Columns | None = None
    ) -> pd.DataFrame:
        """Check whether each model favours the option that it is shown first.

        It takes a design made with `rotate=`, and uses the items that have a value in
        every rotation.

        Parameters
        ----------
        levels : list, optional
            The labels; any other value raises.
        by : str or list of str, optional
            Work within each group of these columns, which the table gains.

        Returns
        -------
        DataFrame
            A row for each `model_id`.

            - `first`: the share of picks that went to the first position, with a 95%
              interval `lower` to `upper`. Answers such as a tie are no pick.
            - `expected`: that share for a judge with no bias.
            - `fair`: whether the interval holds it; missing if there are too few items.
            - `flipped`: the share of items whose usual answer changed with the order,
              with its interval.

        Examples
        --------
        >>> pairs = pd.DataFrame({"x": range(20), "y": range(20, 40)})
        >>> design = pairs.msa.design("A: {x} B: {y}", "m", rotate={"A": "x", "B": "y"})
        >>> runs = design.msa.run(lambda prompt, model, row: "A", verbose=False)
        >>> runs.msa.position_bias()[["model_id", "first", "fair", "flipped"]]
          model_id  first   fair  flipped
        0        m    1.0  False      1.0
        """
        return table_by(self._frame, by, lambda part: position_bias(part, levels))
