"""One POST, bounded in time and size.

`Session.post` spends most of its time reading the environment and preparing the request again. Here
requests resolves proxies and certificates once, and its connection pool is then used directly. That also
leaves out `.netrc` and redirects, either of which can send a key to the wrong place.
"""

import http.client
import io
import socket
import ssl
import time
import weakref
from collections.abc import Mapping
from typing import Any

import requests
import urllib3
from urllib3 import exceptions

from msapandas.backends.http import failure
from msapandas.backends.http.endpoint import Endpoint
from msapandas.backends.http.failure import Failure

MAX_REPLY_BYTES = 64 * 2**20
MAX_IDLE_CONNECTIONS = 1024


class Transport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        self._reached = False
        request = requests.Request("POST", endpoint.url).prepare()
        with requests.Session() as session:
            settings = session.merge_environment_settings(endpoint.url, {}, None, None, None)
        verify, proxies = settings["verify"], settings["proxies"]
        adapter: Any = requests.adapters.HTTPAdapter(pool_maxsize=MAX_IDLE_CONNECTIONS)
        self._pool = adapter.get_connection_with_tls_context(request, verify, proxies)
        adapter.cert_verify(self._pool, endpoint.url, verify, None)
        self._target = adapter.request_url(request, proxies)
        connection = self._pool.ConnectionCls
        self._pool.ConnectionCls = type(
            connection.__name__, (connection,), {"response_class": _TimedResponse}
        )
        weakref.finalize(self, self._pool.close)

    def post(self, body: bytes) -> tuple[int, Mapping[str, str], bytes]:
        """The reply's status, headers and body."""
        try:
            reply = self._pool.urlopen(
                "POST",
                self._target,
                body,
                self._endpoint.headers,
                retries=False,
                redirect=False,
                assert_same_host=False,
                preload_content=False,
                timeout=urllib3.Timeout(total=self._timeout, connect=None if self._reached else 4),
            )
            self._reached = True
            data = reply.read(MAX_REPLY_BYTES + 1)
        except (exceptions.HTTPError, OSError) as error:
            raise self._failure(error) from None
        if len(data) > MAX_REPLY_BYTES:
            reply.close()
            raise Failure(f"the reply was larger than the limit of {MAX_REPLY_BYTES >> 20} MB", failure.NEVER)
        return reply.status, reply.headers, data

    def _failure(self, error: Exception) -> Failure:
        where, cause = self._endpoint.shown, error.__cause__ or error
        if isinstance(error, exceptions.ConnectTimeoutError | exceptions.ProxyError):
            proxy = " through the proxy" if isinstance(error, exceptions.ProxyError) else ""
            return Failure(
                f"could not connect to {where}{proxy} ({cause}). Is the server running, and is base_url right?",
                failure.TRANSIENT if self._reached else failure.UNREACHABLE,
            )
        if any(isinstance(part, exceptions.TimeoutError | TimeoutError) for part in (error, *error.args)):
            message = f"timed out: no whole reply from {where} within timeout={self._timeout:g} seconds"
            return Failure(message, failure.ONCE, timed_out=True)
        if isinstance(error, exceptions.SSLError | ssl.SSLError) and not self._reached:
            advice = "Is it https? Name a private certificate in REQUESTS_CA_BUNDLE."
            return Failure(f"no secure connection to {where} ({cause}). {advice}", failure.ONCE)
        return Failure(f"the connection to {where} broke ({cause})", failure.TRANSIENT)


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(_TimedReader(sock, self.fp.detach()))


class _TimedReader(io.RawIOBase):
    """Makes the socket's timeout cover all reads together, so that a dripping reply ends too."""

    def __init__(self, sock: socket.socket, raw: Any) -> None:
        self._socket, self._raw = sock, raw
        self._deadline: float | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> Any:
        if self._deadline is None:
            self._deadline = time.monotonic() + (self._socket.gettimeout() or 0)
        elif (left := self._deadline - time.monotonic()) > 0:
            self._socket.settimeout(left)
        else:
            raise TimeoutError
        return self._raw.readinto(buffer)

    def close(self) -> None:
        self._raw.close()
        super().close()
