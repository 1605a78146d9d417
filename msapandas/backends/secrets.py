"""Keeping credentials out of everything that is stored or shown."""

import html
import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

HIDDEN = "[redacted]"
# Local servers take any key. A short or customary one is no secret, and could be a word of an answer.
PLACEHOLDER = re.compile(r".{,7}|[A-Z]?[a-z]{,14}|lm-studio|not-needed")


class Secrets:
    def __init__(self, values: Iterable[str | None]) -> None:
        spellings = {
            spelling
            for value in values
            if value and len(value) >= 4
            for spelling in (
                value,
                quote(value, safe=""),
                html.escape(value),
                json.dumps(value)[1:-1],
            )
        }
        self._all = sorted(
            spellings | {text.replace("/", "\\/") for text in spellings},
            key=len,
            reverse=True,
        )
        self._keys = [text for text in self._all if not PLACEHOLDER.fullmatch(text)]

    def from_error(self, message: str) -> str:
        for secret in self._all:
            message = message.replace(secret, HIDDEN)
        return message

    def from_reply(self, value: Any) -> Any:
        """`value`, which is decoded JSON, without any key that the server echoed in it."""
        shown = value if isinstance(value, str) else ascii(value)
        if not any(key in shown for key in self._keys):
            return value
        if isinstance(value, str):
            for key in self._keys:
                value = value.replace(key, HIDDEN)
        elif isinstance(value, dict):
            return {
                self.from_reply(name): self.from_reply(item)
                for name, item in value.items()
            }
        elif isinstance(value, list):
            return [self.from_reply(item) for item in value]
        return value
