"""Making one call, and the row that records it."""

from collections.abc import Mapping
from concurrent.futures import Executor
from datetime import UTC, datetime
from functools import lru_cache
from operator import itemgetter
from typing import Any

from msapandas.backends.base import Ask, Stop, system_of
from msapandas.run import settings
from msapandas.run.ask import ask
from msapandas.run.frame import prompt_hash
from msapandas.run.remote import Remote
from msapandas.schema.columns import DESIGN
from msapandas.schema.meta.endings import is_cut_off
from msapandas.schema.tables import Row
from msapandas.schema.text import storable, to_json
from msapandas.values import PARSER_ERROR, Parsers

IDENTITY = [name for name in DESIGN if name != "prompt"]
identity_of = itemgetter(*IDENTITY)
MILLISECONDS = [f".{n:03}Z" for n in range(1000)]


class Caller:
    def __init__(
        self,
        backends: Mapping[str, Ask],
        parsers: Parsers,
        stop: Stop,
        executor: Executor | None,
    ) -> None:
        self._backends, self._stop = backends, stop
        self._read = (
            lru_cache(4096)(parsers.read) if parsers.are_built_in else parsers.read
        )
        self._ask = Remote(executor).ask if executor else ask
        self._hash = lru_cache(2**17)(prompt_hash)
        self._settings = lru_cache(1024)(
            lambda model_id, system: settings.settings_of(
                backends[model_id], model_id, system
            )
        )

    def make(self, row: dict[str, Any], started: float) -> Row:
        text, meta, error, latency = self._ask(
            self._backends[row["model_id"]], row.copy(), self._stop
        )
        response, value = text and storable(text), None
        if response != text:
            meta["response_original"] = text
        reason = meta.get("finish_reason")
        cut_off = is_cut_off(reason)
        if response and not error:
            value, problem = self._read(row["prompt_id"], response, cut_off)
            if problem:
                meta[PARSER_ERROR] = problem
            if used := self._settings(row["model_id"], system_of(row)):
                meta[settings.FIELD] = used
        elif cut_off:
            error = f"{error}, having reached the token limit. Raise max_tokens."
        return (
            _timestamp(started),
            *identity_of(row),
            self._hash(row["prompt"]),
            response,
            value,
            int(latency * 1e6) / 1e6,
            error,
            to_json(meta) if meta else None,
        )


def _timestamp(time: float) -> str:
    return _second(time // 1) + MILLISECONDS[int(time % 1 * 1000)]


@lru_cache(1)
def _second(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat()[:19]
