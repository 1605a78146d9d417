"""OpenAI's batch API, which Azure and Groq have too: a file in, and files out."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from urllib3 import encode_multipart_formdata

from msapandas.backends.failures import Failure
from msapandas.backends.http.backend import HttpBackend
from msapandas.backends.http.batches.api import BatchApi, Result, Search, State, Ticket
from msapandas.backends.http.batches.client import Client
from msapandas.backends.http.transport import Response
from msapandas.backends.refusals import first_object
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.backends.stop import Stop

ENDPOINT = "/v1/chat/completions"
ENDED = ("completed", "failed", "expired", "cancelled")
NEVER_MADE = ("batch_expired", "batch_cancelled")
MARK = "msapandas_job"


class FileBatches(BatchApi):
    jobs_path = "/batches"
    page_parameter = "after"

    def __init__(self, backend: HttpBackend, stop: Stop) -> None:
        # At Azure, jobs are not under a deployment, whose name goes in as the model.
        root = (backend.endpoint.base.path or "").partition("/deployments/")[0]
        super().__init__(backend, Client(backend, root, {}, stop))

    def line(self, call_id: str, request: Request) -> bytes:
        body = self.backend.body(request)
        body["model"] = self.backend.endpoint.deployment or body["model"]
        line = {"custom_id": call_id, "method": "POST", "url": ENDPOINT, "body": body}
        return json.dumps(line).encode()

    def upload(self, ticket: Ticket, lines: list[bytes]) -> str:
        file = (_file_name(ticket), b"\n".join([*lines, b""]), "application/jsonl")
        body, content_type = encode_multipart_formdata(
            {"purpose": "batch", "file": file}
        )
        return self._id_in(
            self._client.post("/files", body, {"Content-Type": content_type})
        )

    def create(self, ticket: Ticket, lines: list[bytes], example: Request) -> str:
        job = {
            "input_file_id": ticket.file_id,
            "endpoint": ENDPOINT,
            "completion_window": "24h",
            "metadata": {MARK: ticket.token},
        }
        return self._id_in(self._client.post(self.jobs_path, json.dumps(job).encode()))

    def find(self, ticket: Ticket, others: set[str | None]) -> Search:
        for job in self._jobs_since(ticket.since):
            has_mark = first_object(job.get("metadata")).get(MARK) == ticket.token
            if has_mark or job.get("input_file_id") == ticket.file_id:
                return Search(job["id"])
        return Search()

    def state(self, ticket: Ticket) -> State:
        job = self._client.get(f"{self.jobs_path}/{quote(str(ticket.id), safe='')}")
        counts = first_object(job.get("request_counts"))
        done = (counts.get("completed") or 0) + (counts.get("failed") or 0)
        problem = _problem(job) if job.get("status") == "failed" else None
        return State(job.get("status") in ENDED, done, job, problem)

    def results(self, state: State) -> Iterator[Result]:
        for name in ("output_file_id", "error_file_id"):
            if file_id := state.described.get(name):
                url = self._client.url(f"/files/{quote(file_id, safe='')}/content")
                for line in self._client.lines(url):
                    if reply := self._reply(line):
                        yield Result(line.get("custom_id"), reply)

    def delete_prompts(self, ticket: Ticket) -> None:
        file_ids = [ticket.file_id]
        if not ticket.file_id:  # It may have been uploaded all the same.
            files = self._client.get("/files", purpose="batch").get("data") or []
            file_ids = [
                file["id"]
                for file in files
                if file.get("filename") == _file_name(ticket)
            ]
        for file_id in file_ids:
            self._client.delete(f"/files/{quote(str(file_id), safe='')}")

    def _reply(self, line: dict[str, Any]) -> Reply | None:
        error = first_object(line.get("error"))
        kind = error.get("code") or error.get("type")
        if kind in NEVER_MADE:
            return None
        response = first_object(line.get("response"))
        if body := response.get("body"):
            # Some servers give the body as JSON inside a string.
            text = body if isinstance(body, str) else json.dumps(body)
            data = text.encode(errors="backslashreplace")
            return self.backend.read(
                Response(response.get("status_code") or 200, {}, data)
            )
        words = error.get("message") or line.get("error") or json.dumps(response)
        return Reply(failure=Failure(f"{words} [{kind}]" if kind else str(words)))


def _file_name(ticket: Ticket) -> str:
    return f"msapandas-{ticket.token}.jsonl"


def _problem(job: dict[str, Any]) -> str:
    error = first_object(first_object(job.get("errors")).get("data"))
    return (
        f"{error.get('message', 'it gave no reason')} [{error.get('code', 'failed')}]"
    )
