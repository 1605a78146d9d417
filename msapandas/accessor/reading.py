"""The `df.msa` methods that read results."""

import pandas as pd

from msapandas.analysis.scale import Levels
from msapandas.analysis.summary import summary
from msapandas.analysis.tidy import tidy


class ReadingMethods:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    def summary(self) -> pd.DataFrame:
        """Count the calls, and what they cost, for each model and prompt."""
        return summary(self._frame)

    def tidy(self, *, levels: Levels = None, numeric: bool = False) -> pd.DataFrame:
        """Copy the frame with typed columns, ready for other statistics tools."""
        return tidy(self._frame, levels, numeric)
