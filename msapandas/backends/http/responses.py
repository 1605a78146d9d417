"""What `http.client`, which urllib3 sends and reads with, does badly.

It takes an interim reply such as `102 Processing` for the final one, which leaves the
real answer on the connection for the next call to read. And its timeout is for each
read alone, so a server that drips spaces never times out.

It also writes a request's head and its body apart, which costs a packet, and each time
lets all the other threads run.

This is the one place that reaches into urllib3, by the classes that it lets a pool use.
"""

import http.client
import io
import socket
import time
from typing import Any

from urllib3 import HTTPConnectionPool

SWITCHING_PROTOCOLS = 101
# A wait never outlasts the deadline by this much, unless the process was suspended.
OVERSLEPT_S = 1
GRACE_S = 20
BUFFER_BYTES = 16_384  # Each reply gets a buffer, and the default is far larger.
SMALL_BODY_BYTES = 65_536


def read_whole_replies(pool: HTTPConnectionPool) -> None:
    """Have `pool` skip interim replies, and take its read timeout for a whole reply."""
    base: Any = pool.ConnectionCls

    class Connection(base):  # type: ignore[misc]
        response_class = FinalResponse
        _unsent: list[bytes] | None = None

        def request(self, method: str, url: str, body: Any, **options: Any) -> None:
            """Send the head and a small body in one write."""
            if not body or len(body) > SMALL_BODY_BYTES:
                super().request(method, url, body, **options)
                return
            pieces: list[bytes] = []
            self._unsent = pieces
            try:
                super().request(method, url, body, **options)
            finally:
                self._unsent = None
            self.send(b"".join(pieces))

        def send(self, data: bytes) -> None:
            if self._unsent is None:
                super().send(data)
            else:
                self._unsent.append(data)

    pool.ConnectionCls = Connection


class FinalResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        with_deadline: Any = DeadlineReader(sock)
        super().__init__(with_deadline, *args, **kwargs)

    def begin(self) -> None:
        super().begin()
        while self.status < 200 and self.status != SWITCHING_PROTOCOLS:
            self.headers = None  # type: ignore[assignment]  # Lets it begin again.
            super().begin()


class DeadlineReader(io.RawIOBase):
    """Reads a socket until its timeout has passed, counted from now."""

    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock
        self._timeout = sock.gettimeout() or 0
        self._deadline = time.monotonic() + self._timeout
        self._first_read = True
        # While this file is open, closing the connection leaves the socket readable.
        self._file = sock.makefile("rb", buffering=0)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            if not self._first_read:
                self._socket.settimeout(self._seconds_left())
            self._first_read = False
            try:
                return self._socket.recv_into(buffer)
            except TimeoutError as error:
                if error.errno:  # The network's own, not the deadline.
                    raise

    def close(self) -> None:
        self._file.close()
        super().close()

    def _seconds_left(self) -> float:
        now = time.monotonic()
        if now > self._deadline + OVERSLEPT_S:
            # The reply may have arrived, and been billed, while this machine slept.
            self._deadline = now + min(self._timeout, GRACE_S)
        if now >= self._deadline:
            raise TimeoutError
        return self._deadline - now
