"""Small studies, and reading their reports back."""

import base64
import json
import zipfile
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd

import msapandas as msa

LABELS = ["low", "mid", "high"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source = path.read_text(encoding="utf-8")
        self.tags, self.pieces = [], []
        self.feed(self.source.split("</style>")[1])
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.pieces.append("" if tag == "wbr" else " ")

    def handle_data(self, data):
        self.pieces.append(data)

    @property
    def pictures(self):
        urls = [attributes["src"] for tag, attributes in self.tags if tag == "img"]
        return [base64.b64decode(url.split(",")[1]).decode() for url in urls]

    def part(self, start, end):
        return self.text[self.text.rindex(start) : self.text.rindex(end)]

    @property
    def unassessed(self):
        return self.part("Not assessed", "Methods")


def page(runs, folder, **options):
    return Page(runs.msa.report(folder / "report.html", **options).path)


def sheets(runs, folder, **options):
    """Each sheet as a frame, with cells as openpyxl reads them."""
    book = openpyxl.load_workbook(runs.msa.report(folder / "report.xlsx", **options))
    rows = {sheet.title: list(sheet.values) for sheet in book}
    return {
        name: pd.DataFrame(values[1:], columns=values[0], dtype=object)
        for name, values in rows.items()
    }


def summary(book):
    return " ".join(map(str, book["Summary"].to_numpy().ravel()))


def everything(path):
    """All the text in a report, however it is packed."""
    if path.suffix == ".html":
        found = Page(path)
        return "\n".join([found.source, *found.pictures])
    with zipfile.ZipFile(path) as archive:
        return "\n".join(archive.read(name).decode() for name in archive.namelist())


def items(count=24):
    table = pd.DataFrame({"item_id": [f"i{n:02}" for n in range(count)]})
    table["text"] = "The text of " + table["item_id"]
    return table.assign(reference=[LABELS[n % 3] for n in range(count)])


def billed(text, **meta):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "cost": 0.01}
    return {"text": text, "meta": {"usage": usage, "model_snapshot": "v-2025", **meta}}


def labelled(store=None, **design):
    """The model "good" is always right, and "fair" slips on every fourth item."""

    def ask(prompt, model, row):
        slips = model == "fair" and int(row["item_id"][1:]) % 4 == row["rep"]
        return billed("mid" if slips else row["reference"], temperature=0.7)

    plan = items().msa.design(
        {"short": "Rate this.\n{text}"}, ["good", "fair"], reps=2, **design
    )
    return plan.msa.run(ask, msa.parse_choice(LABELS), store=store, verbose=False)


def receipts():
    """Three fields. The total is a tenth too high for the first item."""
    table = items().drop(columns="reference")
    table["true_shop"] = np.tile(["Aldi", "Spar"], 12)
    table["true_total"] = np.arange(24) * 2.5 + 1

    def ask(prompt, model, row):
        total = row["true_total"] + 0.1 * (row["item_id"] == "i00")
        why = f"{prompt} {row['rep']}"
        return billed(
            json.dumps({"shop": row["true_shop"], "total": total, "why": why})
        )

    parser = msa.parse_fields({"shop": str, "total": msa.parse_number(), "why": str})
    return table.msa.design("{text}", "m", reps=2).msa.run(ask, parser, verbose=False)
