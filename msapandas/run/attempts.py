"""From a request and its reply to the row that records them."""

from datetime import UTC, datetime
from functools import lru_cache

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
from msapandas.values import Parsers

READINGS_KEPT = 4096
LONGEST_KEPT = 1000  # Characters. Longer answers seldom repeat.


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
        row, meta = request.row, reply.meta
        response = reply.text and storable(reply.text)
        if response != reply.text:
            meta[fields.ORIGINAL_RESPONSE] = reply.text
        rotation = text_in(row, SHOWN_LABELS) or ""
        if rotation:
            meta[fields.ROTATION] = fields.decode(rotation)

        value = None
        error = _error(reply)
        if response and not error:
            read = (
                self._read_short
                if len(response) <= LONGEST_KEPT
                else self._parsers.read
            )
            reading = read(
                row["prompt_id"], response, is_cut_off(reply.ending), rotation
            )
            value = reading.value
            if reading.problem:
                meta[fields.PARSER_ERROR] = reading.problem
            self._note_how_it_was_made(request, reply)
        return Attempt(
            timestamp=timestamp(started),
            block=row["block"],
            position=row["position"],
            item_id=row["item_id"],
            prompt_id=row["prompt_id"],
            model_id=row["model_id"],
            rep=row["rep"],
            model=row["model"],
            prompt_hash=prompt_hash(request.prompt),
            response=response,
            value=value,
            latency_s=None if reply.latency_s is None else round(reply.latency_s, 6),
            error=error,
            meta=fields.encode(meta),
        )

    def _note_how_it_was_made(self, request: Request, reply: Reply) -> None:
        meta = reply.meta
        record = settings_record(self._backends[request.row["model_id"]], request)
        if record:
            meta[fields.SETTINGS] = fields.decode(meta.get(fields.SETTINGS)) | record
        template = Template(request.row["prompt_id"], template_of(request.prompt))
        if digest := self._renamed.get(template, template.digest):
            meta[fields.TEMPLATE] = digest
        if self._is_new_parser:
            meta[fields.NEW_PARSER] = True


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
