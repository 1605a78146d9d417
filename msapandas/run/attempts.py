"""From a request and its reply to the row that records them."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from msapandas.backends.reply import Reply
from msapandas.backends.request import Request, text_in
from msapandas.backends.settings import settings_record
from msapandas.run.models import Backends
from msapandas.run.resume.templates import Renamed, Template
from msapandas.schema.columns import EMPTY_RESPONSE, EMPTY_RESPONSE_KIND, SHOWN_LABELS
from msapandas.schema.meta import fields
from msapandas.schema.meta.endings import TOKEN_LIMIT, is_cut_off
from msapandas.schema.prompts import prompt_hash, template_of
from msapandas.schema.tables import Attempt
from msapandas.schema.text import storable
from msapandas.values import Parsers, Reading

READINGS_KEPT = 4096
LONGEST_KEPT = 1000  # Characters. Longer answers seldom repeat.


class Asked(NamedTuple):
    """A call's row, as far as it is known before the reply."""

    timestamp: str
    block: int
    position: int
    item_id: str
    prompt_id: str
    model_id: str
    rep: int
    model: str
    prompt_hash: str
    notes: dict[str, Any]  # How it was made, for the `meta` of an answer.

    def with_results(
        self,
        response: str | None = None,
        value: str | None = None,
        latency_s: float | None = None,
        error: str | None = None,
        meta: str | None = None,
    ) -> Attempt:
        return Attempt._make([*self[:-1], response, value, latency_s, error, meta])


class AttemptMaker:
    """Live and batch calls alike are recorded through it."""

    def __init__(
        self,
        backends: Backends,
        parsers: Parsers,
        renamed: Renamed,
        is_new_parser: bool,
    ) -> None:
        self._backends = backends
        self._parsers = parsers
        self._renamed = renamed
        self._is_new_parser = is_new_parser
        self._read_short = parsers.read
        if parsers.are_repeatable:
            self._read_short = lru_cache(READINGS_KEPT)(parsers.read)

    def make(self, request: Request, reply: Reply, started: datetime) -> Attempt:
        return self.answered(self.asked(request, started), reply)

    def asked(self, request: Request, started: datetime) -> Asked:
        row = request.row
        template = Template(row["prompt_id"], template_of(request.prompt))
        notes = {
            fields.SETTINGS: settings_record(self._backends[row["model_id"]], request),
            fields.TEMPLATE: self._renamed.get(template, template.digest),
            fields.ROTATION: fields.decode(text_in(row, SHOWN_LABELS)),
        }
        return Asked(
            timestamp=timestamp(started),
            block=row["block"],
            position=row["position"],
            item_id=row["item_id"],
            prompt_id=row["prompt_id"],
            model_id=row["model_id"],
            rep=row["rep"],
            model=row["model"],
            prompt_hash=prompt_hash(request.prompt),
            notes={name: note for name, note in notes.items() if note},
        )

    def answered(self, asked: Asked, reply: Reply) -> Attempt:
        meta = reply.meta
        response = reply.text and storable(reply.text)
        if response != reply.text:
            meta[fields.ORIGINAL_RESPONSE] = reply.text
        reading = Reading()
        error = _error(reply)
        if response and not error:
            reading = self._read(asked, response, is_cut_off(reply.ending))
            meta = self._with_notes(meta, asked)
        if reading.problem:
            meta[fields.PARSER_ERROR] = reading.problem
        return asked.with_results(
            response=response,
            value=reading.value,
            latency_s=None if reply.latency_s is None else round(reply.latency_s, 6),
            error=error,
            meta=fields.encode(meta),
        )

    def _read(self, asked: Asked, response: str, cut_off: bool) -> Reading:
        read = self._read_short if len(response) <= LONGEST_KEPT else self._parsers.read
        rotation = fields.encode(asked.notes.get(fields.ROTATION, {})) or ""
        return read(asked.prompt_id, response, cut_off, rotation)

    def _with_notes(self, meta: dict[Any, Any], asked: Asked) -> dict[Any, Any]:
        noted = meta | asked.notes
        # A user's function may have passed on the settings of a backend that it wraps.
        if passed_on := fields.decode(meta.get(fields.SETTINGS)):
            noted[fields.SETTINGS] = passed_on | noted[fields.SETTINGS]
        if self._is_new_parser:
            noted[fields.NEW_PARSER] = True
        return noted


def timestamp(moment: datetime) -> str:
    text = moment.astimezone(UTC).isoformat(timespec="milliseconds")
    return text.removesuffix("+00:00") + "Z"


def _error(reply: Reply) -> str | None:
    if reply.failure:
        return storable(str(reply.failure))
    if reply.text:
        return None
    error = (
        EMPTY_RESPONSE
        if reply.text == ""
        else f"{EMPTY_RESPONSE_KIND}: the backend returned no text"
    )
    if str(reply.ending).lower() in TOKEN_LIMIT:
        error += ", having reached the token limit. Raise max_tokens."
    return error
