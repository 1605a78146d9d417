"""Any provider that the chatlas package reaches."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from msapandas.arguments import some
from msapandas.backends.prices import GivenPrices, Prices
from msapandas.backends.protocol import Ask
from msapandas.schema.ids import as_id

if TYPE_CHECKING:
    from chatlas import Chat


def backend_chatlas(
    chats: "Chat[Any, Any] | Mapping[Any, Chat[Any, Any]]",
    *,
    prices: GivenPrices = None,
) -> Ask:
    """Ask through chatlas, which reaches Google, Bedrock and many more.

    Each call uses a fresh copy of the chat, without its history, and your own `Chat` is
    left untouched. A row's `system` replaces the chat's system prompt. It finds its
    pace and retries as `backend_openai_compatible` does.

    Parameters
    ----------
    chats
        A mapping from each `model_id` to its `Chat`, or one `Chat` for a design with
        one model. The chat decides which model answers; the design's `model` is its
        label.
    prices
        `{model name: (input, output)}` in dollars for a million tokens, where the
        provider's listed prices are unknown or not what you pay.
    """
    try:
        import chatlas
    except ImportError:
        raise ImportError(
            "Package chatlas is required for backend_chatlas(). "
            "Run: python -m pip install chatlas"
        ) from None
    from msapandas.backends.chatlas.backend import ANY_MODEL, Chatlas

    given = chats if isinstance(chats, Mapping) else {ANY_MODEL: chats}
    if not given or not all(isinstance(chat, chatlas.Chat) for chat in given.values()):
        kinds = some(type(chat).__name__ for chat in given.values())
        raise TypeError(
            f"chats holds [{kinds}]: give a chatlas Chat, or a mapping from model_id "
            "to Chat."
        )
    return Chatlas({as_id(name): chat for name, chat in given.items()}, Prices(prices))
