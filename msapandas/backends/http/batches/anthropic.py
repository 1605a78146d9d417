"""Anthropic's batch API: the calls go in with the job, which has no mark of ours."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from msapandas.backends.failures import Failure
from msapandas.backends.http.anthropic import VERSION
from msapandas.backends.http.backend import HttpBackend
from msapandas.backends.http.batches.api import BatchApi, Result, Search, State, Ticket
from msapandas.backends.http.batches.client import BatchError, Client
from msapandas.backends.refusals import first_object
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.backends.stop import Stop


class MessageBatches(BatchApi):
    jobs_path = "/messages/batches"
    page_parameter = "after_id"

    def __init__(self, backend: HttpBackend, stop: Stop) -> None:
        root = backend.endpoint.base.path or ""
        super().__init__(
            backend, Client(backend, root, {"anthropic-version": VERSION}, stop)
        )
        self._tokens: dict[str, set[str]] = {}  # Of the jobs that were looked into.

    def line(self, call_id: str, request: Request) -> bytes:
        return json.dumps(
            {"custom_id": call_id, "params": self.backend.body(request)}
        ).encode()

    def create(self, ticket: Ticket, lines: list[bytes], example: Request) -> str:
        body = b'{"requests":[%s]}' % b",".join(lines)
        return self._id_in(
            self._client.post(self.jobs_path, body, self.backend.headers(example))
        )

    def find(self, ticket: Ticket, others: set[str | None]) -> Search:
        """A job of the right size may be someone else's. Only its results can tell."""
        is_certain = True
        for job in self._jobs_since(ticket.since):
            if job["id"] in others or sum(_counts(job).values()) != ticket.size:
                continue
            if job.get("processing_status") != "ended":
                is_certain = False
            elif ticket.token in self._tokens_in(job):
                return Search(job["id"])
        return Search(None, is_certain)

    def state(self, ticket: Ticket) -> State:
        job = self._client.get(self._path(ticket.id))
        done = ticket.size - _counts(job).get("processing", ticket.size)
        return State(job.get("processing_status") == "ended", done, job)

    def results(self, state: State) -> Iterator[Result]:
        for line in self._lines(state.described):
            result = first_object(line.get("result"))
            if result.get("type") == "succeeded":
                reply = self.backend.read_answer(
                    first_object(result.get("message")), {}
                )
                yield Result(line.get("custom_id"), reply)
            elif result.get("type") == "errored":
                yield Result(line.get("custom_id"), _error_reply(result))

    def delete_prompts(self, ticket: Ticket) -> None:
        if ticket.id:
            self._client.delete(self._path(ticket.id))

    def _tokens_in(self, job: dict[str, Any]) -> set[str]:
        if job["id"] not in self._tokens:
            try:
                call_ids = [str(line.get("custom_id")) for line in self._lines(job)]
            except BatchError as error:
                if not error.is_not_found:  # Its owner may have just deleted it.
                    raise
                call_ids = []
            self._tokens[job["id"]] = {name.rpartition("-")[0] for name in call_ids}
        return self._tokens[job["id"]]

    def _lines(self, job: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Behind a gateway, `results_url` names a host that the key is not for."""
        named = job.get("results_url")
        if not named or not self._client.is_own(named):
            try:
                yield from self._client.lines(
                    self._client.url(self._path(job["id"]) + "/results")
                )
                return
            except BatchError as error:
                if not named or not error.is_not_found:
                    raise
        yield from self._client.lines(named)

    def _path(self, job_id: object) -> str:
        return f"{self.jobs_path}/{quote(str(job_id), safe='')}"


def _counts(job: dict[str, Any]) -> dict[str, int]:
    return {
        name: count or 0
        for name, count in first_object(job.get("request_counts")).items()
    }


def _error_reply(result: dict[str, Any]) -> Reply:
    wrapped = first_object(result.get("error"))
    error = first_object(wrapped.get("error")) or wrapped
    return Reply(failure=Failure(f"{error.get('message')} [{error.get('type')}]"))
