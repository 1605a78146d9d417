"""Real answers from llm-stability (Atil et al., Apache-2.0), which are not part of this repository."""

from pathlib import Path

import pandas as pd
import pytest

import msapandas as msa
from tests.parsers.tables import LETTERS, YES_NO

ANSWERS = Path(__file__).resolve().parents[3] / "shared" / "data" / "answers"
pytestmark = pytest.mark.skipif(
    not ANSWERS.is_dir(), reason="the real answers are not on this machine"
)


def test_misreads_at_most_one_percent_and_reads_most_written_labels():
    answers = pd.read_parquet(ANSWERS / "labelled.parquet")
    pairs = zip(answers["levels"], answers["response"], strict=True)
    values = pd.Series(
        [msa.parse_choice(levels.split("|"))(text) for levels, text in pairs]
    )
    right = values.notna() & (values == answers["stated"])
    assert (values.notna() & ~right).mean() <= 0.01
    assert right[answers["explicit"]].mean() >= 0.95


@pytest.mark.parametrize(
    ("name", "levels"), [("maths_prompts", LETTERS), ("navigate_models", YES_NO)]
)
def test_an_answer_cut_short_gives_its_own_label_or_none(name, levels):
    parse = msa.parse_choice(levels)
    for text in pd.read_parquet(ANSWERS / f"{name}.parquet")["response"].unique():
        assert {parse.cut_off(text[:end]) for end in range(20, len(text), 150)} <= {
            parse(text),
            None,
        }
