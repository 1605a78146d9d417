"""Properties that hold for generated replies, and time that stays linear on huge or hostile ones."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import msapandas as msa
from tests.parsers.tables import LETTERS, SENTIMENT, STARS, VARIANTS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
PIECES = [
    *"{}[]()\"'\\*_$#`<>:=,.?-/^ \n−²½İß\ud800",
    *[
        "<think>",
        "</think>",
        r"\boxed{",
        r"\frac{",
        '{"s":',
        '"answer"',
        "final answer",
        " is ",
        "not ",
        " or ",
    ],
    *[
        "so ",
        "wait",
        "A",
        "(b)",
        "positive",
        "likely ",
        "benign",
        "0",
        "4",
        "1,000",
        "e9",
        " million",
        "正",
    ],
]
noise = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(
    max_size=40
)
dress = st.sampled_from(
    ["{}", "**{}**", "`{}`", '"{}"', r"$\text{{{}}}$", r"\boxed{{{}}}"]
)
frames = st.sampled_from(
    [
        "{}",
        "{}.",
        "Answer: {}",
        "The answer is {}.",
        "It took a while.\n\nVerdict: {}\n",
    ]
)
level_sets = st.sampled_from([SENTIMENT, VARIANTS, LETTERS, STARS])
documents = st.recursive(
    st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('a{}"\\`\né'),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("s{}"), inner, max_size=3)
    ),
    max_leaves=6,
)


@seeded
@given(level_sets, noise)
def test_any_text_gives_a_value_of_the_right_kind_or_none(levels, text):
    choice, number, field = (
        msa.parse_choice(levels),
        msa.parse_number(),
        msa.parse_json_field("s"),
    )
    assert choice(text) in [*levels, None]
    assert isinstance(number(text), int | float | None)
    for parse in (choice, number, field):
        assert parse.cut_off(text) in (parse(text), None)


@seeded
@given(level_sets, st.data(), frames, dress, noise)
def test_a_label_is_read_in_any_dress_after_any_reasoning(
    levels, data, frame, style, reasoning
):
    level = data.draw(st.sampled_from(levels))
    reply = frame.format(style.format(str(level).upper()))
    assert msa.parse_choice(levels)(reply) == level
    assert msa.parse_choice(levels)(f"<think>{reasoning}</think>{reply}") == level


@seeded
@given(
    level_sets,
    st.data(),
    frames,
    st.sampled_from(["not {0}", "{0} or {1}", "either {0} or {1}"]),
)
def test_a_negated_label_or_a_pair_is_no_answer(levels, data, frame, phrase):
    reply = frame.format(phrase.format(*data.draw(st.permutations(levels))))
    assert msa.parse_choice(levels)(reply) is None


@seeded
@given(
    st.integers(-(10**12), 10**12),
    st.sampled_from([".2f", ",.2f", ".14e"]),
    frames,
    dress,
    st.booleans(),
)
def test_a_written_number_comes_back(cents, notation, frame, style, european):
    written = format(cents / 100, notation)
    if european:
        written = written.translate(str.maketrans(".,-", ",.−"))
    parse = msa.parse_number(decimal="," if european else ".")
    assert parse(frame.format(style.format(written))) == cents / 100


@seeded
@given(
    documents,
    st.sampled_from(["%s", "```json\n%s\n```", "With {this} in mind: %s Done."]),
    st.data(),
)
def test_json_comes_back_whole_or_not_at_all(value, frame, data):
    text, parse = json.dumps({"a": {"s": value}}), msa.parse_json_field("a.s")
    assert parse(frame % text) == value
    assert parse(text[: data.draw(st.integers(0, len(text) - 1))]) is None


READERS = [msa.parse_choice(LETTERS), msa.parse_number(), msa.parse_json_field("s")]
RUNS = [
    "{",
    "}",
    '{"s":',
    '{"s":1}',
    '{"s":[',
    "[",
    "(",
    '"',
    "\\",
    "*",
    "_",
    " ",
    "\n",
    "1",
    "1,",
    "1 ",
    "(A) ",
]
RUNS += [
    "<think>",
    "</think>",
    r"\boxed{",
    r"\text{",
    "not ",
    "answer is ",
    "a-",
    "\u0301",
    "²",
    "~~",
    "i am ",
]


def seconds(text):
    start = time.process_time()
    for parse in READERS:
        parse(text)
    return time.process_time() - start


@pytest.mark.parametrize("run", RUNS)
def test_time_grows_linearly_on_long_runs(run):
    # Eight times the text would take 64 times as long in quadratic time.
    small, large = (
        seconds("B 1 " + run * (size // len(run)) + " B") for size in (12_000, 96_000)
    )
    assert large < 24 * small + 0.2


def test_the_verdict_after_five_megabytes_is_found():
    working = "Option (A) gives 12, which is not what we need here at all.\n" * 85_000
    start = time.process_time()
    assert msa.parse_choice(LETTERS)(working + "Final answer: C") == "C"
    assert msa.parse_number()(working + "Final answer: 7") == 7
    assert msa.parse_json_field("s")(working + '{"s": 1}') == 1
    assert time.process_time() - start < 60
