"""JSON schemas that obey the rules of OpenAI's strict mode, which others accept too."""

import re
from collections.abc import Iterable
from typing import Any

type Schema = dict[str, Any]

MAX_PROPERTIES = 5_000
MAX_DEPTH = 10
MAX_ENUM_VALUES = 1_000

_JSON_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}
_FORMATS = {"date", "date-time", "time", "duration", "email", "ipv4", "ipv6", "uuid"}
_KEPT = {
    *("type", "description", "format", "pattern", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems"),
}
_REFUSED = {
    "prefixItems": "is a tuple. Use a list, or a model with named fields",
    "patternProperties": "has keys that are not fixed. Use a list of models",
    "allOf": "uses allOf",
    "not": "uses not",
    "if": "uses if",
}


def response_format(name: str, schema: Schema) -> dict[str, Any]:
    """The request's `response_format` for `schema`, which describes an object."""
    converter = _Converter(schema.get("$defs", {}))
    schema = _unwrapped(schema)
    if "$ref" in schema:  # A model that holds itself.
        schema = converter.definition(schema["$ref"])
    strict = converter.convert(schema, field="", depth=1, inside=())
    if converter.recursive:
        strict["$defs"] = converter.recursive
    return {
        "type": "json_schema",
        "json_schema": {
            "name": re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64],
            "strict": True,
            "schema": strict,
        },
    }


def object_of(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties}


def inexpressible(field: str, reason: str) -> ValueError:
    subject = f"the field {field!r}" if field else "the model"
    return ValueError(f"There is no strict response_format: {subject} {reason}.")


class _Converter:
    """Rewrites a schema in strict form, counting towards the limits as it goes."""

    def __init__(self, definitions: dict[str, Schema]) -> None:
        self._definitions = definitions
        self._properties = 0
        self._enum_values = 0
        self._self_referring: set[str] = set()
        self.recursive: dict[str, Schema] = {}

    def definition(self, reference: str) -> Schema:
        return self._definitions[reference.removeprefix("#/$defs/")]

    def convert(
        self, schema: Schema, field: str, depth: int, inside: tuple[str, ...]
    ) -> Schema:
        """`inside` holds the references that were followed to get here."""
        schema = _unwrapped(schema)
        if "$ref" in schema:
            return self._follow(schema, field, depth, inside)
        _check_keywords(schema, field)
        strict = {key: value for key, value in schema.items() if key in _KEPT}
        if options := schema.get("anyOf", schema.get("oneOf")):
            strict["anyOf"] = [
                self.convert(option, field, depth, inside) for option in options
            ]
        elif "enum" in schema or "const" in schema:
            strict.pop("type", None)
            strict |= self._enum(schema.get("enum", [schema.get("const")]), field)
        elif schema.get("type") == "object":
            strict |= self._object(schema, field, depth, inside)
        elif schema.get("type") == "array":
            items = schema.get("items", {})
            strict["items"] = self.convert(items, field, depth, inside)
        elif "type" not in schema:
            raise inexpressible(field, "may hold anything. Give it a type")
        return strict

    def _follow(
        self, schema: Schema, field: str, depth: int, inside: tuple[str, ...]
    ) -> Schema:
        """Write a definition out in place, unless it is inside itself."""
        reference = schema["$ref"]
        if reference in inside:
            self._self_referring.add(reference)
            return {"$ref": reference}
        beside = {key: value for key, value in schema.items() if key != "$ref"}
        merged = self.definition(reference) | beside
        strict = self.convert(merged, field, depth, (*inside, reference))
        if reference in self._self_referring:
            self.recursive[reference.removeprefix("#/$defs/")] = strict
        return strict

    def _object(
        self, schema: Schema, field: str, depth: int, inside: tuple[str, ...]
    ) -> Schema:
        if "properties" not in schema:
            reason = "has keys that are not fixed. Use a model, or a list of models"
            raise inexpressible(field, reason)
        if depth > MAX_DEPTH:
            raise inexpressible(field, f"is nested over {MAX_DEPTH} deep. Flatten it")
        properties = {}
        for name, child in schema["properties"].items():
            path = f"{field}.{name}" if field else name
            self._properties += 1
            if self._properties > MAX_PROPERTIES:
                reason = f"is past the limit of {MAX_PROPERTIES:,} fields"
                raise inexpressible(path, reason)
            properties[name] = self.convert(child, path, depth + 1, inside)
        return {
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    def _enum(self, values: list[Any], field: str) -> Schema:
        self._enum_values += len(values)
        if self._enum_values > MAX_ENUM_VALUES:
            reason = (
                f"brings the labels to {self._enum_values:,}, and a schema holds "
                f"{MAX_ENUM_VALUES:,} at most. Use fewer levels, or no schema"
            )
            raise inexpressible(field, reason)
        options = _by_type(values, field)
        return options[0] if len(options) == 1 else {"anyOf": options}


def _unwrapped(schema: Schema) -> Schema:
    """Older Pydantic wraps a reference in an allOf, to put a description beside it."""
    if len(schema.get("allOf", ())) != 1:
        return schema
    beside = {key: value for key, value in schema.items() if key != "allOf"}
    return dict(schema["allOf"][0]) | beside


def _check_keywords(schema: Schema, field: str) -> None:
    for keyword, reason in _REFUSED.items():
        if keyword in schema:
            raise inexpressible(field, reason)
    if "format" in schema and schema["format"] not in _FORMATS:
        raise inexpressible(field, f"has the format {schema['format']!r}. Use str")


def _by_type(values: Iterable[Any], field: str) -> list[Schema]:
    """An enum for each JSON type among `values`, as each must state one type."""
    groups: dict[str, list[Any]] = {}
    for value in values:
        kinds = [name for kind, name in _JSON_TYPES.items() if isinstance(value, kind)]
        if not kinds or value in (float("inf"), float("-inf")):
            raise inexpressible(field, f"has the label {value!r}, which JSON lacks")
        groups.setdefault(kinds[0], []).append(value)
    if "number" in groups and "integer" in groups:
        groups["number"] = sorted(groups["number"] + groups.pop("integer"))
    return [{"type": kind, "enum": group} for kind, group in groups.items()]
