"""The fields of a Pydantic model. Imported only when a user passes one."""

import json
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any

import pydantic
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from msapandas.parsers.strict_schema import Schema

_ANYTHING: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(Any)


class ModelFields:
    """Fields that a model validates."""

    # Validators can hide in any annotation or nested model.
    repeatable = False

    def __init__(self, model: type[pydantic.BaseModel]) -> None:
        if issubclass(model, pydantic.RootModel):
            raise TypeError(
                f"fields={model.__name__} is a RootModel, which has no named fields. "
                "Make it a field of a BaseModel."
            )
        self._model = model
        self.title = model.__name__
        self.keys = {
            name: _key(name, field) for name, field in model.model_fields.items()
        }

    def __repr__(self) -> str:
        return self.title

    def schema(self) -> Schema:
        return self._model.model_json_schema(schema_generator=_Generator)

    def read(self, found: dict[str, Any]) -> dict[str, Any]:
        given = {self.keys[name]: value for name, value in found.items()}
        try:
            values = dict(self._model.model_validate_json(json.dumps(given)))
        except Exception:  # A validator may raise anything.
            values = self._valid_fields(given)
        # Only those that were found: a default is not the model's answer.
        read = {name: _dump(values[name]) for name in found if name in values}
        return {
            name: value
            for name, value in read.items()
            # Pydantic takes true for the number 1.
            if not (isinstance(found[name], bool) and type(value) in (int, float))
        }

    def _valid_fields(self, given: dict[str, Any]) -> dict[str, Any]:
        """The fields that pass, out of a reply that fails."""
        valid: dict[str, Any] = {}
        with suppress(Exception):
            _recording(self._model).model_validate_json(
                json.dumps(given), context=valid
            )
        for name, field in self._model.model_fields.items():
            if name not in valid and (field.is_required() or self.keys[name] in given):
                return valid
        # No field is to blame, so a check of the whole failed, and any may be wrong.
        return {}


@cache
def _recording(model: type[pydantic.BaseModel]) -> type[pydantic.BaseModel]:
    """`model`, made to put each field that passes into the validation's context."""

    def record(value: Any, info: pydantic.ValidationInfo) -> Any:
        if info.context is not None:
            info.context[info.field_name] = value
        return value

    validator: Any = pydantic.field_validator("*")(record)
    return pydantic.create_model(
        model.__name__, __base__=model, __validators__={"msa_record": validator}
    )


def _key(name: str, field: FieldInfo) -> str:
    alias = field.validation_alias or name
    choices = alias.choices if isinstance(alias, pydantic.AliasChoices) else [alias]
    for choice in choices:
        if isinstance(choice, str):
            return choice
    raise TypeError(
        f"The field {name!r} has an AliasPath, which parse_fields can't follow. "
        "Use a nested model."
    )


def _dump(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else _ANYTHING.dump_python(value)


class _Generator(GenerateJsonSchema):
    def decimal_schema(self, schema: Any) -> Schema:
        """A number alone: Pydantic's own schema also allows text."""
        options = super().decimal_schema(schema).get("anyOf", [{"type": "number"}])
        return dict(options[0])

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        """Leave the refusal to the strict rules, which name the field."""
        return {}
