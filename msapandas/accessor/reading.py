"""The `df.msa` methods that read results."""

import pandas as pd


class ReadingMethods:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
