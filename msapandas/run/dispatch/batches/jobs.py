"""The file beside a store that lists its open batch jobs.

It is JSON Lines, and is added to, never edited. The first line gives the version. Each
other line sets some fields of one job, named by its token.
"""

import json
import time
from dataclasses import dataclass
from typing import Any

import pandas as pd

from msapandas.errors import StoreError
from msapandas.run.attempts import Asked
from msapandas.schema.meta.fields import encode
from msapandas.schema.tables import from_attempts, joined
from msapandas.stores import Store
from msapandas.stores.files import draft_of, publish, sync_path

SUFFIX = ".jobs"
VERSION = 1


@dataclass
class Job:
    token: str
    model_id: str
    server: str
    settings: dict[str, Any]  # The design's request fields.
    reserved: float  # The most dollars that it can cost.
    calls: list[Asked]
    file_id: str | None = None
    since: Any = None
    # Until when a request to create it may still take effect. None if none was sent.
    settles_at: float | None = None
    id: str | None = None
    is_stored: bool = False  # All that is left is to delete its prompts.
    is_closed: bool = False

    @property
    def may_be_running(self) -> bool:
        return self.settles_at is not None and not self.is_stored

    @property
    def is_settling(self) -> bool:
        """Whether it is yet to be looked for once more, after its time to appear."""
        return not self.id and time.time() < (self.settles_at or 0) + 1


class JobFile:
    def __init__(self, store: Store) -> None:
        self.path = store.beside(SUFFIX)
        self.jobs: dict[str, Job] = {}  # By token.
        self._end = 0  # Where the last whole line ends.
        if self.path.exists():
            self._read()

    def add(self, job: Job) -> None:
        self._append(vars(job))
        self.jobs[job.token] = job

    def note(self, job: Job, **fields: Any) -> None:
        self._append({"token": job.token, **fields})
        vars(job).update(fields)

    def close(self, job: Job) -> None:
        self.note(job, is_closed=True)
        del self.jobs[job.token]
        self.keep()

    def keep(self) -> None:
        """Remove the file with its last job. Until then, undo any loss of it."""
        if not self.jobs:
            self.path.unlink(missing_ok=True)
            self._end = 0
        else:
            self._write_all_unless_whole()

    def running(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.may_be_running]

    def submitted(self) -> pd.DataFrame:
        """A row for each call that a provider may be working on."""
        return joined([as_table(job) for job in self.running()])

    def _read(self) -> None:
        data = self.path.read_bytes()
        # What follows the last line break was cut short, so its step was never taken.
        *lines, torn = data.split(b"\n")
        self._end = len(data) - len(torn)
        for number, line in enumerate(lines, 1):
            try:
                self._apply(json.loads(line), is_first=number == 1)
            except (ValueError, TypeError, KeyError) as error:
                raise StoreError(
                    f"The job file '{self.path}' can't be read at line {number} "
                    f"({error}). It was left as it is. Without it, calls that are "
                    "running at the provider would be paid for again."
                ) from None

    def _apply(self, fields: dict[str, Any], *, is_first: bool) -> None:
        if is_first:
            if fields["version"] != VERSION:
                raise ValueError("a later release of msapandas wrote it")
        elif "calls" in fields:
            fields["calls"] = [Asked(*call) for call in fields["calls"]]
            self.jobs[fields["token"]] = Job(**fields)
        elif fields.get("is_closed"):
            del self.jobs[fields["token"]]
        else:
            vars(self.jobs[fields["token"]]).update(fields)

    def _append(self, fields: dict[str, Any]) -> None:
        self._write_all_unless_whole()
        line = _line(fields)
        with self.path.open("ab") as file:
            file.write(line)
        sync_path(self.path)
        self._end += len(line)

    def _write_all_unless_whole(self) -> None:
        """The file may be new, torn, deleted, or replaced by an earlier copy."""
        if self._end and self.path.exists() and self.path.stat().st_size == self._end:
            return
        lines = [
            _line({"version": VERSION}),
            *(_line(vars(job)) for job in self.jobs.values()),
        ]
        with draft_of(self.path) as draft:
            draft.write_bytes(b"".join(lines))
            publish(draft, self.path)
        self._end = sum(map(len, lines))


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def as_table(job: Job) -> pd.DataFrame:
    """Its calls as rows that have no results yet."""
    return from_attempts(
        [call.with_results(meta=encode(call.notes)) for call in job.calls]
    )
