"""Read several fields of one JSON reply."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from msapandas.arguments import function, show
from msapandas.parsers import objects, strict_schema
from msapandas.parsers.choice import parse_choice
from msapandas.parsers.identity import parse_identity
from msapandas.parsers.json_field import (
    ABSENT,
    find_field,
    is_settled,
    parse_json_field,
)
from msapandas.parsers.number import parse_number
from msapandas.parsers.strict_schema import Schema
from msapandas.schema.text import to_text

# The plain functions whose replies a schema can describe.
_PLAIN_TYPES = [
    (parse_identity, "string"),
    (str, "string"),
    (int, "integer"),
    (float, "number"),
]


class Fields(Protocol):
    """What differs between a mapping of parsers and a Pydantic model."""

    title: str
    keys: dict[str, str]  # Each field's name, and its key in the reply.
    repeatable: bool

    def schema(self) -> Schema: ...

    def read(self, found: dict[str, Any]) -> dict[str, Any]:
        """Turn JSON values, by name, into the fields' values. Leave out what fails."""


def parse_fields(fields: Mapping[str, Callable[[str], Any]] | type) -> "FieldsParser":
    """Make a parser that reads several values from one JSON reply.

    Parameters
    ----------
    fields
        A mapping from each key to its parser, or a Pydantic model.

    Returns
    -------
    A function from a reply to a dict with sorted keys. A field that can't be read is
    ``None``, and the others stand; if none can be read, there is no value. Its
    `response_format` asks a server for such replies.

    Examples
    --------
    >>> parse = parse_fields({"total": parse_number(), "paid": bool})
    >>> parse('{"total": "$1,200.50", "paid": "unclear"}')
    {'paid': None, 'total': 1200.5}
    """
    if isinstance(fields, type) and hasattr(fields, "model_fields"):
        from msapandas.parsers.pydantic_fields import ModelFields

        return FieldsParser(ModelFields(fields))
    if not isinstance(fields, Mapping):
        raise TypeError(
            "fields must be a mapping from name to parser, such as "
            f"{{'total': parse_number()}}, or a Pydantic model; got {show(fields)}."
        )
    return FieldsParser(_MappedFields(fields))


FACTORIES = (parse_choice, parse_fields, parse_json_field, parse_number)


class FieldsParser:
    """The parser that `parse_fields` makes."""

    def __init__(self, fields: Fields) -> None:
        if not fields.keys:
            raise ValueError(f"fields={fields!r} is empty; give at least one field.")
        self._fields = fields
        # A user's own code may give another value for the same reply.
        self.repeatable = fields.repeatable

    def __repr__(self) -> str:
        return f"parse_fields({self._fields!r})"

    def __call__(self, text: str) -> dict[str, Any] | None:
        """Give each field's value, or ``None`` if no field can be read."""
        if not isinstance(text, str):
            return None
        reply = objects.split(text)
        found = {}
        for name, key in self._fields.keys.items():
            if (value := find_field(reply, key)) is not ABSENT:
                found[name] = value
        values = self._fields.read(found) if found else {}
        if not values:
            return None
        return {name: _plain(values.get(name)) for name in sorted(self._fields.keys)}

    def cut_off(self, text: str) -> dict[str, Any] | None:
        """Read a reply that stopped early: only JSON that it had finished with."""
        return self(text) if is_settled(text) else None

    def read_json(self, value: Any) -> dict[str, Any] | None:
        """Read this parser's part of another's reply."""
        return self(_as_text(value))

    @property
    def value_schema(self) -> Schema:
        return self._fields.schema()

    @property
    def response_format(self) -> dict[str, Any]:
        """A strict JSON schema whose replies this parser reads."""
        return strict_schema.response_format(self._fields.title, self.value_schema)


class _MappedFields:
    """Fields that each have a parser."""

    title = "fields"

    def __init__(self, parsers: Mapping[str, Callable[[str], Any]]) -> None:
        self._parsers = {}
        for name, parser in parsers.items():
            if not isinstance(name, str) or not name:
                raise ValueError(
                    f"fields has the name {show(name)}; a name must be non-empty text."
                )
            if parser is bool:  # bool("false") is True.
                parser = parse_choice([True, False])
            argument = f"fields[{name!r}]"
            self._parsers[name] = function(argument, parser, ("text",), FACTORIES)
        self.keys = {name: name for name in parsers}
        self.repeatable = all(map(_is_repeatable, self._parsers.values()))

    def __repr__(self) -> str:
        return repr(self._parsers)

    def schema(self) -> Schema:
        properties = {
            name: _schema_of(name, parser) for name, parser in self._parsers.items()
        }
        # A Pydantic model's definitions are looked for at the root.
        definitions: dict[str, Schema] = {}
        for name, schema in properties.items():
            for key, definition in schema.get("$defs", {}).items():
                if definitions.setdefault(key, definition) != definition:
                    reason = f"holds a second model named {key}. Rename one"
                    raise strict_schema.inexpressible(name, reason)
        return strict_schema.object_of(properties) | {"$defs": definitions}

    def read(self, found: dict[str, Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, given in found.items():
            if given is None:  # The model says that there is none.
                values[name] = None
            elif (value := _read_field(self._parsers[name], given)) is not None:
                values[name] = value
        return values


def _read_field(parser: Callable[[str], Any], value: Any) -> Any:
    if parser is parse_identity:
        return value
    if hasattr(parser, "read_json"):
        return parser.read_json(value)
    if parser is int and isinstance(value, float) and value.is_integer():
        return int(value)  # To a schema, 4.0 is an integer.
    try:
        return parser(_as_text(value))
    except Exception:  # One field's failure must not cost the others.
        return None


def _schema_of(name: str, parser: Callable[[str], Any]) -> Schema:
    if hasattr(parser, "value_schema"):
        return dict(parser.value_schema)
    for plain, json_type in _PLAIN_TYPES:
        if parser is plain:
            return {"type": json_type}
    raise strict_schema.inexpressible(
        name,
        f"is read by {getattr(parser, '__name__', parser)}, which could want anything. "
        "Use parse_choice, parse_number or parse_identity, or a Pydantic model",
    )


def _is_repeatable(parser: Callable[[str], Any]) -> bool:
    if any(parser is plain for plain, _ in _PLAIN_TYPES):
        return True
    is_ours = type(parser).__module__.startswith("msapandas.")
    return is_ours and getattr(parser, "repeatable", True)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _plain(value: Any) -> Any:
    """`value` in JSON's own types, with sorted keys, so that equal means same text."""
    if value is None or type(value) in (str, int, bool):
        return value
    text = to_text([value]) or ""
    return json.loads(text, object_pairs_hook=_sorted_object)[0]


def _sorted_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return dict(sorted(pairs, key=lambda pair: pair[0]))
