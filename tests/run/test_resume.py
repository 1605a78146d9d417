import io
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import msapandas as msa
from tests.studies import KEY, Counting, design, key_of, raising, run

NEVER = raising(SystemExit("no call should be made"))


def mixed(row):
    return {1: None, 2: "unreadable"}.get(row["position"], "7")


def test_resuming_fills_everything_as_stored_and_rewrites_nothing(store):
    first = run(design(), Counting(mixed), int, store=store, resume=True)
    before = store.read_bytes()
    pd.testing.assert_frame_equal(
        run(design(), NEVER, NEVER, store=store, resume=True), first
    )
    pd.testing.assert_frame_equal(
        msa.read_runs(store), first[list(msa.read_runs(store))]
    )
    assert store.suffix == ".sqlite" or store.read_bytes() == before


def test_a_frame_resumes_without_a_store():
    calls, backend = run(design(2, blocks=2), Counting(), block=1), Counting()
    assert run(calls, backend, resume=True).response.notna().all()
    assert backend.calls == ["2/000/P1/m/1", "2/001/P1/m/1"]


def test_answers_that_only_the_frame_holds_are_stored_once(store):
    calls = run(design(), Counting(mixed))
    for _ in range(2):
        run(calls, NEVER, store=store, resume=True)
    stored = msa.read_runs(store, history=True)
    pd.testing.assert_frame_equal(stored, calls[list(stored)])


def test_without_resume_new_blocks_are_appended_and_repeats_refused(store):
    calls = run(design(blocks=2), Counting(), store=store, block=1)
    with pytest.raises(ValueError, match=r"store .* already holds 4 .*resume=True"):
        run(design(blocks=2), NEVER, store=store)
    with pytest.raises(ValueError, match=r"frame already holds 4 .*resume=True"):
        run(calls, NEVER)
    run(calls, Counting(), store=store, block=2)
    assert calls.response.count() == len(msa.read_runs(store, history=True)) == 8


def test_retry_errors_asks_only_those_and_keeps_every_attempt(store):
    run(design(), Counting(mixed), store=store)
    backend = Counting()
    calls = run(design(), backend, store=store, resume=True, retry_errors=True)
    assert backend.calls == ["1/000/P1/m/1"] and calls.error.isna().all()
    assert msa.read_runs(store).error.isna().all()
    assert msa.read_runs(store, history=True).error.notna().tolist() == [
        True,
        False,
        False,
        False,
        False,
    ]


def test_a_frames_answer_beats_a_stored_error(store):
    calls = run(design(), Counting(mixed), store=store)
    run(calls, Counting(), resume=True, retry_errors=True)
    run(calls, NEVER, store=store, resume=True, retry_errors=True)
    assert calls.error.isna().all() and msa.read_runs(store).error.isna().all()


def test_two_paid_answers_to_one_call_are_not_merged(store):
    run(design(), lambda *_: "stored", store=store)
    calls = run(design(), lambda *_: "in memory", delay=0.002)
    with pytest.raises(ValueError, match="different answers"):
        run(calls, NEVER, store=store, resume=True)
    assert (calls.response == "in memory").all()


def test_sampled_grown_and_reordered_designs_make_only_new_calls(store):
    backend = Counting()
    run(design(4, reps=2).sample(3, random_state=0), backend, store=store)
    grown = design(
        6, ["Rate: {text}", "{text}?"], ["m", "n"], reps=3, order="random", seed=5
    )
    run(grown, backend, store=store, resume=True)
    assert (
        sorted(backend.calls)
        == sorted(grown.response)
        == sorted(key_of(row) for _, row in grown.iterrows())
    )
    run(design(1), NEVER, store=store, resume=True)
    assert len(msa.read_runs(store)) == len(grown)


def test_new_items_with_the_same_text_as_old_ones_are_called(store):
    calls, backend = design(["same", "same"]), Counting()
    run(calls.head(1), backend, store=store)
    run(calls.tail(1), backend, store=store)
    assert len(backend.calls) == 2


STEP = st.tuples(
    st.sets(st.integers(0, 11), min_size=1),
    st.integers(0, 12),
    st.sampled_from([1, 3]),
    st.booleans(),
)


@settings(max_examples=25)
@given(st.sampled_from(["csv", "parquet", "db"]), st.lists(STEP, max_size=4))
def test_any_history_ends_like_one_straight_run(kind, steps):
    mock = msa.backend_mock({"000": 0, "001": 1, "002": 2}, p_fail=0.2, seed=1)
    fresh, parser, paid = (
        design(3, reps=2, blocks=2, order="random"),
        msa.parse_number(),
        [],
    )

    def until(limit):
        def backend(prompt, model, row):
            if len(paid) >= limit:
                raise KeyboardInterrupt
            paid.append(key_of(row))
            return mock(prompt, model, row)

        return backend

    with tempfile.TemporaryDirectory() as folder:
        store, frame = Path(folder, f"runs.{kind}"), fresh.copy()
        for rows, allowed, concurrency, same_frame in steps:
            part = frame if same_frame else fresh.iloc[sorted(rows)]
            try:
                run(
                    part,
                    until(len(paid) + allowed),
                    parser,
                    store=store,
                    resume=True,
                    concurrency=concurrency,
                )
            except KeyboardInterrupt:
                continue
        run(frame, until(99), parser, store=store, resume=True)
        assert len(paid) == len(msa.read_runs(store, history=True)) == 12
    columns = [*KEY, "response", "value", "meta"]
    pd.testing.assert_frame_equal(
        frame[columns], run(fresh, until(99), parser)[columns]
    )


def through_csv(frame, **options):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)), **options)


def test_a_frame_that_was_read_back_as_text_resumes(store):
    first, backend = run(design(2, blocks=2), Counting(mixed), block=1), Counting()
    calls = run(
        through_csv(first, dtype=str, keep_default_na=False),
        backend,
        store=store,
        resume=True,
    )
    assert len(backend.calls) == 2
    pd.testing.assert_frame_equal(
        calls.loc[:1, "timestamp":], first.loc[:1, "timestamp":]
    )


@pytest.mark.parametrize(
    ("answer", "alter", "sign"),
    [
        (
            "None",
            lambda runs: through_csv(runs, dtype={"item_id": str}),
            "neither response nor error",
        ),
        (
            "007",
            lambda runs: through_csv(runs, dtype={"item_id": str}),
            "a number, not text",
        ),
        (
            "x",
            lambda runs: runs.rename(columns={"response": "response_x"}),
            "neither response nor error",
        ),
        ("x", lambda runs: runs.msa.tidy(), "tidy"),
    ],
)
def test_an_altered_frame_resumes_only_with_its_store(store, answer, alter, sign):
    altered = alter(run(design(), lambda *_: answer, store=store))
    with pytest.raises(ValueError, match=sign):
        run(altered, NEVER, resume=True)
    assert (run(altered, NEVER, store=store, resume=True).response == answer).all()


def cut_then(answer):
    """Two calls: one cut off with no value, and one whole. `answer` is for a retry."""
    cut = {
        "text": "Let me think",
        "meta": {"finish_reason": "length", "usage": {"cost": 1}},
    }
    first = Counting(lambda row: cut if row["position"] == 1 else "7")
    return first, Counting(lambda _: {"text": answer, "meta": {"usage": {"cost": 2}}})


def test_retry_cut_off_asks_only_those_and_counts_both_bills(store):
    first, second = cut_then("8")
    options = {"parser": msa.parse_number(), "store": store, "resume": True}
    stale = run(design(2), first, **options)
    runs = run(design(2), second, retry_cut_off=True, **options)
    assert second.calls == ["1/000/P1/m/1"] and runs.value.tolist() == ["8", "7"]
    history = msa.read_runs(store, history=True)
    assert len(history) == 3
    for frame in (runs, msa.read_runs(store), history, runs.msa.tidy()):
        assert frame.msa.summary().cost.tolist() == [3]
    pd.testing.assert_frame_equal(run(stale, NEVER, **options), runs)


def test_an_answer_stands_against_a_later_error(store):
    first, second = cut_then(None)
    options = {"parser": msa.parse_number(), "store": store, "resume": True}
    run(design(2), first, **options)
    retried = run(design(2), second, retry_cut_off=True, **options)
    assert msa.read_runs(store, history=True).error.notna().tolist() == [
        False,
        False,
        True,
    ]
    resumed = run(design(2), NEVER, retry_errors=True, **options)
    for frame in (retried, resumed, msa.read_runs(store)):
        assert frame.response.tolist() == ["Let me think", "7"]


def test_a_retry_that_only_the_frame_holds_is_added_to_the_store(store):
    first, second = cut_then("8")
    runs = run(design(2), first, msa.parse_number(), store=store)
    run(runs, second, msa.parse_number(), resume=True, retry_cut_off=True)
    run(runs, NEVER, store=store, resume=True)
    assert sorted(msa.read_runs(store).value) == ["7", "8"]
