"""Which calls are already held, by the store or the frame, and which are still to be made."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msapandas.arguments import is_number, show, some
from msapandas.columns import KEY
from msapandas.run import frame as frames
from msapandas.stores.base import Store
from msapandas.tables import (
    SCHEMA,
    Indices,
    Mask,
    Row,
    answered,
    describe_call,
    from_rows,
    is_latest,
    lookup,
    where,
)


class Outcome(NamedTuple):
    """What the frame holds after a run."""

    results: pa.Table
    selected: Mask  # The rows of the blocks that were asked for.
    made: int
    resumed: int


class Plan:
    def __init__(self, frame: pd.DataFrame, block: Any) -> None:
        self.frame = frame
        self.calls = frames.read(frame)
        self._selected = _in_blocks(self.calls["block"].to_numpy(), block)
        pairs = self.calls.select(["model_id", "model"]).filter(self._selected)
        pairs = pairs.group_by(pairs.column_names, use_threads=False).aggregate([])
        self.models: dict[str, str] = dict(zip(*pairs.to_pydict().values(), strict=True))
        if len(self.models) < len(pairs):
            raise ValueError(
                f"One model_id stands for several models in this frame: {some(pairs.to_pylist())}. "
                "Give each model its own id."
            )

    def take_stock(self, store: Store | None, *, resume: bool, retry_errors: bool) -> None:
        """Set `stored`, `held`, `only_in_frame` and `pending`. Nothing is written."""
        calls = self.calls
        self.stored = store.read() if store else SCHEMA.empty_table()
        if store:
            store.check_appendable()
        latest = np.flatnonzero(is_latest(self.stored))
        in_store = np.append(latest, -1)[lookup(calls, self.stored.select(KEY).take(latest), KEY)]
        in_frame = where(calls["response"].is_valid()) | where(calls["error"].is_valid())
        self.held = in_frame | (in_store >= 0)
        self.place_in_store = in_store
        if not resume:
            self._refuse_repeats(store, in_frame)

        # The store speaks for a call, unless it has only an error where the frame has an answer.
        stored_answer = np.append(answered(self.stored), False)[in_store]
        from_store = (in_store >= 0) & (stored_answer | ~answered(calls)) & resume
        self._refuse_two_answers(np.flatnonzero(from_store & answered(calls)))
        self.only_in_frame = calls.filter(in_frame & ~from_store & resume & bool(store))
        # Where each row's results are, in the frame's rows followed by the store's. -1 is nowhere.
        self._source = np.where(
            from_store, len(calls) + in_store, np.where(in_frame, np.arange(len(calls)), -1)
        )

        done = (stored_answer | answered(calls)) if retry_errors else self.held
        pending = np.flatnonzero(self._selected & ~done)
        order = [calls[name].to_numpy()[pending] for name in ("position", "block")]
        self.pending: Indices = pending[np.lexsort(order)]

    def fill(self, made: list[tuple[int, Row]]) -> Outcome:
        """Write the held results, and those `made` for each place, into the frame."""
        source, first = self._source.copy(), len(self.calls) + len(self.stored)
        source[[place for place, _ in made]] = np.arange(first, first + len(made))
        known = pa.concat_tables([self.calls, self.stored, from_rows([row for _, row in made])])
        results = known.take(pa.array(source, mask=source < 0))
        frames.write(self.frame, results)
        resumed = int((self._selected & self.held).sum()) - int(self.held[self.pending].sum())
        return Outcome(results, self._selected, len(made), resumed)

    def _refuse_repeats(self, store: Store | None, in_frame: Mask) -> None:
        if (repeats := self.held & self._selected).any():
            first = int(repeats.argmax())
            holder = f"The store '{store.path}'" if store and not in_frame[first] else "The frame"
            raise ValueError(
                f"{holder} already holds {repeats.sum():,} of these calls, such as "
                f"{describe_call(self.calls, first)}. Pass resume=True to keep them and make only the rest. "
                "To ask again, use a new design and store."
            )

    def _refuse_two_answers(self, places: Indices) -> None:
        ours, theirs = self.calls.take(places), self.stored.take(self.place_in_store[places])
        differs = [where(pc.not_equal(ours[name], theirs[name])) for name in ("response", "timestamp")]
        if (both := differs[0] & differs[1]).any():
            raise ValueError(
                f"The frame and the store hold different answers to {both.sum():,} calls, such as "
                f"{describe_call(ours, int(both.argmax()))}, and resuming would overwrite the frame's. "
                "Give this frame a store of its own, or resume from a new design."
            )


def _in_blocks(blocks: Indices, block: Any) -> Mask:
    if block is None:
        return np.ones(len(blocks), dtype=bool)
    wanted = list(block) if pd.api.types.is_list_like(block) else [block]
    present = np.unique(blocks).tolist()
    if not wanted or not all(is_number(number) and number in present for number in wanted):
        raise ValueError(
            f"block={show(block)} is not in this design. Give one or several of {some(present)}."
        )
    return np.isin(blocks, wanted)
