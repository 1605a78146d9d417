"""Saving paid answers that no store holds, before an exception takes them away."""

import tempfile
from pathlib import Path

import pandas as pd

from msapandas.run.frame import read_calls
from msapandas.run.recorder import Recorder
from msapandas.schema.tables import finished, keep
from msapandas.stores import store_at


def rescue_frame(frame: pd.DataFrame) -> str | None:
    """Gives the sentences that say where its answers are, if they could be saved."""
    calls = read_calls(frame)
    rows = keep(calls, finished(calls))
    if rows["response"].isna().all() or not (path := _save(rows)):
        return None
    return (
        f"The {len(rows):,} rows so far are saved in a temporary store. To go on, run "
        f"the same line with store={str(path)!r}, resume=True. Move it to a lasting "
        "place."
    )


def rescue_strays(rows: pd.DataFrame) -> str | None:
    """The same for replies that belong to another study."""
    path = _save(rows)
    return (
        f"What was paid for is in the temporary store {str(path)!r}." if path else None
    )


def _save(rows: pd.DataFrame) -> Path | None:
    try:
        # Only this user can open a folder from mkdtemp.
        path = Path(tempfile.mkdtemp(prefix="msapandas-"), "runs.parquet")
        recorder = Recorder(store_at(path), None)
        try:
            recorder.adopt(rows)
        finally:
            recorder.close()
    except OSError:  # The reason that the run ended matters more.
        return None
    return path
