"""What every kind of store must do."""

import os
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import msapandas as msa
from tests.studies import ROOT, Counting, design, key_of, raising, run, start_python

AWKWARD = [
    *("007", "1e5", "NA", "None", " x ", '"', '""', 'a,"b'),
    *("\r", "\r\n", "\n", "a\0b", "\u2028", "\ufeffx", "=1+1", "😀"),
]
COLUMNS = [
    *(
        "timestamp",
        "block",
        "position",
        "item_id",
        "prompt_id",
        "model_id",
        "rep",
        "model",
    ),
    *("prompt_hash", "response", "value", "latency_s", "error", "meta"),
]


def echo(texts):
    return lambda prompt, model, row: texts[row["position"] - 1]


def assert_round_trip(store, texts):
    items = pd.DataFrame(
        {
            "item_id": [f"{text[:9]}{'.' * n}" for n, text in enumerate(texts)],
            "text": "t",
        }
    )
    calls = items.msa.design(
        "{text}", {texts[0][:9]: texts[-1][:9]}, reps=1, order="fixed"
    )
    first = run(calls.copy(), echo(texts), store=store)
    stored = msa.read_runs(store)
    assert stored.response.tolist() == stored.value.tolist() == texts
    pd.testing.assert_frame_equal(stored, first[COLUMNS], check_exact=True)
    pd.testing.assert_frame_equal(
        run(calls, raising(SystemExit), store=store, resume=True), first
    )


def test_awkward_text_comes_back_exactly(store):
    assert_round_trip(store, AWKWARD)
    assert list(store.parent.iterdir()) == [store]


def test_large_answers_come_back_exactly(store):
    assert_round_trip(store, ["\r\n" * 2_600_000, 'x"\r\n' * 1_300_000, "end"])


@settings(max_examples=60)
@given(
    st.sampled_from(["csv", "parquet", "db"]),
    st.lists(
        st.text(min_size=1) | st.text('",\r\n\0N', min_size=1), min_size=1, max_size=5
    ),
)
def test_any_text_comes_back_exactly(kind, texts):
    with tempfile.TemporaryDirectory() as folder:
        assert_round_trip(
            Path(folder, f"runs.{kind}"), [f"{n}{text}" for n, text in enumerate(texts)]
        )


def test_empty_and_missing_stay_apart(store):
    run(design(3), echo(["", None, "x"]), lambda _: "", store=store)
    assert msa.read_runs(store)[["response", "value"]].fillna(
        "?"
    ).to_numpy().tolist() == [
        ["", "?"],
        ["?", "?"],
        ["x", ""],
    ]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.PARQUET", b"PAR1"),
        ("a.Sqlite3", b"SQLite"),
        ("a?#%20.DB", b"SQLite"),
        ("a.txt", b'"time'),
        ("a", b'"time'),
    ],
)
def test_the_ending_picks_the_kind(tmp_path, name, start):
    run(design(), Counting(), store=str(tmp_path / name))
    assert (tmp_path / name).read_bytes().startswith(start)


def test_other_programs_read_it(store):
    run(design(), echo(["007", "NA", "", None]), store=store)
    if store.suffix == ".parquet":
        pd.testing.assert_frame_equal(pd.read_parquet(store), msa.read_runs(store))
    elif store.suffix == ".sqlite":
        with closing(sqlite3.connect(store)) as database:
            assert database.execute("SELECT rep, response FROM runs").fetchall()[
                :2
            ] == [
                (1, "007"),
                (1, "NA"),
            ]
    else:
        assert ',1,1,"000","P1","m",1,"m",' in store.read_text() and pd.read_csv(
            store
        ).shape == (4, 14)


def test_duckdb_reads_a_parquet_store_exactly(tmp_path):
    store = tmp_path / "runs.parquet"
    run(design(len(AWKWARD)), echo(AWKWARD), store=store)
    rows = (
        pytest.importorskip("duckdb")
        .read_parquet(str(store))
        .select("response")
        .fetchall()
    )
    assert [text for (text,) in rows] == AWKWARD


def test_each_row_can_be_read_before_the_next_call(store):
    calls = run(design(), lambda *_: str(len(msa.read_runs(store))), store=store)
    assert calls.response.tolist() == ["0", "1", "2", "3"]


def test_rows_are_synced_during_the_run(store, monkeypatch):
    synced = threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: synced.set())
    answers = iter([lambda: synced.clear(), lambda: synced.wait(30)])
    assert (
        run(design(2), lambda *_: str(next(answers)()), store=store).response[1]
        == "True"
    )


def test_reading_while_runs_write_and_fold(store):
    def write():
        for block in range(1, 9):
            run(
                design(40, blocks=8),
                lambda *_: "line\n" * 999,
                store=store,
                block=block,
                concurrency=4,
            )

    run(design(1, {"other": "{text}"}), Counting(), store=store)
    writer, sizes = threading.Thread(target=write), []
    writer.start()
    while writer.is_alive():
        seen = msa.read_runs(store, history=True)
        assert seen.response[1:].eq("line\n" * 999).all()
        sizes.append(len(seen))
        time.sleep(0.005)
    assert sizes == sorted(sizes) and sizes[-1] <= len(msa.read_runs(store)) == 321


def test_a_second_writer_is_refused(store):
    code = """
    import sys; from tests.studies import *
    run(design(), Counting(), store=sys.argv[1], resume=True)
    """

    def meanwhile(*_):
        with pytest.raises(msa.StoreError, match="another run"):
            run(
                design(),
                raising(SystemExit),
                store=store.parent / "." / store.name,
                resume=True,
            )
        with start_python(code, store) as other:
            return other.stdout.read()

    assert (
        "another run is writing" in run(design(1), meanwhile, store=store).response[0]
    )
    assert len(msa.read_runs(store, history=True)) == 1


def test_an_empty_file_is_a_new_store(store):
    store.touch()
    assert list(msa.read_runs(store)) == COLUMNS
    run(design(), Counting(), store=store)
    assert len(msa.read_runs(store)) == 4


def test_an_absent_store_cannot_be_read(store):
    with pytest.raises(FileNotFoundError, match="no store"):
        msa.read_runs(store)
    assert not store.exists()


def save(frame, path):
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            frame.to_sql("runs", database, index=False, if_exists="replace")
    else:
        frame.to_csv(path, index=False) if path.suffix == ".csv" else frame.to_parquet(
            path
        )


@pytest.mark.parametrize(
    "content", [b"notes", b"\x89PNG\r\n\0\xff" * 40, "items", "runs"]
)
def test_a_file_that_is_not_a_store_is_left_alone(store, content):
    frames = {"items": pd.DataFrame({"text": ["a"]}), "runs": run(design(), Counting())}
    save(frames[content], store) if content in frames else store.write_bytes(content)
    before = store.read_bytes()
    with pytest.raises(msa.StoreError, match="not a store"):
        run(design(5), raising(SystemExit), store=store, resume=True)
    assert store.read_bytes() == before and list(store.parent.iterdir()) == [store]


def test_a_column_that_a_user_added_survives(store):
    run(design(2), Counting(), store=store)
    save(msa.read_runs(store).assign(note="checked"), store)
    backend = Counting()
    run(design(3), backend, store=store, resume=True)
    assert (
        len(backend.calls) == 1
        and len(msa.read_runs(store)) == 3
        and b"checked" in store.read_bytes()
    )


def test_an_answer_that_was_emptied_is_not_silently_bought_again(store):
    run(design(), Counting(), store=store)
    save(msa.read_runs(store).assign(response=None), store)
    with pytest.raises(msa.StoreError, match="answer"):
        run(design(), raising(SystemExit), store=store, resume=True)


def test_damage_raises_and_is_left_alone(store):
    run(design(200), Counting(), store=store)
    data = bytearray(store.read_bytes())
    start = 8192 if store.suffix == ".sqlite" else len(data) // 3
    data[start : start + 600] = b"\xff" * 600
    store.write_bytes(data)
    for action in (
        lambda: msa.read_runs(store),
        lambda: run(design(201), Counting(), store=store, resume=True),
    ):
        with pytest.raises(msa.StoreError, match="damaged"):
            action()
    assert store.read_bytes() == data


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_full_disk_stops_the_run_and_loses_nothing(store, concurrency):
    import resource

    calls, backend = (
        design(400),
        Counting(lambda row: key_of(row) + os.urandom(500).hex()),
    )
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(msa.RunStopped, match="could not be written") as stopped:
            run(calls, backend, store=store, concurrency=concurrency)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert isinstance(stopped.value, OSError) and stopped.value.frame is calls
    assert (
        0
        < len(msa.read_runs(store))
        < calls.response.count()
        == len(backend.calls)
        < 400
    )
    run(calls, backend, store=store, resume=True)
    assert len(backend.calls) == len(msa.read_runs(store, history=True)) == 400


def test_stores_of_format_1_open_and_resume(store):
    shutil.copy(ROOT / "tests/data/format_1" / store.name, store)
    stored = msa.read_runs(store, history=True)
    assert stored.response.fillna("?").tolist() == [*AWKWARD, "", "?", "again", "again"]
    assert stored.meta[0] == '{"n":0.1}' and stored.value[0] == "007"
    backend = Counting()
    run(design(len(AWKWARD) + 3), backend, store=store, resume=True)
    assert len(backend.calls) == 1


def test_a_parquet_journal_of_format_1_opens(tmp_path):
    shutil.copy(
        ROOT / "tests/data/format_1/runs.csv", tmp_path / "runs.parquet.journal"
    )
    assert (
        len(msa.read_runs(tmp_path / "runs.parquet", history=True)) == len(AWKWARD) + 4
    )


@pytest.mark.parametrize("name", ["runs.csv", "runs.sqlite"])
def test_llmsa_stores_are_read_but_not_added_to(tmp_path, name):
    path = shutil.copy(ROOT / "tests/data/llmsa" / name, tmp_path)
    runs = msa.read_runs(path).set_index("position")
    assert len(runs) == 24 and set(runs.item_id) == {"007", "010", "42"}
    assert runs.response.fillna("?")[[3, 11, 13, 17]].tolist() == [
        "?",
        "NA",
        "",
        "CRLF\r\nnegative",
    ]
    assert runs.error.dropna().tolist() == ['HTTP 500 "Internal", try again']
    with pytest.raises(msa.StoreError, match="llmsa"):
        run(design(), Counting(), store=path)
