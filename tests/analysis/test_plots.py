import sys

import pytest

from tests.analysis.studies import answers, in_blocks, labelled, study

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
    runs = labelled(study(5, models=1), labels).assign(model_id="$a^$" + "long" * 50)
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


@pytest.mark.parametrize(
    "names", [[2, 9, 10], ["day 2", "day 9", "day 10"], ["may", "june", "july"]]
)
def test_blocks_are_columns_in_time_order(ax, names):
    runs = in_blocks(answers(a="yy"), answers(a="nn"), answers(a="yy"))
    runs.assign(block=runs["block"].map(dict(enumerate(names, 1)))).msa.plot(ax=ax)
    assert texts(ax.get_xticklabels()) == [f"m / p / {name}" for name in names]
    assert ax.images[0].get_array().tolist() == [[1, 1, 0, 0, 1, 1]]


def test_stable_items_are_not_called_unstable(ax):
    stable = answers(a="yy", b="nn", c=["Y", "y"])
    assert stable.msa.plot(top=2, ax=ax).get_title().startswith("No item got different")
    title = answers(a="yy", b="yn", c="nn").msa.plot(top=2, ax=ax).get_title()
    assert title.startswith("1 of 3 items") and "least stable" not in title


def test_a_plot_for_each_group():
    from matplotlib import pyplot

    plots = study(5).msa.plot(by="model_id")
    assert [texts(ax.get_xticklabels())[0] for ax in plots.values()] == [
        "m0 / p0",
        "m1 / p0",
    ]
    for ax in plots.values():
        pyplot.close(ax.figure)
