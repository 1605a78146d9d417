"""`df.msa`: signatures and docstrings, no logic."""

import pandas as pd

from msapandas.accessor.reading import ReadingMethods


@pd.api.extensions.register_dataframe_accessor("msa")
class MsaAccessor(ReadingMethods):
    """Plan, run and read a study."""
