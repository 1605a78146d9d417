"""Bringing the answers of a job that has ended into the store."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from msapandas.backends.http.batches.api import BatchApi, State
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.run.dispatch.batches.jobs import Job, as_table
from msapandas.run.dispatch.batches.submitting import ticket_of
from msapandas.run.recorder import Recorder
from msapandas.run.work import Work
from msapandas.schema.columns import KEY
from msapandas.schema.groups import Ints
from msapandas.schema.meta.fields import SETTINGS
from msapandas.schema.tables import Attempt, Mask, match


class Line(NamedTuple):
    number: int  # Of the call in its job.
    reply: Reply


class Collected(NamedTuple):
    has_row: Mask  # For each call of the job.
    is_whole: bool  # If not, it has answers for another design to collect.


def places_of(job: Job, work: Work) -> Ints:
    """Those of its calls in the frame, or -1 for one that the frame lacks."""
    return match(as_table(job), work.plan.calls, KEY)


def in_study(job: Job, work: Work) -> Mask:
    """Which of its calls have a prompt of this frame. Others need their own parser."""
    prompt_ids = set(work.plan.calls["prompt_id"].unique())
    return np.array([call.prompt_id in prompt_ids for call in job.calls])


def collect(
    job: Job, state: State, api: BatchApi, work: Work, recorder: Recorder
) -> Collected:
    """When it returns, the new rows are on disk."""
    places = places_of(job, work)
    # An earlier run may have died while it was collecting.
    has_row = work.plan.is_stored(as_table(job))
    is_ours = in_study(job, work)
    is_whole = True
    for line in _one_for_each_call(job, state, api, has_row):
        if is_ours[line.number]:
            recorder.keep(int(places[line.number]), _attempt(job, line, api, work))
        else:
            is_whole = False
        work.stop.sleep(0)
    recorder.sync()
    return Collected(has_row, is_whole)


def _one_for_each_call(
    job: Job, state: State, api: BatchApi, has_row: Mask
) -> Iterator[Line]:
    """A call's first answer or, if it has none, its error. Marks each in `has_row`."""
    ticket = ticket_of(job)
    errors: dict[int, Reply] = {}
    for result in api.results(state):
        number = ticket.number_of(result.call_id)
        if number is None or has_row[number]:
            continue
        if result.reply.failure:
            errors.setdefault(number, result.reply)
        else:
            has_row[number] = True
            yield Line(number, result.reply)
    for number, reply in errors.items():
        if not has_row[number]:
            has_row[number] = True
            yield Line(number, reply)


def _attempt(job: Job, line: Line, api: BatchApi, work: Work) -> Attempt:
    asked = job.calls[line.number]
    # The job file keeps no prompts, and pricing a reply needs none.
    request = Request(
        "", asked.model, {"model_id": asked.model_id}, None, [], job.settings
    )
    reply = api.backend.conclude(request, [line.reply], batch=True)
    reply.meta.pop(SETTINGS, None)  # Those that it was submitted with are what count.
    reply.meta["batch_id"] = job.id
    work.budget.count(reply)
    return work.maker.answered(asked, reply)
