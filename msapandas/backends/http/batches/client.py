"""The HTTP requests that look after batch jobs."""

import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import IO, Any
from urllib.parse import urljoin, urlsplit

from msapandas.backends import failures
from msapandas.backends.failures import Failure
from msapandas.backends.http.backend import HttpBackend
from msapandas.backends.http.transport import (
    Response,
    Transport,
    TransportError,
    read_limited,
)
from msapandas.backends.refusals import decoded_object, read_refusal
from msapandas.backends.stop import Stop

BACK_OFFS_S = (0.2, 1, 3, 10, 30)
LONGEST_HINT_S = 300
DOWNLOAD_S = 3600
MOST_REDIRECTS = 3
MAX_MESSAGE = 2000


class BatchError(Exception):
    """A request about a job failed. Its message holds no key."""

    def __init__(self, failure: Failure, *, may_pass: bool) -> None:
        super().__init__(failure.message)
        self.failure = failure
        self.may_pass = may_pass  # Whether trying again may help.

    @property
    def is_not_found(self) -> bool:
        return self.failure.status == 404

    @property
    def is_uncertain(self) -> bool:
        """Whether the server may have done what it was asked."""
        return self.failure.maybe_billed or (self.failure.status or 0) >= 500


class Client:
    def __init__(
        self, backend: HttpBackend, root: str, headers: Mapping[str, str], stop: Stop
    ) -> None:
        self._backend = backend
        self._root = root
        self._headers = headers
        self._stop = stop

    def url(self, path: str, **parameters: object) -> str:
        return self._backend.endpoint.url_of(self._root + path, **parameters)

    def get(self, path: str, **parameters: object) -> dict[str, Any]:
        return self._patiently(lambda: self._json("GET", self.url(path, **parameters)))

    def delete(self, path: str) -> None:
        try:
            self._patiently(lambda: self._request("DELETE", self.url(path)))
        except BatchError as error:
            if not error.is_not_found:
                raise

    def post(
        self, path: str, body: bytes, headers: Mapping[str, str] | None = None
    ) -> dict[str, Any]:
        """It is sent once, as a second could create a second job."""
        return self._json("POST", self.url(path), body, headers)

    def lines(self, url: str) -> Iterator[dict[str, Any]]:
        """The objects of a JSON Lines file.

        If its end stays unreadable, as when it is cut short or is a web page, this
        raises after the lines before. Skipping those would have their calls paid for
        again.
        """
        with tempfile.TemporaryFile() as file:
            failure = None
            try:
                self._patiently(lambda: self._download(url, file))
            except BatchError as error:
                failure = error
            file.seek(0)
            yield from filter(None, map(_decoded, file))
        if failure:
            raise failure

    def is_own(self, url: str) -> bool:
        """Whether `url` is on the server that the key is for."""
        return urlsplit(url)[:2] == urlsplit(self._backend.endpoint.url)[:2]

    def error(self, failure: Failure) -> BatchError:
        message = self._backend.secrets.from_error(failure.message)[:MAX_MESSAGE]
        if advice := self._backend.key_advice(failure.status):
            message += f" ({advice}.)"
        may_pass = failure.retry != failures.NEVER and failure.status != 501
        return BatchError(replace(failure, message=message), may_pass=may_pass)

    def _patiently[T](self, action: Callable[[], T]) -> T:
        for back_off in BACK_OFFS_S:
            try:
                return action()
            except BatchError as error:
                hint = error.failure.wait_s or 0
                if not error.may_pass or hint > LONGEST_HINT_S:
                    raise
                self._stop.sleep(hint or back_off)
        return action()

    def _json(
        self,
        method: str,
        url: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        data = self._request(method, url, body, headers).data
        if (decoded := _decoded(data)) is None:
            message = f"the reply is not JSON: {data[:200].decode(errors='replace')}"
            was_cut = data.lstrip()[:1] in (b"", b"{")
            retry = failures.TRANSIENT if was_cut else failures.NEVER
            raise self.error(
                Failure(message, retry=retry, status=200, maybe_billed=True)
            )
        return decoded

    def _request(
        self,
        method: str,
        url: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Response:
        all_headers = {**self._headers, **(headers or {})}
        try:
            response = self._backend.transport.request(method, url, body, all_headers)
        except TransportError as error:
            raise self.error(error.failure) from None
        self._check(response)
        return response

    def _download(self, url: str, file: IO[bytes]) -> None:
        for _ in range(MOST_REDIRECTS + 1):
            # Results may be kept on another host, which must get no key.
            own = {**self._backend.endpoint.headers, **self._headers}
            transport = Transport(url, own if self.is_own(url) else {}, DOWNLOAD_S)
            try:
                with transport.open("GET", url) as response:
                    if location := response.get_redirect_location():
                        url = urljoin(url, location)
                        continue
                    if response.status != 200:
                        self._check(
                            Response(
                                response.status,
                                response.headers,
                                read_limited(response),
                            )
                        )
                    file.seek(0)
                    file.truncate()
                    shutil.copyfileobj(response, file)
                self._check_end(file)
                return
            except TransportError as error:
                raise self.error(error.failure) from None
        raise self.error(Failure("the results were redirected too often"))

    def _check_end(self, file: IO[bytes]) -> None:
        file.seek(0)
        last_lines = deque(filter(bytes.strip, file), maxlen=1)
        if not all(map(_decoded, last_lines)):
            message = "the results of a job are cut short, or are not JSON Lines"
            raise self.error(Failure(message, retry=failures.TRANSIENT))

    def _check(self, response: Response) -> None:
        if not 200 <= response.status < 300:
            error = (_decoded(response.data) or {}).get("error")
            text = response.data.decode(errors="replace")
            raise self.error(
                read_refusal(response.status, response.headers, error, text)
            )


def _decoded(data: bytes) -> dict[str, Any] | None:
    return decoded_object(data.decode("utf-8-sig", "surrogateescape"))
