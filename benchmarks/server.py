"""A chat-completions server in its own process, too light to be what is measured."""

import asyncio
import json
import math
import subprocess
import sys
import time
from collections import Counter, deque
from contextlib import contextmanager

from tests.limits import Provider, Setup
from tests.server import completion

ANSWER = json.dumps(completion("The sentiment is positive.")).encode()
NO_CREDIT = b'{"error": {"message": "Time is up."}}'


class Connection(asyncio.Protocol):
    def __init__(self, ask):
        self.ask, self.data = ask, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.data += data
        head, gap, body = self.data.partition(b"\r\n\r\n")
        length = head.lower().partition(b"content-length:")[2].partition(b"\r\n")[0]
        if gap and len(body) >= int(length):
            self.data = b""
            self.ask(body, self.reply)

    def reply(self, status, body, headers=()):
        lines = [
            f"HTTP/1.1 {status} -",
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
            *(f"{name}: {value}" for name, value in dict(headers).items()),
        ]
        self.transport.write("\r\n".join([*lines, "", ""]).encode() + body)


class Model:
    """After `seconds` it says that the credit is gone, which ends the client's run."""

    def __init__(self, setup, seconds):
        self.setup, self.seconds = setup, seconds
        self.provider = Provider(setup)
        self.start = None
        self.queue, self.busy = deque(), 0
        self.answers, self.bills = [], Counter()

    def now(self):
        self.start = self.start or time.monotonic()
        return time.monotonic() - self.start

    def ask(self, body, reply):
        request, now = json.loads(body), self.now()
        prompt = str(request["messages"][-1]["content"])  # chatlas sends a list.
        tokens = len(prompt) // 4
        if now > self.seconds:
            reply(402, NO_CREDIT)
        elif refused := self.provider.admit(now, tokens):
            error = json.dumps({"error": refused.error}).encode()
            reply(refused.status, error, refused.headers)
        else:
            self.bills[request["model"], prompt] += 1
            call = {"arrived": now, "tokens": tokens, "model": request["model"]}
            self.queue.append((call, reply, self.provider.headers(now)))
            self.serve_next()

    def serve_next(self):
        if self.queue and not 0 < self.setup.slots <= self.busy:
            self.busy += 1
            service = self.provider.service_time()
            loop = asyncio.get_running_loop()
            loop.call_later(service, self.answer, service, *self.queue.popleft())

    def answer(self, service, call, reply, headers):
        self.busy -= 1
        self.provider.in_flight -= 1
        self.serve_next()
        self.answers.append(call | {"service": service, "end": self.now()})
        usage = {"prompt_tokens": call["tokens"], "completion_tokens": 5}
        if self.setup.late:
            headers = self.provider.headers(self.now())
        reply(200, json.dumps(completion(usage=usage)).encode(), headers)

    def facts(self):
        return {
            "answers": self.answers,
            "refused": self.provider.refused,
            "billed_twice": sum(count > 1 for count in self.bills.values()),
        }


@contextmanager
def serving(seconds=math.inf, **setup):
    """Gives `{"url": ...}`, and after the block also the model's `facts`.

    With no `Setup`, it answers at once and counts nothing.
    """
    arguments = [str(seconds), json.dumps(setup)]
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.server", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        facts = {"url": f"http://127.0.0.1:{int(process.stdout.readline())}/v1"}
        yield facts
        facts.update(json.loads(process.communicate()[0]))


async def main():
    setup = json.loads(sys.argv[2])
    model = Model(Setup(**setup), float(sys.argv[1]))
    ask = model.ask if setup else lambda _, reply: reply(200, ANSWER)
    server = await asyncio.get_running_loop().create_server(
        lambda: Connection(ask), "127.0.0.1", backlog=1024
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)
    print(json.dumps(model.facts()))


if __name__ == "__main__":
    asyncio.run(main())
