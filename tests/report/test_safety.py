"""The user's text stays text, and keys stay at home."""

from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

import msapandas as msa
from tests.report.reading import Page, billed, everything, items, sheets

AWKWARD = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "=1+1",
    "{=SUM(A1:A2)}",
    "@SUM(1)",
    "<r><t>rich</t></r>",
    "https://example.com/a",
    r"$\frac{$ {{ 7 * 7 }}",
    "東京 😀",
]


def awkward_study():
    """Each text is an id, an item, a label and a reply."""
    table = pd.DataFrame({"item_id": AWKWARD, "text": AWKWARD, "reference": AWKWARD})
    prompts = {AWKWARD[0]: "{text}"}
    design = table.msa.design(prompts, AWKWARD[1:3], reps=2)
    return design.msa.run(
        lambda prompt, model, row: prompt if row["rep"] == 1 else AWKWARD[0],
        verbose=False,
    )


def test_markup_stays_text_on_the_page_and_in_jupyter(tmp_path):
    report = awkward_study().msa.report(
        tmp_path / "a.html", title=AWKWARD[0], require={"accuracy": 0.9}
    )
    found = Page(report.path)
    assert all(text in found.text for text in AWKWARD)
    for source in (found.source, report._repr_html_()):
        assert "<script" not in source and "<img src=x" not in source
    for picture in found.pictures:
        tags = {node.tag.split("}")[1] for node in ElementTree.XML(picture).iter()}
        assert tags.isdisjoint({"script", "img"})
    assert any("東京" in picture for picture in found.pictures)


def test_formulas_and_links_stay_text_in_the_workbook(tmp_path):
    book = sheets(awkward_study(), tmp_path, title="=1+1")
    for column in ("item_id", "value", "reference", "response"):
        assert set(book["Answers"][column]) == set(AWKWARD)
    assert set(book["Items"]["text"]) == set(AWKWARD)
    for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx"):
        for row in sheet.iter_rows():
            assert all(cell.data_type != "f" and not cell.hyperlink for cell in row)


@pytest.mark.parametrize("suffix", ["html", "xlsx"])
def test_characters_that_the_formats_cant_hold_do_no_harm(suffix, tmp_path):
    odd = pd.Series(["nul\x00", "esc\x1b", "not\uffff", "cr\r"] * 2, dtype=object)
    runs = pd.DataFrame({"item_id": odd, "value": odd[::-1].tolist(), "prompt_id": "p"})
    runs.loc[0, "value"] = "other"
    replies = pd.Series(["half \ud83d"] * 8, dtype=object)
    runs = runs.assign(model_id="m\x07", response=replies, reference=odd)
    path = runs.msa.report(tmp_path / f"a.{suffix}").path
    assert "half \ufffd" in everything(path) and "\x00" not in everything(path)
    if suffix == "xlsx":
        assert openpyxl.load_workbook(path)["Answers"].max_row == 9
    else:
        assert all(ElementTree.XML(svg) is not None for svg in Page(path).pictures)


@pytest.mark.parametrize("suffix", ["html", "xlsx"])
def test_no_key_gets_in(suffix, tmp_path, monkeypatch):
    private, ambient, shaped = "hunter2-hunter2", "env-5ecret-42", "sk-" + "Ab1" * 12
    monkeypatch.setenv("GATEWAY_API_KEY", ambient)

    def ask(prompt, model, row):
        if row["item_id"] == "i00":
            raise RuntimeError(f"refused {private}")
        settings = {"api_key": private, "temperature": private, "top_p": 0.5}
        meta = {
            "headers": {"x-key": private},
            "seed": private,
            "msa_settings": settings,
        }
        return billed(f"{'low' if row['rep'] == 1 else 'mid'} {ambient}", **meta)

    table = items(8).drop(columns="reference").assign(token=private)
    design = table.msa.design("{text} " + shaped, "m", system=ambient, reps=2)
    runs = design.msa.run(ask, lambda text: text[:3], verbose=False)
    for frame in (runs, runs.msa.tidy()):
        text = everything(frame.msa.report(tmp_path / f"a.{suffix}").path)
        assert not any(key in text for key in (private, ambient, shaped))
        assert "low [redacted]" in text and "top_p 0.5" in text
    assert suffix == "html" or "RuntimeError" in text


def test_a_backends_key_and_address_stay_out(serve, tmp_path):
    key, server = "my-own-k3y-0001", serve()
    backend = msa.backend_openai_compatible(
        server.url, key, reasoning_effort="low", seed=3, user=key
    )
    runs = items(3).drop(columns="reference").msa.design("{text}", "m", reps=1)
    text = everything(
        runs.msa.run(backend, verbose=False).msa.report(tmp_path / "a.html").path
    )
    assert key not in text and server.url not in text
    assert "reasoning_effort low; seed 3" in text


def test_names_that_only_resemble_keys_stay(tmp_path):
    names = ["hf_meta-llama-3-8b-instruct", "task-" + "0123456789" * 3]
    runs = pd.DataFrame({"item_id": names, "model_id": names, "value": "a"})
    assert (
        sheets(runs.assign(prompt_id="p"), tmp_path)["Items"]["item_id"].tolist()
        == names
    )
