"""A run with no store that ends early still keeps what it paid for."""

import re
import sys
from pathlib import Path

import pytest

import msapandas as msa
from tests.studies import Counting, design, key_of, raising, run


@pytest.mark.parametrize("ending", [KeyboardInterrupt, msa.RunStopped])
def test_its_answers_go_to_a_private_store_that_resumes(ending, capsys):
    fail = raising(KeyboardInterrupt if ending is KeyboardInterrupt else OSError())
    backend = Counting(lambda row: key_of(row) if row["position"] <= 3 else fail())
    with pytest.raises(ending) as ended:
        run(design(9), backend, max_consecutive_errors=1)
    printed = capsys.readouterr().err
    assert ended.value.__notes__[0] in printed
    store = Path(re.search(r"store='(.*)', resume=True", printed)[1])
    assert sys.platform == "win32" or store.parent.stat().st_mode & 0o077 == 0
    again = Counting()
    run(design(9), again, store=store, resume=True, retry_errors=True)
    assert len(again.calls) == 6


def test_with_no_answer_nothing_is_saved(capsys):
    with pytest.raises(KeyboardInterrupt):
        run(design(), raising(KeyboardInterrupt))
    assert not capsys.readouterr().err
