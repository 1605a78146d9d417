"""Keeping credentials out of everything that is stored or shown."""

import html
import json
import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

HIDDEN = "[redacted]"
SHORTEST = 4
# Local servers take any key. A short or customary one is no secret, and could be a word
# of an answer.
PLACEHOLDER = re.compile(r".{,7}|[A-Z]?[a-z]{,14}|lm-studio|not-needed")
SECRET_VARIABLE = re.compile(r"(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD)$")


class Secrets:
    """The keys that were given. Errors also lose those in this process's environment.

    Those are looked up each time, so that a pickled backend holds only its own.
    """

    def __init__(self, values: Iterable[str | None] = ()) -> None:
        self._all = _spellings(values)
        self._keys = [text for text in self._all if not PLACEHOLDER.fullmatch(text)]

    def from_error(self, message: str) -> str:
        for secret in [*self._all, *_spellings(_ambient_keys())]:
            message = message.replace(secret, HIDDEN)
        return message

    def from_reply(self, value: Any) -> Any:
        """`value`, which is decoded JSON, without any key that the server echoed."""
        shown = value if isinstance(value, str) else ascii(value)
        if not any(key in shown for key in self._keys):
            return value
        if isinstance(value, dict):
            return {
                self.from_reply(name): self.from_reply(item)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.from_reply(item) for item in value]
        if isinstance(value, str):
            for key in self._keys:
                value = value.replace(key, HIDDEN)
        return value


def _ambient_keys() -> list[str]:
    names = [name for name in os.environ if SECRET_VARIABLE.search(name)]
    values = [os.environ.get(name, "").strip() for name in names]
    return [value for value in values if not PLACEHOLDER.fullmatch(value)]


def _spellings(values: Iterable[str | None]) -> list[str]:
    """Each value as a URL, a page or JSON may quote it, longest first."""
    spellings = set()
    for value in values:
        if value and len(value) >= SHORTEST:
            in_json = json.dumps(value)[1:-1]
            in_url = quote(value, safe="", errors="replace")
            spellings |= {value, in_url, html.escape(value), in_json}
            spellings.add(in_json.replace("/", "\\/"))
    return sorted(spellings, key=len, reverse=True)
