"""The fields of a Pydantic model. Imported only when a user passes one."""

import json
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
            record = self._model.model_validate_json(json.dumps(given))
            names = list(found)  # A default is not the model's answer.
        except pydantic.ValidationError:
            padded = dict.fromkeys(self.keys.values()) | given
            record = _forgiving(self._model).model_validate_json(json.dumps(padded))
            names = [name for name in found if getattr(record, name) is not None]
        return {name: _dump(getattr(record, name)) for name in names}


@cache
def _forgiving(model: type[pydantic.BaseModel]) -> type[pydantic.BaseModel]:
    """`model`, with None in place of each field that fails."""

    def or_none(value: Any, validate: pydantic.ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except Exception:  # A validator may trip over another field's None.
            return None

    validator: Any = pydantic.field_validator("*", mode="wrap")(or_none)
    return pydantic.create_model(
        model.__name__, __base__=model, __validators__={"msa_or_none": validator}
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
