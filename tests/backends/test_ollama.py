"""Ollama cuts a prompt to its context window without saying so."""

import json

import pytest

import msapandas as msa
from tests.server import Reply, completion
from tests.studies import design, run

WINDOW = 4096


def ollama(cuts_to, native=True):
    def respond(request):
        if request.path.startswith("/api/") and not native:
            return {}
        if request.path == "/api/ps":
            return {"models": [{"name": "m:latest", "context_length": WINDOW}]}
        tokens = len(request.prompt) // 4
        if request.path == "/api/chat":
            assert request.body["truncate"] is False
            too_long = {"error": "the input length exceeds the context length"}
            return Reply(too_long, 400) if tokens > WINDOW else {"done": True}
        read = cuts_to if tokens > WINDOW else tokens
        usage = {"prompt_tokens": read, "completion_tokens": 1}
        return completion(system_fingerprint="fp_ollama", usage=usage)

    return respond


@pytest.mark.parametrize(
    "respond", [ollama(WINDOW), ollama(WINDOW // 2), ollama(WINDOW // 2, native=False)]
)
def test_an_answer_to_a_part_of_the_prompt_is_an_error_row(serve, respond):
    texts = ["short", "fits " * 2000, "long " * 9000]
    runs = run(design(texts), msa.backend_openai_compatible(serve(respond).url))
    assert runs.value.notna().tolist() == [True, True, False]
    assert "num_ctx" in runs.error[2]
    assert json.loads(runs.meta[2])["partial_response"] == "positive"


def test_short_prompts_cost_no_further_request(serve):
    server = serve(ollama(WINDOW))
    run(design(5), msa.backend_openai_compatible(server.url))
    assert [request.method for request in server.requests].count("POST") == 5
