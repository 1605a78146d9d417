"""One call through a fresh copy of a chatlas `Chat`."""

import copy
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from chatlas import AssistantTurn, Chat, UserTurn

from msapandas.arguments import show, some
from msapandas.backends.addresses import is_loopback
from msapandas.backends.chatlas import private
from msapandas.backends.chatlas.turns import read_exception, read_turn
from msapandas.backends.http.endpoint import Endpoint
from msapandas.backends.http.ollama import ContextWindow, is_from_ollama
from msapandas.backends.http.openai import OPENAI
from msapandas.backends.http.transport import Transport
from msapandas.backends.limits.throttle import Throttles
from msapandas.backends.prices import Prices
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request, Size, refuse_placeholders, size_of
from msapandas.backends.secrets import Secrets
from msapandas.backends.service import Service
from msapandas.backends.settings import CHAT_SEED, as_record
from msapandas.backends.stop import Stop
from msapandas.schema.ids import id_among

ANY_MODEL = ""  # The key of a Chat that was given alone. No model_id is empty.
# Request fields that chatlas knows by another name.
PARAMETERS = {"logprobs": "log_probs", "stop": "stop_sequences"}
OLLAMA_TIMEOUT_S = 600


class Chatlas(Service):
    def __init__(self, chats: Mapping[str, Chat[Any, Any]], prices: Prices) -> None:
        self._chats = {model_id: _own_copy(chat) for model_id, chat in chats.items()}
        # The one that a lone Chat has answered for.
        self._only_model: str | None = None
        self._windows: dict[str, ContextWindow] = {}  # By the server's address.
        providers = [chat.provider for chat in chats.values()]
        url = private.base_url(providers[0])
        super().__init__(
            Throttles(url, is_local=_is_local(url)),
            prices,
            Secrets(key for provider in providers for key in private.keys(provider)),
        )

    def __repr__(self) -> str:
        models = some(chat.model for chat in self._chats.values())
        return f"backend_chatlas({models})"

    def check(self, requests: list[Request]) -> None:
        models = [self._only_model, *(request.model for request in requests)]
        models = list(dict.fromkeys(filter(None, models)))
        if ANY_MODEL in self._chats and len(models) > 1:
            raise ValueError(
                f"chats is one Chat, which can't answer for both {models[0]!r} and "
                f"{models[1]!r}. Give a mapping from each model_id to its own Chat."
            )
        for request in requests:
            chat = self._chat(request)
            refuse_placeholders(chat.system_prompt, request.row)
            supported = chat.provider.supported_model_params()
            for name in request.settings:
                if PARAMETERS.get(name, name) not in supported:
                    raise ValueError(
                        f"backend_chatlas can't send the setting {name!r} to "
                        f"{chat.provider.name}. It can send "
                        f"{some(sorted(supported), 20)}. Use "
                        "backend_openai_compatible, or give each level a model_id and "
                        "a Chat of its own."
                    )

    def ask(self, request: Request, stop: Stop) -> Reply:
        self._only_model = request.model
        reply = super().ask(request, stop)
        if is_from_ollama(reply):
            chat = self._chat(request)
            messages = request.messages(chat.system_prompt)
            window = self._window(private.base_url(chat.provider))
            window.refuse_if_cut(chat.model, messages, reply)
        return reply

    def _window(self, url: str) -> ContextWindow:
        """chatlas can't reach Ollama's own API, which tells if a prompt was cut."""
        if url not in self._windows:
            endpoint = Endpoint(OPENAI, url, api_key="", headers=None)
            transport = Transport(endpoint.url, endpoint.headers, OLLAMA_TIMEOUT_S)
            self._windows[url] = ContextWindow(endpoint, transport)
        return self._windows[url]

    def build(self, request: Request) -> tuple[Chat[Any, Any], str]:
        chat = copy.deepcopy(self._chat(request))
        chat.provider = copy.copy(chat.provider)
        *earlier, last = request.messages(chat.system_prompt)
        if earlier and earlier[0]["role"] == "system":
            chat.system_prompt = earlier.pop(0)["content"]
        kinds = {"user": UserTurn, "assistant": AssistantTurn}
        chat.set_turns([kinds[turn["role"]](turn["content"]) for turn in earlier])
        _apply_settings(chat, request.settings)
        return chat, last["content"]

    def send(self, payload: tuple[Chat[Any, Any], str]) -> Any:
        prepared, prompt = payload
        chat = copy.deepcopy(prepared)
        chat.provider = copy.copy(prepared.provider)
        turns = []

        def keep_turn(*args: Any, **kwargs: Any) -> Any:
            # chatlas warns of a cut-off reply before it keeps it, so where warnings are
            # errors the answer would be lost. It gets the turn without its ending.
            turns.append(prepared.provider.value_turn(*args, **kwargs))
            return turns[-1].model_copy(update={"finish_reason": None})

        chat.provider.value_turn = keep_turn  # type: ignore[method-assign]
        chat.chat(prompt, echo="none", stream=False)
        return turns[-1]

    def read(self, received: Any) -> Reply:
        return read_turn(received)

    def read_error(self, error: Exception) -> Reply:
        return Reply(failure=read_exception(error))

    def settings(self, request: Request) -> dict[str, Any]:
        chat = self._chat(request)
        own = {
            "chat_model": chat.model,
            "system": chat.system_prompt,
            CHAT_SEED: str(private.seed(chat.provider)),
        }
        return as_record(_request_fields(chat) | own)

    def sent_fields(self, request: Request) -> dict[str, Any]:
        chat = self._chat(request)
        own = {"max_tokens": private.token_limit(chat.provider)} | _request_fields(chat)
        return request.fields(own)

    def size(self, request: Request) -> Size:
        messages = request.messages(self._chat(request).system_prompt)
        return size_of(messages, self.sent_fields(request))

    def priced_as(self, request: Request) -> str:
        return self._chat(request).model

    def provider_url(self, request: Request) -> str | None:
        url = private.base_url(self._chat(request).provider)
        return None if _is_local(url) else url

    def _chat(self, request: Request) -> Chat[Any, Any]:
        key = id_among(request.model_id, self._chats) or ANY_MODEL
        if key not in self._chats:
            raise ValueError(
                f"chats has no Chat for model_id {show(request.model_id)}; it has "
                f"{some(self._chats)}. Add one."
            )
        return self._chats[key]


def _own_copy(chat: Chat[Any, Any]) -> Chat[Any, Any]:
    chat = copy.deepcopy(chat)
    chat.set_turns([])
    chat.provider = copy.copy(chat.provider)  # A deep copy of a Chat shares it.
    private.stop_retrying(chat.provider)
    return chat


def _request_fields(chat: Chat[Any, Any]) -> dict[str, Any]:
    return {**chat.get_model_object().params, **chat.kwargs_chat}


def _apply_settings(chat: Chat[Any, Any], settings: dict[str, Any]) -> None:
    """Make a design's settings override all three places where a Chat has its own."""
    if not settings:
        return
    parameters: Any = {
        PARAMETERS.get(name, name): value for name, value in settings.items()
    }
    chat.set_model_params(**parameters)
    if "seed" in settings:
        private.drop_seed(chat.provider)
    own = dict(chat.kwargs_chat)
    for name, value in chat.provider.translate_model_params(parameters).items():
        if isinstance(value, dict) and name in own:  # Google's are all inside `config`.
            own[name] = dict(own[name]) | value
        else:
            own.pop(name, None)
    chat.kwargs_chat = own


def _is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname)
