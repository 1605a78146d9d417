"""What holds for all the methods that decide."""

import numpy as np
import pandas as pd
import pytest

from msapandas.analysis import CannotAssess
from tests.analysis.studies import labelled, study

figure = pytest.importorskip("matplotlib.figure")

RESULTS = {
    "compare": {},
    "confusion": {},
    "drift": {},
    "effects": {"factors": "model_id", "reference": "reference", "tolerance": 0.1},
}
METHODS = RESULTS | {
    "accuracy": {"per_label": True},
    "estimate": {},
    "plan_vote": {"reference": "reference"},
}


def with_blocks(runs):
    return runs.assign(block=1 + runs["rep"] % 2)


def table(runs, method, **options):
    result = getattr(runs.msa, method)(**METHODS[method], **options)
    return getattr(result, "table", result)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", [object, "category"])
def test_the_same_figures_whatever_the_order_index_and_dtypes(method, dtype):
    runs = with_blocks(labelled(study(reps=4, missing=0.1)))
    other = runs.sample(frac=1, random_state=0).astype(dtype).set_axis([7] * len(runs))
    before = other.copy()
    expected = (
        table(runs, method)
        .select_dtypes("number")
        .drop(columns="block", errors="ignore")
    )
    found = table(other, method)[expected.columns]
    np.testing.assert_allclose(
        found.to_numpy(float), expected.to_numpy(float), atol=1e-9
    )
    pd.testing.assert_frame_equal(other, before)


@pytest.mark.parametrize("method", RESULTS)
def test_users_text_stays_text(method):
    runs = with_blocks(labelled(study(reps=4), ["<i>$a^$", "_b", "c"]))
    runs["model_id"] = runs["model_id"] + "<i>$\\bad{$"
    result = getattr(runs.msa, method)(**RESULTS[method])
    page = result._repr_html_()
    assert "<i>" not in page and "&lt;i&gt;" in page and "<table" in page
    ax = figure.Figure(layout="constrained", figsize=(9, 5)).subplots()
    assert result.plot(ax=ax) is ax
    ax.figure.draw_without_rendering()
    assert ax.get_title() and (ax.lines or ax.images)


@pytest.mark.parametrize("seed", range(12))
def test_scraps_of_studies_give_a_result_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    runs = study(
        rng.choice([1, 3, 8, 15]),
        *rng.integers(1, 4, 3),
        missing=rng.choice([0, 0.5, 1]),
        seed=seed,
    )
    runs = with_blocks(runs).sample(
        frac=rng.choice([0, 0.3, 0.6, 1]), random_state=seed
    )
    runs[["value", "reference"]] = runs[["value", "reference"]].round().clip(-2, 2)
    for method, options in METHODS.items():
        for numeric in [{}, {"numeric": True}][
            : 1 + (method in ("compare", "drift", "effects", "estimate"))
        ]:
            try:
                result = getattr(runs.msa, method)(
                    **options, **numeric, levels=range(-2, 3)
                )
            except CannotAssess:
                continue
            assert str(result)
            if method in RESULTS:
                assert (
                    result.conclusion.endswith(".") and "nan" not in result.conclusion
                )
                result.plot(ax=figure.Figure().subplots())
