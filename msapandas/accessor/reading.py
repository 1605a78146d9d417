"""The `df.msa` methods that read results."""

from typing import TYPE_CHECKING, Literal

import pandas as pd

from msapandas.accessor.base import Methods
from msapandas.analysis import GaugeResult
from msapandas.analysis.accuracy import accuracy
from msapandas.analysis.agreement import agreement
from msapandas.analysis.consensus import consensus
from msapandas.analysis.gauge.fit import gauge_rr
from msapandas.analysis.plots.items import plot_items
from msapandas.analysis.scale import Levels
from msapandas.analysis.summary import summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ReadingMethods(Methods):
    """They work on any frame with `item_id`, `prompt_id`, `model_id` and `value`, and never change it."""

    def summary(self) -> pd.DataFrame:
        """Count the calls, and what they cost, for each model and prompt. Works before any call too.

        Returns
        -------
        DataFrame
            One row for each `model_id` and `prompt_id`.

            - `planned`: all rows, which are `pending` (not run yet), `answered` or `errors`.
            - `unparsed`: answered, but with no value.
            - `cut_off`: ended at the token limit.
            - `median_latency_s`: seconds for a call.
            - `input_tokens`, `output_tokens`, `total_tokens`, `cost`: sums over the calls for which the
              server reported them, and missing if it never did.
            - `snapshots`: the versions of the model that answered.
            - `model_changed`: True if this model, over all its prompts, had more than one snapshot.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": ["a", "b", "c"], "prompt_id": "p", "model_id": "m",
        ...                      "response": ["Yes.", "Hmm", None], "value": ["yes", None, None]})
        >>> runs.msa.summary().loc[:, :"unparsed"]
          model_id prompt_id  planned  pending  answered  errors  unparsed
        0        m         p        3        1         2       0         1
        """
        return summary(self._frame)

    def consensus(
        self, *, levels: Levels = None, numeric: bool = False
    ) -> pd.DataFrame:
        """Reduce each item's answers to one, over all prompts, models and replicates.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            Average the values instead of counting votes. Words in `levels` count as their ranks, from 0.

        Returns
        -------
        DataFrame
            One row for each `item_id`, on which it merges with the items. A design's ids are text, so
            items with numbers as ids need `.astype({"item_id": str})` first.

            - `consensus`: the most common label, or missing if there is a `tie`.
            - `share`: the share of the item's answers that gave it.
            - `mean`, `sd`: in place of those three, with `numeric=True`.
            - `answers`, `missing`: the item's rows with a value and without one.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("aaabbb"), "prompt_id": "p", "model_id": "m",
        ...                      "value": ["yes", "yes", "no", "yes", "no", None]})
        >>> runs.msa.consensus().round(2)
          item_id consensus  share    tie  answers  missing
        0       a       yes   0.67  False        3        0
        1       b      <NA>   0.50   True        2        1
        """
        return consensus(self._frame, levels, numeric)

    def agreement(
        self,
        *,
        levels: Levels = None,
        metric: Literal["nominal", "ordinal", "interval"] | None = None,
    ) -> pd.DataFrame:
        """Measure how well answers to one item agree between replicates, prompts and models.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order; any other value raises.
        metric : {"nominal", "ordinal", "interval"}, optional
            By default "nominal": any two different answers disagree equally. Use "ordinal" for ordered
            labels and "interval" for measurements, so that a near miss counts for less.

        Returns
        -------
        DataFrame
            Rows `replicates` (repeats of one call), `prompts` (only the prompt differs), `models` (only the
            model differs) and `overall` (any two answers to an item). A scope that the study lacks is NaN.

            - `alpha`: Krippendorff's alpha. 1 is perfect, 0 is chance, and 0.8 is the usual bar. It is NaN
              if all answers are the same, as chance would then agree perfectly too.
            - `lower`, `upper`: its 95% interval, for new items.
            - `agreement`: the share of pairs of answers that are equal.
            - `items`, `pairs`, `answers`: what the row rests on.
            - `missing`: the frame's rows without a value.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("aabbccdd"), "prompt_id": "p", "model_id": "m",
        ...                      "value": ["yes", "yes", "no", "no", "yes", "no", "no", "no"]})
        >>> runs.msa.agreement()[["alpha", "agreement", "pairs"]].round(2)
                    alpha  agreement  pairs
        scope
        replicates   0.53       0.75      4
        prompts       NaN        NaN      0
        models        NaN        NaN      0
        overall      0.53       0.75      4
        """
        return agreement(self._frame, levels, metric)

    def accuracy(
        self,
        reference: str = "reference",
        *,
        levels: Levels = None,
        numeric: bool = False,
    ) -> pd.DataFrame:
        """Compare the answers of each model and prompt with known ones.

        Parameters
        ----------
        reference : str
            The column of known answers.
        levels : list, optional
            The labels in scale order; any other value or reference raises.
        numeric : bool
            Measure how far off the values are, instead of whether they are equal.

        Returns
        -------
        DataFrame
            One row for each `model_id` and `prompt_id`. Each figure has a 95% interval for new items, in
            columns such as `accuracy_lower` and `accuracy_upper`.

            - `accuracy`: the share of answers that are right. Rows without a value are not counted as wrong.
            - `kappa`: Cohen's kappa. 1 is perfect, and 0 is what guessing would reach.
            - `bias`, `mae`: in place of those two, with `numeric=True`: the mean of value minus
              reference, and the mean absolute error.
            - `items`, `answers`: what was compared.
            - `missing`, `no_reference`: the rows without a value, and those without a known answer.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("abcde"), "prompt_id": "p", "model_id": "m",
        ...                      "value": ["yes", "no", "no", "no", None],
        ...                      "reference": ["yes", "yes", "no", "no", "no"]})
        >>> runs.msa.accuracy()[["model_id", "prompt_id", "accuracy", "kappa", "answers", "missing"]]
          model_id prompt_id  accuracy  kappa  answers  missing
        0        m         p      0.75    0.5        4        1
        """
        return accuracy(self._frame, reference, levels, numeric)

    def gauge_rr(
        self,
        *,
        levels: Levels = None,
        limits: tuple[float, float] = (10, 30),
        generalize: bool = False,
    ) -> GaugeResult:
        """Find how much of the spread in the answers is noise, and where the noise comes from.

        A gauge R&R (repeatability and reproducibility) study splits the variance of the answers into real
        differences between items and noise from prompts, models, blocks and repeats. It needs numbers, two
        labels, or labels in order; for other labels use `agreement`.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order, which count as their ranks; any other value raises.
        limits : (float, float)
            Noise under the first percentage of the spread is acceptable, and over the second unacceptable.
        generalize : bool
            Widen the interval to cover other prompts and models like these, not only new items. For
            numbers only.

        Returns
        -------
        GaugeResult
            It prints the verdict in plain words, and has `components` (each source's `variance`),
            `pct_study_var` with its `interval`, `ndc`, `verdict`, `plan()` to find the cheapest set-up
            that is good enough, and `plot()`.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("aabbccdd"), "prompt_id": "p", "model_id": "m",
        ...                      "value": [1, 2, 4, 4, 5, 7, 9, 8]})
        >>> gauge = runs.msa.gauge_rr()
        >>> gauge.verdict, round(gauge.pct_study_var), gauge.settled
        ('marginal', 29, False)
        >>> gauge.components.round(2)
                  variance  pct_variance
        source
        item          8.46         91.86
        residual      0.75          8.14
        """
        return gauge_rr(self._frame, levels, limits, generalize)

    def plot(
        self,
        *,
        levels: Levels = None,
        numeric: bool = False,
        top: int | None = 40,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw items against models and prompts, the least stable first. Needs matplotlib.

        Each answer is a stripe of colour in its cell, so a stable item is a row of one colour.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            Use a colour bar instead of a legend, as is done anyway for more than 11 distinct numbers.
        top : int or None
            How many items to draw; None draws all.
        ax : matplotlib Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> runs = pd.DataFrame({"item_id": list("aabb"), "prompt_id": "p", "model_id": "m",
        ...                      "value": ["yes", "yes", "yes", "no"]})
        >>> ax = runs.msa.plot(ax=Figure().subplots())
        >>> [label.get_text() for label in ax.get_yticklabels()]
        ['b', 'a']
        """
        return plot_items(self._frame, levels, numeric, top, ax)
