"""Where requests go, and which credentials go with them."""

import base64
import os
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

import requests
from requests.structures import CaseInsensitiveDict
from urllib3.util import Url, parse_url

from msapandas.backends.addresses import is_loopback
from msapandas.backends.secrets import Secrets

CREDENTIAL = re.compile(
    r"(?i)(auth|authorization|key|token|secret|cookie|password|sig|signature|code)"
    r"(\b|_)"
)


class Api(NamedTuple):
    """What differs between the providers' addresses and keys."""

    provider: str
    host: str
    path: str  # Of a call, after `base_url`.
    key_variable: str
    url_variable: str


class Endpoint:
    def __init__(
        self,
        api: Api,
        base_url: str,
        api_key: str | None,
        headers: Mapping[str, str] | None,
    ) -> None:
        base = _parse(base_url)
        if base.scheme not in ("http", "https") or not base.host:
            # The value is not shown: a key given in the wrong place would be.
            raise ValueError(
                "base_url won't work: give an address such as "
                "'http://localhost:11434/v1'."
            )
        root = (base.path or "").rstrip("/").removesuffix(api.path)
        self.api = api
        self.base = base._replace(auth=None, path=root, fragment=None)
        self.url = self.url_of(root + api.path)
        self.shown = self.url.partition("?")[0]
        self.is_local = is_loopback(base.host)
        deployment = re.search("/openai/deployments/([^/]+)", root)
        self.deployment = deployment[1] if deployment else None

        self.headers = self._with_credentials(_checked(headers), base, api_key)
        self.has_key = any(map(CREDENTIAL.search, self.headers))
        self.secrets = Secrets(_private_values(self.headers, base))

    def url_of(self, path: str, **parameters: object) -> str:
        """The address of `path` on this host, with the query that `base_url` has."""
        query = "&".join(filter(None, [self.base.query, urlencode(parameters)]))
        return self.base._replace(path=path, query=query or None).url

    def _with_credentials(
        self, headers: CaseInsensitiveDict[str], base: Url, api_key: str | None
    ) -> dict[str, str]:
        if base.auth:
            login = base64.b64encode(unquote(base.auth).encode()).decode()
            headers.setdefault("Authorization", f"Basic {login}")
        has_own = "Authorization" in headers or "api-key" in headers
        key = ""
        if api_key is not None:
            key = _header_value("api_key", api_key)
        elif not has_own and _is_trusted(self.api, base):
            variable = self.api.key_variable
            key = _header_value(variable, os.environ.get(variable, ""))
        if key and self.deployment:
            headers.setdefault("api-key", key)
        elif key:
            headers.setdefault("Authorization", f"Bearer {key}")
        return dict(headers)


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for `url`."""
    proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
    return proxy if not proxy or "//" in proxy else f"http://{proxy}"


def _checked(given: Mapping[str, str] | None) -> CaseInsensitiveDict[str]:
    headers: CaseInsensitiveDict[str] = CaseInsensitiveDict()
    for name, value in (given or {}).items():
        if not re.fullmatch(r"[\w.-]+", str(name), re.ASCII):
            raise ValueError(
                "headers won't work: a name may have only letters, digits and hyphens."
            )
        headers[str(name)] = _header_value(f"headers[{name!r}]", value)
    headers.setdefault("Content-Type", "application/json")
    headers.setdefault("User-Agent", "msapandas")
    headers.pop("Content-Length", None)
    return headers


def _header_value(name: str, value: object) -> str:
    """`value` without the line break that a pasted key often has."""
    if not isinstance(value, str) or not re.fullmatch(r"[\t -~]*", value.strip()):
        raise ValueError(
            f"{name} won't work: give one line of plain ASCII text. "
            "(The value is not shown.)"
        )
    return value.strip()


def _private_values(headers: dict[str, str], base: Url) -> list[str]:
    pairs = [*headers.items(), *parse_qsl(base.query or "")]
    private = [
        value for name, value in pairs if CREDENTIAL.search(name) and value.strip()
    ]
    password = unquote(base.auth or "").partition(":")[2]
    # The last word leaves out a scheme, such as Bearer.
    return [password, *(value.split()[-1] for value in private)]


def _parse(url: object) -> Url:
    try:
        return parse_url(url.strip()) if isinstance(url, str) else Url()
    except ValueError:
        return Url()


def _is_trusted(api: Api, url: Url) -> bool:
    """Whether the key in the environment is meant for `url`."""
    if is_loopback(url.host):
        # Plain HTTP through a proxy shows the key to the proxy, and reaches the proxy's
        # loopback, not ours.
        proxy = proxy_for(url.url)
        return not proxy or is_loopback(_parse(proxy).host)
    is_provider = url.scheme == "https" and f".{url.host}".endswith(f".{api.host}")
    return is_provider or url.host == _parse(os.environ.get(api.url_variable)).host
