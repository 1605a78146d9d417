"""Submitting, following and collecting jobs, in rounds."""

import logging
import time

from msapandas.backends.http.batches.api import QUEUE_FULL, BatchApi, State
from msapandas.backends.http.batches.client import BatchError
from msapandas.backends.stop import Cancelled
from msapandas.run.dispatch.batches.backlog import (
    Backlog,
    api_failed,
    backlogs_of,
    stopped,
)
from msapandas.run.dispatch.batches.collecting import collect, in_study, places_of
from msapandas.run.dispatch.batches.jobs import Job, JobFile
from msapandas.run.dispatch.batches.submitting import pack, submit, ticket_of
from msapandas.run.progress import Progress
from msapandas.run.recorder import Recorder
from msapandas.run.work import Work

# Between looks at the jobs it waits a share of the time since the last was submitted.
POLL_SHARE = 0.2
SHORTEST_POLL_S = 0.1
LONGEST_POLL_S = 60

log = logging.getLogger("msapandas")


class BatchCalls:
    def __init__(self, work: Work, file: JobFile) -> None:
        """Raises if a model that has calls to make has no batch API."""
        self._work = work
        self._file = file
        self._backlogs = backlogs_of(work, file)
        self._done: dict[str, int] = {}  # In each running job, by the provider's count.
        self._problems: list[str] = []  # Each ends the run, once the rest is done.
        self._has_told_of_waves = False
        # The tokens of jobs that this run leaves open, as it can't finish them.
        self._left_open = {
            job.token
            for job in file.jobs.values()
            if job.model_id not in self._backlogs or not in_study(job, work).any()
        }

    def make(self, recorder: Recorder, progress: Progress) -> None:
        try:
            self._go_in_rounds(recorder, progress)
        except Cancelled:
            return
        finally:
            self._file.keep()
        halts = [
            backlog.problem for backlog in self._backlogs.values() if backlog.problem
        ]
        if problems := [*self._problems, *halts]:
            raise stopped(problems[0])
        if self._waiting() and not self._running():
            raise self._work.budget.spent()

    def _go_in_rounds(self, recorder: Recorder, progress: Progress) -> None:
        last_submitted = time.monotonic()
        while True:
            # Following comes first: it may give calls back, and frees money and queues.
            self._follow_all(recorder)
            has_submitted = self._submit_all()
            if has_submitted:
                last_submitted = time.monotonic()
                self._follow_all(recorder)
            self._file.keep()
            if not self._needs_another_round(has_submitted):
                return
            done = len(recorder) + sum(self._done.values())
            status = f"batch jobs open: {len(self._running())}"
            progress.update(done, self._work.budget.spent_now, status)
            rest = POLL_SHARE * (time.monotonic() - last_submitted)
            self._work.stop.sleep(min(max(rest, SHORTEST_POLL_S), LONGEST_POLL_S))

    def _needs_another_round(self, has_submitted: bool) -> bool:
        if running := self._running():
            # Even without waiting, no job is left in doubt for want of a few seconds.
            return self._work.options.wait or any(job.is_settling for job in running)
        # If no job is running and none could be submitted, the budget is what stops
        # them.
        waiting = self._waiting()
        return bool(waiting) and (
            has_submitted or any(one.is_resting for one in waiting)
        )

    def _running(self, model_id: str | None = None) -> list[Job]:
        """The jobs that this run is following, or those of one model."""
        jobs = [job for job in self._file.running() if job.token not in self._left_open]
        return [job for job in jobs if model_id in (None, job.model_id)]

    def _waiting(self) -> list[Backlog]:
        """Those with calls to submit, the longest first, so that models take turns."""
        able = [
            one
            for one in self._backlogs.values()
            if len(one.places) and not one.problem
        ]
        return sorted(able, key=lambda backlog: -len(backlog.places))

    def _submit_all(self) -> bool:
        """Gives whether it tried to submit any job."""
        tried = False
        for backlog in self._waiting():
            while backlog.may_submit(has_running=bool(self._running(backlog.model_id))):
                self._work.stop.sleep(0)
                if not (packed := pack(backlog, self._work)):
                    self._tell_of_waves()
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

    def _tell_of_waves(self) -> None:
        in_jobs = sum(len(job.calls) for job in self._running())
        if in_jobs and not self._has_told_of_waves:
            self._has_told_of_waves = True
            log.warning(
                "The budget covers only %d calls at their token limit, so %d more "
                "wait for those to end, and each such wave may take a day. A lower "
                "max_tokens or a higher budget= makes the waves larger.",
                in_jobs,
                sum(len(backlog.places) for backlog in self._waiting()),
            )

    def _not_submitted(self, job: Job, backlog: Backlog, error: BatchError) -> None:
        if job.may_be_running:
            return  # Following it will tell.
        self._give_back(job, backlog)
        has_running = bool(self._running(backlog.model_id))
        if QUEUE_FULL in str(error):
            backlog.queue_is_full(len(job.calls), str(error), has_running=has_running)
        elif error.failure.status == 429 and error.may_pass:
            backlog.is_refused_for_now(len(job.calls), error, has_running=has_running)
        elif error.may_pass or error.is_uncertain:
            backlog.had_a_mishap(str(error))
        else:
            backlog.problem = f"the provider refused a batch job ({error})"

    def _follow_all(self, recorder: Recorder) -> None:
        for job in list(self._file.jobs.values()):
            if job.token in self._left_open:
                continue
            try:
                self._follow(job, self._backlogs[job.model_id], recorder)
            except BatchError as error:  # The other jobs are still collected.
                self._left_open.add(job.token)
                self._problems.append(self._why_unreachable(job, error))

    def _follow(self, job: Job, backlog: Backlog, recorder: Recorder) -> None:
        if not job.may_be_running:  # An earlier run died before creating or closing it.
            self._close(job, backlog.api)
            return
        if not job.id:
            self._look_for(job, backlog)
        if not job.id:
            return
        state = backlog.api.state(ticket_of(job))
        self._done[job.token] = state.done
        if state.has_ended:
            del self._done[job.token]
            self._finish(job, state, backlog, recorder)

    def _look_for(self, job: Job, backlog: Backlog) -> None:
        """For a job that was asked for, but whose id was never heard."""
        has_settled = time.time() > (job.settles_at or 0)
        others = {other.id for other in self._file.jobs.values()}
        search = backlog.api.find(ticket_of(job), others)
        if search.id:
            self._file.note(job, id=search.id)
        elif search.is_certain and has_settled:
            self._give_back(job, backlog)
            backlog.had_a_mishap("the requests to create one had no effect")

    def _finish(
        self, job: Job, state: State, backlog: Backlog, recorder: Recorder
    ) -> None:
        collected = collect(job, state, backlog.api, self._work, recorder)
        problem = backlog.api.backend.secrets.from_error(state.problem or "")
        if QUEUE_FULL in problem and not collected.has_row.any():
            self._give_back(job, backlog)
            has_running = bool(self._running(backlog.model_id))
            backlog.queue_is_full(len(job.calls), problem, has_running=has_running)
            return
        if problem:
            backlog.problem = f"the batch job {job.id} failed ({problem})"
        else:
            backlog.a_job_ended()
        if not collected.is_whole:
            self._left_open.add(job.token)
            return
        self._work.budget.hold(-job.reserved)
        self._file.note(job, is_stored=True)
        self._close(job, backlog.api)

    def _give_back(self, job: Job, backlog: Backlog) -> None:
        """None of its calls was made or billed."""
        places = places_of(job, self._work)
        backlog.put_back(places[(places >= 0) & self._work.plan.wanted[places]])
        self._work.budget.hold(-job.reserved)
        self._file.note(job, settles_at=None)
        self._close(job, backlog.api)

    def _close(self, job: Job, api: BatchApi) -> None:
        try:
            api.delete_prompts(ticket_of(job))
        except BatchError as error:
            log.warning(
                "The prompts of a batch job are still at the provider: %s", error
            )
        self._file.close(job)

    def _why_unreachable(self, job: Job, error: BatchError) -> str:
        problem = api_failed(error)
        if error.is_not_found:
            problem = (
                f"the provider does not know the batch job {job.id}, or its results. "
                f"It was submitted to {job.server}: use the same base_url and key as "
                "then"
            )
        return (
            f"{problem}. If a job is lost for good, delete '{self._file.path}' once no "
            "other is open, and its calls are asked again"
        )
