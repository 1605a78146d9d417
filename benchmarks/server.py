"""A chat-completions server in a process of its own, light enough not to be what is measured."""

import asyncio
import json
import math
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from tests import limits
from tests.server import completion

ANSWER = json.dumps(completion("The sentiment is positive.")).encode()
HINTS = {
    "none": lambda wait: "",
    "exact": lambda wait: f"retry-after-ms: {math.ceil(wait * 1000)}\r\n",
    "seconds": lambda wait: f"Retry-After: {math.ceil(wait)}\r\n",
}


@dataclass
class Setup:
    latency: float = 0  # The mean, of a log-normal with sigma 0.3.
    one_slot: bool = False
    rate: float = 0  # Requests a second; 0 is no limit.
    halved: tuple[float, float] = (0, 0)  # When the rate is half.
    counter: str = "bucket"
    hint: str = "none"
    outage: tuple[float, float] = (0, 0)
    outage_status: int = 503


class Connection(asyncio.Protocol):
    def __init__(self, model):
        self.model, self.data = model, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.data += data
        head, gap, body = self.data.partition(b"\r\n\r\n")
        if gap and len(body) >= int(
            head.lower().split(b"content-length:")[1].split(b"\r\n")[0]
        ):
            self.data = b""
            self.model.ask(self.reply)

    def reply(self, status, body, headers=""):
        head = f"HTTP/1.1 {status} -\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        self.transport.write(f"{head}{headers}\r\n".encode() + body)


class Model:
    def __init__(self, setup):
        self.setup, self.start, self.free_at, self.refused = setup, None, 0, 0
        self.random, self.answered, self.busy = random.Random(0), [], 0
        self.admit = getattr(limits, setup.counter)(
            lambda now: (
                setup.rate
                / (2 if setup.halved[0] < now - self.start < setup.halved[1] else 1)
            )
        )

    def ask(self, reply):
        setup, now = self.setup, time.monotonic()
        self.start = self.start or now
        if setup.outage[0] <= now - self.start < setup.outage[1]:
            reply(setup.outage_status, b'{"error": {"message": "Not now."}}')
        elif wait := setup.rate and self.admit(now):
            self.refused += 1
            reply(429, b'{"error": {"message": "Too many."}}', HINTS[setup.hint](wait))
        elif not setup.latency:
            reply(200, ANSWER)
        else:
            service = setup.latency * self.random.lognormvariate(-0.045, 0.3)
            self.free_at = (max(self.free_at, now) if setup.one_slot else now) + service
            self.busy += service
            self.answered.append(self.free_at - self.start)
            asyncio.get_running_loop().call_later(
                self.free_at - now, reply, 200, ANSWER
            )


@contextmanager
def serving(**setup):
    """Gives `{"url": ...}`, and after the block also `refused`, times `answered` and seconds `busy`."""
    command = [
        sys.executable,
        "-m",
        "benchmarks.server",
        json.dumps(asdict(Setup(**setup))),
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        facts = {"url": f"http://127.0.0.1:{int(process.stdout.readline())}/v1"}
        yield facts
        facts.update(json.loads(process.communicate()[0]))


async def main():
    model = Model(Setup(**json.loads(sys.argv[1])))
    server = await asyncio.get_running_loop().create_server(
        lambda: Connection(model), "127.0.0.1", backlog=1024
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)
    print(
        json.dumps(
            {"refused": model.refused, "answered": model.answered, "busy": model.busy}
        )
    )


if __name__ == "__main__":
    asyncio.run(main())
