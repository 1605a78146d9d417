"""Strict imitations of OpenAI's and Anthropic's batch APIs, to give to a `Server`."""

import itertools
import json
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from urllib.parse import parse_qsl, urlsplit

import msapandas as msa
from tests.server import Reply, completion, message, refusal

KEY = "sk-Zq3-only-a-test"
CALL_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")


class RefusedError(Exception):
    pass


def need(condition, words, status=400, **fields):
    if not condition:
        raise RefusedError(refusal(status, words, **fields))


@dataclass
class Job:
    id: str
    calls: dict  # Each custom_id's body.
    given: dict
    created: float = field(default_factory=time.time)
    polls: int = 0
    ending: str | None = None
    lines: list = field(default_factory=list)


class Provider:
    """Tests steer it by its attributes. A call is billed when its job is created."""

    most_bytes = 100 * 2**20

    def __init__(self):
        self.jobs, self.files, self.billed = {}, {}, Counter()
        self.polls_needed = 1  # Before a job ends.
        self.queue = float("inf")  # The most calls in open jobs.
        self.fate = lambda prompt: "answer"  # Or "error", "expired" or "cancelled".
        self.edit = lambda lines: lines[::-1]
        self.usage = (7, 1)
        self.around = lambda step, handle: handle()  # To delay or spoil a step.
        self._numbers, self._lock = itertools.count(1), threading.RLock()

    def __call__(self, request):
        address = urlsplit(request.path)
        path = re.sub("^(/openai)?(/v1)?", "", address.path)
        request.query = dict(parse_qsl(address.query))
        for method, pattern, step in self.routes:
            if method == request.method and (found := re.fullmatch(pattern, path)):
                return self.around(
                    step, partial(self._do, step, request, *found.groups())
                )
        return refusal(404, "No such route.")

    def _do(self, step, request, *names):
        try:
            key = request.headers["api-key"] or request.headers["Authorization"] or ""
            need(key.endswith(KEY), f"Wrong key {key}.", 401)
            with self._lock:
                return getattr(self, step)(request, *names)
        except RefusedError as error:
            return error.args[0]

    def add_job(self, calls, given, prefix):
        need(0 < len(calls) <= 50_000, "Too many or too few calls.")
        need(all(map(CALL_ID.fullmatch, calls)), "A bad custom_id.")
        job = Job(f"{prefix}_{next(self._numbers)}", calls, given)
        queued = sum(
            len(other.calls) for other in self.jobs.values() if not other.ending
        )
        if queued + len(calls) > self.queue:
            self.overflow(job)
        else:
            made = [
                prompt
                for prompt in map(prompt_of, calls.values())
                if self.fate(prompt) == "answer"
            ]
            self.billed.update(made)
        self.jobs[job.id] = job
        return job

    def poll(self, request, name):
        need(name in self.jobs, "No such job.", 404)
        job = self.jobs[name]
        job.polls += 1
        if not job.ending and job.polls >= self.polls_needed:
            self.finish(job)
        return self.describe(job, request)

    def finish(self, job):
        fates = {name: self.fate(prompt_of(body)) for name, body in job.calls.items()}
        job.lines = self.edit(
            [self.line(name, job.calls[name], fate) for name, fate in fates.items()]
        )
        job.ending = next(
            (fate for fate in fates.values() if fate in ("expired", "cancelled")),
            "completed",
        )

    def list_jobs(self, request):
        limit = int(request.query.get("limit", 20))
        need(1 <= limit <= 100, "A bad limit.")
        jobs = list(self.jobs.values())[::-1]
        if after := request.query.get(self.page_parameter):
            jobs = jobs[[job.id for job in jobs].index(after) + 1 :]
        for job in jobs[:limit]:  # Time passes for a job that is only listed, too.
            self.poll(request, job.id)
        data = [self.describe(job, request) for job in jobs[:limit]]
        last = data[-1]["id"] if data else None
        return {
            "object": "list",
            "data": data,
            "has_more": len(jobs) > limit,
            "last_id": last,
        }


def prompt_of(body):
    return body["messages"][-1]["content"]


def answer_to(body):
    return f"Re: {prompt_of(body)[:40]}"


def as_lines(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


class OpenAI(Provider):
    page_parameter = "after"
    routes = (
        ("POST", "/files", "upload"),
        ("GET", "/files", "list_files"),
        ("GET", "/files/(.+)/content", "download"),
        ("DELETE", "/files/(.+)", "delete"),
        ("POST", "/batches", "create"),
        ("GET", "/batches", "list_jobs"),
        ("GET", "/batches/(.+)", "poll"),
        ("POST", "/chat/completions", "live"),
    )

    def holds_prompts(self):
        return bool(self.files)

    def live(self, request):
        self.billed[request.prompt] += 1
        return self._completion(request.body)

    def upload(self, request):
        boundary = re.search("boundary=(.+)", request.headers["Content-Type"])[1]
        parts = {}
        for part in request.body.split(f"--{boundary}".encode())[1:-1]:
            head, _, content = part.partition(b"\r\n\r\n")
            parts[re.search(b' name="(.+?)"', head)[1]] = head, content[:-2]
        head, data = parts[b"file"]
        name = re.search(b'filename="(.+?)"', head)[1].decode()
        need(
            parts[b"purpose"][1] == b"batch" and name.endswith(".jsonl"),
            "Not a batch file.",
        )
        need(len(data) <= self.most_bytes, "Too large.", 413)
        described = {
            "id": f"file-{next(self._numbers)}",
            "object": "file",
            "bytes": len(data),
            "created_at": 1,
            "filename": name,
            "purpose": "batch",
            "status": "processed",
        }
        self.files[described["id"]] = described, data
        return described

    def list_files(self, request):
        return {
            "object": "list",
            "data": [described for described, _ in self.files.values()],
            "has_more": False,
        }

    def delete(self, request, name):
        need(self.files.pop(name, None), "No such file.", 404)
        return {"id": name, "object": "file", "deleted": True}

    def create(self, request):
        given = request.body
        need(given["input_file_id"] in self.files, "No such file.", 404)
        need(given["completion_window"] == "24h", "A bad window.")
        need(given["endpoint"] == "/v1/chat/completions", "A bad endpoint.")
        need(
            all(isinstance(text, str) for text in given.get("metadata", {}).values()),
            "Bad metadata.",
        )
        lines = [
            json.loads(line)
            for line in self.files[given["input_file_id"]][1].splitlines()
        ]
        calls = {line["custom_id"]: line["body"] for line in lines}
        need(len(calls) == len(lines), "Repeated ids.")
        need(
            {(line["method"], line["url"]) for line in lines}
            == {("POST", given["endpoint"])},
            "A bad line.",
        )
        need(len({body["model"] for body in calls.values()}) == 1, "Mixed models.")
        return self.describe(self.add_job(calls, given, "batch"), request) | {
            "status": "validating"
        }

    def overflow(self, job):
        job.ending = "failed"

    def describe(self, job, request):
        errors = len(self._part(job, "errors"))
        described = {
            "id": job.id,
            "object": "batch",
            "created_at": int(job.created),
            "status": job.ending or "in_progress",
            "request_counts": {
                "total": len(job.calls),
                "completed": len(job.lines) - errors,
                "failed": errors,
            },
            "output_file_id": f"output-{job.id}" if len(job.lines) > errors else None,
            "error_file_id": f"errors-{job.id}" if errors else None,
            **job.given,
        }
        if job.ending == "failed":
            full = {"code": "token_limit_exceeded", "message": "The queue is full."}
            described["errors"] = {
                "object": "list",
                "data": [job.given.get("problem", full)],
            }
        return described

    def download(self, request, name):
        kind, _, job = name.partition("-")
        return Reply(as_lines(self._part(self.jobs[job], kind)))

    def line(self, name, body, fate):
        if fate in ("expired", "cancelled"):
            return {
                "custom_id": name,
                "response": None,
                "error": {"code": f"batch_{fate}", "message": "Not made."},
            }
        response = {"status_code": 200, "body": self._completion(body)}
        if fate == "error":
            response = {
                "status_code": 400,
                "body": {"error": {"message": f"Flagged for {KEY}."}},
            }
        return {"custom_id": name, "response": response, "error": None}

    def _completion(self, body):
        usage = dict(
            zip(["prompt_tokens", "completion_tokens"], self.usage, strict=True)
        )
        return completion(
            answer_to(body), usage=usage | {"total_tokens": sum(self.usage)}
        )

    def _part(self, job, kind):
        def is_good(line):
            return (line["response"] or {}).get("status_code") == 200

        return [line for line in job.lines if is_good(line) == (kind == "output")]


class Anthropic(Provider):
    page_parameter = "after_id"
    results_host = None
    routes = (
        ("POST", "/messages/batches", "create"),
        ("GET", "/messages/batches", "list_jobs"),
        ("GET", "/messages/batches/(.+)/results", "download"),
        ("GET", "/messages/batches/(.+)", "poll"),
        ("DELETE", "/messages/batches/(.+)", "delete"),
        ("POST", "/messages", "live"),
    )

    def _do(self, step, request, *names):
        if not request.headers["anthropic-version"]:
            return refusal(400, "No version.")
        return super()._do(step, request, *names)

    def holds_prompts(self):
        return bool(self.jobs)

    def live(self, request):
        self.billed[request.prompt] += 1
        return self._message(request.body)

    def create(self, request):
        need(list(request.body) == ["requests"], "Unknown fields.")
        need(
            int(request.headers["Content-Length"]) <= self.most_bytes, "Too large.", 413
        )
        calls = {call["custom_id"]: call["params"] for call in request.body["requests"]}
        need(len(calls) == len(request.body["requests"]), "Repeated ids.")
        need(
            all(
                {"model", "max_tokens", "messages"} <= set(body)
                for body in calls.values()
            ),
            "A field is missing.",
        )
        return self.describe(self.add_job(calls, {}, "msgbatch"), request)

    def overflow(self, job):
        need(False, "The queue is full.", 429, type="rate_limit_error")

    def delete(self, request, name):
        need(name in self.jobs, "No such job.", 404)
        need(self.jobs[name].ending, "It is still running.")
        del self.jobs[name]
        return {"id": name, "message_batch_id": name, "type": "message_batch_deleted"}

    def describe(self, job, request):
        counts = dict.fromkeys(["succeeded", "errored", "canceled", "expired"], 0)
        counts["processing"] = 0 if job.ending else len(job.calls)
        kinds = {
            "answer": "succeeded",
            "error": "errored",
            "cancelled": "canceled",
            "expired": "expired",
        }
        for body in job.calls.values() if job.ending else ():
            counts[kinds[self.fate(prompt_of(body))]] += 1
        host = self.results_host or f"http://{request.headers['Host']}/v1"
        created = datetime.fromtimestamp(job.created, UTC).isoformat(
            timespec="microseconds"
        )
        return {
            "id": job.id,
            "type": "message_batch",
            "created_at": created,
            "expires_at": created,
            "processing_status": "ended" if job.ending else "in_progress",
            "request_counts": counts,
            "results_url": f"{host}/messages/batches/{job.id}/results"
            if job.ending
            else None,
        }

    def download(self, request, name):
        need(name in self.jobs and self.jobs[name].ending, "No results.", 404)
        return Reply(as_lines(self.jobs[name].lines))

    def line(self, name, body, fate):
        error = {"type": "invalid_request_error", "message": f"Flagged for {KEY}."}
        results = {
            "answer": {"type": "succeeded", "message": self._message(body)},
            "error": {"type": "errored", "error": {"type": "error", "error": error}},
            "expired": {"type": "expired"},
            "cancelled": {"type": "canceled"},
        }
        return {"custom_id": name, "result": results[fate]}

    def _message(self, body):
        usage = dict(zip(["input_tokens", "output_tokens"], self.usage, strict=True))
        return message(answer_to(body), usage=usage)


def backend_for(kind, url, **options):
    if kind is Anthropic:
        return msa.backend_anthropic(KEY, base_url=url, **options)
    return msa.backend_openai_compatible(url, KEY, **options)
