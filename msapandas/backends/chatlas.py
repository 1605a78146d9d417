"""Any provider that the chatlas package reaches."""

import copy
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from msapandas.arguments import show, some
from msapandas.backends.base import Ask, CallFailed, Flow, ModelBackend, system_of
from msapandas.backends.secrets import Secrets
from msapandas.schema.ids import as_id
from msapandas.schema.text import describe

if TYPE_CHECKING:
    from chatlas import Chat


def backend_chatlas(chats: "Chat[Any, Any] | Mapping[Any, Chat[Any, Any]]") -> Ask:
    """Ask through chatlas, which reaches Anthropic, Google, Bedrock and many more.

    Each call uses a fresh copy of the chat, without its history, and your own `Chat` is left untouched.
    A row's `system` replaces the chat's system prompt. Calls are made one at a time unless `run` is given
    `concurrency=`.

    Parameters
    ----------
    chats
        A mapping from each `model_id` to its `Chat`, or one `Chat` for a design with one model.
        The chat decides which model answers; the design's `model` is only its label.
    """
    try:
        import chatlas
    except ImportError:
        raise ImportError(
            "Package chatlas is required for backend_chatlas(). Run: python -m pip install chatlas"
        ) from None
    by_id = (
        {as_id(name): chat for name, chat in chats.items()}
        if isinstance(chats, Mapping)
        else {None: chats}
    )
    if not by_id or not all(isinstance(chat, chatlas.Chat) for chat in by_id.values()):
        kinds = some(type(chat).__name__ for chat in by_id.values())
        raise TypeError(
            f"chats holds [{kinds}]: give a chatlas Chat, or a mapping from model_id to Chat."
        )
    return Chatlas(by_id)


class Chatlas(ModelBackend):
    def __init__(self, chats: Mapping[Any, "Chat[Any, Any]"]) -> None:
        self._chats = {
            model_id: copy.deepcopy(chat) for model_id, chat in chats.items()
        }
        for chat in self._chats.values():
            chat.set_turns([])
        clients = [getattr(chat.provider, "_client", None) for chat in chats.values()]
        keys = [
            getattr(client, name, None)
            for client in clients
            for name in ("api_key", "auth_token")
        ]
        self._secrets = Secrets(key for key in keys if isinstance(key, str))
        self._only_model: str | None = (
            None  # The one model that a lone Chat answers for.
        )

    def __repr__(self) -> str:
        return f"backend_chatlas({some(chat.provider.model for chat in self._chats.values())})"

    def settings(self, model_id: str) -> dict[str, Any]:
        chat = self._chat(model_id)
        sampling = {
            **getattr(chat, "_standard_model_params", {}),
            **(chat.kwargs_chat or {}),
        }
        return {
            "chat_model": chat.provider.model,
            **sampling,
            "system": chat.system_prompt,
        }

    def prepare(self, models: Mapping[str, str]) -> Mapping[str, Flow]:
        trial = copy.copy(
            self
        )  # A refused design must not decide which model a lone Chat stands for.
        for model_id, model in models.items():
            trial._chat(model_id, model)
        return {}

    def _chat(self, model_id: str, model: str | None = None) -> "Chat[Any, Any]":
        if None not in self._chats and model_id not in self._chats:
            raise ValueError(
                f"chats has no Chat for model_id {show(model_id)}; it has {some(self._chats)}. Add one."
            )
        self._only_model = self._only_model or model
        if None in self._chats and model not in (None, self._only_model):
            raise ValueError(
                f"chats is one Chat, which can't answer for both {self._only_model!r} and {model!r}. "
                "Give a mapping from each model_id to its own Chat."
            )
        return self._chats[model_id if model_id in self._chats else None]

    def __call__(
        self, prompt: str, model: str, row: Mapping[str, Any]
    ) -> dict[str, Any]:
        chat = copy.deepcopy(self._chat(as_id(row.get("model_id", model)), model))
        if system := system_of(row):
            chat.system_prompt = system
        # chatlas warns of a cut-off reply. Where warnings are errors that would cost the answer; meta tells.
        warnings.filterwarnings(
            "ignore",
            category=UserWarning,
            module=r"chatlas\b|msapandas\.backends\.chatlas",
        )
        try:
            chat.chat(prompt, echo="none", stream=False)
        except Exception as error:
            raise CallFailed(self._secrets.from_error(describe(error))) from None
        turn: Any = chat.get_last_turn()
        text, meta = self._secrets.from_reply(list(_read(turn)))
        if turn.finish_reason in ("error", "content_filter"):
            raise CallFailed(
                f"the reply ended with {turn.finish_reason}",
                {**meta, "partial_response": text},
            )
        return {"text": text, "meta": meta}


def _read(turn: Any) -> tuple[str | None, dict[str, Any]]:
    """The answer, and what the server itself said about it."""
    dump = getattr(turn.completion, "model_dump", None)
    reply = dump(exclude_none=True, warnings=False) if dump else {}
    meta = {
        "id": reply.get("id"),
        "model_snapshot": reply.get("model") or reply.get("model_version"),
        "provider": reply.get("provider"),
        "usage": reply.get("usage") or reply.get("usage_metadata"),
        "finish_reason": turn.finish_reason,
    }
    text = turn.text
    if choices := reply.get("choices"):
        meta["finish_reason"] = choices[0].get("finish_reason")
        # chatlas rewrites some answers: it spells out blank ones, and re-encodes JSON.
        content = choices[0].get("message", {}).get("content")
        text = text if isinstance(content, list) else content
    elif text == "[empty string]":
        blocks = reply.get("content") or [
            part for item in reply.get("output", []) for part in item.get("content", [])
        ]
        text = "".join(
            block.get("text", "")
            for block in blocks
            if block.get("type") in ("text", "output_text")
        )
    return text, {name: value for name, value in meta.items() if value is not None}
