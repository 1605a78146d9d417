"""Killing a batch run at random moments, and checking that no call is bought twice."""

import threading
import time
from collections import Counter

import msapandas as msa
from msapandas.backends.http.batches import api
from msapandas.run.dispatch.batches import backlog, loop, submitting
from tests.batches import providers
from tests.server import Server
from tests.studies import design, run, start_python

CALLS = 90
STEPS = ["upload", "create", "poll", "download", "delete"]
CHILD = "import sys, tests.batches.killing as k; k.study(*sys.argv[1:])"


def study(kind, url, store):
    """For a child process, with small jobs and short waits."""
    api.MAX_CALLS, backlog.FIRST_REST_S = 15, 0.01
    submitting.SETTLE_S, loop.SHORTEST_POLL_S = 0.3, 0.01
    backend = providers.backend_for(getattr(providers, kind), url)
    run(design(CALLS), backend, store=store, resume=True, batch=True)


def kill_and_resume(kind, store, rng, kills):
    """Gives how many kills came in each step."""
    provider, phases = kind(), Counter()
    provider.polls_needed = 2
    server = Server(provider)
    steps = STEPS[kind is providers.Anthropic :]
    for target in [*rng.sample(steps, len(steps))[:kills], None]:
        with start_python(CHILD, kind.__name__, server.url, store) as child:
            provider.around = _killer(child, target, rng)
            output = child.stdout.read()
        phases[target] += child.returncode < 0
        assert child.returncode <= 0, output
    server.stop()

    stored, prompts = msa.read_runs(store, history=True), design(CALLS).prompt
    assert provider.billed == Counter(prompts), "a call was billed twice, or never"
    answers = stored.sort_values("position").response.tolist()
    assert answers == [f"Re: {prompt}" for prompt in prompts], (
        "a call was not stored once"
    )
    assert not provider.holds_prompts() and list(store.parent.iterdir()) == [store]
    return +phases


def _killer(child, target, rng):
    """It strikes before the step is done, before its reply, or a little after."""
    moment = rng.choice(["before", "unanswered", "after"])
    delay = rng.uniform(0, 0.01)

    def around(step, handle):
        if step != target or child.poll() is not None:
            return handle()
        reply = None if moment == "before" else handle()
        if moment == "after":
            threading.Timer(delay, child.kill).start()
            return reply
        child.kill()
        time.sleep(0.01)
        return None

    return around
