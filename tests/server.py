"""A server on loopback, whose behaviour is a function of each request."""

import json
import select
import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import trustme


@dataclass
class Request:
    number: int
    time: float
    path: str
    headers: Any
    body: Any
    method: str = "POST"

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[0]["text"]


@dataclass
class Reply:
    """`body` is JSON, bytes, or an iterator of bytes, which may go in chunks."""

    body: Any
    status: int = 200
    headers: dict = field(default_factory=dict)
    chunked: bool = True
    keep_alive: bool = False  # For a reply with no status, whose body is all of it.


def completion(
    content="positive", finish_reason="stop", message=(), choice=(), **fields
):
    message = {"role": "assistant", "content": content, **dict(message)}
    return {
        "id": "c-1",
        "object": "chat.completion",
        "created": 1,
        "model": "snapshot-1",
        "choices": [
            {
                "index": 0,
                "message": message,
                "finish_reason": finish_reason,
                **dict(choice),
            }
        ],
        "usage": {"prompt_tokens": 7, "completion_tokens": 1, "total_tokens": 8},
        **fields,
    }


def message(text="positive", stop_reason="end_turn", **fields):
    """A reply in Anthropic's format."""
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "snapshot-1",
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 7, "output_tokens": 1},
        **fields,
    }


def refusal(status, message="no", headers=(), **fields):
    return Reply({"error": {"message": message, **fields}}, status, dict(headers))


def certified(host, authority_path):
    """A TLS context for `host`. The authority that signed it is written to the path."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(context)
    authority.cert_pem.write_to_path(authority_path)
    return context


class Server(ThreadingHTTPServer):
    """`respond(request)` gives a Reply, JSON, an answer's text, or None to hang up."""

    request_queue_size = 1024
    block_on_close = False

    def __init__(self, respond, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.respond, self.requests, self.lock = respond, [], threading.Lock()
        self.in_flight = self.most_in_flight = 0
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass  # Clients hang up on purpose.

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        server = self.server
        size = int(self.headers.get("Content-Length", 0))
        data = self.rfile.read(size)
        if len(data) < size:  # The client died while sending.
            self.close_connection = True
            return
        is_json = data and "json" in self.headers["Content-Type"]
        body = json.loads(data) if is_json else data
        with server.lock:
            request = Request(
                len(server.requests) + 1,
                time.monotonic(),
                self.path,
                self.headers,
                body,
                self.command,
            )
            server.requests.append(request)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        reply = server.respond(request)
        with server.lock:
            server.in_flight -= 1
        self.close_connection = reply is None
        if reply is not None:
            with suppress(OSError):
                self.send(
                    reply
                    if isinstance(reply, Reply)
                    else Reply(completion(reply) if isinstance(reply, str) else reply)
                )

    do_GET = do_DELETE = do_POST

    def do_CONNECT(self):
        """As a proxy: tunnel any host to the loopback port that `respond` names."""
        self.server.requests.append(Request(0, 0, self.path, self.headers, {}))
        with socket.create_connection(
            ("127.0.0.1", self.server.respond(None))
        ) as upstream:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            ends = {self.connection: upstream, upstream: self.connection}
            while data := (source := select.select(ends, [], [])[0][0]).recv(65536):
                ends[source].sendall(data)
        self.close_connection = True

    def send(self, reply):
        body = (
            json.dumps(reply.body).encode()
            if isinstance(reply.body, dict | list)
            else reply.body
        )
        framing = (
            {"Transfer-Encoding": "chunked"}
            if reply.chunked
            else {"Connection": "close"}
        )
        if isinstance(body, bytes):
            framing, body = {"Content-Length": len(body)}, [body]
        self.close_connection = not reply.status and not reply.keep_alive
        if reply.status:  # Without one, the body is the whole reply.
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                **framing,
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
        chunked = reply.status and "Transfer-Encoding" in framing
        for piece in body:
            self.wfile.write(
                b"%x\r\n%s\r\n" % (len(piece), piece) if chunked else piece
            )
        if chunked:
            self.wfile.write(b"0\r\n\r\n")
