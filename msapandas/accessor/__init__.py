"""`df.msa`: signatures and docstrings, no logic."""

import pandas as pd

from msapandas.accessor.base import Frame
from msapandas.accessor.checking import CheckingMethods
from msapandas.accessor.deciding import DecidingMethods
from msapandas.accessor.designing import DesigningMethods
from msapandas.accessor.gauging import GaugingMethods
from msapandas.accessor.parsing import ParsingMethods
from msapandas.accessor.reading import ReadingMethods
from msapandas.accessor.reporting import ReportingMethods
from msapandas.accessor.running import RunningMethods

__all__ = ["Frame", "MsaAccessor"]


@pd.api.extensions.register_dataframe_accessor("msa")
class MsaAccessor(
    DesigningMethods,
    RunningMethods,
    ParsingMethods,
    ReadingMethods,
    GaugingMethods,
    CheckingMethods,
    DecidingMethods,
    ReportingMethods,
):
    """Plan a study with `design`, make its calls with `run`, then read the results."""
