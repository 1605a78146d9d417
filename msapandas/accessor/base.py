"""What the groups of `df.msa` methods share."""

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from msapandas.accessor import MsaAccessor

    class Frame(pd.DataFrame):
        """A plain DataFrame, declared so that editors and mypy know its `msa`."""

        @property
        def msa(self) -> MsaAccessor: ...

else:
    Frame = pd.DataFrame


class Methods:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
