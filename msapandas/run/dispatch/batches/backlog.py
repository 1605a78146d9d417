"""Each model's calls that are in no job, and how soon and how many may be submitted."""

import time

import numpy as np

from msapandas.backends.http.batches import api as limits
from msapandas.backends.http.batches import batch_api_of
from msapandas.backends.http.batches.api import BatchApi
from msapandas.backends.http.batches.client import BatchError
from msapandas.errors import RunStopped
from msapandas.run.dispatch.batches.jobs import JobFile
from msapandas.run.work import Work
from msapandas.schema.groups import Ints
from msapandas.schema.tables import where

FIRST_REST_S = 0.5
LONGEST_REST_S = 300
MOST_MISHAPS = 4
REFUSALS_OF_A_SIZE = 3
NO_SUCH_API = (200, 400, 404, 405, 501)


class Backlog:
    def __init__(self, model_id: str, api: BatchApi, places: Ints) -> None:
        self.model_id = model_id
        self.api = api
        self.places = places
        self.job_size = limits.MAX_CALLS
        self.problem: str | None = None  # Why no more can be submitted.
        self._one_at_a_time = False
        self._rests_until = 0.0
        self._refusals = 0  # In a row, as are the mishaps.
        self._mishaps = 0

    @property
    def is_resting(self) -> bool:
        return self._rests_until > 0

    def may_submit(self, *, has_running: bool) -> bool:
        if time.monotonic() < self._rests_until:
            return False
        self._rests_until = 0
        is_blocked = self.problem or (self._one_at_a_time and has_running)
        return len(self.places) > 0 and not is_blocked

    def put_back(self, places: Ints) -> None:
        self.places = np.concatenate([places, self.places])

    def a_job_ended(self) -> None:
        self._refusals = self._mishaps = 0
        self.job_size = min(2 * self.job_size, limits.MAX_CALLS)

    def queue_is_full(self, calls: int, words: str, *, has_running: bool) -> None:
        """Wait for our other jobs or, if there are none, halve the refused one."""
        self._one_at_a_time = True
        if has_running:
            return
        if calls == 1:
            self.problem = f"the provider's queue has no room for a job ({words})"
        self.job_size = max(calls // 2, 1)

    def is_refused_for_now(
        self, calls: int, error: BatchError, *, has_running: bool
    ) -> None:
        """A 429 may be a rate limit or, at Anthropic, a full queue. Time tells."""
        self._refusals += 1
        self._rest(
            error.failure.wait_s or FIRST_REST_S * 2 ** min(self._refusals - 1, 10)
        )
        if self._refusals >= REFUSALS_OF_A_SIZE and not has_running:
            self._refusals = 0
            self.queue_is_full(calls, str(error), has_running=False)

    def had_a_mishap(self, words: str) -> None:
        """A job never reached the provider."""
        self._mishaps += 1
        self._rest(FIRST_REST_S * 2**self._mishaps)
        if self._mishaps >= MOST_MISHAPS:
            self.problem = f"a batch job could not be submitted ({words})"

    def _rest(self, seconds: float) -> None:
        self._rests_until = time.monotonic() + min(seconds, LONGEST_REST_S)


def backlogs_of(work: Work, file: JobFile) -> dict[str, Backlog]:
    """For the models with calls to make, or jobs. Raises if one has no batch API."""
    pending = work.plan.pending
    models = work.plan.calls["model_id"].take(pending)
    in_jobs = {job.model_id for job in file.jobs.values()}
    backlogs = {}
    for model_id, backend in work.backends.items():
        places = pending[where(models == model_id)]
        if not len(places) and model_id not in in_jobs:
            continue
        if not (api := batch_api_of(backend, work.stop)):
            raise ValueError(
                f"batch=True won't work for the model {model_id!r}: only "
                "backend_openai_compatible and backend_anthropic have a batch API."
            )
        backlogs[model_id] = Backlog(model_id, api, places)
    apis = {backlog.api.backend: backlog.api for backlog in backlogs.values()}
    for api in apis.values():
        _check_reachable(api)
    return backlogs


def api_failed(error: BatchError) -> str:
    return f"the batch API failed ({error})"


def stopped(problem: str) -> RunStopped:
    return RunStopped(
        f"Stopped: {problem}. Every answer so far is kept, and open jobs go on "
        "running. The same line with resume=True collects them, and submits the rest."
    )


def _check_reachable(api: BatchApi) -> None:
    try:
        api.newest()
    except BatchError as error:
        if error.failure.status not in NO_SUCH_API:
            raise stopped(api_failed(error)) from None
        raise ValueError(
            f"batch=True won't work: {api.backend} has no batch API ({error}). Leave "
            "it out, to make the calls live. No call was made."
        ) from None
