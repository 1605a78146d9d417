"""Which calls are already held, by the store or the frame, and which are still to be made."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.run import frame as frames
from msapandas.run.options import Options
from msapandas.schema import tables
from msapandas.schema.columns import KEY, RESULTS
from msapandas.schema.tables import (
    Indices,
    Mask,
    Row,
    answered,
    describe_call,
    finished,
    where,
)
from msapandas.stores.base import Store


class Outcome(NamedTuple):
    """What the frame holds after a run."""

    results: pa.Table
    selected: Mask  # The rows of the blocks that were asked for.
    made: int
    resumed: int


class Plan:
    """Making one writes nothing. A "place" is the number of a row, and -1 is none."""

    def __init__(
        self, frame: pd.DataFrame, store: Store | None, options: Options
    ) -> None:
        self.frame = frame
        self.calls = calls = frames.read(frame)
        self._selected = options.selects(calls["block"].to_numpy())
        self.models = frames.models(
            tables.keep(calls.select(["model_id", "model"]), self._selected)
        )
        self.stored = store.read_to_append() if store else tables.SCHEMA.empty_table()

        self.place_in_store = tables.lookup(
            calls, self.stored, KEY, preferred=answered(self.stored)
        )
        in_frame, in_store = finished(calls), self.place_in_store >= 0
        self._held = in_frame | in_store
        if not options.resume:
            self._refuse_repeats(store, in_frame)

        # The store speaks for a call, unless it has only an error where the frame has an answer.
        answer_in_frame, answer_in_store = answered(calls), in_store.copy()
        answer_in_store[in_store] = answered(self.stored)[self.place_in_store[in_store]]
        from_store = in_store & (answer_in_store | ~answer_in_frame) & options.resume
        self._refuse_two_answers(np.flatnonzero(from_store & answer_in_frame))
        self.only_in_frame = in_frame & ~from_store
        frames.check_exact(
            frame, calls, ~from_store & (self._selected | options.resume)
        )
        self.to_store = calls.filter(self.only_in_frame & options.resume & bool(store))
        # Where each row's results are, among the frame's rows followed by the store's.
        own = np.where(in_frame, np.arange(len(calls)), -1)
        self._source = np.where(from_store, len(calls) + self.place_in_store, own)

        done = (
            (answer_in_store | answer_in_frame) if options.retry_errors else self._held
        )
        pending = np.flatnonzero(self._selected & ~done)
        order = [calls[name].to_numpy()[pending] for name in ("position", "block")]
        self.pending: Indices = pending[np.lexsort(order)]

    def fill(self, made: dict[int, Row]) -> Outcome:
        """Write the held results, and those `made` for each place, into the frame."""
        source, first = self._source.copy(), len(self.calls) + len(self.stored)
        source[np.fromiter(made, np.intp)] = np.arange(first, first + len(made))
        known = pa.concat_tables(
            [self.calls, self.stored, tables.from_rows(list(made.values()))]
        )
        results = known.select(["model_id", *RESULTS]).take(
            pa.array(source, mask=source < 0)
        )
        frames.write(self.frame, results)
        resumed = int((self._selected & self._held).sum()) - int(
            self._held[self.pending].sum()
        )
        return Outcome(results, self._selected, len(made), resumed)

    def _refuse_repeats(self, store: Store | None, in_frame: Mask) -> None:
        if (repeats := self._held & self._selected).any():
            first = int(repeats.argmax())
            holder = (
                f"The store '{store.path}'"
                if store and not in_frame[first]
                else "The frame"
            )
            raise ValueError(
                f"{holder} already holds {repeats.sum():,} of these calls, such as "
                f"{describe_call(self.calls, first)}. Pass resume=True to keep them and make only the rest. "
                "To ask again, use a new design and store."
            )

    def _refuse_two_answers(self, places: Indices) -> None:
        if not len(places):
            return
        ours = self.calls.select([*KEY, "response", "timestamp"]).take(places)
        theirs = self.stored.select(["response", "timestamp"]).take(
            self.place_in_store[places]
        )
        differs = [
            where(pc.not_equal(ours[name], theirs[name]))
            for name in ("response", "timestamp")
        ]
        if (both := differs[0] & differs[1]).any():
            raise ValueError(
                f"The frame and the store hold different answers to {both.sum():,} calls, such as "
                f"{describe_call(ours, int(both.argmax()))}, and resuming would overwrite the frame's. "
                "Give this frame a store of its own, or resume from a new design."
            )
