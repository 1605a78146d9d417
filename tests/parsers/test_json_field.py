"""Reading one field of a JSON reply."""

import pytest

import msapandas as msa

REPLIES = {
    '[{"s": 1}]': 1,
    '\ufeff{"s": 1}': 1,
    '```JSON\r\n{\r\n"s": 2\r\n}\r\n```': 2,
    '{{"s": 4}}': 4,
    '{"s": ""}': "",
    '{"why": "two\nLines", "s": 1} as asked': 1,
    '{"s": "<think>x</think>"}': "<think>x</think>",
    '{"s": 1}</think>{"s": 2}': 2,
    'Format: {"s": <int>}\nAnswer: {"s": 3}': 3,
    'Draft: {"s": 1}\nFinal: {"s": 2}': 2,
    '{"s": 1} and again {"s": 1}': 1,
    '{"s": 1}\n{"s": 2}': None,
    '{"s": 1}\n{"s": true}': None,
    '{"s": 1, "s": 2}': None,
    '{"x": {"s": 1}}': None,
    '{"x": {"s": 1}, "s": ': None,
    '<think>{"s": 1}': None,
    '{"S": 1}': None,
    "{'s': 1}": None,
    '{"s": 1,}': None,
    '{"s": NaN}': None,
    '{"s": 1e999}': None,
}


@pytest.mark.parametrize(("text", "value"), REPLIES.items())
def test_reads_only_an_undisputed_field_of_valid_json(text, value):
    assert msa.parse_json_field("s")(text) == value


@pytest.mark.parametrize(
    ("field", "value"), {"a.0.b": 1, "a.1": None, "a.b": None, "c.d": 2}.items()
)
def test_dots_reach_into_objects_and_lists(field, value):
    assert msa.parse_json_field(field)('{"a": [{"b": 1}], "c.d": 2}') == value
