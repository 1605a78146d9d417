import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from tests.studies import KEY

PAIRS = pd.DataFrame(
    {
        "item_id": ["p", "q"],
        "text": ["Why?", "How {ask}?"],
        "one": ["p1", "q1"],
        "two": ["p2", "q2"],
        "three": ["p3", "q3"],
    }
)
PERSONAS = {"none": "", "expert": "You are strict."}
ASKS = {"bare": "Say A or B.", "reasons": "Give reasons."}
ROTATE = {"A": "one", "B": "two"}


def design(prompts="{text}", models="m", items=PAIRS, **options):
    return items.msa.design(prompts, models, **{"reps": 1, "order": "fixed"} | options)


def judging(**options):
    factors = {
        "system": "{persona}",
        "vary": {"persona": PERSONAS, "ask": ASKS},
        "settings": {"temperature": [0, 0.8], "seed": [1]},
        "rotate": ROTATE,
    }
    prompts = {"judge": "{text} A: {one} B: {two} {ask}"}
    return design(prompts, {"small": "m-1b", "large": "m-9b"}, **factors | options)


def as_set(calls):
    names = sorted(set(calls) - {"position"})
    return set(calls[names].itertuples(index=False, name=None))


def test_every_row_says_what_its_levels_mean():
    calls = judging(order="random", reps=2, blocks=2)
    assert len(calls) == 2 * 8 * 4 * 2 * 2 and not calls.duplicated(KEY).any()
    for row in calls.itertuples():
        item = PAIRS.set_index("item_id").loc[row.item_id]
        first, second = (item.two, item.one) if row.rotation else (item.one, item.two)
        assert row.prompt == f"{item.text} A: {first} B: {second} {ASKS[row.ask]}"
        assert row.system == PERSONAS[row.persona]
        assert (row.one, row.two) == (item.one, item.two)

        levels = f"ask={row.ask},persona={row.persona},rotation={row.rotation}"
        assert (row.prompt_id, row.base_prompt) == (f"judge[{levels}]", "judge")
        temperature = f"{row.temperature:g}"
        assert row.model_id == f"{row.base_model}[seed=1,temperature={temperature}]"
        assert row.model == {"small": "m-1b", "large": "m-9b"}[row.base_model]
        assert row.msa_settings == '{"seed":1,"temperature":' + temperature + "}"


def test_columns_and_fixed_order():
    calls = judging()
    assert " ".join(calls.columns[8:]) == (
        "system base_prompt base_model persona ask rotation temperature seed "
        "one two three msa_settings msa_rotation"
    )
    names = ["item_id", "persona", "ask", "rotation", "base_model", "temperature"]
    expected = product("pq", PERSONAS, ASKS, [0, 1], ["small", "large"], [0, 0.8])
    assert list(calls[names].itertuples(index=False)) == list(expected)
    assert calls.rotation.dtype == calls.seed.dtype == "int64"


def test_no_factors_is_the_plain_design():
    empty = design(vary={}, settings={}, rotate={})
    pd.testing.assert_frame_equal(empty, design())


def test_calls_depend_on_neither_other_levels_nor_the_order_of_the_factors():
    long = "Think it through. " * 9
    few = judging(vary={"persona": ["", long], "ask": ASKS})
    more = judging(
        vary={"ask": {"new": "?"} | ASKS, "persona": [long + "Now.", long, "Hi", ""]},
        settings={"seed": [2, 1.0], "temperature": np.float32([0.8, 0.5, 0])},
    )
    assert as_set(few) < as_set(more)


def test_listed_wordings_are_their_own_ids_unless_long():
    wordings = ["Be brief.", "", "One.\nTwo.", "Think it through. " * 9, 3]
    calls = design("{text} {ask}", items=PAIRS.head(1), vary={"ask": wordings})
    assert calls.ask.tolist() == [
        "Be brief.",
        "(empty)",
        "One. Two....bd3f04d7",
        "Think it through. Think ...4a949137",
        "3",
    ]
    assert calls.prompt.tolist() == [f"Why? {wording}" for wording in wordings]


def test_wordings_may_show_item_columns_which_rotate_too():
    vary = {"layout": {"lines": "{one}\n{two}", "json": '{"A": "{one}", "B": "{two}"}'}}
    calls = design("{layout}", items=PAIRS.head(1), vary=vary, rotate=ROTATE)
    assert calls.prompt.tolist() == [
        "p1\np2",
        "p2\np1",
        '{"A": "p1", "B": "p2"}',
        '{"A": "p2", "B": "p1"}',
    ]


@pytest.mark.parametrize(
    ("levels", "cells", "ids"),
    [
        (range(2), [0, 1], ["0", "1"]),
        ([0.0, 0.8], [0, 0.8], ["0", "0.8"]),
        (["low", "high"], ["low", "high"], ["low", "high"]),
        ([True, False], [True, False], ["True", "False"]),
        ([None, 0.8], ["unset", "0.8"], ["unset", "0.8"]),
        ([True, 1], ["True", "1"], ["True", "1"]),
        ([2**70], [str(2**70)], [str(2**70)]),
        ([["."], {"a": 1}], ['["."]', '{"a":1}'], ['["."]', '{"a":1}']),
        ({"cold": 0, 2: None}, ["cold", "2"], ["cold", "2"]),
    ],
)
def test_a_settings_column_holds_its_level(levels, cells, ids, tmp_path):
    design(items=PAIRS.head(1), settings={"x": levels}).to_parquet(tmp_path / "d")
    calls = pd.read_parquet(tmp_path / "d")
    assert calls.x.tolist() == cells
    assert calls.model_id.tolist() == [f"m[x={level_id}]" for level_id in ids]
    values = levels.values() if isinstance(levels, dict) else levels
    assert list(map(json.loads, calls.msa_settings)) == [{"x": v} for v in values]
    assert set(calls.prompt_id) == set(calls.base_prompt) == {"P1"}


def test_a_schemas_properties_keep_their_order():
    schema = {"properties": {"reasons": {}, "answer": {}}}
    calls = design(settings={"response_format": {"schema": schema, "free": None}})
    sent = json.loads(calls.msa_settings[0])["response_format"]
    assert list(sent["properties"]) == ["reasons", "answer"]


def test_each_option_takes_each_position_and_is_traced_back():
    rotate = {1: "one", 2.0: "two", "C": "three"}
    calls = design("{one} {two} {three}", items=PAIRS.head(1), rotate=rotate)
    assert calls.prompt.tolist() == ["p1 p2 p3", "p2 p3 p1", "p3 p1 p2"]
    assert calls.msa_rotation.tolist() == [
        '{"1":"1","2":"2","C":"C"}',
        '{"1":"2","2":"C","C":"1"}',
        '{"1":"C","2":"1","C":"2"}',
    ]


def test_rotation_reaches_every_message():
    turns = [
        {"role": "assistant", "content": "B: {two}"},
        {"role": "user", "content": "Which?"},
    ]
    row = design({"p": turns}, system="A: {one}", rotate=ROTATE).iloc[1]
    assert row.system == "A: p2"
    assert json.loads(row.msa_turns)[0]["content"] == "B: p1"


def test_labels_stay_for_a_prompt_that_shows_no_option():
    calls = design({"pair": "{one} {two}", "other": "{text}"}, rotate=ROTATE)
    other = calls[calls.base_prompt == "other"]
    assert set(other.msa_rotation) == {'{"A":"A","B":"B"}'}


def test_long_carried_text_is_not_copied_for_each_row():
    items = PAIRS.assign(one=["x" * 1_000_000, None]).astype({"one": "string[pyarrow]"})
    calls = design(items=items, settings={"seed": range(40)})
    assert len(set(map(id, calls.one.tolist()))) == 2
    assert calls.one.dtype == "string" and calls.one.isna().sum() == 40
    assert calls.two.dtype == items.two.dtype


def test_many_items_each_get_their_own_text():
    items = pd.DataFrame({"text": np.arange(30_000)})
    calls = design("{text}{end}", items=items, vary={"end": ["!", "?"]}, order="random")
    assert calls.prompt.tolist() == (calls.item_id + calls.end).tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vary": ["a"]}, r"vary=\['a'\].*mapping"),
        ({"vary": {"tone": ["a", "b"]}}, r"'tone' is unused.*\{tone\}"),
        ({"vary": {"tone": "Be brief."}}, r"vary\['tone'\]='Be brief.'.*list"),
        ({"vary": {"tone": []}}, "one or more levels"),
        ({"vary": {"tone": {"a", "b"}}}, "give a list"),
        ({"vary": {"tone": ["a", None]}}, "level None.*'' for none"),
        ({"vary": {"tone": {"": "a"}}}, "empty id"),
        ({"vary": {"tone": {1: "a", "1": "b"}}}, "'1' more than once"),
        ({"vary": {"one": ["a"]}}, "'one' is named like an item column.*Rename"),
        ({"vary": {"value": ["a"]}}, "'value' is named like a design or result"),
        ({"vary": {"rotation": ["a"]}}, "'rotation' is named like a design"),
        ({"vary": {"x": ["a"]}, "settings": {"x": [1]}}, "both have the factor 'x'"),
        ({"vary": {"x": ["{txet}"]}}, r"vary\['x'\].*Did you mean 'text'"),
        ({"vary": {"x": ["{y}"], "y": ["a"]}}, r"\{y\}, which is a factor"),
        ({"prompts": "{text} {tnoe}", "vary": {"tone": ["a"]}}, "Did you mean 'tone'"),
        ({"prompts": "{x}", "vary": {"x": ["{text}", "Hi"]}}, "no placeholder"),
        (
            {
                "prompts": "{text}{a}{b}",
                "vary": {"a": ["1", "1,b=2"], "b": ["3", "2,b=3"]},
            },
            r"share the id 'P1\[a=1,b=2,b=3\]'",
        ),
        ({"settings": {"model": ["a"]}}, "'model' can't be a setting.*models="),
        ({"settings": {"messages": [[]]}}, "'messages' can't.*prompts="),
        ({"settings": {"system": ["a"]}}, "'system' can't.*vary="),
        ({"settings": {"stream": [True]}}, "'stream' can't"),
        ({"settings": {"n": [2]}}, "'n' can't.*reps="),
        ({"settings": {"api_key": ["secret"]}}, "^(?!.*secret).*'api_key' can't"),
        ({"settings": {"two": [1]}}, "'two' is named like an item column"),
        ({"settings": {"temperature": 0.8}}, r"\['temperature'\]=0.8.*list"),
        ({"settings": {"temperature": [0, 0.0]}}, "'0' more than once"),
        ({"settings": {"temperature": [np.nan]}}, "nan, which is not JSON"),
        ({"settings": {"stop": [[{"."}]]}}, "not JSON"),
        ({"settings": {"response_format": {"type": "text"}}}, "Put it in a list"),
        ({"rotate": ["one", "two"]}, "two or more labels"),
        ({"rotate": {"A": "one"}}, "two or more labels"),
        ({"rotate": {"A": "one", "B": "tow"}}, "Did you mean 'two'"),
        ({"rotate": {"A": "one", "B": "one"}}, "'one' more than once"),
        ({"rotate": {1: "one", "1": "two"}}, "'1' more than once"),
        ({"prompts": "{one}", "rotate": ROTATE}, "no prompt shows the column 'two'"),
        (
            {"settings": {f"s{n}": [0, 1] for n in range(40)}},
            "2,199,023,255,552 rows.*2 levels of s0.*screen=True",
        ),
    ],
)
def test_bad_factors_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        design(**arguments)
