"""Reading a server's reply: an answer with its metadata, or a failure."""

import json
import math
import time
from contextlib import suppress
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from msapandas.backends.http import failure
from msapandas.backends.http.failure import Failure, Retry

NO_CREDIT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_hard_limit_reached",
    "billing_not_active",
)


def read(
    status: int, headers: Message, data: bytes
) -> tuple[str | None, dict[str, Any]]:
    # A byte that is not UTF-8 becomes a surrogate, which the run keeps, escaped, in meta.
    text = data.decode("utf-8-sig", "surrogateescape")
    try:
        decoded = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        decoded = None
    reply = _first(decoded)
    choice = _first(reply.get("choices"))
    error = reply.get("error") or choice.get("error")
    if not 200 <= status < 300:
        raise _refusal(status, headers, error, text)
    message = _first(choice.get("message"))
    answer, meta = _content(message.get("content")), _meta(reply, choice, message)
    if error or choice.get("finish_reason") in ("error", "content_filter"):
        failed = _refusal(
            status,
            headers,
            error or f"the reply ended with {choice['finish_reason']}",
            text,
        )
        failed.meta = meta | ({"partial_response": answer} if answer else {})
        raise failed
    if decoded is None and text.lstrip()[:1] in ("", "{"):
        raise Failure(
            f"HTTP {status}: the reply's JSON is incomplete: {text.strip()}",
            failure.ONCE,
        )
    if not message:
        message_text = (
            f"HTTP {status}: the reply has no choices with a message: {text.strip()}"
        )
        raise Failure(message_text, failure.NEVER, status, meta=meta)
    if not answer and "refusal" in meta:
        raise Failure(f"the model refused: {meta['refusal']}", failure.NEVER, meta=meta)
    return answer, meta


def _first(value: Any) -> dict[str, Any]:
    """An object, or the first of a list of them; else an empty one."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _content(content: Any) -> str | None:
    if isinstance(content, list):
        parts = [
            part.get("text")
            for part in map(_first, content)
            if part.get("type") == "text"
        ]
        return "".join(part for part in parts if isinstance(part, str))
    return (
        content if content is None or isinstance(content, str) else json.dumps(content)
    )


def _meta(
    reply: dict[str, Any], choice: dict[str, Any], message: dict[str, Any]
) -> dict[str, Any]:
    facts = {
        "id": reply.get("id"),
        "model_snapshot": reply.get("model"),
        "usage": reply.get("usage"),
        "provider": reply.get("provider"),
    }
    words = {
        "reasoning": message.get("reasoning") or message.get("reasoning_content"),
        "refusal": message.get("refusal"),
        "finish_reason": choice.get("finish_reason"),
        "native_finish_reason": choice.get("native_finish_reason"),
    }
    return {
        **{name: value for name, value in facts.items() if value is not None},
        "system_fingerprint": reply.get("system_fingerprint"),
        **{
            name: value
            for name, value in words.items()
            if value and isinstance(value, str)
        },
    }


def _refusal(status: int, headers: Message, error: Any, text: str) -> Failure:
    fields = _first(error)
    code = fields.get("code")
    if status < 300 and str(code).isdecimal() and 400 <= int(str(code)) < 600:
        status = int(str(code))
    words = fields.get("message") or (error if isinstance(error, str) else text.strip())
    if 300 <= status < 400:
        words = f"redirected to {headers.get('location', 'another address').partition('?')[0]}"
    kinds = dict.fromkeys(
        kind for kind in (fields.get("type"), code) if kind and isinstance(kind, str)
    )
    message = f"HTTP {status}: {words}" + "".join(f" [{kind}]" for kind in kinds)
    if any(kind in NO_CREDIT for kind in kinds):
        return Failure(message, failure.NEVER, 402)
    return Failure(
        message,
        _retry(status, headers.get("x-should-retry")),
        status,
        _wait_hint(headers, fields),
    )


def _retry(status: int, should_retry: str | None) -> Retry:
    if should_retry == "false":
        return failure.NEVER
    if status == 429:
        return failure.RATE_LIMITED
    return (
        failure.TRANSIENT
        if should_retry == "true" or status in (408, 409) or status >= 500
        else failure.NEVER
    )


def _wait_hint(headers: Message, error: dict[str, Any]) -> float | None:
    details = error.get("details")
    delays = (
        [str(_first(detail).get("retryDelay")) for detail in details]
        if isinstance(details, list)
        else []
    )
    after = headers.get("retry-after", "")
    hints = [_number(headers.get("retry-after-ms", "")) / 1000, _number(after)]
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(after):
            hints.append(mktime_tz(date) - time.time())
    hints += [_number(delay.removesuffix("s")) for delay in delays]
    return next((hint for hint in hints if 0 < hint < math.inf), None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
