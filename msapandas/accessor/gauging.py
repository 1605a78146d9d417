"""The `df.msa` methods that show where the noise is."""

from typing import TYPE_CHECKING, Any, overload

from msapandas.accessor.base import Methods
from msapandas.analysis import GaugeResult
from msapandas.analysis.gauge.fit import gauge_rr
from msapandas.analysis.gauge.wording import Limits
from msapandas.analysis.grouping import Columns, results_by
from msapandas.analysis.plots.canvas import plot_nothing
from msapandas.analysis.plots.items import plot_items
from msapandas.analysis.scale import Levels, Metric

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class GaugingMethods(Methods):
    """They work on any frame with `item_id`, `prompt_id`, `model_id` and `value`."""

    @overload
    def gauge_rr(
        self,
        *,
        levels: Levels = None,
        metric: Metric | None = None,
        limits: Limits | None = None,
        generalize: bool = False,
        by: None = None,
    ) -> GaugeResult: ...

    @overload
    def gauge_rr(
        self,
        *,
        levels: Levels = None,
        metric: Metric | None = None,
        limits: Limits | None = None,
        generalize: bool = False,
        by: Columns,
    ) -> dict[Any, GaugeResult]: ...

    def gauge_rr(
        self,
        *,
        levels: Levels = None,
        metric: Metric | None = None,
        limits: Limits | None = None,
        generalize: bool = False,
        by: Columns | None = None,
    ) -> Any:
        """Find how much of the spread in the answers is noise, and where it comes from.

        A gauge R&R (repeatability and reproducibility) study splits the variance of the
        answers into real differences between items, and noise from prompts, models,
        blocks and repeats.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order; any other value raises.
        metric : {"nominal", "ordinal", "interval"}, optional
            Whether the answers are labels with no order, labels that count as their
            ranks, or numbers. The default is "ordinal" with `levels`, "interval" for
            numbers, and "nominal" for words. For topics in `levels`, pass "nominal".
        limits : (float, float), optional
            Noise under the first percentage of the spread is acceptable, and over the
            second unacceptable. The default is (10, 30) for numbers and (45, 58) for
            labels.
        generalize : bool
            Widen the interval to cover other prompts and models like these, not only
            new items.
        by : str or list of str, optional
            Give a dict, with a result for each group of these columns.

        Returns
        -------
        GaugeResult
            It prints the verdict in plain words, and has `components` (each source's
            `variance`), `pct_study_var` with its `interval`, `ndc`, `verdict`, `plan()`
            to find the cheapest set-up that is good enough, and `plot()`.

        Examples
        --------
        >>> import pandas as pd
        >>> runs = pd.DataFrame({"item_id": list("aabbccdd"), "prompt_id": "p"}).assign(
        ...     model_id="m", value=[1, 2, 4, 4, 5, 7, 9, 8]
        ... )
        >>> gauge = runs.msa.gauge_rr()
        >>> gauge.verdict, round(gauge.pct_study_var), gauge.settled
        ('marginal', 29, False)
        >>> gauge.components.round(2)
                  variance  pct_variance
        source
        item          8.46         91.86
        residual      0.75          8.14
        """
        return results_by(
            self._frame,
            by,
            lambda part: gauge_rr(part, levels, metric, limits, generalize),
            GaugeResult.undetermined,
        )

    @overload
    def plot(
        self,
        *,
        levels: Levels = None,
        numeric: bool = False,
        top: int | None = 40,
        ax: "Axes | None" = None,
        by: None = None,
    ) -> "Axes": ...

    @overload
    def plot(
        self,
        *,
        levels: Levels = None,
        numeric: bool = False,
        top: int | None = 40,
        by: Columns,
    ) -> "dict[Any, Axes]": ...

    def plot(
        self,
        *,
        levels: Levels = None,
        numeric: bool = False,
        top: int | None = 40,
        ax: "Axes | None" = None,
        by: Columns | None = None,
    ) -> Any:
        """Draw items against models and prompts, the least stable first.

        Each answer is a stripe of colour in its cell, so a stable item is a row of one
        colour. Each block has its own column, in time order. It needs matplotlib.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order; any other value raises.
        numeric : bool
            Use a colour bar instead of a legend, as is done anyway for more than 11
            distinct numbers.
        top : int or None
            How many items to draw; None draws all.
        ax : matplotlib Axes, optional
            Where to draw. By default, on a new figure.
        by : str or list of str, optional
            Give a dict, with a new figure's Axes for each group of these columns.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> import pandas as pd
        >>> runs = pd.DataFrame({"item_id": list("aabb"), "prompt_id": "p"}).assign(
        ...     model_id="m", value=["yes", "yes", "yes", "no"]
        ... )
        >>> ax = runs.msa.plot(ax=Figure().subplots())
        >>> [label.get_text() for label in ax.get_yticklabels()]
        ['b', 'a']
        """
        if by is not None and ax is not None:
            raise ValueError("by= draws a figure for each group, so leave ax= out.")
        return results_by(
            self._frame,
            by,
            lambda part: plot_items(part, levels, numeric, top, ax),
            lambda reason: plot_nothing(reason, None),
        )
