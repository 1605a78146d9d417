"""Cut, damaged and re-saved CSV stores and journals."""

import csv
import io
import re

import pandas as pd
import pytest

import msapandas as msa
from tests.studies import Counting, design, raising, run

ANSWERS = ["plain", 'two\nlines, "quoted" é', None, ""]


def backend(answers=ANSWERS):
    return Counting(
        lambda row: {
            "text": answers[row["position"] - 1],
            "meta": {"a": "}"} if row["position"] > 1 else None,
        }
    )


@pytest.fixture
def path(tmp_path):
    run(design(), backend(), store=tmp_path / "runs.csv")
    return tmp_path / "runs.csv"


@pytest.mark.parametrize(
    ("name", "items", "step"),
    [("runs.csv", 2, 1), ("runs.csv", 1, 3), ("runs.parquet.journal", 2, 3)],
)
def test_a_cut_at_any_byte_of_the_last_record_costs_only_that_call(
    tmp_path, name, items, step
):
    whole = tmp_path / "whole.csv"
    expected = run(design(items), backend(), store=whole).response
    data = whole.read_bytes()
    start = data.rindex(b'\n"20') + 1 if items > 1 else 0
    for cut in {*range(start, len(data), step), len(data) - 1}:
        if re.fullmatch(rb"\w{3}", data[cut - 2 : cut + 1]):
            continue  # Deep in a word or a hash, one cut is like the one before.
        folder = tmp_path / str(cut)
        folder.mkdir()
        (folder / name).write_bytes(data[:cut])
        store, again = folder / name.removesuffix(".journal"), backend()
        # Its meta shows that only the line break is missing.
        complete = cut == len(data) - 1
        assert len(msa.read_runs(store)) == items - 1 + complete
        assert run(design(items), again, store=store, resume=True).response.equals(
            expected
        )
        assert len(again.calls) == 1 - complete
        assert msa.read_runs(store, history=True).response.equals(expected)


@pytest.mark.parametrize("torn", [b'"2027-01', b'"2027' + b"\0" * 50])
def test_the_cut_record_is_set_aside(path, torn, caplog):
    path.write_bytes(path.read_bytes() + torn)
    run(design(), raising(SystemExit), store=path, resume=True)
    assert (
        path.with_name("runs.csv.torn").read_bytes() == torn + b"\n"
        and "runs.csv.torn" in caplog.text
    )


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (b'"plain"', b'"plain', 2),
        (b',"001",', b",", 3),
        (b'Z",1,2,', b'Z",x,2,', 3),
        ("é".encode(), b"\xe9", 4),
    ],
)
def test_damage_in_the_middle_is_placed(path, old, new, line):
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(msa.StoreError, match=f"damaged: at line {line} "):
        msa.read_runs(path)


def rewritten(path, encoding="utf-8", cell=lambda text: text, **dialect):
    rows, out = (
        csv.reader(io.StringIO(path.read_bytes().decode(), newline="")),
        io.StringIO(newline=""),
    )
    csv.writer(out, **dialect).writerows([cell(text) for text in row] for row in rows)
    path.write_bytes(out.getvalue().encode(encoding))


def as_text(path):
    return pd.read_csv(path, dtype=str)


SAME = {
    "bom": lambda path: path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes()),
    "blank lines": lambda path: path.write_bytes(
        path.read_bytes() + b"\n" + b"," * 13 + b"\r\n"
    ),
    "no last line break": lambda path: path.write_bytes(path.read_bytes()[:-1]),
    "spreadsheet": lambda path: rewritten(path, "utf-8-sig"),
    "all quoted": lambda path: rewritten(path, quoting=csv.QUOTE_ALL),
    "pandas with its index": lambda path: as_text(path).to_csv(path),
    "text quoted": lambda path: pd.read_csv(path, dtype={"item_id": str}).to_csv(
        path, index=False, quoting=csv.QUOTE_NONNUMERIC
    ),
    "floats": lambda path: (
        as_text(path).astype({"rep": float}).to_csv(path, index=False)
    ),
    "other order": lambda path: as_text(path).iloc[:, ::-1].to_csv(path, index=False),
}


@pytest.mark.parametrize("how", SAME)
def test_a_resaved_store_reads_the_same_and_goes_on(path, how):
    before, again = msa.read_runs(path), backend([*ANSWERS, "new\n"])
    SAME[how](path)
    pd.testing.assert_frame_equal(msa.read_runs(path), before)
    run(design(5), again, store=path, resume=True)
    assert len(again.calls) == 1
    assert msa.read_runs(path).response.fillna("?").tolist() == [
        *before.response.fillna("?"),
        "new\n",
    ]


@pytest.mark.parametrize(
    ("answers", "resave", "cause"),
    [
        (["a"], lambda path: pd.read_csv(path).to_csv(path, index=False), "007 into 7"),
        (
            ["a"],
            lambda path: rewritten(
                path, cell=lambda text: "2-Jan" if text == "000" else text
            ),
            "retyped",
        ),
        (["a"], lambda path: rewritten(path, delimiter=";"), "semicolons"),
        (["a"], lambda path: rewritten(path, "utf-16"), "UTF-16"),
        (["é"], lambda path: rewritten(path, "cp1252"), "not UTF-8"),
        (["a", "None"], lambda path: as_text(path).to_csv(path), "dropped as missing"),
        (
            ["a"],
            lambda path: as_text(path).to_csv(path, na_rep="NA"),
            "filled with text",
        ),
        (
            ["1.50"],
            lambda path: pd.read_csv(path, dtype={"item_id": str}).to_csv(path),
            "read as numbers",
        ),
        (
            ["Score: 4", "?"],
            lambda path: pd.read_csv(path, dtype={"item_id": str}).to_csv(path),
            "4 into 4.0",
        ),
        (
            ["a\nb"],
            lambda path: path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n")),
            "CRLF",
        ),
        (
            ["=x"],
            lambda path: rewritten(
                path, cell=lambda text: "#NAME?" if text == "=x" else text
            ),
            "formula",
        ),
    ],
)
def test_a_resaved_store_that_was_altered_is_refused(tmp_path, answers, resave, cause):
    path = tmp_path / "runs.csv"
    run(design(len(answers)), backend(answers), msa.parse_number(), store=path)
    resave(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=cause):
        run(design(len(answers)), raising(SystemExit), store=path, resume=True)
    assert path.read_bytes() == before


def test_the_way_out_that_the_refusal_offers_works(tmp_path):
    path, accepted = tmp_path / "runs.csv", tmp_path / "accepted.parquet"
    run(design(1), lambda *_: "4", store=path)
    as_text(path).to_csv(path)
    with pytest.raises(
        msa.StoreError, match=r"dtype=str, keep_default_na=False\).to_parquet"
    ):
        msa.read_runs(path)
    pd.read_csv(path, dtype=str, keep_default_na=False).to_parquet(accepted)
    assert (
        run(design(1), raising(SystemExit), store=accepted, resume=True).response[0]
        == "4"
    )


def test_a_label_that_pandas_took_for_missing_is_noticed(tmp_path):
    run(
        design(1),
        lambda *_: "Severity: None",
        msa.parse_choice(["None", "Mild"]),
        store=tmp_path / "runs.csv",
    )
    as_text(tmp_path / "runs.csv").to_csv(tmp_path / "runs.csv")
    with pytest.raises(msa.StoreError, match="a value such as None"):
        msa.read_runs(tmp_path / "runs.csv")


def test_answers_that_were_retyped_on_the_way_to_parquet_are_refused(tmp_path):
    run(design(1), lambda *_: "true", store=tmp_path / "runs.csv")
    pd.read_csv(tmp_path / "runs.csv").to_parquet(tmp_path / "runs.parquet")
    with pytest.raises(msa.StoreError, match="text of response into bool"):
        msa.read_runs(tmp_path / "runs.parquet")
