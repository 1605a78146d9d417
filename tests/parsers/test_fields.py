"""Several fields from one reply, by a mapping of parsers or by a Pydantic model."""

import datetime
import decimal
import enum
import pickle
from typing import Literal

import pandas as pd
import pydantic
import pytest

import msapandas as msa

RUBRIC = msa.parse_fields(
    {"total": msa.parse_number(), "coherence": msa.parse_choice(range(1, 6))}
)


class Kind(enum.Enum):
    FOOD = "food"
    FUEL = "fuel"


class Line(pydantic.BaseModel):
    price: float
    name: str


class Receipt(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid")

    total: decimal.Decimal = pydantic.Field(ge=0)
    shop: str = pydantic.Field(alias="Shop name")
    day: datetime.date
    kind: Kind
    lines: list[Line]
    stars: Literal[1, 2, 3] = 3

    @pydantic.field_validator("shop")
    @classmethod
    def in_capitals(cls, shop):
        return shop.upper()


RECEIPT = (
    '{"total": 13.10, "Shop name": "Corner", "day": "2024-01-15", "kind": "food", '
    '"lines": [{"price": 2.5, "name": "tea"}], "stars": 2, "note": "unasked"}'
)
READ = {
    "day": "2024-01-15",
    "kind": "food",
    "lines": [{"name": "tea", "price": 2.5}],
    "shop": "CORNER",
    "stars": 2,
    "total": 13.1,
}


@pytest.mark.parametrize(
    ("text", "coherence", "total"),
    [
        ('{"total": 12.5, "coherence": 4}', 4, 12.5),
        ('Sure:\n```json\n{"total": "$1,200", "coherence": "4/5"}\n```', 4, 1200),
        ('<think>{"total": 1}</think>{"total": 2.0, "coherence": 4.0}', 4, 2),
        ('{"total": 3, "coherence": {"why": "2 slips", "score": 4}}', 4, 3),
        ('{"total": 3, "coherence": 9}', None, 3),
        ('{"total": true, "coherence": 1}', 1, None),
        ('{"total": [1, 2], "coherence": 1}', 1, None),
        ('{"coherence": 2}', 2, None),
        ('{"total": null, "coherence": null}', None, None),
        ('{"total": 1, "coherence": 2}\n{"total": 5, "coherence": 2}', 2, None),
    ],
)
def test_each_field_stands_or_falls_alone(text, coherence, total):
    assert list(RUBRIC(text).items()) == [("coherence", coherence), ("total", total)]


@pytest.mark.parametrize(
    "text", ["No.", '{"other": 1}', '{"total": "lots"}', '{"total": 1', "", None]
)
def test_a_reply_with_no_readable_field_has_no_value(text):
    assert RUBRIC(text) is None
    assert RUBRIC.cut_off(text) is None


def test_a_reply_that_stopped_early_counts_if_it_had_finished_its_json():
    assert RUBRIC.cut_off('{"total": 1} because')["total"] == 1
    assert RUBRIC.cut_off('{"total": 1} Wait, the') is None


def test_a_json_number_is_not_read_by_the_proses_decimal_mark():
    parse = msa.parse_fields(dict.fromkeys("ab", msa.parse_number(decimal=",")))
    assert parse('{"a": 1.234, "b": "1.234"}') == {"a": 1.234, "b": 1234}


def test_plain_functions_types_and_nested_fields():
    inner = msa.parse_fields({"z": int, "paid": bool})
    parse = msa.parse_fields(
        {"id": msa.parse_identity, "name": str.title, "n": float, "inner": inner}
    )
    text = '{"id": "007", "name": "é b", "n": "x", "inner": {"z": 4.0, "paid": false}}'
    assert parse(text) == {
        "id": "007",
        "inner": {"paid": False, "z": 4},
        "n": None,
        "name": "É B",
    }
    assert inner.repeatable and not parse.repeatable


def test_a_model_validates_and_its_values_are_plain_json():
    value = msa.parse_fields(Receipt)(RECEIPT)
    assert repr(value) == repr(READ)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("13.10", "-1", "total"),
        ("2024-01-15", "soon", "day"),
        ('"Corner"', "null", "shop"),
        ('"kind": "food", ', "", "kind"),
        ('"stars": 2, ', "", "stars"),  # Its default is not the model's answer.
    ],
)
def test_a_field_that_a_model_refuses_is_null_and_the_others_stand(old, new, lost):
    assert msa.parse_fields(Receipt)(RECEIPT.replace(old, new)) == READ | {lost: None}


class Stay(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True)

    first: datetime.date
    last: datetime.date

    @pydantic.model_validator(mode="after")
    def in_order(self):
        assert self.first <= self.last
        return self


def test_a_check_of_the_whole_model_costs_every_field_only_if_it_fails():
    parse = msa.parse_fields(Stay)
    assert parse('{"first": "2024-01-02", "last": "2024-01-01"}') is None
    assert parse('{"first": "soon", "last": "2024-01-01"}') == {
        "first": None,
        "last": "2024-01-01",
    }


def test_a_run_stores_sorted_json():
    design = pd.DataFrame({"text": ["a"]}).msa.design("{text}", "m", reps=1)
    reply = '{"total": 2.50, "coherence": "?"}'
    runs = design.msa.run(lambda *call: reply, RUBRIC, verbose=False)
    assert runs["value"].tolist() == ['{"coherence":null,"total":2.5}']


def test_both_kinds_pickle():
    assert pickle.loads(pickle.dumps(RUBRIC))('{"total": 1}')["total"] == 1
    assert pickle.loads(pickle.dumps(msa.parse_fields(Receipt)))(RECEIPT) == READ


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (["a"], r"fields must be a mapping.*\['a'\]"),
        (Line(price=1, name=""), "fields must be a mapping"),
        ({}, "is empty"),
        ({1: str}, "the name 1"),
        ({"a": "number"}, r"fields\['a'\] won't work"),
        ({"a": msa.parse_number}, r"fields\['a'\]=parse_number has not been called"),
        (pydantic.RootModel[list[int]], "RootModel"),
    ],
)
def test_bad_fields_say_what_would_work(fields, message):
    with pytest.raises((TypeError, ValueError), match=message):
        msa.parse_fields(fields)


def test_a_model_does_not_take_true_for_a_number():
    class Order(pydantic.BaseModel):
        count: int
        paid: bool

    read = msa.parse_fields(Order)('{"count": true, "paid": true}')
    assert read == {"count": None, "paid": True}
