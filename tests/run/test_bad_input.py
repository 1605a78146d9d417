"""Each of these must raise before any call, and leave no trace."""

import pandas as pd
import pytest

import msapandas as msa
from tests.studies import Counting, design


async def waiting(prompt, model, row):
    return "x"


class Waiting:
    async def __call__(self, prompt, model, row):
        return "x"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"backend": waiting}, "backend=waiting is async"),
        ({"backend": Waiting()}, "is async"),
        ({"backend": msa.backend_mock}, r"backend_mock\(...\)"),
        ({"backend": lambda prompt: "x"}, r"f\(prompt, model, row\)"),
        ({"backend": "gpt"}, "backend won't work"),
        ({"backend": {"other": Counting()}}, "no entry for the model_id 'm'"),
        ({"parser": msa.parse_choice}, r"parser=parse_choice has not been called"),
        ({"parser": msa.parse_number}, r"parse_number\(...\)"),
        ({"parser": ["yes", "no"]}, r"parser won't work.*f\(text\)"),
        ({"parse_by_prompt": {"": len}}, "non-empty"),
        ({"parse_by_prompt": {1: len}}, "strings"),
        ({"parse_by_prompt": pd.Series([len, len], ["a", "a"])}, "unique"),
        ({"parse_by_prompt": [len]}, "mapping"),
        ({"parse_by_prompt": {"P1": msa.parse_json_field}}, "not been called"),
        ({"block": 2}, "block=2 is not in this design.* 1"),
        ({"block": [1, "2"]}, "block="),
        ({"delay": -1}, "delay=-1"),
        ({"concurrency": 0}, "concurrency=0"),
        ({"concurrency": 5000}, "4,096 at most"),
        ({"max_consecutive_errors": 0}, "max_consecutive_errors=0"),
        ({"resume": "no"}, "resume='no'"),
        ({"retry_errors": True}, "needs resume=True"),
        ({"executor": 4}, "executor=4"),
        ({"store": 4}, "store=4"),
        ({"store": "absent/runs.csv"}, "no folder"),
        ({"store": "."}, "not a file"),
    ],
)
def test_bad_arguments(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls, backend = design(), Counting()
    with pytest.raises((ValueError, TypeError, OSError), match=message):
        calls.msa.run(**{"backend": backend, "store": "runs.csv", **arguments})
    assert (
        not backend.calls and "response" not in calls and not list(tmp_path.iterdir())
    )


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"text": ["a"]}), "items.msa.design"),
        (design().head(0), "empty"),
        (pd.concat([design(), design()]), "duplicate calls, 4 in all"),
        (design().assign(prompt=None), "'prompt' must be text"),
        (design().assign(rep=1.5), "'rep' must hold whole numbers"),
        (design().assign(item_id=None), "'item_id' is missing"),
        (design().assign(value=3), "would overwrite the column 'value'"),
        (design().assign(model=list("aabb")), "several models"),
    ],
)
def test_bad_frames(frame, message):
    backend = Counting()
    with pytest.raises(ValueError, match=message):
        frame.msa.run(backend)
    assert not backend.calls
