"""The progress bar, and other words for whoever is watching a run."""

import sys
from contextlib import suppress
from typing import Any, TextIO

from msapandas.run.money.budget import dollars


class Progress:
    def __init__(self, total: int, verbose: bool) -> None:
        self._bar: Any = None
        if verbose and total:
            from tqdm import tqdm

            # Text works in any notebook, where a widget needs an extension. Jupyter
            # shows stderr in red.
            in_jupyter = "ipykernel" in type(sys.stdout).__module__
            self._bar = tqdm(
                total=total,
                unit="call",
                file=sys.stdout if in_jupyter else sys.stderr,
                mininterval=0.25,
                miniters=0,
                smoothing=0.1,
            )

    def update(self, done: int, spent: float | None, status: str = "") -> None:
        if self._bar is not None:
            money = "" if spent is None else f"{dollars(spent)} spent"
            self._bar.set_postfix_str(
                ", ".join(filter(None, [money, status])), refresh=False
            )
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def say(text: str, stream: TextIO | None) -> None:
    """Print, if that can be done. The terminal may be gone, or in the middle of a print."""
    if stream is not None:
        encoding = getattr(stream, "encoding", None) or "utf-8"
        with suppress(OSError, RuntimeError):
            print(
                text.encode(encoding, "backslashreplace").decode(encoding),
                file=stream,
                flush=True,
            )
