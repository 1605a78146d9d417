"""Each schema is strict, and each reply that it allows is read."""

import json
import pathlib
from collections.abc import Callable
from typing import Any, Literal

import jsonschema
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

import msapandas as msa
from tests.parsers.test_fields import RECEIPT, RUBRIC, Line, Receipt


class Cat(pydantic.BaseModel):
    kind: Literal["cat"]


class Dog(pydantic.BaseModel):
    kind: Literal["dog"]


class Tree(pydantic.BaseModel):
    pet: Cat | Dog = pydantic.Field(discriminator="kind")
    line: Line = pydantic.Field(description="What it cost")
    tags: set[str]
    branches: list["Tree"]
    note: str | None = None


def schema_of(parser):
    return json.loads(json.dumps(parser.response_format))["json_schema"]["schema"]


def assert_strict(schema):
    banned = {"allOf", "oneOf", "not", "if", "default", "const", "uniqueItems"}
    assert banned.isdisjoint(schema)
    assert "type" in schema or "anyOf" in schema or list(schema) == ["$ref"]
    if schema.get("type") == "object":
        assert schema["required"] == list(schema["properties"])
        assert schema["additionalProperties"] is False
    children = [*schema.get("anyOf", []), *schema.get("properties", {}).values()]
    children += schema.get("$defs", {}).values()
    for child in children + ([schema["items"]] if "items" in schema else []):
        assert_strict(child)


@pytest.mark.parametrize(
    "parser",
    [
        msa.parse_choice(["a", 1, 2.5, False]),
        msa.parse_number(),
        RUBRIC,
        msa.parse_fields(Receipt),
        msa.parse_fields(Tree),
        msa.parse_fields({"tree": msa.parse_fields(Tree), "why": str, "ok": bool}),
    ],
    ids=repr,
)
def test_schemas_obey_the_strict_rules(parser):
    assert parser.response_format["type"] == "json_schema"
    assert parser.response_format["json_schema"]["strict"] is True
    schema = schema_of(parser)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    assert_strict(schema)


def test_fields_keep_their_order_so_that_reasons_can_come_first():
    assert list(schema_of(RUBRIC)["properties"]) == ["total", "coherence"]


def test_a_models_schema_allows_its_replies_and_keeps_its_limits():
    is_valid = jsonschema.Draft202012Validator(
        schema_of(msa.parse_fields(Receipt))
    ).is_valid
    reply = json.loads(RECEIPT)
    assert not is_valid(reply)
    del reply["note"]
    assert is_valid(reply) and not is_valid(reply | {"total": -1})


def test_a_model_may_hold_itself():
    line = {"name": "a", "price": 1.5}
    leaf = {"pet": {"kind": "cat"}, "line": line, "tags": ["a", "b"], "note": None}
    tree = leaf | {"branches": [leaf | {"branches": []}]}
    parse = msa.parse_fields(Tree)
    jsonschema.validate(tree, schema_of(parse))
    assert parse(json.dumps(tree)) == tree


@pytest.mark.parametrize(
    "levels",
    [
        ["Yes", "No", "not sure", "none", "N/A", "A or B"],
        ["*", "**", "$", 'say "no"', "a\\times b", "é", "正面"],
        [-1, 0, 0.5, 1e-7, 10**20],
        ["1", "2", "refusal", 3],
        [True, False],
    ],
    ids=str,
)
def test_every_label_in_a_schema_is_read(levels):
    parse = msa.parse_choice(levels)
    fields = msa.parse_fields({"answer": parse})
    for level in levels:
        reply = {"answer": level}
        jsonschema.validate(reply, schema_of(parse))
        assert parse(json.dumps(reply)) == parse.cut_off(json.dumps(reply)) == level
        assert fields(json.dumps(reply)) == reply


@given(
    st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(".,"),
)
def test_every_number_in_a_schema_is_read(number, decimal):
    parse = msa.parse_number(decimal=decimal)
    jsonschema.validate({"answer": number}, schema_of(parse))
    assert float(parse(json.dumps({"answer": number}))) == float(number)


def nested(depth):
    inner = nested(depth - 1) if depth > 1 else int
    return pydantic.create_model(f"Level{depth}", odd=(inner, ...))


@pytest.mark.parametrize(
    "kind",
    [dict[str, int], Any, list, tuple[int, str], pathlib.Path, Callable, nested(10)],
    ids=str,
)
def test_a_type_that_no_strict_schema_holds_is_named(kind):
    model = pydantic.create_model("Model", fine=(int, ...), odd=(kind, ...))
    with pytest.raises(ValueError, match="the field 'odd"):
        _ = msa.parse_fields(model).response_format


@pytest.mark.parametrize(
    "parser", [str.upper, msa.parse_json_field("a"), msa.parse_choice(range(1001))]
)
def test_a_parser_that_no_strict_schema_holds_is_named(parser):
    with pytest.raises(ValueError, match="the field 'odd'"):
        _ = msa.parse_fields({"fine": int, "odd": parser}).response_format
