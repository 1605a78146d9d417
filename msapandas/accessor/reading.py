"""The `df.msa` methods that read results."""

import pandas as pd

from msapandas.accessor.base import Methods
from msapandas.analysis.accuracy import accuracy
from msapandas.analysis.agreement import agreement
from msapandas.analysis.consensus import Method, consensus
from msapandas.analysis.grouping import Columns, table_by
from msapandas.analysis.scale import Levels, Metric
from msapandas.analysis.summary import summary


class ReadingMethods(Methods):
    """They work on any frame with `item_id`, `prompt_id`, `model_id` and `value`."""

    def summary(self, *, by: Columns | None = None) -> pd.DataFrame:
        """Count the calls, and what they cost, for each model and prompt.

        It works before any call too.

        Parameters
        ----------
        by : str or list of str, optional
            Count within each group of these columns, which the table gains.

        Returns
        -------
        DataFrame
            One row for each `model_id` and `prompt_id`.

            - `planned`: all rows, which are `pending`, `answered` or `errors`.
            - `unparsed`: answered, but with no value.
            - `cut_off`: ended at the token limit.
            - `median_latency_s`: seconds for a call.
            - `input_tokens`, `output_tokens`, `total_tokens`, `cost`: sums over every
              billed attempt for which they are known, and missing if none is.
            - `snapshots`: the versions of the model that answered.
            - `model_changed`: True if this model, over all its prompts, had more than
              one snapshot.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("abc"), "prompt_id": "p"}).assign(
        ...     model_id="m", response=["Yes.", "Hmm", None], value=["yes", None, None]
        ... )
        >>> runs.msa.summary().loc[:, :"unparsed"]
          model_id prompt_id  planned  pending  answered  errors  unparsed
        0        m         p        3        1         2       0         1
        """
        return table_by(self._frame, by, summary)

    def consensus(
        self,
        *,
        levels: Levels = None,
        numeric: bool = False,
        method: Method = "vote",
        by: Columns | None = None,
    ) -> pd.DataFrame:
        """Reduce each item's answers to one, over all prompts, models and replicates.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            Average the values instead of counting votes. Words in `levels` count as
            their ranks, from 0.
        method : {"vote", "dawid_skene"}
            In a vote, each model with each prompt weighs the same, whatever its
            replicates. Dawid-Skene weighs them by how reliable they seem.
        by : str or list of str, optional
            Work within each group of these columns, which the table gains.

        Returns
        -------
        DataFrame
            One row for each `item_id`, on which it merges with the items. A design's
            ids are text, so items with numbers as ids need `.astype({"item_id": str})`.

            - `consensus`: the label with the most weight, or missing if there is a
              `tie`.
            - `share`: its share of the weight; for Dawid-Skene, its probability.
            - `mean`, `sd`: in place of those three, with `numeric=True`.
            - `answers`, `missing`: the item's rows with a value and without one.
            - `scale`: "nominal", or "interval" with `numeric=True`.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("aaabbb"), "prompt_id": "p"}).assign(
        ...     model_id="m", value=["yes", "yes", "no", "yes", "no", None]
        ... )
        >>> runs.msa.consensus().round(2)
          item_id consensus  share    tie  answers  missing    scale
        0       a       yes   0.67  False        3        0  nominal
        1       b      <NA>   0.50   True        2        1  nominal
        """
        return table_by(
            self._frame, by, lambda part: consensus(part, levels, numeric, method)
        )

    def agreement(
        self,
        *,
        levels: Levels = None,
        metric: Metric | None = None,
        by: Columns | None = None,
    ) -> pd.DataFrame:
        """Measure how well answers agree between replicates, prompts and models.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order; any other value raises.
        metric : {"nominal", "ordinal", "interval"}, optional
            With "nominal", any two different answers disagree equally; with the others,
            a near miss counts for less. The default is "interval" for continuous
            numbers, and else "nominal".
        by : str or list of str, optional
            Work within each group of these columns, which the table gains.

        Returns
        -------
        DataFrame
            Rows `replicates` (repeats of one call in one block), `prompts` (only the
            prompt differs), `models` (only the model differs) and `overall` (any two
            answers to an item). A scope that the study lacks is NaN.

            - `alpha`: Krippendorff's alpha. 1 is perfect, 0 is chance, and 0.8 is the
              usual bar. It is NaN if all answers are the same.
            - `lower`, `upper`: its 95% interval, for new items.
            - `alpha_ordinal`, with its interval: beside a nominal alpha, if the answers
              have an order.
            - `agreement`: the share of pairs of answers that are equal.
            - `items`, `pairs`, `answers`: what the row rests on.
            - `missing`: the rows without a value.
            - `scale`: the metric of `alpha`.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("aabbccdd"), "prompt_id": "p"}).assign(
        ...     model_id="m", value=["yes", "yes", "no", "no", "yes", "no", "no", "no"]
        ... )
        >>> runs.msa.agreement()[["alpha", "agreement", "pairs"]].round(2)
                    alpha  agreement  pairs
        scope
        replicates   0.53       0.75      4
        prompts       NaN        NaN      0
        models        NaN        NaN      0
        overall      0.53       0.75      4
        """
        return table_by(self._frame, by, lambda part: agreement(part, levels, metric))

    def accuracy(
        self,
        reference: str = "reference",
        *,
        levels: Levels = None,
        numeric: bool = False,
        per_label: bool = False,
        by: Columns | None = None,
    ) -> pd.DataFrame:
        """Compare the answers of each model and prompt with known ones.

        An answer with no value counts as wrong. Pending and error rows don't count.

        Parameters
        ----------
        reference : str
            The column of known answers.
        levels : list, optional
            The labels in scale order; any other value or reference raises.
        numeric : bool
            Measure how far off the values are, instead of whether they are equal.
        per_label : bool
            Give a row for each `label`, with its `precision`, `recall` and `f1`, and
            the answers (`support`) and `items` that have it as their reference.
        by : str or list of str, optional
            Work within each group of these columns, which the table gains.

        Returns
        -------
        DataFrame
            One row for each `model_id` and `prompt_id`, and each `block` if there are
            several. Figures have a 95% interval for new items, in columns such as
            `accuracy_lower` and `accuracy_upper`.

            - `accuracy`: the share of answers that are right.
            - `accuracy_of_read`: the same among those with a value.
            - `kappa`: Cohen's kappa. 1 is perfect, and 0 is what guessing would reach.
            - `macro_f1`: the mean F1 of the labels, low if any one of them is missed.
            - `bias`, `mae`: in place of those, with `numeric=True`: the mean of value
              minus reference, and the mean absolute error, of answers with a value.
            - `baseline`: the accuracy, or the `mae`, of always giving one answer.
            - `spearman`, `weighted_kappa`: for answers with an order.
            - `items`, `answers`, `unparsed`: the items compared, and their answers with
              a value and without one.
            - `missing`, `no_reference`: all rows without a value or a known answer.
            - `scale`: "nominal", or "interval" with `numeric=True`.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": list("abcde"), "prompt_id": "p"}).assign(
        ...     model_id="m",
        ...     value=["yes", "no", "no", "no", None],
        ...     reference=["yes", "yes", "no", "no", "no"],
        ... )
        >>> runs.msa.accuracy()[["accuracy", "accuracy_of_read", "baseline"]]
           accuracy  accuracy_of_read  baseline
        0       0.6              0.75       0.6
        """
        return table_by(
            self._frame,
            by,
            lambda part: accuracy(part, reference, levels, numeric, per_label),
        )
