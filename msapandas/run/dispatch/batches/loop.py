"""Submitting, following and collecting jobs, in rounds."""

import logging
import time

from msapandas.backends.http.batches import batch_api_of
from msapandas.backends.http.batches.api import QUEUE_FULL, BatchApi, State
from msapandas.backends.http.batches.client import BatchError
from msapandas.backends.stop import Cancelled
from msapandas.errors import RunStopped
from msapandas.run.dispatch.batches.collecting import collect, places_of
from msapandas.run.dispatch.batches.jobs import Job, JobFile
from msapandas.run.dispatch.batches.submitting import Backlog, pack, submit, ticket_of
from msapandas.run.progress import Progress
from msapandas.run.recorder import Recorder
from msapandas.run.work import Work
from msapandas.schema.tables import where

# Between looks at the jobs it waits a share of the time since the last was submitted.
POLL_SHARE = 0.2
SHORTEST_POLL_S = 0.1
LONGEST_POLL_S = 60
MOST_MISHAPS = 4
MISHAP_REST_S = 1
GO_ON = (
    "Every answer so far is kept, and open jobs go on running. The same line with "
    "resume=True collects them, and submits the rest."
)

log = logging.getLogger("msapandas")


class BatchCalls:
    def __init__(self, work: Work, file: JobFile) -> None:
        """Raises if a model that has calls to make has no batch API."""
        self._work = work
        self._file = file
        self._backlogs = _backlogs(work, file)
        self._done: dict[str, int] = {}  # In each running job, by the provider's count.
        self._problems: list[str] = []
        self._last_submitted = time.monotonic()

    def make(self, recorder: Recorder, progress: Progress) -> None:
        try:
            self._file.remove_if_empty()
            while self._round(recorder):
                done = len(recorder) + sum(self._done.values())
                status = f"batch jobs open: {len(self._running())}"
                progress.update(done, self._work.budget.spent_now, status)
                waited = time.monotonic() - self._last_submitted
                self._work.stop.sleep(
                    min(max(waited * POLL_SHARE, SHORTEST_POLL_S), LONGEST_POLL_S)
                )
        except Cancelled:
            return
        except BatchError as error:
            raise RunStopped(
                f"Stopped: the batch API failed ({error}). {GO_ON}"
            ) from None
        if self._problems:
            raise RunStopped(
                f"Stopped: {self._problems[0]}. Its calls are pending. {GO_ON}"
            )

    def _round(self, recorder: Recorder) -> bool:
        """Gives whether another is needed."""
        # Following comes first, as it may give calls back, and frees money and queues.
        self._follow_all(recorder)
        was_idle = not self._running()
        has_submitted = self._submit_all()
        if has_submitted:
            self._last_submitted = time.monotonic()
            self._follow_all(recorder)
        if self._work.options.wait and self._running():
            return True
        # Even without waiting, no job is left in doubt for want of a few seconds.
        if any(
            not job.id and time.time() < (job.settles_at or 0) + 1
            for job in self._running()
        ):
            return True
        has_backlog = any(len(backlog.places) for backlog in self._backlogs.values())
        if not has_backlog or self._running() or self._problems:
            return False
        if was_idle and not has_submitted:
            raise self._work.budget.spent()
        return True

    def _running(self, model_id: str | None = None) -> list[Job]:
        """The jobs that this run can reach: those of its models, or of one."""
        models = [model_id] if model_id else self._backlogs
        return [job for job in self._file.running() if job.model_id in models]

    def _submit_all(self) -> bool:
        """Gives whether it tried to submit any job."""
        tried = False
        # Where a budget lets only some calls go at a time, the models take turns.
        for backlog in sorted(
            self._backlogs.values(), key=lambda one: -len(one.places)
        ):
            while len(backlog.places) and not self._problems:
                self._work.stop.sleep(0)
                if backlog.queue_was_full and self._running(backlog.model_id):
                    break
                if not (packed := pack(backlog, self._work)):
                    break
                tried = True
                self._file.add(packed.job)
                self._work.budget.hold(packed.job.reserved)
                try:
                    submit(packed, backlog.api, self._file)
                except BatchError as error:
                    self._not_submitted(packed.job, backlog, error)
                    break
        return tried

    def _not_submitted(self, job: Job, backlog: Backlog, error: BatchError) -> None:
        if job.may_be_running:
            return  # Following it will tell.
        self._give_back(job, backlog)
        if QUEUE_FULL in str(error) or (error.failure.status == 429 and error.may_pass):
            self._work.stop.sleep(min(error.failure.wait_s or 0, LONGEST_POLL_S))
            self._make_room(job, backlog, str(error))
        elif error.may_pass or error.is_uncertain:
            self._count_mishap(backlog, str(error))
        else:
            self._problems.append(f"the provider refused a batch job ({error})")

    def _follow_all(self, recorder: Recorder) -> None:
        for job in list(self._file.jobs.values()):
            if backlog := self._backlogs.get(job.model_id):
                self._follow(job, backlog, recorder)

    def _follow(self, job: Job, backlog: Backlog, recorder: Recorder) -> None:
        if not job.may_be_running:  # An earlier run died before creating or closing it.
            self._close(job, backlog.api)
            return
        if not job.id:
            self._look_for(job, backlog)
        if not job.id:
            return
        state = self._state(job, backlog.api)
        self._done[job.token] = state.done
        if not state.has_ended:
            return
        has_row = collect(job, state, backlog.api, self._work, recorder)
        del self._done[job.token]
        backlog.mishaps = 0
        if state.problem and QUEUE_FULL in state.problem and not has_row.any():
            self._give_back(job, backlog)
            self._make_room(job, backlog, state.problem)
            return
        if state.problem:
            problem = backlog.api.backend.secrets.from_error(state.problem)
            self._problems.append(f"the batch job {job.id} failed ({problem})")
        self._work.budget.hold(-job.reserved)
        self._file.note(job, is_stored=True)
        self._close(job, backlog.api)

    def _look_for(self, job: Job, backlog: Backlog) -> None:
        """For a job that was asked for, but whose id was never heard."""
        has_settled = time.time() > (job.settles_at or 0)
        search = backlog.api.find(ticket_of(job))
        if search.id:
            self._file.note(job, id=search.id)
        elif search.is_certain and has_settled:
            self._give_back(job, backlog)
            self._count_mishap(backlog, "its requests to create one had no effect")

    def _state(self, job: Job, api: BatchApi) -> State:
        try:
            return api.state(ticket_of(job))
        except BatchError as error:
            if not error.is_not_found:
                raise
        raise RunStopped(
            f"Stopped: the provider does not know the batch job {job.id}, which was "
            f"submitted to {job.server}. Use the same base_url and key as then. If the "
            f"job is gone for good, delete '{self._file.path}': the calls of all its "
            "jobs are then asked again."
        )

    def _give_back(self, job: Job, backlog: Backlog) -> None:
        """None of its calls was made or billed."""
        places = places_of(job, self._work)
        backlog.put_back(places[(places >= 0) & self._work.plan.wanted[places]])
        self._work.budget.hold(-job.reserved)
        self._file.note(job, settles_at=None)
        self._close(job, backlog.api)

    def _make_room(self, job: Job, backlog: Backlog, problem: str) -> None:
        """The provider's queue is full: wait for our other jobs, or halve this one."""
        backlog.queue_was_full = True
        if self._running(backlog.model_id):
            return
        if len(job.calls) == 1:
            problem = backlog.api.backend.secrets.from_error(problem)
            self._problems.append(
                f"the provider's queue has no room for a job ({problem})"
            )
        backlog.job_size = max(len(job.calls) // 2, 1)

    def _count_mishap(self, backlog: Backlog, problem: str) -> None:
        backlog.mishaps += 1
        if backlog.mishaps >= MOST_MISHAPS:
            self._problems.append(f"a batch job could not be submitted ({problem})")
        self._work.stop.sleep(MISHAP_REST_S * backlog.mishaps)

    def _close(self, job: Job, api: BatchApi) -> None:
        try:
            api.delete_prompts(ticket_of(job))
        except BatchError as error:
            log.warning(
                "The prompts of a batch job are still at the provider: %s", error
            )
        self._file.close(job)


def _backlogs(work: Work, file: JobFile) -> dict[str, Backlog]:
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
    for api in {
        backlog.api.backend: backlog.api for backlog in backlogs.values()
    }.values():
        _check_reachable(api)
    return backlogs


def _check_reachable(api: BatchApi) -> None:
    try:
        api.newest()
    except BatchError as error:
        if error.failure.status in (200, 400, 404, 405, 501):
            raise ValueError(
                f"batch=True won't work: {api.backend} has no batch API ({error}). "
                "Leave it out, to make the calls live. No call was made."
            ) from None
        raise RunStopped(f"Stopped: the batch API failed ({error}). {GO_ON}") from None
