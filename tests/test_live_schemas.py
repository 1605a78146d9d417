"""Structured output on a real server. docs/local-server.md says how to start one."""

from typing import Literal

import pydantic
import pytest

import msapandas as msa
from msapandas import demo
from tests.test_live import MODELS, URL

pytestmark = pytest.mark.skipif(not URL, reason="MSAPANDAS_LIVE_URL names no server")


class Review(pydantic.BaseModel):
    sentiment: Literal["negative", "neutral", "positive"]
    would_buy_again: bool


def run(parser):
    backend = msa.backend_openai_compatible(
        URL, max_tokens=60, response_format=parser.response_format
    )
    design = demo.reviews().head(2).msa.design(demo.PROMPTS, MODELS[0], reps=1)
    return design.msa.run(backend, parser, verbose=False)


def test_every_answer_under_a_schema_is_a_label():
    assert run(msa.parse_choice(demo.LABELS))["value"].isin(demo.LABELS).all()


@pytest.mark.parametrize(
    "fields", [Review, {"stars": msa.parse_choice(range(1, 6)), "angry": bool}]
)
def test_every_field_under_a_schema_has_a_value(fields):
    long = run(msa.parse_fields(fields)).msa.fields()
    assert len(long) == 12 and long["value"].notna().all()
