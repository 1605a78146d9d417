import random

import pytest

import msapandas as msa
from tests.stores.killing import IN_FLIGHT, kill_and_resume
from tests.studies import design, raising, run, start_python


def test_kills_at_random_moments_cost_only_the_calls_in_flight(store):
    repeated, _ = kill_and_resume(store, random.Random(1), kills=4)
    assert repeated <= 4 * IN_FLIGHT


@pytest.mark.parametrize("event", ["os.rename", "os.remove"])
def test_a_kill_on_either_side_of_the_parquet_swap(tmp_path, event):
    code = """
    import os, sys
    from tests.studies import *
    event, store = sys.argv[1:]
    run(design(2), Counting(), store=store)
    def die(name, paths):
        ending = ".tmp" if event == "os.rename" else ".journal"
        if name == event and str(paths[0]).endswith(ending):
            os._exit(9)
    sys.addaudithook(die)
    run(design(5), Counting(), store=store, resume=True)
    """
    store = tmp_path / "runs.parquet"
    with start_python(code, event, store) as child:
        assert child.wait() == 9
    assert (
        store.with_name("runs.parquet.journal").exists()
        and len(msa.read_runs(store, history=True)) == 5
    )
    run(design(5), raising(SystemExit), store=store, resume=True)
    assert len(msa.read_runs(store, history=True)) == 5 and list(
        tmp_path.iterdir()
    ) == [store]
