"""What all parsers promise: reference cases, pickling, the mock, and clear errors."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import msapandas as msa

CASES = json.loads(
    (Path(__file__).parents[1] / "data" / "parser_cases.json").read_text(
        encoding="utf-8"
    )
)
PARSERS = [
    msa.parse_choice(["Benign", "VUS"]),
    msa.parse_number(),
    msa.parse_json_field("s"),
]


@pytest.mark.parametrize(
    ("name", "case"), [(name, case) for name in CASES for case in CASES[name]]
)
def test_reference_cases_before_and_after_pickling(name, case):
    parse = getattr(msa, name)(
        **{key: case[key] for key in case.keys() - {"text", "value"}}
    )
    assert parse(case["text"]) == case["value"]
    assert pickle.loads(pickle.dumps(parse))(case["text"]) == case["value"]


def test_identity_changes_nothing():
    assert msa.parse_identity(" <think>a</think>\r\n") == " <think>a</think>\r\n"


@pytest.mark.parametrize("parse", PARSERS, ids=repr)
@pytest.mark.parametrize(
    "text", ["I'm sorry, I cannot help with that request.", "", " \n", None, pd.NA]
)
def test_a_refusal_or_a_blank_gives_nothing(parse, text):
    assert parse(text) is None
    assert parse.cut_off(text) is None


@pytest.mark.parametrize(
    "levels",
    [
        ["A", "B", "C"],
        ["I", "II"],
        ["Yes", "No", "Maybe", "Unclear"],
        ["none", "not relevant", "relevant", "result"],
        ["1/2", "1", "2+"],
        [-1, 0, 0.5, 10],
        [True, False],
        np.arange(3),
        pd.Series(["x", "y"], dtype="category"),
    ],
    ids=str,
)
def test_the_mocks_reply_gives_each_level_as_it_was_passed(levels):
    parse = msa.parse_choice(levels)
    assert [parse(f"The result is: {level}.") for level in levels] == list(levels)
    assert parse("I'm sorry, I cannot help with that request.") is None


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: msa.parse_choice("yes"), TypeError, r"levels must be a list.*'yes'"),
        (lambda: msa.parse_choice([]), ValueError, "levels is empty.*give the labels"),
        (lambda: msa.parse_choice(["a", None]), ValueError, "levels holds None"),
        (lambda: msa.parse_choice(["a", np.nan]), ValueError, "levels holds nan"),
        (
            lambda: msa.parse_choice(["a", " "]),
            ValueError,
            "levels holds ' ', which is blank",
        ),
        (
            lambda: msa.parse_choice(["Yes", "yes"]),
            ValueError,
            "levels holds 'yes'.*remove or rename",
        ),
        (
            lambda: msa.parse_choice(["a"], aliases=["b"]),
            TypeError,
            r"aliases must be a mapping.*\['b'\]",
        ),
        (
            lambda: msa.parse_choice(["a"], aliases={"x": "y"}),
            ValueError,
            "aliases has 'x': 'y'.*from",
        ),
        (
            lambda: msa.parse_choice(["a"], aliases={"a": [None]}),
            TypeError,
            "aliases gives None",
        ),
        (
            lambda: msa.parse_choice(["a", "b"], aliases={"a": "x", "b": "x"}),
            ValueError,
            "aliases holds 'x'",
        ),
        (
            lambda: msa.parse_number(decimal=";"),
            ValueError,
            r"decimal must be '\.'.*';'",
        ),
        (lambda: msa.parse_json_field(3), TypeError, "field must be a key.*3"),
        (lambda: msa.parse_json_field(""), ValueError, "field is ''"),
    ],
)
def test_bad_arguments_say_what_would_work(make, error, message):
    with pytest.raises(error, match=message):
        make()
