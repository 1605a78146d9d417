import numpy as np
import pandas as pd
import pytest

from msapandas.report import sheets as sheets_module
from tests.analysis.studies import answers
from tests.report.reading import LABELS, labelled, sheets, summary


def test_the_sheets_hold_the_statistics_tables_unrounded(tmp_path):
    runs = labelled()
    book = sheets(runs, tmp_path, levels=LABELS, require={"alpha": 0.99})
    assert list(book)[:4] == ["Summary", "Checks", "Items", "Answers"]
    assert "Not passed" in summary(book)
    tables = {
        "Accuracy": runs.msa.accuracy(levels=LABELS),
        "Labels": runs.msa.accuracy(levels=LABELS, per_label=True),
        "Pairs": runs.msa.compare(levels=LABELS).pairs,
        "Calls": runs.msa.summary()[["planned", "cost"]],
    }
    for name, table in tables.items():
        numbers = table.select_dtypes("number").astype(float)
        assert np.allclose(book[name][numbers.columns].astype(float), numbers)
    kept = ["item_id", "model_id", "rep", "value", "reference", "response"]
    assert book["Answers"][kept].to_numpy().tolist() == sorted(
        runs[kept].values.tolist()
    )


def test_items_come_in_the_order_in_which_to_check_them(tmp_path):
    runs = answers(
        right=list("yyyy"),
        wrong=list("nnnn"),
        leaning=list("yyyn"),
        unread=[None] * 4,
        patchy=["y", "y", "y", None],
        torn=list("yynn"),
    )
    listed = sheets(runs.assign(reference="y"), tmp_path)["Items"]
    order = ["unread", "torn", "leaning", "wrong", "patchy", "right"]
    assert listed["item_id"].tolist() == order
    assert listed["tally"][2] == "y ×3, n ×1"
    assert listed["check"][3] == "differs from its reference"


def test_numbers_are_ordered_by_their_spread_and_written_as_numbers(tmp_path):
    runs = answers(near=["1.5", "1.6"], same=["7", "7"], far=["2", "9"])
    book = sheets(runs, tmp_path, numeric=True)
    assert book["Items"]["item_id"].tolist() == ["far", "near", "same"]
    assert book["Answers"]["value"].tolist() == [2, 9, 1.5, 1.6, 7, 7]


def test_ids_and_codes_keep_every_digit(tmp_path):
    runs = pd.DataFrame({"item_id": [2**62 + 1, 7], "value": ["007", "1e3"]})
    table = sheets(runs.assign(prompt_id=1, model_id="m"), tmp_path)["Answers"]
    assert table["item_id"].tolist() == ["7", str(2**62 + 1)]
    assert table["value"].tolist() == ["1e3", "007"]


@pytest.mark.parametrize("letter", ["a", "😀"])
def test_text_past_excels_limit_is_visibly_cut(letter, tmp_path):
    fits = letter * (32_767 // len(letter.encode("utf-16-le")) * 2 - 2)
    runs = answers(a=["x"], b=["x"]).assign(response=[letter * 40_000, fits])
    cut, whole = sheets(runs, tmp_path)["Answers"]["response"]
    assert cut.endswith("… [cut: 40,000 characters in all]")
    assert 32_700 < len(cut.encode("utf-16-le")) // 2 <= 32_767
    assert whole == fits


def test_rows_past_excels_limit_go_on_in_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets_module, "MOST_ROWS", 4)
    book = sheets(answers(a=list("12345")), tmp_path)
    assert [*book["Answers"]["value"], *book["Answers 2"]["value"]] == list("12345")
