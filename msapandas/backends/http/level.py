"""How many calls to have in flight: more while that raises throughput, fewer once they only queue.

Throughput is calls in flight over latency. So each trial of another width compares the two, on a log
scale, with the width before it. If latency moved nearly as much as the load, the extra calls were waiting
in the server's queue, and the smaller width wins. Otherwise the larger does.
"""

import math

START, MOST = 2, 256
QUEUEING = 0.65  # The share of a rise in load that, when it shows up as latency, counts as a queue.
SURE = 1.5  # Standard errors.
ENOUGH = 24  # Answers after which a trial is decided, sure or not.


class Sample:
    """The answers to calls sent since `start`, as means of logarithms."""

    def __init__(self, start: float) -> None:
        self.start = start
        self.count = 0
        self.load = self.latency = self._squares = 0.0

    def add(self, load: int, latency: float) -> None:
        self.count += 1
        self.load += (math.log(load) - self.load) / self.count
        deviation = math.log(max(latency, 1e-6)) - self.latency
        self.latency += deviation / self.count
        self._squares += deviation**2 * (1 - 1 / self.count)

    @property
    def squared_error(self) -> float:
        return self._squares / max(self.count - 1, 1) / self.count


class Level:
    """Takes the time as an argument and holds no lock, so it can be tested on a simulated clock."""

    def __init__(self, timeout: float) -> None:
        self.width = START
        self.queueing = False
        self._timeout = timeout
        self._settled = self._target = START  # They differ during a trial.
        self._sample = Sample(-math.inf)
        self._before = self._sample
        self._rest = 0  # Rounds to stay put before the next trial; it grows while trials change nothing.
        self._quickest = math.inf
        self._tried_down = False

    def answered(self, now: float, sent: float, load: int) -> None:
        """A call that was sent as one of `load` in flight has been answered."""
        self.width = min(self.width + 3, self._target)  # A sudden step would be a burst of requests.
        if sent < self._sample.start:
            return
        self._sample.add(load, now - sent)
        if self._target != self._settled:
            self._judge(now)
        elif self._sample.count >= max(4, self._settled * self._rest):
            self._try_another(now)

    def timed_out(self, now: float, sent: float) -> None:
        if sent >= self._sample.start:
            self._settled = max(self.width // 2, 1)
            self._rest, self.queueing = 8, True
            self._aim(self._settled, now)

    def _aim(self, width: int, now: float) -> None:
        self._before, self._sample = self._sample, Sample(now)
        self._target, self.width = width, min(self.width, width)

    def _try_another(self, now: float) -> None:
        sample, width = self._sample, self._settled
        self._quickest = min(self._quickest, sample.latency)
        slowed = sample.latency > self._quickest + math.log(1.5)
        self._tried_down = slowed and width > START and self._rest > 0 and not self._tried_down
        if self._tried_down:
            width = max(width // 2, START)
        elif math.exp(sample.load) > width / 2 - 1:  # Otherwise the width is not what limits the calls.
            # Even if every extra call queues, none should wait as long as the timeout.
            safe = max(0.6 * self._timeout / math.exp(sample.latency), 1.2)
            width = min(math.ceil(width * min(2 if self._rest else 4, safe)), MOST)
        self._rest = max(self._rest, width == self._settled)
        self._aim(width, now)

    def _judge(self, now: float) -> None:
        sample, going_up = self._sample, self._target > self._settled
        if sample.count < max(4, self._target / 2):
            return
        low, high = (self._before, sample) if going_up else (sample, self._before)
        excess = high.latency - low.latency - QUEUEING * max(high.load - low.load, 0.2)
        unsure = abs(excess) < SURE * math.sqrt(low.squared_error + high.squared_error)
        if unsure and sample.count < ENOUGH:
            return
        self.queueing = excess > 0
        if going_up and not self.queueing:
            self._settled, self._rest = self._target, 0
            self._try_another(now)
            return
        if not going_up and self.queueing:
            self._settled, self._rest, self._tried_down = self._target, 2, False
        else:
            self._rest = min(max(2 * self._rest, 2 if unsure else 8), 64)
            if not going_up:
                self._quickest = high.latency  # The server is slower at any width.
        self._aim(self._settled, now)
