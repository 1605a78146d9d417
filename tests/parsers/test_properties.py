"""Properties of generated replies, and time that stays linear on huge ones."""

import json
import time
import timeit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import msapandas as msa
from tests.parsers.tables import LETTERS, SENTIMENT, STARS, VARIANTS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
PIECES = [
    *"{}[]()\"'\\*_$#`<>:=,.?-/^ \n−²½İß正⟦\ud800",
    *["<think>", "</think>", r"\boxed{", r"\frac{", '{"s":', '"answer"', "[[", "]]"],
    *["final answer", "Score:", "Question:", " is ", "not ", " or ", "so ", "wait"],
    *["A", "(b)", "positive", "likely ", "benign", " worse"],
    *["0", "4", "1,000", "e9", " million"],
]
noise = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
noise |= st.text(max_size=40)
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
    *'{}[("\\*_ \n1²\u0301',
    *['{"s":', '{"s":1}', '{"s":[', "1,", "1 ", "(A) ", "[[", "~~", "a-", "# "],
    *["<think>", "</think>", r"\boxed{", r"\text{", "not ", "answer is ", "i am "],
]


def seconds(text):
    # timeit holds off the garbage collector, whose pauses can outlast the parsing.
    timer = timeit.Timer(lambda: [p(text) for p in READERS], timer=time.process_time)
    return timer.timeit(1)


@pytest.mark.parametrize("run", RUNS)
def test_time_grows_linearly_on_long_runs(run):
    # Eight times the text would take 64 times as long in quadratic time.
    small, large = (
        seconds("B 1 " + run * (size // len(run)) + " B") for size in (4_000, 32_000)
    )
    assert large < 24 * small + 0.2


def test_a_runaway_reply_needs_a_verdict_at_one_end():
    working = "Option (A) gives 12, which is not what we need here at all.\n" * 85_000
    assert msa.parse_choice(LETTERS)(working + "Final answer: C") == "C"
    assert msa.parse_number()("Score: 7\n" + working) == 7
    assert msa.parse_json_field("s")(working + '{"s": 1}') == 1
    for ends in ("It is 1. " * 1500, "It is 1. " + "la " * 50_000):
        assert msa.parse_number()(f"{ends}It is 2. {ends}") is None


def test_thousands_of_labels_are_told_apart():
    labels = [f"topic {i} of many" for i in range(8_000)]
    parse = msa.parse_choice(labels)
    assert parse("I would label it as Topic 7999 of many.") == labels[-1]
    assert parse("topic 79 of many; topic 7 of many") is None
