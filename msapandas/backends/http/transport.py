"""One POST, bounded in time and size.

`Session.post` spends most of its time preparing the same request again. Here requests resolves proxies and
certificates once and lends the connections of its pool, each request is a single write, and `http.client`
reads the reply. That also leaves out `.netrc` and redirects, which can send a key to the wrong place.
"""

import http.client
import io
import os
import socket
import ssl
import time
import weakref
import zlib
from contextlib import suppress
from email.message import Message
from typing import Any

import requests
from urllib3.exceptions import HTTPError
from urllib3.util import parse_url

from msapandas.backends.http import failure
from msapandas.backends.http.endpoint import Endpoint
from msapandas.backends.http.failure import Failure

MAX_REPLY_BYTES = 64 * 2**20
MAX_IDLE_CONNECTIONS = 1024
FIRST_CONNECT_S, CONNECT_S = (
    4,
    20,
)  # A wrong address may never answer, and should be reported soon.


def most_connections() -> int:
    """Each is an open file, of which macOS allows only 256, and the store needs some too."""
    files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return files * 3 // 4 if files > 0 else MAX_IDLE_CONNECTIONS


class Transport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._where, self._timeout = endpoint.shown, timeout
        self._reached = False
        request = requests.Request("POST", endpoint.url).prepare()
        with requests.Session() as session:
            settings = session.merge_environment_settings(
                endpoint.url, {}, None, None, None
            )
        verify, proxies = settings["verify"], settings["proxies"]
        adapter: Any = requests.adapters.HTTPAdapter(pool_maxsize=MAX_IDLE_CONNECTIONS)
        self._pool = adapter.get_connection_with_tls_context(request, verify, proxies)
        adapter.cert_verify(self._pool, endpoint.url, verify, None)
        weakref.finalize(self, self._pool.close)

        url = parse_url(str(request.url))
        self._tunnels = bool(self._pool.proxy) and url.scheme == "https"
        headers = requests.structures.CaseInsensitiveDict(
            {"Host": url.netloc, "Accept-Encoding": "identity"}
        )
        headers.update(
            endpoint.headers | ({} if self._tunnels else self._pool.proxy_headers)
        )
        lines = [f"POST {adapter.request_url(request, proxies)} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self._head = "\r\n".join([*lines, "Content-Length: "]).encode()

    def post(self, body: bytes) -> tuple[int, Message, bytes]:
        """The reply's status, headers and body."""
        deadline = time.monotonic() + self._timeout
        connection, reusable = self._pool._get_conn(), False
        try:
            if connection.is_closed:
                self._connect(connection)
            reply, data = self._exchange(_Timed(connection.sock, deadline), body)
            reusable = reply.isclosed() and not reply.will_close
            if (
                reply.headers.get("Content-Encoding") == "gzip"
            ):  # Some gateways send it unasked.
                data = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(
                    data, MAX_REPLY_BYTES + 1
                )
        except TimeoutError:
            message = f"timed out: no whole reply from {self._where} within timeout={self._timeout:g} seconds"
            raise Failure(message, failure.ONCE, timed_out=True) from None
        except (OSError, ValueError, http.client.HTTPException, zlib.error) as error:
            raise Failure(
                f"the connection to {self._where} broke ({error!r})", failure.TRANSIENT
            ) from None
        finally:
            if not reusable:
                connection.close()
            self._pool._put_conn(connection)
        if len(data) > MAX_REPLY_BYTES:
            raise Failure(
                f"the reply was larger than the limit of {MAX_REPLY_BYTES >> 20} MB",
                failure.NEVER,
            )
        return reply.status, reply.headers, data

    def _connect(self, connection: Any) -> None:
        connection.timeout = min(
            self._timeout, CONNECT_S if self._reached else FIRST_CONNECT_S
        )
        try:
            if self._tunnels:
                self._pool._prepare_proxy(connection)
            else:
                connection.connect()
        except (OSError, ValueError, HTTPError, http.client.HTTPException) as error:
            via = " through the proxy" if self._pool.proxy else ""
            message = f"could not connect to {self._where}{via} ({error.__cause__ or error}). "
            if isinstance(error, ssl.SSLError | ValueError) and not self._reached:
                advice = "Does it speak https? A private certificate must be named in REQUESTS_CA_BUNDLE."
                raise Failure(message + advice, failure.ONCE) from None
            retry = failure.TRANSIENT if self._reached else failure.UNREACHABLE
            raise Failure(
                message + "Is the server running, and is base_url right?", retry
            ) from None
        self._reached = True

    def _exchange(
        self, timed: Any, body: bytes
    ) -> tuple[http.client.HTTPResponse, bytes]:
        with suppress(
            BrokenPipeError, ConnectionResetError
        ):  # A refusal may have come before the end.
            timed.ready().sendall(b"%s%d\r\n\r\n%s" % (self._head, len(body), body))
        reply = http.client.HTTPResponse(timed)
        reply.begin()
        data = reply.read(MAX_REPLY_BYTES + 1)
        if reply.length and len(data) <= MAX_REPLY_BYTES:
            raise http.client.IncompleteRead(data, reply.length)
        return reply, data


class _Timed(io.RawIOBase):
    """A socket with one deadline for all reads together, so that a dripping reply ends too."""

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self._socket, self._deadline = sock, deadline

    def ready(self) -> socket.socket:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        if (
            not 0 <= (self._socket.gettimeout() or 0) - left < 0.05
        ):  # Setting it costs a system call.
            self._socket.settimeout(left + 0.01)
        return self._socket

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.ready().recv_into(buffer)
