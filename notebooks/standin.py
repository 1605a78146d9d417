"""A stand-in for a provider, so that the long-study notebook needs no key. Its answers are simulated."""

import json
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from msapandas import demo

TRUTH = dict(zip(demo.reviews()["text"], demo.truth(), strict=True))


class Provider(ThreadingHTTPServer):
    """Rates a demo review from 0 to 100. While `out_of_credit` is set, it refuses."""

    request_queue_size = 256

    def __init__(self, snapshot, bias):
        super().__init__(("127.0.0.1", 0), Handler)
        self.snapshot, self.bias, self.out_of_credit, self.answers = (
            snapshot,
            bias,
            False,
            0,
        )
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply(self, prompt):
        if self.out_of_credit:
            return 402, {"error": {"message": "Insufficient credits."}}
        time.sleep(0.05)
        with self.lock:
            self.answers += 1
        truth = next(value for text, value in TRUTH.items() if text in prompt)
        message = {
            "content": f"Score: {round(50 + 20 * truth + self.bias + random.gauss(0, 4))}"
        }
        usage = {"prompt_tokens": len(prompt.split()), "completion_tokens": 3}
        return 200, {
            "model": self.snapshot,
            "choices": [{"message": message}],
            "usage": usage,
        }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.reply(request["messages"][-1]["content"])
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass
