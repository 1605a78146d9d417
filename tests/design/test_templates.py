import json
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

COLUMNS = {"text": "hi", "Total (RM)": 9, "shop_name": "s", "label": "l", "score_1": 1}


def prompt_for(template, columns=COLUMNS):
    items = pd.DataFrame({name: [value] for name, value in columns.items()})
    return items.msa.design(template, "m", reps=1).prompt[0]


def written(column):
    items = pd.DataFrame({"cell": column})
    return items.msa.design("{cell}", "m", reps=1, order="fixed").prompt.tolist()


def test_placeholders_are_filled_in_one_pass():
    assert prompt_for("{a} {b} {a}", {"a": "{b}", "b": r"\1 {a}"}) == r"{b} \1 {a} {b}"
    assert prompt_for("{a}", {"a": "{{a}}"}) == "{{a}}"


def test_any_column_name_is_a_placeholder():
    columns = {"review text": "x", "größe": 1, "Total (RM)": 2, 7: "y"}
    assert prompt_for("{review text} {größe} {Total (RM)} {7}", columns) == "x 1 2 y"


@pytest.mark.parametrize(
    "braces",
    [
        '{"label": "x"}',
        '{"label": "..."}',
        '{"score": 1}',
        '{"a": {"b": 1}}',
        '{"a": {"b": {}}}',
        "{{1, 2}, {3, 4}}",
        "{}",
        "{yes, no}",
        "{yes/no}",
        "{1}",
        "{ {",
        "}}",
        "{label: x}",
    ],
)
def test_other_braces_need_no_escaping(braces):
    assert prompt_for(braces + " {text}") == braces + " hi"


@pytest.mark.parametrize(
    "template",
    [
        'Reply as {{"label": "x"}}: {text}',
        '{{"a": {{"b": [{{}}, {{"c": 1}}]}}}} {text}',
        '{{"text": "{text}"}}',
        '{{"a": {text}}}',
        '{{\n  "label": "x"\n}}\n{text}',
        "{{{text}}}",
        "{{{{text}}}} {text}",
        r"\boxed{{answer}} {text}",
        "{{score}} {text}",
        '{text} Go on: {{"label":',
    ],
)
def test_doubled_braces_mean_what_they_do_to_str_format(template):
    assert prompt_for(template) == template.format(text="hi")


JSON_VALUES = st.recursive(
    st.integers() | st.sampled_from(["label", "text"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
)


@given(JSON_VALUES)
def test_json_arrives_whole_whether_or_not_its_braces_are_doubled(value):
    text = json.dumps({"label": value})
    doubled = text.replace("{", "{{").replace("}", "}}")
    assert prompt_for(text + "{text}") == prompt_for(doubled + "{text}") == text + "hi"


def test_a_placeholder_may_end_nested_json():
    assert prompt_for('{"a": {"b": {text}}}') == '{"a": {"b": hi}}'


@pytest.mark.parametrize(
    ("braces", "column"),
    [
        ("{txet}", "text"),
        ("{ text }", "text"),
        ("{TEXT}", "text"),
        ("{shop-nmae}", "shop_name"),
        ("{Total(RM)}", "Total (RM)"),
        ("{total rm}", "Total (RM)"),
        ("{Totl (RM)}", "Total (RM)"),
        ("{Total (RM):.2f}", "Total (RM)"),
        ("{text[:9]}", "text"),
        ("{{text}}", "text"),
        ("{{ text }}", "text"),
        ("{{Text}}", "text"),
        ("{{item.text}}", "text"),
        ("{{Total(RM)}}", "Total (RM)"),
        ('{"a": "{{text}}"}', "text"),
    ],
)
def test_a_near_miss_or_a_doubled_name_raises(braces, column):
    with pytest.raises(ValueError) as caught:
        prompt_for("{label} " + braces)
    assert f"Did you mean {column!r}" in str(caught.value)


@pytest.mark.parametrize(
    ("column", "texts"),
    [
        ([3.0, -4.0], ["3", "-4"]),
        (pd.array([3, 4], "Float64"), ["3", "4"]),
        (pd.Categorical([3.0, 4.0]), ["3", "4"]),
        ([3.0, "n/a"], ["3", "n/a"]),
        ([3.0, 4.5], ["3.0", "4.5"]),
        ([1e300], ["1e+300"]),
        ([np.inf], ["inf"]),
        (np.float32([0.1]), ["0.1"]),
        ([2**60 + 1], [str(2**60 + 1)]),
        (["3.0"], ["3.0"]),
        ([True], ["True"]),
        ([b"caf\xc3\xa9"], ["café"]),
        (pd.to_datetime(["2018-12-25"]), ["2018-12-25"]),
        (pd.to_datetime(["2018-12-25"], utc=True), ["2018-12-25"]),
        ([datetime(2018, 12, 25), "soon"], ["2018-12-25", "soon"]),
        (
            [datetime(2018, 12, 25), datetime(2018, 12, 25, 9, 30)],
            ["2018-12-25 00:00:00", "2018-12-25 09:30:00"],
        ),
        ([["é", None, True], (1, 2)], ['["é", null, true]', "[1, 2]"]),
        ([{"b", "a"}], ['["a", "b"]']),
        ([{1: np.float32([0.1, np.nan])}], ['{"1": [0.1, null]}']),
    ],
)
def test_cells_are_written_as_a_person_would(column, texts):
    assert written(column) == texts


@pytest.mark.parametrize("options", [{}, {"dtype_backend": "pyarrow"}])
def test_nested_cells_are_the_same_whole_json_after_parquet(tmp_path, options):
    cell = {
        "text": [f"gas {n}" for n in range(2000)],
        "spans": [[1, 2], [3]],
        "days": [date(2018, 12, 25)],
        "times": [datetime(2018, 12, 25), datetime(2018, 12, 25, 9)],
        "parts": [{"ok": True, "share": 0.5}],
    }
    pd.DataFrame({"cell": [cell]}).to_parquet(tmp_path / "items.parquet")
    [text] = written(pd.read_parquet(tmp_path / "items.parquet", **options).cell)
    assert json.loads(text) == json.loads(written([cell])[0])
    assert json.loads(text) == cell | {
        "days": ["2018-12-25"],
        "times": ["2018-12-25", "2018-12-25 09:00:00"],
    }


def test_bytes_that_are_not_text_name_their_column():
    with pytest.raises(ValueError, match=r"\{cell\}.*not UTF-8"):
        written([b"\x89PNG"])
