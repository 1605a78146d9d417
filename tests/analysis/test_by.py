import numpy as np
import pandas as pd
import pytest

import msapandas as msa
from tests.analysis.studies import labelled, study, words

TABLES = ["summary", "consensus", "agreement", "accuracy"]


@pytest.fixture
def runs():
    runs = labelled(study(missing=0.1))
    return runs.assign(half=np.where(runs["item_id"] < "i015", "early", "late"))


@pytest.mark.parametrize("method", TABLES)
@pytest.mark.parametrize("by", ["half", ["half", "model_id"]])
def test_tables_gain_the_columns(runs, method, by):
    table = getattr(runs.msa, method)(by=by)
    names = [by] if isinstance(by, str) else by
    assert list(table.columns[: len(names)]) == names
    for key, rows in runs.groupby(names):
        ours = table[(table[names] == list(key)).all(axis=1)].drop(columns=names)
        alone = getattr(rows.msa, method)().drop(columns=names, errors="ignore")
        pd.testing.assert_frame_equal(ours.set_axis(alone.index), alone)


def test_other_results_come_as_a_dict(runs):
    gauges = runs.msa.gauge_rr(by="half")
    assert (
        gauges["late"].interval == runs.query("half == 'late'").msa.gauge_rr().interval
    )
    assert ("late", "m1") in runs.msa.gauge_rr(by=["half", "model_id"])


def test_rows_with_no_group_are_a_group(runs):
    runs["half"] = runs["half"].where(runs["half"] == "late").astype("category")
    assert runs.msa.summary(by="half")["planned"].sum() == len(runs)
    assert list(runs.msa.gauge_rr(by="half")) == ["late", None]


@pytest.mark.parametrize("method", TABLES)
def test_no_rows(runs, method):
    assert "half" in getattr(runs.head(0).msa, method)(by="half")


def test_a_fault_names_its_group(runs):
    runs.loc[runs["half"] == "late", "value"] = "odd"
    with pytest.raises(ValueError, match=r"Where half is 'late'.*'odd'"):
        runs.msa.agreement(levels=["low", "mid", "high"], by="half")


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("hallf", "Did you mean 'half'"),
        ([], "name a column"),
        ("items", "Rename yours"),
    ],
)
def test_bad_by(runs, by, message):
    with pytest.raises(ValueError, match=message):
        runs.assign(items=1).msa.agreement(by=by)


def test_too_many_groups():
    with pytest.raises(ValueError, match="limit is 1,000"):
        study(1001, 1, 1, 1).msa.agreement(by="item_id")


def test_fields_each_have_their_own_scale():
    def backend(prompt, model, row):
        i = row["number"]
        total = i * 1.1 + (row["rep"] == 1 and i % 7 == 0)
        return f'{{"shop": "Shop {i}", "total": {total:.2f}, "paid": "{"yn"[i % 2]}"}}'

    items = pd.DataFrame({"number": range(60)}).eval("amount = number * 11 / 10")
    parser = msa.parse_fields(
        {
            "shop": msa.parse_identity,
            "total": msa.parse_number(),
            "paid": msa.parse_identity,
        }
    )
    runs = items.msa.design("{number}", "m", reps=2).msa.run(
        backend, parser, verbose=False
    )
    fields = runs.msa.fields({"total": "amount"})

    for method in TABLES:
        with pytest.raises(ValueError, match="by='field'"):
            getattr(fields.msa, method)()
    scales = fields.msa.agreement(by="field").loc["overall"].set_index("field")["scale"]
    assert scales.to_dict() == {
        "paid": "nominal",
        "shop": "nominal",
        "total": "interval",
    }
    accuracy = fields.msa.accuracy(by="field").set_index("field")["accuracy"]
    assert accuracy.dropna().to_dict() == {"total": 111 / 120}
    gauges = fields.msa.gauge_rr(by="field")
    assert gauges["total"].verdict == "acceptable"
    assert "up to 50 unordered labels" in words(gauges["shop"])
    per_label = fields.msa.accuracy(per_label=True, by="field")
    assert per_label.dropna(subset="note")["field"].tolist() == ["paid", "shop"]
