"""Loading a store as a frame."""

import os
from typing import cast

from msapandas.accessor import Frame
from msapandas.schema.tables import is_latest, keep, to_frame
from msapandas.stores import store_at


def read_runs(path: str | os.PathLike[str], *, history: bool = False) -> Frame:
    """Read a store, with its text exactly as it was written. Works while a run is writing to it.

    Parameters
    ----------
    path
        A Parquet, SQLite or CSV store. llmsa's CSV and SQLite stores can be read too.
    history
        Give every attempt, including errors that were retried, instead of the latest row of each call.

    Returns
    -------
    DataFrame
        The columns `timestamp, block, position, item_id, prompt_id, model_id, rep, model, prompt_hash,
        response, value, latency_s, error, meta`, in the order in which the rows were written.
    """
    store = store_at(path)
    if not store.exists():
        raise FileNotFoundError(
            f"There is no store at '{store.path}'. Give the path that run() had as store=."
        )
    attempts = store.read()
    return cast(
        Frame, to_frame(attempts if history else keep(attempts, is_latest(attempts)))
    )
