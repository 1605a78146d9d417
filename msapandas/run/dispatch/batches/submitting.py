"""Taking one model's pending calls to the provider, a job at a time."""

import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

from msapandas.backends.http.batches import api as limits
from msapandas.backends.http.batches.api import BatchApi, Ticket
from msapandas.backends.http.batches.client import BatchError
from msapandas.backends.request import Request
from msapandas.run.attempts import Asked
from msapandas.run.calls import calls_at
from msapandas.run.dispatch.batches.backlog import Backlog
from msapandas.run.dispatch.batches.jobs import Job, JobFile
from msapandas.run.work import Work

# How long after a request to create a job the job may still appear in the provider's
# list.
SETTLE_S = 10
GATEWAY_SETTLE_S = 30  # After a 504, the server behind the gateway is still at work.
SLOW_BYTES_PER_S = 500_000


@dataclass
class Packed:
    """A job that is ready to be sent."""

    job: Job
    lines: list[bytes]
    example: Request


def ticket_of(job: Job) -> Ticket:
    return Ticket(job.token, len(job.calls), job.file_id, job.since, job.id)


def pack(backlog: Backlog, work: Work) -> Packed | None:
    """Take as many calls as a job and the budget have room for, if any."""
    ticket = Ticket(uuid.uuid4().hex, backlog.job_size)
    now = datetime.now(UTC)
    lines: list[bytes] = []
    calls: list[Asked] = []
    size, reserved, room = 0, 0.0, work.budget.room
    for call in calls_at(work.plan, backlog.places[: backlog.job_size]):
        line = backlog.api.line(ticket.call_id(len(lines)), call.request)
        size += len(line) + 1
        most = work.budget.most_for(call.request, batch=True) or 0
        if reserved + most > room or (lines and size > limits.MAX_BYTES):
            break
        reserved += most
        lines.append(line)
        calls.append(work.maker.asked(call.request, now))
        example = call.request
    if not lines:
        return None
    backlog.places = backlog.places[len(lines) :]
    server = backlog.api.backend.endpoint.shown
    server = backlog.api.backend.secrets.from_reply(server)
    job = Job(ticket.token, backlog.model_id, server, example.settings, reserved, calls)
    return Packed(job, lines, example)


def submit(packed: Packed, api: BatchApi, file: JobFile) -> None:
    """If it raises BatchError, the job's `may_be_running` tells how far it got."""
    job = packed.job
    file_id = api.upload(ticket_of(job), packed.lines)
    if file_id:
        file.note(job, file_id=file_id)
    since = api.newest()
    travels_s = 0 if file_id else sum(map(len, packed.lines)) / SLOW_BYTES_PER_S
    file.note(job, since=since, settles_at=time.time() + travels_s + SETTLE_S)
    try:
        job_id = api.create(ticket_of(job), packed.lines, packed.example)
    except BatchError as error:
        settle_s = GATEWAY_SETTLE_S if error.failure.status == 504 else SETTLE_S
        settles_at = time.time() + travels_s + settle_s if error.is_uncertain else None
        file.note(job, settles_at=settles_at)
        raise
    file.note(job, id=job_id)
