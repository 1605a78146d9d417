"""Real replies, which are not part of this repository.

docs/parser-rules.md credits their sources.
"""

import pandas as pd
import pytest

import msapandas as msa
from benchmarks.parsers import DATA, read_answers, tally
from tests.parsers.tables import LETTERS, YES_NO

pytestmark = pytest.mark.skipif(
    not DATA.is_dir(), reason="the real replies are not on this machine"
)


def test_nearly_all_replies_of_each_kind_are_read_and_hardly_any_misread():
    table = tally(pd.read_parquet(DATA / "replies" / "replies.parquet"))
    assert (table["read"] >= 0.97 * table["with_value"]).all()
    assert table["misread"]["all"] <= 0.002 * table["replies"]["all"]


def test_every_written_label_is_read_and_none_misread():
    table = tally(read_answers(DATA / "answers" / "labelled.parquet"))
    assert table["read"]["label written"] == table["with_value"]["label written"]
    assert table["misread"]["all"] == 0


@pytest.mark.parametrize(
    ("name", "levels"), [("maths_prompts", LETTERS), ("navigate_models", YES_NO)]
)
def test_an_answer_cut_short_gives_its_own_label_or_none(name, levels):
    parse = msa.parse_choice(levels)
    answers = pd.read_parquet(DATA / "answers" / f"{name}.parquet")
    for text in answers["response"].unique():
        values = {parse.cut_off(text[:end]) for end in range(20, len(text), 500)}
        assert values <= {parse(text), None}
