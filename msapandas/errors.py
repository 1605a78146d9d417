"""The exceptions that users may want to catch."""

import pandas as pd


class RunStopped(RuntimeError):
    """A run ended early. The message says why, and how to go on.

    `frame` is the frame that was being run, with every answer that arrived. Calls not
    made are pending.
    """

    frame: pd.DataFrame


class StoreFailed(RunStopped, OSError):
    """A run ended early because its store could not be written, as on a full disk."""


class StoreError(ValueError):
    """A file is not a store, is damaged, or is in use. It was left as it is."""
