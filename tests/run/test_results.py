"""What a run puts in the frame."""

import datetime
import hashlib
import itertools
import json
import re
import time

import numpy as np
import pandas as pd
import pytest

import msapandas as msa
from tests.studies import RESULTS, Counting, backends_meta, design, key_of, raising, run


def one(returned, parser=msa.parse_identity):
    return run(design(1), lambda *_: returned, parser).iloc[0]


def test_results_are_filled_in_place_by_position():
    calls = (
        design(6, order="random")
        .sample(frac=1, random_state=1)
        .set_axis([7, 7, 7, 1, 1, 0])
    )
    before = calls.copy()
    assert run(calls, Counting()) is calls
    pd.testing.assert_frame_equal(calls[list(before)], before)
    assert list(calls)[-7:] == RESULTS and not calls.attrs
    assert calls.response.tolist() == [key_of(row) for _, row in calls.iterrows()]
    assert list(calls.select_dtypes("number")) == [
        "block",
        "position",
        "rep",
        "latency_s",
    ]


def test_a_slice_is_run_without_touching_its_parent():
    parent = run(design(2, blocks=2), Counting(), block=1)
    before = parent.copy()
    assert run(parent.tail(2), Counting()).response.notna().all()
    pd.testing.assert_frame_equal(parent, before)


@pytest.mark.parametrize("file", ["design.parquet", "design.csv"])
def test_a_design_still_runs_after_saving_merging_and_retyping(tmp_path, file):
    calls, path = design(3), tmp_path / file
    calls.to_csv(path, index=False) if file.endswith("csv") else calls.to_parquet(path)
    calls = (
        pd.read_csv(path, dtype={"item_id": str})
        if file.endswith("csv")
        else pd.read_parquet(path)
    )
    calls = pd.concat([calls.tail(1), calls.head(2)]).merge(
        pd.DataFrame({"model": ["m"], "size": [3]})
    )
    calls = calls.astype({"rep": float, "model_id": "category", "prompt": "category"})
    answers = run(
        calls,
        lambda prompt, model, row: f"{key_of(row)} {row['size']} {prompt} {model}",
    ).response
    assert answers[0] == "1/002/P1/m/1 3 Rate: item 2 m"


def test_timestamp_hash_and_latency():
    start = pd.Timestamp.now("UTC").floor("ms")
    row = run(design(["é"]), lambda *_: time.sleep(0.05) or "x").iloc[0]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", row.timestamp)
    assert (
        start
        <= pd.Timestamp(row.timestamp)
        <= pd.Timestamp.now("UTC") - pd.Timedelta("45ms")
    )
    assert row.prompt_hash == hashlib.sha256("Rate: é".encode()).hexdigest()
    assert row.latency_s >= 0.045
    assert pd.isna(row.error) and backends_meta(row.meta) == {}


@pytest.mark.parametrize("nothing", [None, np.nan, pd.NA, [], (), ""])
def test_no_response_is_an_error_that_keeps_meta_and_skips_the_parser(nothing):
    assert pd.notna(one(nothing).error)
    row = one({"text": nothing, "meta": {"tokens": 5}}, raising(SystemExit))
    assert row.error.startswith("EmptyResponse") and pd.isna(row.value)
    assert json.loads(row.meta) == {"tokens": 5}


def test_whitespace_goes_to_the_parser():
    assert one(" \n", len).value == "2"


def test_a_backend_exception_is_an_error_row():
    row = run(design(1), raising(OSError("down \ud835"))).iloc[0]
    assert row.error == "OSError: down \ufffd"
    assert row[["response", "value"]].isna().all()


def test_an_answer_of_the_wrong_type_is_kept():
    assert one(4).response == "4"
    row = one({"content": "paid for"})
    assert row.error.startswith("TypeError") and "paid for" in row.meta


@pytest.mark.parametrize("concurrency", [None, 2])
@pytest.mark.parametrize("leaving", [KeyboardInterrupt, SystemExit])
def test_a_non_exception_leaves_the_run_and_adds_no_row(store, leaving, concurrency):
    calls = design(50)
    backend = Counting(
        lambda row: (
            raising(leaving)() if row["position"] == 3 else time.sleep(0.01) or "x"
        )
    )
    with pytest.raises(leaving):
        run(calls, backend, store=store, concurrency=concurrency)
    assert calls.loc[2, RESULTS].isna().all()
    assert (
        2
        <= calls.response.count()
        == len(msa.read_runs(store))
        == len(backend.calls) - 1
        < 49
    )


@pytest.mark.parametrize(
    ("parsed", "text"),
    [
        (4, "4"),
        (4.0, "4"),
        (0.1 + 0.2, "0.30000000000000004"),
        (np.float64(1e300), "1e+300"),
        (np.int64(2**62), str(2**62)),
        (float("inf"), "inf"),
        (np.True_, "true"),
        (["é", None], '["é",null]'),
        ({"a": np.int8(1)}, '{"a":1}'),
    ],
)
def test_values_are_text(parsed, text):
    assert one("x", lambda _: parsed).value == text


@pytest.mark.parametrize(
    "parser", [lambda _: None, lambda _: np.nan, raising(KeyError("odd"))]
)
def test_a_parser_that_fails_gives_no_value_and_no_error(parser):
    row = one("x", parser)
    assert row.response == "x" and row[["value", "error"]].isna().all()


def test_a_users_parser_is_asked_for_every_row_even_if_the_responses_are_equal():
    counter = itertools.count()
    assert run(
        design(3), lambda *_: "same", lambda _: next(counter)
    ).value.tolist() == ["0", "1", "2"]


def test_a_parsers_exception_goes_into_meta():
    assert backends_meta(one("x", raising(KeyError("odd"))).meta) == {
        "parser_error": "KeyError: 'odd'"
    }


def test_odd_meta_is_still_json():
    class Unprintable:
        __str__ = __repr__ = raising(RuntimeError())

    loop = []
    loop.append(loop)
    odd = {
        "nan": np.nan,
        "array": np.arange(2),
        "day": datetime.date(2020, 1, 2),
        (1, 2): Unprintable(),
        "loop": loop,
    }
    row = one({"text": "x", "meta": {"exact": 0.1 + 0.2, "big": 2**70, **odd}})
    assert json.loads(row.meta, parse_constant=raising(ValueError()))
    assert backends_meta(row.meta) == {
        "exact": 0.1 + 0.2,
        "big": 2**70,
        "nan": None,
        "array": [0, 1],
        "day": "2020-01-02",
        "(1, 2)": "<Unprintable>",
        "loop": ["..."],
    }


def test_an_unpaired_surrogate_is_replaced_and_kept_in_meta(store):
    run(design(["odd \udc00 item"]), lambda *_: "a\ud835b", store=store)
    row = msa.read_runs(store).iloc[0]
    assert row.response == row.value == "a\ufffdb"
    assert backends_meta(row.meta) == {"response_original": "a\ud835b"}


def test_a_cut_off_reply_yields_no_label_that_it_only_mentioned():
    reply = {
        "text": "At first this seems positive, but",
        "meta": {"finish_reason": "length"},
    }
    runs = run(design(1), lambda *_: reply, msa.parse_choice(["negative", "positive"]))
    assert (
        runs.value.isna().all()
        and runs.msa.parse(msa.parse_choice(["negative", "positive"]))
        .value.isna()
        .all()
    )


def test_parse_by_prompt_replaces_the_parser():
    calls = design(1, {"a": "{text}", "b": "{text}."})
    run(
        calls,
        lambda *_: "Xy",
        str.lower,
        parse_by_prompt={"b": str.upper, "unused": len},
    )
    assert calls.value.tolist() == ["xy", "XY"]
    assert calls.msa.parse(len, parse_by_prompt={"a": str.upper}).value.tolist() == [
        "XY",
        "2",
    ]


def test_parse_returns_a_copy_and_reads_each_distinct_response_once():
    answers = ["a", "a", "a\0b", None, ""]
    runs = run(
        design(5),
        lambda _, __, row: answers[row["position"] - 1],
        raising(ValueError()),
    )
    before, seen = runs.copy(), []
    parsed = runs.msa.parse(lambda text: seen.append(text) or len(text))
    assert seen == ["a", "a\0b"]
    assert parsed.value.fillna("-").tolist() == ["1", "1", "3", "-", "-"]
    assert "parser_error" not in "".join(parsed.meta.dropna())
    assert parsed.dtypes.equals(runs.dtypes)
    pd.testing.assert_frame_equal(runs, before)


def test_the_closing_line_counts_everything(capsys):
    replies = [
        {"text": "1", "meta": {"model_snapshot": "old"}},
        {"text": "2", "meta": {"model_snapshot": "new", "finish_reason": "length"}},
        "three",
        None,
    ]
    calls = design(4)
    calls = pd.concat([run(calls.head(1), lambda *_: replies[0]), calls.tail(3)])
    assert capsys.readouterr() == ("", "")
    run(
        calls,
        lambda _, __, row: replies[row["position"] - 1],
        int,
        resume=True,
        verbose=True,
    )
    printed = capsys.readouterr()
    assert "3/3" in printed.err
    (line,) = printed.out.splitlines()
    assert line.startswith(
        "3 made, 1 resumed, 1 error, 1 unparsed, 1 cut off at the token limit."
    )
    assert (
        "retry_errors=True" in line
        and "'m' changed snapshot during the study: new, old" in line
    )
    assert calls.msa.summary().model_changed.all()


@pytest.mark.parametrize(
    ("ending", "is_whole"),
    [
        *((ending, True) for ending in ("stop", "STOP", "end_turn", "eos", None)),
        *((ending, False) for ending in ("length", "model_length", "abort")),
        *(
            (ending, False)
            for ending in ("context_window", "content_filter: RECITATION")
        ),
    ],
)
def test_only_known_good_endings_count_as_whole(ending, is_whole):
    reply = {"text": "The score is 1", "meta": {"finish_reason": ending}}
    parser = msa.parse_number()
    runs = run(design(1), lambda *_: reply, parser)
    for frame in (runs, runs.msa.parse(parser), runs.msa.tidy().msa.parse(parser)):
        assert frame.value.notna().tolist() == [is_whole]
