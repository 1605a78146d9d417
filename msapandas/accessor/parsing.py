"""The `df.msa` methods that turn answers into values and typed columns."""

from collections.abc import Mapping
from typing import cast

import pandas as pd

from msapandas.accessor.base import Frame, Methods
from msapandas.analysis.fields import fields
from msapandas.analysis.scale import Levels
from msapandas.analysis.tidy import tidy
from msapandas.values import Parser, Parsers, parse


class ParsingMethods(Methods):
    def parse(
        self, parser: Parser, *, parse_by_prompt: Mapping[str, Parser] | None = None
    ) -> Frame:
        """Return a copy with `value` read again from `response`.

        No call is made, and no store is written. Each distinct response is read once.
        `parser` and `parse_by_prompt` are as in `run`.

        Examples
        --------
        >>> import msapandas as msa
        >>> runs = pd.DataFrame({"response": ["4 out of 5", "No idea."]})
        >>> runs.msa.parse(msa.parse_number())
             response value
        0  4 out of 5     4
        1    No idea.  <NA>
        """
        return cast(Frame, parse(self._frame, Parsers(parser, parse_by_prompt)))

    def fields(self, references: Mapping[str, str] | None = None) -> Frame:
        """Give a row for each call and field, to analyse with `by="field"`.

        Parameters
        ----------
        references : mapping, optional
            For each field that has true values, the column that holds them. Without
            it, a `reference` column of objects is taken apart as `value` is.

        Returns
        -------
        DataFrame
            Each row repeated for each field, under a new index, with `field`, and its
            `value` and `reference` as text. Calls with no value keep their rows. The
            items' own `field` and `reference` become `item_field` and `item_reference`.

        Examples
        --------
        >>> value = '{"shop": null, "total": 9.5}'
        >>> runs = pd.DataFrame({"item_id": ["a"], "value": value, "paid": 9.0})
        >>> runs.msa.fields({"total": "paid"})
          item_id  field value reference  paid
        0       a   shop  <NA>      <NA>   9.0
        1       a  total   9.5         9   9.0
        """
        return cast(Frame, fields(self._frame, references))

    def tidy(self, *, levels: Levels = None, numeric: bool = False) -> pd.DataFrame:
        """Copy the frame with typed columns, for `to_parquet` and statistics tools.

        Parameters
        ----------
        levels : list, optional
            The labels in scale order. `value` becomes an ordered categorical; any other
            value raises.
        numeric : bool
            `value` becomes a float. Words in `levels` become their ranks, from 0.

        Returns
        -------
        DataFrame
            The same rows and index. `timestamp` is a datetime in UTC. If the values are
            JSON objects, each field gets a typed column such as `value_total`, and
            `levels` and `numeric` apply to each of those. Each key of `meta` is a
            column such as `meta_usage_total_tokens`, as text if its type varies; `meta`
            itself stays only if some of it could not be spread. Other columns that
            Parquet can't hold become text.

        Examples
        --------
        >>> meta = ['{"usage": {"cost": 0.01}}', None]
        >>> runs = pd.DataFrame({"value": ["4", "2.5"], "meta": meta})
        >>> runs.msa.tidy(numeric=True)
           value  meta_usage_cost
        0    4.0             0.01
        1    2.5              NaN
        """
        return tidy(self._frame, levels, numeric)
