import re

import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest

import msapandas as msa
from msapandas.report import page as page_module
from tests.analysis.studies import annotated, study
from tests.report.reading import LABELS, Page, items, labelled, page


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    options = {"levels": LABELS, "title": "Urgency", "require": {"accuracy": 0.5}}
    return page(labelled(), tmp_path_factory.mktemp("page"), **options)


def test_the_verdict_comes_first_and_the_methods_last(found):
    headings = re.findall(r"<h[12]>(.*?)</h", found.source)
    assert headings == [
        *("Urgency", "Verdict", "The study", "Prompts", "Criteria", "Findings"),
        *("Not assessed", "Methods"),
    ]
    assert "Passed: the criterion is met." in found.text[:200]


def test_it_needs_no_script_and_no_network(found):
    assert not re.search(r"<script|<link|<iframe|@import|url\(|://", found.source)
    links = [a.get("src") or a.get("href") for _, a in found.tags]
    assert all(link.startswith(("#", "data:image/")) for link in filter(None, links))
    anchors = {f"#{a['id']}" for _, a in found.tags if "id" in a}
    assert {link for link in links if link and link[0] == "#"} <= anchors
    assert len(found.pictures) == 4


def test_it_records_what_was_done(found):
    for fact in ["Rate this. The text of i00", "v-2025", "temperature 0.7", "$0.96"]:
        assert fact in found.text
    assert labelled()["timestamp"].max()[:7] in found.text
    methods = found.text[found.text.rindex("Methods") :]
    assert f"msapandas {msa.__version__}" in methods and pd.__version__ in methods
    assert "mock" not in found.text


def test_figures_are_the_statistics_own_rounded_with_their_intervals(found):
    runs = labelled()
    for row in runs.msa.accuracy(levels=LABELS).itertuples():
        ends = f"{100 * row.accuracy_lower:.1f} to {100 * row.accuracy_upper:.1f}"
        assert f"{row.accuracy:.1%} {ends}" in found.text
    alpha = runs.msa.agreement(levels=LABELS).loc["overall"]
    assert "{alpha:.2f} {lower:.2f} to {upper:.2f}".format(**alpha) in found.text
    assert runs.msa.compare(levels=LABELS).conclusion in found.text
    assert runs.msa.gauge_rr(levels=LABELS).conclusion in found.text
    assert not re.search(r"\d\.\d{5}|\bnan\b|<NA>", found.text)


def test_every_table_of_figures_says_how_to_read_it(found):
    tables = re.findall(r'<div class="table.*?</table>', found.source, re.DOTALL)
    titled = [table for table in tables if "<h4>" in table]
    assert len(titled) > 10 and all('class="guide"' in table for table in titled)


def test_the_least_stable_items_come_with_their_own_text_and_answers(found):
    listing = found.part("Which items are least stable?", "Not assessed")
    assert (
        "Item i02 75% of the vote for high · reference: high The text of i02" in listing
    )
    assert "mid 1 fair / short" in listing
    assert "Item i00" not in listing


def test_the_same_study_gives_the_same_page_whatever_the_users_style(tmp_path):
    runs = annotated(12)
    first = page(runs, tmp_path).source
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        assert page(runs.sample(frac=1, random_state=0), tmp_path).source == first
        assert matplotlib.rcParams["text.usetex"]
    assert not plt.get_fignums()


def test_the_hash_follows_the_data(tmp_path):
    def hash_of(runs):
        return re.search("[0-9a-f]{64}", page(runs, tmp_path).text)[0]

    runs = items(3).assign(prompt_id="p", model_id="m", value=["1", "2", "2"])
    runs = runs.drop(columns="reference")
    assert hash_of(runs) == hash_of(runs.msa.tidy(numeric=True)[::-1])
    assert hash_of(runs) != hash_of(runs.assign(value=["2", "1", "2"]))


def test_close_figures_keep_the_digits_that_tell_them_apart(tmp_path):
    runs = study(40, 1, 1, 1, noise=0.01, repeat=0.01)
    text = page(runs.assign(value=runs["value"] + 5000), tmp_path).text
    assert re.search(r"mean absolute error is [45],\d{3}\.\d{3}", text)


def test_a_page_that_would_be_too_large_shows_less(tmp_path, monkeypatch):
    runs = annotated(12)
    size = len(page(runs, tmp_path).source)
    monkeypatch.setattr(page_module, "MOST_BYTES", size // 2)
    path = runs.msa.report(tmp_path / "small.html").path
    assert path.stat().st_size <= size // 2
    assert "To keep the page small" in Page(path).text
