"""Loading a store as a frame."""

import os
from typing import cast

from msapandas.accessor import Frame
from msapandas.schema.history import latest
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.tables import for_users
from msapandas.stores import store_at
from msapandas.values import warn_of_two_parsers


def read_runs(path: str | os.PathLike[str], *, history: bool = False) -> Frame:
    """Read a store, with its text exactly as it was written. Works during a run too.

    Parameters
    ----------
    path
        A Parquet, SQLite or CSV store. llmsa's CSV and SQLite stores can be read too.
    history
        Give every attempt, including those that were asked again, instead of the latest
        row of each call.

    Returns
    -------
    DataFrame
        The columns `timestamp, block, position, item_id, prompt_id, model_id, rep,
        model, prompt_hash, response, value, latency_s, error, meta`, in the order in
        which the rows were written.
    """
    store = store_at(path)
    if not store.exists():
        raise FileNotFoundError(
            f"There is no store at '{store.path}'. Give the path that run() had as "
            "store=."
        )
    attempts = store.read()
    warn_of_two_parsers(read_facts(attempts, "new_parser"))
    return cast(Frame, for_users(attempts if history else latest(attempts)))
