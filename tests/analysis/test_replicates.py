"""Rows that can't be replicates are never pooled as such."""

import json

import pandas as pd
import pytest

import msapandas as msa
from tests.analysis.studies import annotated

METHODS = ["agreement", "accuracy", "consensus", "gauge_rr"]
ITEMS = pd.DataFrame({"text": list("abcd"), "reference": "positive"})


def run(backend, template="Label {text}", items=ITEMS, **options):
    return items.msa.design(template, "m", reps=2).msa.run(
        backend, verbose=False, **options
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["temperature", "field", "persona"])
def test_a_column_that_tells_rows_apart_is_named(method, name):
    runs = pd.concat(
        [annotated(20, reps=2, seed=0).assign(**{name: i}) for i in (0, 1)]
    )
    with pytest.raises(ValueError, match=f"differ in '{name}' .0, 1.*by='{name}'"):
        getattr(runs.msa, method)()
    assert len(getattr(runs.msa, method)(by=name))


def test_a_known_setting_is_refused_without_rep_too():
    runs = annotated(20, reps=2).rename(columns={"rep": "temperature"})
    with pytest.raises(ValueError, match="by='temperature'"):
        runs.msa.agreement()
    runs.rename(columns={"temperature": "trial"}).msa.agreement()


@pytest.mark.parametrize("tidy", [False, True])
def test_two_temperatures_in_meta(serve, tidy):
    url = serve().url
    cold, warm = (
        run(msa.backend_openai_compatible(url, temperature=t)) for t in (0, 1)
    )
    runs = pd.concat([cold, warm.assign(rep=warm["rep"] + 2)])
    with pytest.raises(ValueError, match=r"setting temperature \(0.*, 1.*by="):
        (runs.msa.tidy() if tidy else runs).msa.agreement()


def test_other_seeds_and_a_second_run_are_replicates(serve):
    url = serve().url
    runs = pd.concat([run(msa.backend_openai_compatible(url, seed=s)) for s in (1, 2)])
    assert runs.msa.agreement().loc["replicates", "pairs"] == 4 * 6


def test_two_templates():
    def backend(prompt, model, row):
        return "positive"

    first, second = run(backend), run(backend, "Classify {text}")
    for dropped in ([], ["meta"], ["meta", "prompt"]):
        with pytest.raises(ValueError, match=r"template.*own prompt_id"):
            pd.concat([first, second]).drop(columns=dropped).msa.agreement()
    with pytest.raises(ValueError, match="template"):  # Even on different items.
        pd.concat(
            [first, second.assign(item_id=second["item_id"] + "x")]
        ).msa.accuracy()


def test_simulated_answers_among_real_ones():
    runs = annotated(10, reps=2)
    meta = runs["rep"].map({1: json.dumps({"mock": True}), 2: "{}"})
    with pytest.raises(ValueError, match="mock"):
        runs.assign(meta=meta).msa.agreement()


@pytest.mark.parametrize("extra", [{}, {"timestamp": "2026-01-01T00:00:00.000Z"}])
def test_copies(extra):
    runs = annotated(reps=2).assign(**extra)
    with pytest.raises(ValueError, match="10 rows are copies"):
        pd.concat([runs, runs.head(10)]).msa.agreement()


def test_a_history_counts_each_call_once(tmp_path):
    def first_try(prompt, model, row):
        if row["rep"] == 1:
            raise TimeoutError
        return {"text": "Let me th", "meta": {"finish_reason": "length"}}

    store = tmp_path / "runs.csv"
    options = {"store": store, "parser": msa.parse_choice(["positive", "negative"])}
    run(first_try, **options)
    again = {"resume": True, "retry_errors": True, "retry_cut_off": True}
    run(lambda prompt, model, row: "positive", **options, **again)
    history = msa.read_runs(store, history=True).assign(reference="positive")
    assert len(history) == 16
    assert history.msa.accuracy()[["accuracy", "answers"]].values.tolist() == [[1, 8]]
