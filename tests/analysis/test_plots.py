import sys

import pytest

from tests.analysis.studies import answers, labelled, study

figure = pytest.importorskip("matplotlib.figure")


@pytest.fixture
def ax():
    return figure.Figure(figsize=(8, 8), layout="constrained").subplots()


def texts(labels):
    return [label.get_text() for label in labels]


def test_least_stable_first(ax):
    assert answers(a="yyyy", b="yynn", c="yyyn").msa.plot(ax=ax) is ax
    assert texts(ax.get_yticklabels()) == ["b", "c", "a"]


def test_odd_labels_are_drawn_as_written(ax):
    labels = [r"$\bad{$", "<5", "_x"]
    runs = labelled(study(5), labels).assign(model_id="$a^$" + "long" * 50)
    runs.assign(item_id=runs["item_id"] + "$^$").msa.plot(
        levels=labels, ax=ax
    ).figure.draw_without_rendering()
    assert texts(ax.get_legend().get_texts()) == labels
    assert max(map(len, texts(ax.get_xticklabels()))) < 50


@pytest.mark.parametrize(("top", "rows"), [(40, 40), (None, 5000)])
def test_many_items(ax, top, rows):
    study(5000, 2, 1).msa.plot(top=top, ax=ax)
    assert len(ax.images[0].get_array()) == rows
    assert len(ax.get_yticklabels()) <= 50


def test_gauge_plot_shows_each_share(ax):
    gauge = study().msa.gauge_rr()
    assert gauge.plot(ax=ax) is ax
    assert [bar.get_width() for bar in ax.patches] == gauge.components[
        "pct_variance"
    ].tolist()


def test_undetermined_gauge_plot_gives_the_reason(ax):
    assert "the same" in study().assign(value=1).msa.gauge_rr().plot(ax).get_title()


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        study().msa.plot()
