import random

import pytest

from tests.batches.killing import kill_and_resume
from tests.batches.providers import Anthropic, OpenAI


@pytest.mark.parametrize(
    ("kind", "name"), [(OpenAI, "runs.parquet"), (Anthropic, "runs.db")]
)
def test_kills_at_random_moments_cost_nothing(tmp_path, kind, name):
    assert (
        kill_and_resume(kind, tmp_path / name, random.Random(1), kills=4).total() >= 2
    )
