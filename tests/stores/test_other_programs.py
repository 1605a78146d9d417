"""Sync tools, readers and users who move, delete or lock a store's files."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import msapandas as msa
from tests.studies import (
    Counting,
    design,
    key_of,
    raising,
    run,
    start_python,
    wait_until,
)

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows locks open files")
NEVER = raising(SystemExit("no call should be made"))


def data_files(store):
    return [path for path in store.parent.iterdir() if path.suffix != ".lock"]


def swap(path):
    shutil.copy(path, f"{path}.copy")
    Path(f"{path}.copy").replace(path)


def meddling(action):
    def answer(row):
        if row["position"] == 5:
            action()
        return key_of(row)

    return Counting(answer)


ACTIONS = {
    "swap the store": swap,
    "swap everything": lambda store: [swap(path) for path in data_files(store)],
    "delete the store": Path.unlink,
    "delete everything": lambda store: [path.unlink() for path in data_files(store)],
    "delete the rest": lambda store: [
        path.unlink() for path in data_files(store) if path != store
    ],
}


@pytest.mark.parametrize("action", ACTIONS)
def test_a_store_that_is_swapped_or_deleted_is_made_whole(store, action):
    run(design(3, {"earlier": "{text}"}), Counting(), store=store)
    run(design(9), meddling(lambda: ACTIONS[action](store)), store=store)
    assert len(msa.read_runs(store, history=True)) == 12
    assert list(store.parent.iterdir()) == [store]


def test_that_happens_during_the_run(store):
    def delete_and_wait():
        ACTIONS["delete everything"](store)
        wait_until(lambda: store.exists() and len(msa.read_runs(store)) == 4)

    assert run(design(9), meddling(delete_and_wait), store=store).error.isna().all()
    assert len(msa.read_runs(store, history=True)) == 9


def test_another_file_in_its_place_is_left_alone_and_the_answers_saved(store):
    def replace():
        store.unlink()
        store.write_bytes(b"someone's notes" * 100)

    with pytest.raises(msa.RunStopped, match="another program replaced") as stopped:
        run(design(9), meddling(replace), store=store)
    assert store.read_bytes() == b"someone's notes" * 100
    saved = msa.read_runs(stopped.value.__notes__[0].split("'")[1])
    assert len(saved) == stopped.value.frame.response.count() >= 5


def test_the_journal_of_a_deleted_store_is_named(tmp_path):
    store = tmp_path / "runs.parquet"
    code = """
    import os, sys; from tests.studies import *
    answer = lambda row: os._exit(1) if row["position"] == 3 else "x"
    run(design(), Counting(answer), store=sys.argv[1])
    """
    with start_python(code, store) as crashing:
        crashing.wait()
    store.unlink()
    with pytest.raises(msa.StoreError, match=r"runs\.parquet\.journal' still holds 2"):
        run(design(), NEVER, store=store, resume=True)
    store.touch()
    assert len(msa.read_runs(store)) == 2


def test_a_finished_read_only_store_loads(store, monkeypatch):
    runs = run(design(), Counting(), store=store)
    # Root may write anywhere, so permissions alone would show nothing.
    monkeypatch.setattr(os, "access", lambda *_: False)
    before = store.stat().st_mtime_ns, store.parent.stat().st_mtime_ns
    pd.testing.assert_frame_equal(run(design(), NEVER, store=store, resume=True), runs)
    with pytest.raises(PermissionError, match="read-only"):
        run(design(5), NEVER, store=store, resume=True)
    assert (store.stat().st_mtime_ns, store.parent.stat().st_mtime_ns) == before


@pytest.mark.parametrize(("refusals", "is_folded"), [(2, True), (10**6, False)])
def test_a_reader_that_holds_the_parquet_file_costs_nothing(
    tmp_path, monkeypatch, caplog, refusals, is_folded
):
    store, replace, tries = tmp_path / "runs.parquet", os.replace, []
    run(design(1), Counting(), store=store)

    def as_on_windows(source, target):
        tries.append(target)
        if len(tries) <= refusals:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr("msapandas.stores.parquet.READER_PATIENCE_S", 1)
    run(design(), Counting(), store=store, resume=True)
    assert len(msa.read_runs(store)) == 4
    assert len(pd.read_parquet(store)) == (4 if is_folded else 1)
    assert ("runs.parquet.journal" in caplog.text) != is_folded


@pytest.mark.parametrize("name", ["runs.xlsx", "runs.JSONL", "runs.csv.gz"])
def test_a_new_store_is_not_given_another_formats_name(tmp_path, name):
    with pytest.raises(ValueError, match=r"\.parquet, \.sqlite or \.csv"):
        run(design(), NEVER, store=tmp_path / name)
    run(design(), Counting(), store=tmp_path / "runs.csv")
    (tmp_path / "runs.csv").rename(tmp_path / name)
    assert (
        run(design(), NEVER, store=tmp_path / name, resume=True).response.count() == 4
    )


def test_files_that_are_overwritten_in_place_stop_the_run(store):
    earlier = {}

    def answer(row):
        if row["position"] == 3:
            earlier.update({path: path.read_bytes() for path in data_files(store)})
        if row["position"] == 20:
            for path, data in earlier.items():
                if not path.name.endswith("-shm"):
                    path.write_bytes(data)
        return key_of(row)

    with pytest.raises(msa.RunStopped) as stopped:
        run(design(30), Counting(answer), store=store)
    saved = msa.read_runs(stopped.value.__notes__[0].split("'")[1])
    assert len(saved) == stopped.value.frame.response.count() >= 20
