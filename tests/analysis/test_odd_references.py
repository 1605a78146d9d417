"""References as people really write them."""

import json

import pandas as pd
import pyarrow as pa
import pytest

from tests.analysis.studies import annotated, frame

ORDERS = [f"PO-{n}" if n % 2 else None for n in range(40)]


def extracted(orders):
    """Half of the true records have no order number."""
    values = [[[json.dumps({"n": n, "order": po})]] for n, po in enumerate(orders)]
    records = [{"n": n, "order": po} for n, po in enumerate(ORDERS)]
    return frame(values).assign(reference=records)


@pytest.mark.parametrize(
    ("orders", "share"),
    [(ORDERS, 1), ([f"PO-{n}" for n in range(40)], 0.5), ([None] * 40, 0.5)],
    ids=["right", "invented", "missed"],
)
def test_a_null_in_a_true_record_means_that_there_is_nothing(orders, share, tmp_path):
    runs = extracted(orders)
    order = runs.msa.fields().query("field == 'order'")
    assert order.msa.accuracy().loc[0, ["accuracy", "items"]].tolist() == [share, 40]
    assert order.msa.plan_vote(1, reference="reference")["accuracy"][0] == share
    nothing = order.msa.confusion().table.loc["(no value)", "(no value)"]
    assert nothing == (0 if orders[0] else 20)
    report = runs.msa.report(tmp_path / "a.html", require={"accuracy": 0.8})
    assert report.passed == (share == 1)


def test_a_key_that_is_left_out_is_no_reference():
    runs = extracted([f"PO-{n}" for n in range(40)])
    runs["reference"] = [{"order": po} if po else {"n": 0} for po in ORDERS]
    table = runs.msa.fields().query("field == 'order'").msa.accuracy()
    assert table.loc[0, ["accuracy", "items"]].tolist() == [1, 20]


def test_nothing_to_find_goes_with_levels_and_numbers():
    runs = frame([[[2]], [[None]], [[1]]], ["2", "(no value)", "(no value)"])
    assert runs.msa.accuracy(levels=[1, 2])["accuracy"][0] == pytest.approx(2 / 3)
    assert runs.msa.accuracy(numeric=True).loc[0, ["mae", "items"]].tolist() == [0, 1]


def test_true_records_may_be_held_by_arrow():
    runs = extracted(ORDERS)
    records = pd.arrays.ArrowExtensionArray(pa.array(runs["reference"].tolist()))
    fields = runs.assign(reference=records).msa.fields()
    pd.testing.assert_series_equal(fields["reference"], runs.msa.fields()["reference"])


def test_records_beside_plain_references_point_to_fields():
    with pytest.raises(ValueError, match=r"\.msa\.fields\("):
        extracted(ORDERS).assign(reference=range(40)).msa.accuracy()


def test_formatted_numbers_are_read_or_named():
    totals = [137.0 * n for n in range(20)]
    runs = frame([[[total]] for total in totals])
    plain = runs.assign(reference=[f"{total:,.2f}" for total in totals])
    assert plain.msa.accuracy()["accuracy"][0] == 1
    with pytest.raises(ValueError, match=r"'1,096'.*thousands="):
        runs.assign(reference=[f"{total:,.0f}" for total in totals]).msa.accuracy()


def test_a_dash_is_a_label_only_among_signs():
    runs = annotated(skills=[1])
    with pytest.raises(ValueError, match="holds '-'"):
        runs.assign(
            reference=runs["reference"].mask(runs.index < 60, "-")
        ).msa.estimate()
    signs = frame([[["+"]]] * 4, ["+", "+", "+", "-"])
    assert signs.msa.accuracy()["accuracy"][0] == 0.75


@pytest.mark.parametrize("reply", ["{}", "Label: {}."])
def test_a_label_that_a_csv_file_lost_on_both_sides_is_named(reply, tmp_path):
    labels = ["None", "Mild", "Severe"] * 10
    runs = frame([[[label]] for label in labels], labels).assign(
        response=list(map(reply.format, labels)), timestamp="2025-01-31T09:30:00Z"
    )
    runs.to_csv(tmp_path / "runs.csv")
    with pytest.raises(ValueError, match="keep_default_na=False"):
        pd.read_csv(tmp_path / "runs.csv").msa.accuracy()


def test_codes_that_count_from_another_start_are_named():
    runs = frame([[[1]], [[2]], [[3]]] * 10, [0, 1, 2] * 10)
    with pytest.raises(ValueError, match="count from 1, and 'reference' from 0"):
        runs.msa.accuracy()
    assert runs.msa.accuracy(levels=range(4))["accuracy"][0] == 0
