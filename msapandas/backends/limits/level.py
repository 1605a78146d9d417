"""How many calls to have in flight: more while that raises throughput, fewer once they only queue.

Throughput is calls in flight over latency. So each trial of another width compares the two, on a log
scale, with the width before it. If latency moved nearly as much as the load, the extra calls were waiting
in the server's queue, and the smaller width wins. Otherwise the larger does.
"""

import math

START, MOST = 2, 256
# The share of a rise in load that, when it shows up as latency, counts as a queue.
QUEUEING, QUEUEING_IF_IN_ORDER = 0.55, 0.3
SURE = 2  # Standard errors.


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
        """A few answers may agree by chance, so some spread is assumed."""
        return (self._squares + 0.3) / max(self.count - 1, 1) / max(self.count, 1)


class Level:
    """Takes the time as an argument and holds no lock, so it can be tested on a simulated clock."""

    def __init__(self, timeout: float, most: int = MOST) -> None:
        self.width = START
        self.queueing = False
        self._timeout, self._most = timeout, max(min(most, MOST), START)
        self._settled = self._target = START  # They differ during a trial.
        self._sample = self._before = Sample(-math.inf)
        self._rest = 0  # Rounds to stay put before the next trial; it grows while trials change nothing.
        self._quickest = math.inf
        self._tried_down = False
        self._newest_answered = -math.inf
        self._in_order = (
            True  # As from a server with one slot, until a call is overtaken.
        )

    def answered(self, now: float, sent: float, load: int) -> None:
        """A call that was sent as one of `load` in flight has been answered."""
        self.width = min(
            self.width + 3, self._target
        )  # A sudden step would be a burst of requests.
        if self._in_order and self._newest_answered - sent > 0.05 * (now - sent):
            self._in_order, self._rest = False, 0
        self._newest_answered = max(self._newest_answered, sent)
        if sent >= self._sample.start:
            if self._target > self._settled and load**2 < self._settled * self._target:
                return  # Sent before the load had risen halfway, so it shows neither width.
            self._sample.add(load, now - sent)
            if self._target != self._settled:
                self._judge(now)
            elif self._sample.count >= max(4, self._settled * self._rest):
                self._try_another(now)
        elif sent >= self._before.start:
            self._before.add(load, now - sent)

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
        self._quickest = min(self._quickest, self._before.latency)
        slowed = sample.latency > self._quickest + math.log(1.8) and self._rest > 0
        suspect = slowed or (self.queueing and self._in_order)
        in_use = (
            math.exp(sample.load) > width / (2 if self._rest else 8) - 1
        )  # Or is there another limit?
        self._tried_down = suspect and width > START and not self._tried_down
        if self._tried_down:
            width = max(width // 2, START)
        elif in_use:
            latency = math.exp(sample.latency)
            step = 2.0 if self._rest > 1 or (self._in_order and width == START) else 4.0
            if not self._rest:  # With quick answers, too bold a step is soon over.
                step = max(step, min(4 / latency, 6))
            # Even if every extra call queues, none should wait as long as the timeout.
            safe = max(0.55 * self._timeout / latency, 1.2)
            width = min(max(int(width * min(step, safe)), width + 1), self._most)
        if width == self._settled:
            self._rest = max(self._rest, 4)
        self._aim(width, now)

    def _judge(self, now: float) -> None:
        sample, going_up = self._sample, self._target > self._settled
        # The quickest answers come first, which flatters a short trial. That is only safe on the way up.
        if sample.count < max(3, self._target * (0.25 if going_up else 3)):
            return
        low, high = (self._before, sample) if going_up else (sample, self._before)
        planned = min(abs(math.log(self._target / self._settled)), math.log(2))
        share = QUEUEING_IF_IN_ORDER if self._in_order else QUEUEING
        excess = high.latency - low.latency - share * max(high.load - low.load, planned)
        unsure = abs(excess) < SURE * math.sqrt(low.squared_error + high.squared_error)
        # A finding that goes against the order of the answers needs more of them.
        if unsure and (excess > 0) != self._in_order and sample.count < 24:
            return
        self.queueing = excess > 0
        if going_up and not self.queueing:
            self._settled, self._rest = self._target, 0
            self._try_another(now)
            return
        if not going_up and self.queueing:
            self._settled, self._rest, self._tried_down = self._target, 4, False
        else:
            self._rest = min(
                max(
                    2 * self._rest,
                    16 if self._in_order and self._settled == START else 1,
                ),
                64,
            )
            if not going_up:
                self._quickest = high.latency  # The server is slower at any width.
        self._aim(self._settled, now)
