"""How many calls to have in flight: a few more than the server works on at once.

It compares the latency of calls at the full width with that at half of it. If they are
alike, nothing queued, and the width doubles, as in TCP's slow start. Otherwise Little's
law gives the server's slots, and the width settles a little above them. After a rest it
dips to half for a moment, to compare afresh.
"""

import math
from dataclasses import dataclass

START, MOST = 2, 256
# Ratios of the two latencies. Once a queue was seen, only the lower shows room again.
QUEUE_RATIO, ROOM_RATIO = 1.3, 1.1
HEADROOM = 1.5  # Calls in flight for each slot.
FEWEST_ANSWERS = 8  # To tell a queue from chance.
# Until a queue is seen, it may grow faster where too wide a step is soon over.
BOLD_STEP, QUICK_S = 4, 1.5
FIRST_REST, LONGEST_REST = 2, 16  # In rounds, each of as many answers as the width.


@dataclass(slots=True)
class Sample:
    answers: int = 0
    seconds: float = 0

    def add(self, latency: float) -> None:
        self.answers += 1
        self.seconds += latency

    @property
    def mean(self) -> float:
        return max(self.seconds / self.answers, 1e-9)


class Width:
    def __init__(self, most: int = MOST) -> None:
        self.has_queue = False
        # A server that names its limits is a provider's, which seldom has a queue.
        self.names_limits = False
        self._has_settled = False
        self._step = 2
        self._most = max(min(most, MOST), START)
        self._full = START
        self._narrow, self._wide = Sample(), Sample()
        self._answers = self._overtakers = 0  # At this width.
        self._is_dipping = False
        self._answers_to_rest = 0
        self._rest = FIRST_REST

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
            self._narrow.add(latency)
            if self._narrow.answers >= max(self._half, FEWEST_ANSWERS / 2):
                self._is_dipping = False
        elif load > 0.75 * self._full and not self._is_dipping:
            self._wide.add(latency)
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
        answers = self._wide.answers
        is_complete = answers >= max(self._full, FEWEST_ANSWERS)
        if not self._narrow.answers:
            self._is_dipping = is_complete
            return
        ratio = self._wide.mean / self._narrow.mean
        is_climbing = not self.has_queue and answers >= self._full / 3
        has_room = is_complete and ratio < ROOM_RATIO
        if has_room or (is_climbing and ratio < QUEUE_RATIO):
            self._widen(self._wide.mean)
        elif is_complete:
            self._settle(ratio)

    def _widen(self, latency: float) -> None:
        is_quick = latency < QUICK_S and self._full > START
        is_bold = (self.names_limits or is_quick) and not self._has_settled
        self._step = BOLD_STEP if is_bold else 2
        if self._full < self._most:
            # The first calls may have waited for the model to load.
            self._narrow = self._wide if self._full > START else Sample()
        self.has_queue = False
        self._move_to(self._full * self._step)

    def _settle(self, ratio: float) -> None:
        slots = self._full / min(max(ratio, 1), self._step)
        self._narrow = Sample()
        self._move_to(round(HEADROOM * slots))
        self.has_queue = self._has_settled = True
        self._step = 2
        if ratio < QUEUE_RATIO:  # There may be room for more still.
            self._is_dipping, self._rest = True, FIRST_REST
        else:
            self._answers_to_rest = self._rest * max(self._full, FEWEST_ANSWERS)
            self._rest = min(2 * self._rest, LONGEST_REST)

    def _move_to(self, width: int) -> None:
        self._full = min(max(width, START), self._most)
        self._wide = Sample()
        self._answers = self._overtakers = self._answers_to_rest = 0
        self._is_dipping = False
