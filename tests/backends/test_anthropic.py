import json

import pandas as pd
import pytest

import msapandas as msa
from tests.server import Reply, message
from tests.studies import design, run


@pytest.fixture
def ask(serve, hurried):
    def one_call(*replies, **options):
        server = serve(lambda request: replies[request.number - 1])
        backend = msa.backend_anthropic("my-test-key", base_url=server.url, **options)
        return run(design(1), backend).iloc[0], server.requests

    return one_call


def test_the_request_is_native_and_has_no_temperature(ask):
    _, (request,) = ask(message(), system="Be brief.")
    assert request.path == "/v1/messages"
    assert request.headers["Authorization"] == "Bearer my-test-key"
    assert request.headers["anthropic-version"] == "2026-10-21"
    assert request.body == {
        "model": "m",
        "max_tokens": 1024,
        "system": "Be brief.",
        "messages": [{"role": "user", "content": "Rate: item 0"}],
    }


def test_a_temperature_goes_to_the_version_that_takes_one(ask):
    _, (request,) = ask(message(), temperature=0)
    assert (request.body["temperature"], request.headers["anthropic-version"]) == (
        0,
        "2023-06-01",
    )


def test_a_parsers_schema_is_translated(ask):
    wrapped = msa.parse_choice(["a", "b"]).response_format
    _, (request,) = ask(message(), response_format=wrapped)
    schema = {"type": "json_schema", "schema": wrapped["json_schema"]["schema"]}
    assert request.body["output_config"] == {"format": schema}
    assert "response_format" not in request.body


def test_text_blocks_are_the_answer_and_meta_has_the_usual_names(ask):
    blocks = [
        {"type": "thinking", "thinking": "hm"},
        {"type": "text", "text": "posi"},
        {"type": "text", "text": "tive"},
    ]
    row, _ = ask(message(content=blocks))
    meta = json.loads(row.meta)
    assert (row.response, meta["reasoning"]) == ("positive", "hm")
    assert (meta["model_snapshot"], meta["finish_reason"]) == ("snapshot-1", "end_turn")


@pytest.mark.parametrize("ending", ["refusal", "schema_enforcement_failed"])
def test_an_unusable_ending_is_an_error_row(ask, ending):
    row, _ = ask(message("posi", ending))
    assert ending in row.error and pd.isna(row.response) and "posi" in row.meta


def test_an_overloaded_server_is_asked_again(ask):
    busy = {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}
    row, requests = ask(Reply(busy, 529), message())
    assert (row.response, len(requests)) == ("positive", 2)


def test_a_field_that_the_api_lacks_raises_before_any_call(ask):
    with pytest.raises(ValueError, match="can't send seed"):
        ask(seed=1)
