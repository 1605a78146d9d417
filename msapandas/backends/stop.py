"""How a run tells the calls that are waiting for their turn to give up."""

import time

POLL_S = 0.05


class Cancelled(BaseException):
    """The run stopped while this call was waiting. The call stays pending."""


class Stop:
    """Plain flags, because a signal handler sets them and must take no lock."""

    requested = False
    urgent = False  # Do not wait for the calls in flight.

    def check(self) -> None:
        """Raises Cancelled if the run has stopped."""
        if self.requested:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        """Raises Cancelled if the run stops first, or has stopped."""
        end = time.monotonic() + seconds
        self.check()
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(POLL_S, left))
            self.check()
