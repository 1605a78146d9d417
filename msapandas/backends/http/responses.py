"""Two things that `http.client`, which urllib3 reads replies with, does not do.

It takes an interim reply such as `102 Processing` for the final one, which leaves the
real answer on the connection for the next call to read. And its timeout is for each
read alone, so a server that drips spaces never times out.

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


def read_whole_replies(pool: HTTPConnectionPool) -> None:
    """Have `pool` skip interim replies, and take its read timeout for a whole reply."""
    base: Any = pool.ConnectionCls
    members = {"response_class": FinalResponse}
    pool.ConnectionCls = type(base.__name__, (base,), members)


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
        return io.BufferedReader(self)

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
