"""Reading what chatlas gives back: a turn, or its provider's exception."""

from typing import Any

from msapandas.backends import failures
from msapandas.backends.failures import Failure
from msapandas.backends.refusals import first_object, read_refusal
from msapandas.backends.reply import Reply
from msapandas.schema.meta.endings import is_unusable
from msapandas.schema.text import describe

BLANK = "[empty string]"  # How chatlas spells out a blank answer.


def read_turn(turn: Any) -> Reply:
    """The answer, and what the server itself said about it."""
    completion = _as_dict(turn.completion)
    facts = {
        "id": completion.get("id") or completion.get("response_id"),
        "model_snapshot": completion.get("model") or completion.get("model_version"),
        "provider": completion.get("provider"),
        "usage": completion.get("usage") or completion.get("usage_metadata"),
        "system_fingerprint": completion.get("system_fingerprint"),
        "service_tier": completion.get("service_tier"),
        "finish_reason": turn.finish_reason,
    }
    text = turn.text
    if choices := completion.get("choices"):
        facts["finish_reason"] = choices[0].get("finish_reason")
        facts["logprobs"] = choices[0].get("logprobs")
        # chatlas rewrites some answers: it spells out blank ones, and re-encodes JSON.
        content = choices[0].get("message", {}).get("content")
        text = text if isinstance(content, list) else content
    elif text == BLANK:
        text = _text_of_blocks(completion)
    meta = {name: value for name, value in facts.items() if value is not None}
    if is_unusable(turn.finish_reason):
        failure = Failure(f"the reply ended with {turn.finish_reason}")
        return Reply(None, meta | {"partial_response": text}, failure)
    return Reply(text, meta)


def read_exception(error: Exception) -> Failure:
    """The providers' clients differ, but most keep the server's response."""
    response: Any = getattr(error, "response", None)
    status = getattr(response, "status_code", None)
    if isinstance(status, int):
        try:
            body = response.json()
        except ValueError:
            body = None
        fields = first_object(body).get("error")
        return read_refusal(status, response.headers, fields, response.text)
    # They share no classes for network errors, but wrap httpx's, which these names are.
    causes = {type(part).__name__ for part in (error, error.__cause__)}
    if causes & {"ConnectError", "ConnectTimeout", "ProxyError"}:
        return Failure(describe(error), failures.UNREACHABLE)
    if causes & {"ReadTimeout", "WriteTimeout"}:
        return Failure(
            describe(error), failures.ONCE, timed_out=True, maybe_billed=True
        )
    if causes & {"ReadError", "RemoteProtocolError", "WriteError"}:
        return Failure(describe(error), failures.TRANSIENT, maybe_billed=True)
    return Failure(describe(error))


def _as_dict(completion: Any) -> dict[str, Any]:
    if hasattr(completion, "model_dump"):
        return dict(completion.model_dump(exclude_none=True, warnings=False))
    return dict(_without_nulls(completion)) if isinstance(completion, dict) else {}


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {
        name: _without_nulls(item) for name, item in value.items() if item is not None
    }


def _text_of_blocks(completion: dict[str, Any]) -> str:
    """From Anthropic's `content`, or the `output` of OpenAI's Responses API."""
    blocks = list(completion.get("content", []))
    for item in completion.get("output", []):
        blocks += item.get("content", [])
    texts = [block for block in blocks if block.get("type") in ("text", "output_text")]
    return "".join(block.get("text", "") for block in texts)
