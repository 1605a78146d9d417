"""What every kind of store does, and what it says of a file that it can't use."""

from abc import ABC, abstractmethod
from pathlib import Path

import pandas as pd

from msapandas.errors import StoreError
from msapandas.schema.columns import STORED
from msapandas.schema.tables import Attempt, describe_call, finished


class Store(ABC):
    """A file of attempts. To write: lock it, `read_to_append`, then use a `Writer`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.columns = STORED  # After `read`, those of the file.
        self.resaved = False  # After `read`, whether another program rewrote rows.

    @abstractmethod
    def read(self) -> pd.DataFrame:
        """Every attempt, oldest first. It also notes where a writer would go on."""

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def write(self, attempts: list[Attempt]) -> None:
        """Hand `attempts` to the OS, leaving no part of one behind if that fails."""

    @abstractmethod
    def sync(self) -> None: ...

    @abstractmethod
    def put_back(self) -> None:
        """Make the open store whole, if it was deleted or a copy has taken its place.

        Raises OSError if something else has.
        """

    @abstractmethod
    def close(self) -> None: ...

    def exists(self) -> bool:
        return self.path.exists()

    def beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    def check_columns(self, names: list[str]) -> None:
        """Note the file's columns, and raise unless they are a store's."""
        if absent := [name for name in STORED if names.count(name) != 1]:
            raise self.not_a_store(f"it lacks the columns {absent}")
        self.columns = names

    def read_to_append(self) -> pd.DataFrame:
        attempts = self.read()
        if "run_id" in self.columns:
            raise StoreError(
                f"store='{self.path}' was written by llmsa, whose prompt hashes can't "
                "be checked here. msa.read_runs() reads it; give new calls a store of "
                "their own."
            )
        if "prompt" in self.columns:
            raise self.not_a_store(
                "it has a prompt column, so it is a saved frame. Load it with pandas "
                "and run that frame with resume=True and a new store, which takes over "
                "its answers"
            )
        if (emptied := ~finished(attempts)).any():
            raise self.damaged(
                f"{describe_call(attempts, emptied.argmax())} has lost its answer, and "
                "would be paid for again if its row were deleted"
            )
        return attempts

    def not_a_store(self, why: str) -> StoreError:
        return StoreError(
            f"'{self.path}' is not a store: {why}. It was left as it is; name another "
            "file."
        )

    def damaged(self, where: str) -> StoreError:
        return StoreError(
            f"The store '{self.path}' is damaged: {where}. It was left as it is. Mend "
            "it, or restore a copy."
        )
