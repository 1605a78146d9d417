"""The providers' own clients, checking replies strictly, accept the imitations."""

import json

import pytest

from tests.batches.providers import KEY, Anthropic, OpenAI

MESSAGES = [{"role": "user", "content": "Hi"}]


def test_openais_client_runs_a_batch(serve):
    openai, provider = pytest.importorskip("openai"), OpenAI()
    url = "/v1/chat/completions"
    line = {
        "custom_id": "a",
        "method": "POST",
        "url": url,
        "body": {"model": "m", "messages": MESSAGES},
    }
    options = {"base_url": serve(provider).url, "_strict_response_validation": True}
    with openai.OpenAI(api_key=KEY, **options) as client:
        file = client.files.create(
            file=("a.jsonl", json.dumps(line).encode()), purpose="batch"
        )
        ids = [
            client.batches.create(
                input_file_id=file.id, endpoint=url, completion_window="24h"
            ).id
            for _ in range(3)
        ]
        assert [job.id for job in client.batches.list(limit=2)] == ids[::-1]
        job = client.batches.retrieve(ids[0])
        result = client.files.content(job.output_file_id).json()
        answer = openai.types.chat.ChatCompletion.model_validate(
            result["response"]["body"]
        )
        assert (job.status, answer.choices[0].message.content) == (
            "completed",
            "Re: Hi",
        )
        assert [listed.id for listed in client.files.list()] == [file.id]
        assert client.files.delete(file.id).deleted


def test_anthropics_client_runs_a_batch(serve):
    anthropic, provider = pytest.importorskip("anthropic"), Anthropic()
    call = {
        "custom_id": "a",
        "params": {"model": "m", "max_tokens": 5, "messages": MESSAGES},
    }
    options = {
        "base_url": serve(provider).url.removesuffix("/v1"),
        "_strict_response_validation": True,
    }
    with anthropic.Anthropic(api_key=KEY, **options) as client:
        batches = client.messages.batches
        ids = [batches.create(requests=[call]).id for _ in range(3)]
        assert [job.id for job in batches.list(limit=2)] == ids[::-1]
        (result,) = batches.results(ids[0])
        assert result.result.message.content[0].text == "Re: Hi"
        assert batches.delete(ids[0]).message_batch_id == ids[0]
