"""Where requests go, and which credentials go with them."""

import base64
import ipaddress
import os
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, unquote

import requests
from requests.structures import CaseInsensitiveDict
from urllib3.util import Url, parse_url

from msapandas.backends.secrets import Secrets

CREDENTIAL = re.compile(
    r"(?i)(auth|authorization|key|token|secret|cookie|password|sig|signature|code)(\b|_)"
)


class Endpoint:
    def __init__(
        self, base_url: str, api_key: str | None, headers: Mapping[str, str] | None
    ) -> None:
        base = _parse(base_url)
        if base.scheme not in ("http", "https") or not base.host:
            # The value is not shown: a key given in the wrong place would be.
            raise ValueError(
                "base_url won't work: give an address such as 'http://localhost:11434/v1'."
            )
        path = (base.path or "").rstrip("/").removesuffix(
            "/chat/completions"
        ) + "/chat/completions"
        self.url = base._replace(auth=None, path=path, fragment=None).url
        self.shown = self.url.partition("?")[0]
        self.is_local = _is_loopback(base.host)
        deployment = re.search("/openai/deployments/([^/]+)", path)
        self.deployment = deployment and deployment[1]

        given = CaseInsensitiveDict(
            {
                name: _header(f"headers[{name!r}]", v)
                for name, v in (headers or {}).items()
            }
        )
        if not all(re.fullmatch(r"[\w.-]+", str(name), re.ASCII) for name in given):
            raise ValueError(
                "headers won't work: a name may have only letters, digits and hyphens."
            )
        if base.auth:
            given.setdefault(
                "Authorization",
                "Basic " + base64.b64encode(unquote(base.auth).encode()).decode(),
            )
        ambient = os.environ.get("OPENAI_API_KEY", "")
        if api_key is not None:
            key = _header("api_key", api_key)
        elif "Authorization" in given or "api-key" in given or not _trusted(base):
            key = ""
        else:
            key = _header("OPENAI_API_KEY", ambient)
        if key and self.deployment:
            given.setdefault("api-key", key)
        elif key:
            given.setdefault("Authorization", f"Bearer {key}")
        self.has_key = any(map(CREDENTIAL.search, given))
        given.setdefault("Content-Type", "application/json")
        given.setdefault("User-Agent", "msapandas")
        given.pop("Content-Length", None)
        self.headers = dict(given)

        pairs = [*given.items(), *parse_qsl(base.query or "")]
        private = [
            value.split()[-1]
            for name, value in pairs
            if CREDENTIAL.search(name) and value.strip()
        ]
        self.secrets = Secrets(
            [key, ambient.strip(), unquote(base.auth or "").partition(":")[2], *private]
        )


def _parse(url: object) -> Url:
    try:
        return parse_url(url.strip()) if isinstance(url, str) else Url()
    except ValueError:
        return Url()


def _header(name: str, value: object) -> str:
    """`value` without the line break that a pasted key often has. Errors must not quote it."""
    if not isinstance(value, str) or not re.fullmatch(r"[\t -~]*", value.strip()):
        raise ValueError(
            f"{name} won't work: give one line of plain ASCII text. (The value is not shown.)"
        )
    return value.strip()


def _trusted(url: Url) -> bool:
    """Whether the key in OPENAI_API_KEY is meant for `url`."""
    if _is_loopback(url.host):
        # Plain HTTP through a proxy shows the key to the proxy, and reaches the proxy's loopback, not ours.
        proxy = requests.utils.select_proxy(
            url.url, requests.utils.get_environ_proxies(url.url)
        )
        return not proxy or _is_loopback(
            _parse(proxy if "//" in proxy else f"//{proxy}").host
        )
    is_openai = url.scheme == "https" and f".{url.host}".endswith(".api.openai.com")
    return is_openai or url.host == _parse(os.environ.get("OPENAI_BASE_URL")).host


def _is_loopback(host: str | None) -> bool:
    try:
        return (
            host == "localhost"
            or ipaddress.ip_address((host or "").strip("[]")).is_loopback
        )
    except ValueError:
        return False
