"""The progress bar, and other words for whoever is watching a run."""

import sys
from contextlib import suppress
from typing import Any, TextIO

from msapandas.run.money.budget import dollars


class Progress:
    def __init__(self, total: int, verbose: bool) -> None:
        self._bar: Any = None
        if verbose and total:
            self._bar = _new_bar(total)

    def update(
        self, done: int, spent: float | None, status: str = "", left_s: float = 0
    ) -> None:
        """`left_s` is the time left, if it is better known than from the speed."""
        if self._bar is not None:
            money = "" if spent is None else f"{dollars(spent)} spent"
            notes = ", ".join(filter(None, [money, status]))
            self._bar.set_postfix_str(notes, refresh=False)
            self._bar.left_s = left_s
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _new_bar(total: int) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        left_s = 0.0

        @property
        def format_dict(self) -> Any:
            # Under a limit by the minute, calls come in bursts, and the recent speed
            # says little. tqdm works out the time left from the rate.
            facts = super().format_dict
            if self.left_s and self.n < total:
                return {**facts, "rate": (total - self.n) / self.left_s}
            return facts

    # Text works in any notebook, where a widget needs an extension. Jupyter shows
    # stderr in red.
    in_jupyter = "ipykernel" in type(sys.stdout).__module__
    return Bar(
        total=total,
        unit="call",
        file=sys.stdout if in_jupyter else sys.stderr,
        mininterval=0.25,
        miniters=0,
        smoothing=0.1,
    )


def say(text: str, stream: TextIO | None) -> None:
    """Print, if possible. The terminal may be gone, or in the middle of a print."""
    if stream is not None:
        encoding = getattr(stream, "encoding", None) or "utf-8"
        with suppress(OSError, RuntimeError):
            print(
                text.encode(encoding, "backslashreplace").decode(encoding),
                file=stream,
                flush=True,
            )
