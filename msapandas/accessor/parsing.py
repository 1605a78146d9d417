"""The `df.msa` methods that turn answers into values and typed columns."""

from collections.abc import Mapping
from typing import cast

import pandas as pd

from msapandas.accessor.base import Frame, Methods
from msapandas.analysis.scale import Levels
from msapandas.analysis.tidy import tidy
from msapandas.values import Parser, Parsers, parse


class ParsingMethods(Methods):
    def parse(
        self, parser: Parser, *, parse_by_prompt: Mapping[str, Parser] | None = None
    ) -> Frame:
        """Return a copy with `value` read again from `response`. No call is made, and no store is written.

        Each distinct response is read once. `parser` and `parse_by_prompt` are as in `run`.

        Examples
        --------
        >>> import msapandas as msa
        >>> pd.DataFrame({"response": ["4 out of 5", "No idea."]}).msa.parse(msa.parse_number())
             response value
        0  4 out of 5     4
        1    No idea.  <NA>
        """
        return cast(Frame, parse(self._frame, Parsers(parser, parse_by_prompt)))

    def tidy(self, *, levels: Levels = None, numeric: bool = False) -> pd.DataFrame:
        """Copy the frame with typed columns, ready for `to_parquet` and for other statistics tools.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order. `value` becomes an ordered categorical; any other value raises.
        numeric : bool
            `value` becomes a float. Words in `levels` become their ranks, from 0.

        Returns
        -------
        DataFrame
            The same rows and index. `timestamp` is a datetime in UTC. Each key of `meta` is a column such
            as `meta_usage_total_tokens`, as text if its type varies; `meta` itself stays only if some of it
            could not be spread. Other columns that Parquet can't hold become text.

        Examples
        --------
        >>> runs = pd.DataFrame({"item_id": ["a", "b"], "prompt_id": "p", "model_id": "m",
        ...                      "value": ["4", "2.5"], "meta": ['{"usage": {"cost": 0.01}}', None]})
        >>> runs.msa.tidy(numeric=True)
          item_id prompt_id model_id  value  meta_usage_cost
        0       a         p        m    4.0             0.01
        1       b         p        m    2.5              NaN
        """
        return tidy(self._frame, levels, numeric)
