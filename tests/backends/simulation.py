"""A run on a simulated clock: the real lanes, limiters and readers, with no threads."""

import heapq
import itertools
import random
from collections import deque
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

from msapandas.backends.limits.headers import read_allowances
from msapandas.backends.limits.retries import Tries
from msapandas.backends.limits.throttle import Throttles
from msapandas.backends.refusals import read_refusal
from msapandas.backends.reply import Reply
from msapandas.backends.request import Size
from msapandas.run.dispatch.lanes import Lane, next_lane
from tests.limits import Provider, prompt_lengths

EPOCH = 1.8e9
SEND_S = 0.0004  # The time that the client takes over one call.
ANSWER_TOKENS = 5
WITHOUT_END = 10**9


class Answer(NamedTuple):
    at: float
    latency: float
    service: float
    tokens: int
    model: int


@dataclass
class Result:
    answers: list[Answer] = field(default_factory=list)
    refused: int = 0
    errors: int = 0
    most_in_flight: int = 0

    def between(self, first, last):
        return [answer for answer in self.answers if first <= answer.at < last]

    def rate(self, first, last):
        return len(self.between(first, last)) / (last - first)

    @property
    def refused_share(self):
        return self.refused / (self.refused + len(self.answers))


def simulate(setup, seconds, seed=0, **options):
    simulation = Simulation(setup, seed, **options)
    with mock.patch("time.time", lambda: EPOCH + simulation.now):
        return simulation.run(seconds)


class Simulation:
    """`calls` is for each model. `travel` is the seconds that a message takes."""

    def __init__(self, setup, seed, calls=WITHOUT_END, travel=0.005, asleep=(0, 0)):
        self.setup, self.travel, self.asleep = setup, travel, asleep
        self.provider, self.random = Provider(setup, seed), random.Random(seed)
        self.lengths = prompt_lengths(setup, seed)
        self.now, self.events, self.order = 0.0, [], itertools.count()
        self.result, self.queue, self.busy = Result(), deque(), 0
        self.alarm, self.last_sent = None, -1
        throttles = Throttles("", is_local=False)
        self.lanes = [
            Lane(self.calls(model, calls), calls, throttles.of(str(model)))
            for model in range(setup.models)
        ]
        for lane in self.lanes:
            lane.flow.limiter.retries.jitter.seed(seed)

    def calls(self, model, count):
        for number in range(count):
            row = {"block": 1, "position": number + self.random.random()}
            tokens = next(self.lengths)
            size = Size(4 * tokens, 4 * tokens + 40, self.setup.max_tokens)
            request = SimpleNamespace(row=row)
            yield SimpleNamespace(request=request, model=model, size=size)

    def after(self, seconds, step, *arguments):
        event = (self.now + seconds, next(self.order), step, arguments)
        heapq.heappush(self.events, event)

    def run(self, seconds):
        self.dispatch()
        while self.events and self.events[0][0] < seconds:
            self.now, _, step, arguments = heapq.heappop(self.events)
            step(*arguments)
        self.result.refused = self.provider.refused
        return self.result

    # The client.

    def dispatch(self):
        if self.asleep[0] <= self.now < self.asleep[1]:
            self.after(self.asleep[1] - self.now, self.dispatch)
            return
        for lane in self.lanes:
            self.send_those_waiting(lane)
        while lane := next_lane(self.lanes):
            call = lane.take()
            call.tries = Tries(may_resend=True)
            lane.flow.waiting.append(call)
            self.send_those_waiting(lane)

    def send_those_waiting(self, lane):
        limiter, waiting = lane.flow.limiter, lane.flow.waiting
        while waiting:
            busy = max(self.last_sent + SEND_S - self.now, 0)
            if wait := busy or limiter.wait_s(self.now, waiting[0].size):
                self.wake_after(min(wait + 1e-9, 1))
                return
            call, self.last_sent = waiting.popleft(), self.now
            call.sent = limiter.start(self.now, call.size)
            self.after(self.trip(), self.arrive, call)

    def wake_after(self, seconds):
        if not self.alarm or not self.now < self.alarm <= self.now + seconds:
            self.alarm = self.now + seconds
            self.after(seconds, self.dispatch)

    def receive(self, call, reply):
        if self.asleep[0] <= self.now < self.asleep[1]:
            self.after(self.asleep[1] - self.now + 1e-9, self.receive, call, reply)
            return
        lane = self.lanes[call.model]
        reply.limits = read_allowances(call.headers)
        rest = lane.flow.limiter.finish(self.now, call.sent, reply, call.tries)
        if rest is None:
            lane.in_flight -= 1
            self.result.errors += bool(reply.failure)
        else:
            self.after(rest, self.try_again, call)
        self.dispatch()

    def try_again(self, call):
        self.lanes[call.model].flow.waiting.append(call)
        self.dispatch()

    def trip(self):
        return self.travel * self.random.uniform(0.5, 1.5)

    # The server.

    def arrive(self, call):
        call.tokens = call.size.text_bytes // 4 + (call.size.token_limit or 0)
        if refusal := self.provider.admit(self.now, call.tokens):
            call.headers = refusal.headers
            failure = read_refusal(*refusal, text="")
            self.after(self.trip(), self.receive, call, Reply(failure=failure))
            return
        call.headers = self.provider.headers(self.now)
        result = self.result
        result.most_in_flight = max(result.most_in_flight, self.provider.in_flight)
        self.queue.append(call)
        self.serve_next()

    def serve_next(self):
        if self.queue and not 0 < self.setup.slots <= self.busy:
            self.busy += 1
            service = self.provider.service_time()
            self.after(service, self.answer, self.queue.popleft(), service)

    def answer(self, call, service):
        self.busy -= 1
        self.provider.in_flight -= 1
        self.serve_next()
        if self.setup.late:
            call.headers = self.provider.headers(self.now)
        latency = self.now - call.sent.at
        answer = Answer(self.now, latency, service, call.tokens, call.model)
        self.result.answers.append(answer)
        usage = {
            "prompt_tokens": call.size.text_bytes // 4,
            "completion_tokens": ANSWER_TOKENS,
        }
        self.after(self.trip(), self.receive, call, Reply("yes", {"usage": usage}))
