"""How many calls to have in flight: a few more than the server works on at once.

It compares the latency of calls at the full width with that at half of it. If they are
alike, nothing queued, and the width doubles, as in TCP's slow start. Otherwise Little's
law gives the server's slots, and the width settles a little above them. After a rest it
dips to half for a moment, to compare afresh.
"""

import math
from collections import deque
from statistics import fmean

START, MOST = 2, 256
QUEUE_RATIO = 1.2  # Of the two latencies. Less may be chance.
HEADROOM = 1.5  # Calls in flight for each slot, so that no slot waits for a request.
FEWEST_ANSWERS = 8  # To tell a queue from chance.
REST_ROUNDS = 8  # Each is as many answers as the width.
# With calls this quick, too wide a step is soon over, and short runs gain by it.
QUICK_S = 3


class Width:
    def __init__(self, most: int = MOST) -> None:
        self.has_queue = False
        self._most = max(min(most, MOST), START)
        self._full = START
        self._step = 2  # The last factor that it grew by.
        self._narrow: deque[float] = deque(maxlen=MOST)  # Latencies at half, or less.
        self._wide: list[float] = []
        self._answers = self._overtakers = self._answers_to_rest = 0
        self._is_dipping = False

    @property
    def calls(self) -> int:
        return self._half if self._is_dipping else self._full

    @property
    def _half(self) -> int:
        return math.ceil(self._full / 2)

    def answered(self, latency: float, load: int, overtaken: int) -> None:
        """The call was sent as one of `load`. `overtaken` older ones are still out."""
        if self._overtaking_shows_room(overtaken):
            self._widen(latency)
        elif self._answers_to_rest:
            self._answers_to_rest -= 1
            self._is_dipping = not self._answers_to_rest
        elif load <= self._half:
            self._narrow.append(latency)
            if len(self._narrow) >= max(self._half, FEWEST_ANSWERS / 2):
                self._is_dipping = False
        elif load > 0.75 * self._full and not self._is_dipping:
            self._wide.append(latency)
            self._compare()

    def _overtaking_shows_room(self, overtaken: int) -> bool:
        """A queue is served in order, so the calls that one overtakes all have slots.

        Where latency varies widely, this tells far sooner than the means do.
        """
        self._answers += 1
        self._overtakers += overtaken >= self._half
        if self._full <= 2 * START:
            return self._overtakers > 0
        # In a longer queue, a call does jump it now and then.
        enough = max(self._full / 20, self._answers / 3)
        return not self.has_queue and self._overtakers >= enough

    def _compare(self) -> None:
        is_complete = len(self._wide) >= max(self._full, FEWEST_ANSWERS)
        if not self._narrow:
            self._is_dipping = is_complete
            return
        # The quickest answers come first, so a part can show room but not a queue.
        is_climbing = not self.has_queue and len(self._wide) >= self._full / 3
        if is_complete or is_climbing:
            ratio = fmean(self._wide) / max(fmean(self._narrow), 1e-9)
            if ratio < QUEUE_RATIO:
                self._widen(fmean(self._wide))
            elif is_complete:
                self._settle(slots=self._full / min(ratio, self._step))

    def _widen(self, latency: float) -> None:
        is_bold = latency < QUICK_S and self._full > START and not self.has_queue
        self._step = 4 if is_bold else 2
        if self._full < self._most:
            # The first calls may have waited for the model to load.
            self._narrow = deque(self._wide if self._full > START else (), MOST)
        self.has_queue = False
        self._move_to(self._full * self._step)

    def _settle(self, slots: float) -> None:
        # A first finding may be chance, so it is soon tested again.
        rounds = REST_ROUNDS if self.has_queue else 1
        self._narrow.clear()
        self._step, self.has_queue = 2, True
        self._move_to(round(HEADROOM * slots))
        self._answers_to_rest = rounds * max(self._full, FEWEST_ANSWERS)

    def _move_to(self, width: int) -> None:
        self._full = min(max(width, START), self._most)
        self._wide = []
        self._answers = self._overtakers = self._answers_to_rest = 0
        self._is_dipping = False
