import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.analysis.studies import real, words


def crossed(items=40, noise=0.3):
    """A stern tone takes 1 off the score, and length 3 adds 0.6. Fonts do nothing."""
    levels = {
        "item_id": range(items),
        "tone": ["kind", "stern"],
        "length": [1, 2, 3],
        "font": ["a", "b"],
    }
    runs = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(
        index=False
    )
    rng = np.random.default_rng(0)
    value = rng.normal(size=items)[runs["item_id"]] + rng.normal(0, noise, len(runs))
    value += 0.6 * (runs["length"] == 3) - (runs["tone"] == "stern")
    return runs.assign(prompt_id="p", model_id="m", rep=1, value=value)


FACTORS = ["tone", "length", "font"]
TRUE = [1, -1, -0.3, -0.3, 0.6, 0, 0]


def test_effects_are_the_items_own_differences():
    from scipy.stats import ttest_rel

    runs = crossed()
    result = runs.msa.effects(FACTORS, tolerance=0.2)
    table = result.table
    assert table["level"].tolist() == ["kind", "stern", 1, 2, 3, "a", "b"]
    assert table["effect"].tolist() == approx(TRUE, abs=0.1)
    assert (table["p_adjusted"] <= 0.05).tolist() == [True] * 5 + [False] * 2
    assert table["robust"].tolist() == [False] * 5 + [True] * 2

    means = runs.pivot_table("value", "item_id", "tone")
    interval = ttest_rel(means["kind"], means["stern"]).confidence_interval()
    assert table.loc[0, ["lower", "upper"]].tolist() == approx(list(interval), abs=1e-5)
    assert "depends on tone and length. For tone, kind is above stern by" in words(
        result
    )
    assert "No effect is shown for font. Shown to be within ±0.2: font" in words(result)


def test_a_missing_combination_does_not_pass_one_effect_to_another():
    runs = crossed(noise=0).query("not (tone == 'stern' and font == 'b')")
    table = runs.msa.effects(FACTORS).table
    assert table["effect"].tolist() == approx(TRUE)
    assert table["p_adjusted"].tolist()[-2:] == [1, 1]
    assert table["robust"].isna().all()


def test_a_model_that_ran_one_level_only_is_adjusted_for():
    runs = crossed(noise=0)
    other = runs.query("font == 'a'").assign(
        model_id="n", value=lambda r: r["value"] + 5
    )
    assert pd.concat([runs, other]).msa.effects(FACTORS)["effect"].tolist() == approx(
        TRUE
    )


def test_more_replicates_give_no_weight():
    runs = crossed()
    more = pd.concat([runs, runs.query("length == 3 and font == 'a'").assign(rep=2)])
    assert more.msa.effects(FACTORS)["effect"].tolist() == approx(
        runs.msa.effects(FACTORS)["effect"].tolist()
    )


@pytest.mark.parametrize(
    "column", [lambda r: r["item_id"] % 2, lambda r: r["tone"], "one"]
)
def test_a_factor_that_cannot_be_told_is_refused(column):
    with pytest.raises(ValueError, match=r"'extra' can't be told"):
        crossed().assign(extra=column).msa.effects([*FACTORS, "extra"])


def test_too_few_items():
    result = crossed(4).msa.effects(FACTORS, tolerance=100)
    assert result.conclusion.startswith("There are too few items")
    assert not result["robust"].any() and (result["p_adjusted"] == 1).all()


def test_the_result_chains_as_its_table_and_pickles():
    result = pickle.loads(pickle.dumps(crossed().msa.effects(FACTORS)))
    assert len(result.query("factor == 'length'")) == 3 and "effect" in result


def test_bad_arguments():
    with pytest.raises(ValueError, match="Did you mean 'tone'"):
        crossed().msa.effects("ton")
    with pytest.raises(ValueError, match="tolerance=-1"):
        crossed().msa.effects(FACTORS, tolerance=-1)
    with pytest.raises(ValueError, match="up to 100 levels"):
        crossed(200).msa.effects([*FACTORS, "item_id"])


def test_real_judges():
    runs = real("studies/judge_pairs")
    table = runs.msa.effects(["strategy", "swapped"], reference="reference").table
    matters = table.groupby("factor")["p_adjusted"].min() <= 0.05
    assert matters.to_dict() == {"strategy": True, "swapped": False}
