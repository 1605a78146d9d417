"""What one call asks of a model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypedDict

from msapandas.schema.columns import DESIGN, EARLIER_TURNS, REQUEST_SETTINGS
from msapandas.schema.ids import as_id
from msapandas.schema.text import is_missing

TOKEN_LIMITS = (
    "max_completion_tokens",
    "max_output_tokens",
    "max_tokens",
    "n_predict",
    "num_predict",
)


class Message(TypedDict):
    role: str
    content: str


@dataclass(slots=True)
class Request:
    prompt: str
    model: str
    row: Mapping[str, Any]  # The design's row.
    system: str | None  # The row's own, which overrides the backend's.
    turns: list[Message]  # Those before the prompt.
    settings: dict[str, Any]  # The design's request fields. None leaves one out.
    may_resend: bool = True  # After an attempt that may have been billed.

    @classmethod
    def from_row(cls, prompt: str, model: str, row: Mapping[str, Any]) -> Self:
        turns = text_in(row, EARLIER_TURNS)
        settings = text_in(row, REQUEST_SETTINGS)
        return cls(
            prompt,
            model,
            row,
            system=text_in(row, "system"),
            turns=_read_turns(turns) if turns else [],
            settings=json.loads(settings) if settings else {},
        )

    @property
    def model_id(self) -> str:
        return as_id(self.row.get("model_id", self.model))

    def messages(self, default_system: str | None) -> list[Message]:
        """The whole conversation, with any system message first."""
        messages: list[Message] = [
            *self.turns,
            {"role": "user", "content": self.prompt},
        ]
        system = self.system or default_system
        if system and messages[0]["role"] != "system":
            messages.insert(0, {"role": "system", "content": system})
        return messages

    def fields(self, defaults: dict[str, Any]) -> dict[str, Any]:
        """A backend's own request fields, overridden by the design's."""
        if not self.settings:
            return defaults
        left_out = {name for name, value in self.settings.items() if value is None}
        merged = defaults | self.settings
        return {name: value for name, value in merged.items() if name not in left_out}


def _read_turns(text: str) -> list[Message]:
    """A system message that was filled with nothing is left out."""
    turns = json.loads(text)
    return [turn for turn in turns if turn["content"] or turn["role"] != "system"]


class Size(NamedTuple):
    """What is known of a call's tokens before it is made."""

    text_bytes: int  # Of the messages' text alone.
    input_bytes: int  # Of all that the model reads. No token is shorter than a byte.
    token_limit: int | None  # For the answer.


def size_of(messages: list[Message], fields: Mapping[str, Any]) -> Size:
    # The JSON around a message is longer than the tokens that a server puts around it.
    # Some fields, such as a schema, are read by the model too.
    texts = json.dumps([messages, fields], ensure_ascii=False, default=str)
    given = [fields.get(name) for name in TOKEN_LIMITS]
    limits = [
        int(limit) for limit in given if isinstance(limit, int | float) and limit > 0
    ]
    return Size(
        text_bytes=sum(
            len(message["content"].encode(errors="replace")) for message in messages
        ),
        input_bytes=len(texts.encode(errors="replace")),
        token_limit=max(limits, default=None),
    )


def text_in(row: Mapping[str, Any], name: str) -> str | None:
    """The row's cell as text, unless it is absent, missing or empty."""
    cell = row.get(name)
    return None if is_missing(cell) else str(cell) or None


def refuse_placeholders(system: str | None, row: Mapping[str, Any]) -> None:
    """A backend's system message is sent as it is, so `{column}` in it is a mistake."""
    if not system or "{" not in system:
        return
    # A design carries every item column but `text`, some of them under a longer name.
    names = {"text", *row, *(str(name).removeprefix("item_") for name in row)}
    names -= set(DESIGN) - {"item_id"}
    if found := sorted(f"{{{name}}}" for name in names if f"{{{name}}}" in system):
        raise ValueError(
            f"The backend's system message has the placeholder {found[0]}, but would "
            "be sent as it is. Give it to items.msa.design(..., system=), which fills "
            "it in."
        )
