"""How a run tells the calls that are waiting for their turn to give up."""

import time

POLL_S = 0.05


class Cancelled(BaseException):
    """The run stopped while this call was waiting. The call stays pending."""


class Stop:
    """Plain flags, because a signal handler sets them and must take no lock."""

    requested = False
    urgent = False  # Do not wait for the calls in flight.

    def sleep(self, seconds: float) -> None:
        """Raises Cancelled if the run stops first, or has stopped."""
        end = time.monotonic() + seconds
        while not self.requested:
            left = end - time.monotonic()
            if left <= 0:
                return
            time.sleep(min(POLL_S, left))
        raise Cancelled
