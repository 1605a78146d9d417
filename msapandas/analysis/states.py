"""What became of each call: pending, an error, or answered with or without a value."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Flags
from msapandas.analysis.sameness import read_spellings


class States(NamedTuple):
    answered: Flags  # Whether or not a value could be read from the answer.
    errors: Flags


def read_states(frame: pd.DataFrame, has_value: Flags) -> States:
    errors = is_filled(frame, "error") & ~has_value
    traces = [name for name in ("timestamp", "response") if name in frame]
    # A frame of bare values has no trace of its calls, so each row counts as made.
    made = has_value | ("value" in frame and not traces)
    for name in traces:
        # Responses are long, so only those that could change the outcome are read.
        unsure = ~made
        made[unsure] = is_filled(frame[[name]][unsure], name)
    return States(made & ~errors, errors)


def is_filled(frame: pd.DataFrame, name: str) -> Flags:
    """For each row, whether the column is there, and neither missing nor blank."""
    if name not in frame:
        return np.zeros(len(frame), dtype=bool)
    return read_spellings(frame[name]).codes >= 0
