"""What holds for all the methods that read results."""

import pandas as pd
import pytest

from tests.analysis.studies import LABELS, labelled, real, study

METHODS = ["consensus", "agreement", "accuracy", "gauge_rr"]


def table(runs, method, **options):
    result = getattr(runs.msa, method)(**options)
    return getattr(result, "components", result).select_dtypes("number")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", [object, "category", "string[pyarrow]"])
def test_order_index_and_dtypes_make_no_difference(method, dtype):
    runs = labelled(study(missing=0.1))
    other = (
        runs.sample(frac=1, random_state=0)
        .drop(columns="rep")
        .astype(dtype)
        .set_axis([7] * len(runs))
    )
    before = other.copy()
    expected = table(runs, method, levels=LABELS)
    pd.testing.assert_frame_equal(
        table(other, method, levels=LABELS), expected, atol=1e-6
    )
    pd.testing.assert_frame_equal(other, before)


@pytest.mark.parametrize("method", [*METHODS, "tidy", "plot"])
def test_a_value_off_the_scale_raises(method):
    with pytest.raises(ValueError, match="holds 'high'"):
        getattr(labelled(study()).msa, method)(levels=["low", "mid"])


@pytest.mark.parametrize("method", [*METHODS, "tidy", "plot"])
def test_a_frame_without_values_says_so(method):
    with pytest.raises(ValueError, match=r"\['value'\].*parse"):
        getattr(study().drop(columns="value").msa, method)()


@pytest.mark.parametrize("method", ["summary", "tidy", *METHODS[:3]])
@pytest.mark.parametrize("rows", [0, 1, 50])
def test_no_answers_at_all(method, rows):
    runs = labelled(study()).head(rows).assign(value=None)
    assert isinstance(getattr(runs.msa, method)(), pd.DataFrame)


@pytest.mark.parametrize(
    "levels", ["low", {"low", "mid"}, [], ["low", "low"], ["low", None]]
)
def test_bad_levels(levels):
    with pytest.raises((TypeError, ValueError), match="levels must"):
        labelled(study()).msa.agreement(levels=levels)


@pytest.mark.parametrize(
    ("name", "levels", "varied"),
    [
        ("maths_prompts", list("ABCD"), "prompts"),
        ("navigate_models", ["No", "Yes"], "models"),
    ],
)
def test_real_studies(name, levels, varied):
    from msapandas.parsers import parse_choice

    runs = real(f"answers/{name}")
    parser = parse_choice(levels)
    runs["value"] = runs["response"].map(
        {text: parser(text) for text in runs["response"].unique()}
    )
    agreement = runs.msa.agreement(levels=levels)
    assert agreement.loc["replicates", "lower"] > agreement.loc[varied, "upper"]
    gauge = runs.msa.gauge_rr(levels=levels, metric="nominal")
    assert gauge.reproducibility > gauge.repeatability
    assert runs.msa.accuracy(levels=levels)["answers"].sum() == runs["value"].count()
