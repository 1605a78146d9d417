"""HTTP requests to one host, bounded in time and size.

`Session.request` spends most of its time preparing the same request again. Here proxies
and certificates are resolved once, and requests go through urllib3's pool. That also
leaves out `.netrc` and redirects, which can send a key to the wrong place.
"""

import http.client
import os
import ssl
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import requests
import urllib3
from urllib3 import exceptions
from urllib3.util import create_urllib3_context, parse_url

from msapandas.backends import failures
from msapandas.backends.failures import Failure
from msapandas.backends.http.endpoint import proxy_for
from msapandas.backends.http.responses import read_whole_replies

MAX_REPLY_BYTES = 64 * 2**20
PIECE_BYTES = 2**20
MAX_IDLE_CONNECTIONS = 1024
# A wrong address may never answer, and should be reported soon.
FIRST_CONNECT_S = 4
CONNECT_S = 20
CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]  # Whose names match in any case.
    data: bytes


class TransportError(Exception):
    """No whole response came."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class Transport:
    def __init__(self, url: str, headers: Mapping[str, str], timeout: float) -> None:
        self._url = url
        self._headers = headers
        self._timeout = timeout
        self._shown = url.partition("?")[0]
        self._reached = False
        proxy = proxy_for(url)
        self._pool = _connection_pool(url, proxy)
        self._via = " through the proxy" if proxy else ""
        # A plain HTTP proxy is told the whole address; anything else only the path.
        self._forwarded = bool(self._pool.proxy) and url.startswith("http:")
        weakref.finalize(self, self._pool.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return Transport, (self._url, self._headers, self._timeout)

    def request(
        self,
        method: str,
        url: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Response:
        """`url` must be on this transport's host. `headers` add to its own."""
        with self.open(method, url, body, headers) as response:
            return Response(response.status, response.headers, read_limited(response))

    @contextmanager
    def open(
        self,
        method: str,
        url: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        """A response whose body is yet to be read."""
        connect_s = CONNECT_S if self._reached else FIRST_CONNECT_S
        try:
            response = self._pool.urlopen(
                method,
                url if self._forwarded else "/" + url.split("/", 3)[3],
                body,
                {**self._headers, **(headers or {})},
                retries=False,
                redirect=False,
                assert_same_host=False,
                timeout=urllib3.Timeout(total=self._timeout, connect=connect_s),
                preload_content=False,
            )
            self._reached = True
            try:
                yield response
            finally:
                # A connection that was read to the end is back in the pool already.
                # Any other must go, or the next call would read the rest.
                response.close()
                response.release_conn()
        except (exceptions.HTTPError, http.client.HTTPException) as error:
            raise TransportError(self._failure(error)) from None

    def _failure(self, error: Exception) -> Failure:
        unsent = exceptions.ConnectTimeoutError | exceptions.ProxyError
        is_tls = isinstance(error, exceptions.SSLError) and not self._reached
        if is_tls or isinstance(error, unsent):
            return self._unconnected(error, is_tls)
        if isinstance(error, exceptions.TimeoutError):
            message = (
                f"timed out: no whole reply from {self._shown} within "
                f"timeout={self._timeout:g} seconds"
            )
            return Failure(message, failures.ONCE, timed_out=True, maybe_billed=True)
        message = f"the connection to {self._shown} broke ({error!r})"
        return Failure(message, failures.TRANSIENT, maybe_billed=True)

    def _unconnected(self, error: Exception, is_tls: bool) -> Failure:
        cause = error.__cause__ or error
        message = f"could not connect to {self._shown}{self._via} ({cause}). "
        if is_tls:
            message += (
                "Does it speak https? A private certificate must be named in "
                "REQUESTS_CA_BUNDLE or SSL_CERT_FILE."
            )
            return Failure(message, failures.ONCE)
        message += "Is the server running, and is base_url right?"
        return Failure(
            message, failures.TRANSIENT if self._reached else failures.UNREACHABLE
        )


def read_limited(response: urllib3.BaseHTTPResponse) -> bytes:
    pieces = []
    size = 0
    for piece in response.stream(PIECE_BYTES):
        pieces.append(piece)
        size += len(piece)
        if size > MAX_REPLY_BYTES:
            message = (
                f"the reply was larger than the limit of {MAX_REPLY_BYTES >> 20} MB"
            )
            raise TransportError(Failure(message, maybe_billed=True))
    return b"".join(pieces)


def _connection_pool(url: str, proxy: str | None) -> urllib3.HTTPConnectionPool:
    adapter: Any = requests.adapters.HTTPAdapter(pool_maxsize=MAX_IDLE_CONNECTIONS)
    manager = adapter.proxy_manager_for(proxy) if proxy else adapter.poolmanager
    options = (
        {"ssl_context": _tls_context()} if parse_url(url).scheme == "https" else {}
    )
    pool: urllib3.HTTPConnectionPool = manager.connection_from_url(url, options)
    read_whole_replies(pool)
    return pool


def _tls_context() -> ssl.SSLContext:
    """One for all connections, as loading the authorities is slow."""
    named = [name for name in CA_VARIABLES if os.environ.get(name)]
    path = os.environ[named[0]] if named else requests.utils.DEFAULT_CA_BUNDLE_PATH
    context = create_urllib3_context()
    try:
        if Path(path).is_dir():
            context.load_verify_locations(capath=path)
        else:
            context.load_verify_locations(cafile=path)
    except OSError as error:
        source = named[0] if named else "certifi"
        raise ValueError(
            f"{source} names '{path}', which holds no certificates ({error})."
        ) from None
    return context
