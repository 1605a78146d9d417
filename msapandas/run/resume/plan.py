"""Which calls the store or the frame already holds, and which are still to be made."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import some
from msapandas.run.frame import check_exact, has_own_values, read_calls
from msapandas.run.options import Options
from msapandas.schema import tables
from msapandas.schema.columns import EMPTY_RESPONSE_KIND, KEY
from msapandas.schema.groups import Ints, first_places, group_codes
from msapandas.schema.history import latest
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.tables import Mask, answered, describe_call, finished, where
from msapandas.values import Parsers, parse


class Plan:
    """Making one writes nothing. Each mask has an entry for each row of the frame."""

    def __init__(
        self,
        frame: pd.DataFrame,
        attempts: pd.DataFrame,
        submitted: pd.DataFrame,
        options: Options,
        parsers: Parsers | None = None,
    ) -> None:
        """`attempts` are the store's, and `submitted` the calls in open batch jobs.

        With `reparse=True`, `parsers` decide which cut-off answers gave no value.
        """
        self.frame = frame
        self.calls = read_calls(frame)
        self.selected = options.selects(self.calls["block"].to_numpy())
        self.models = _model_names(self.calls, self.selected)
        self.history = attempts[[*KEY, "model", "timestamp", "meta"]]
        self.stored = latest(attempts)
        self.place_in_store = tables.match(self.calls, self.stored, KEY)

        self.submitted = tables.keep(submitted, ~self.is_stored(submitted))
        self.place_in_jobs = tables.match(self.calls, self.submitted, KEY)
        self.in_jobs = self.place_in_jobs >= 0

        self._in_frame = finished(self.calls)
        self._in_store = self.place_in_store >= 0
        self.held = self._in_frame | self._in_store
        if not options.resume:
            self._refuse_repeats(options)

        # The store speaks for a call, unless the frame has something better.
        self.only_in_frame = self._in_frame & ~self._in_store
        self.from_store = np.zeros(len(frame), dtype=bool)
        if options.resume:
            improved, copied = self._compare_answers()
            self.only_in_frame |= improved
            self.from_store = self._in_store & ~improved & ~copied
        self.from_frame = self._in_frame & ~self.from_store
        check_exact(
            frame, self.calls, ~self.from_store & (self.selected | options.resume)
        )

        wanted = ~self.held
        if options.retry_errors:
            wanted |= ~self._of_standing_rows(answered)
        if options.retry_cut_off:
            wanted |= self._gave_no_value(parsers if options.reparse else None)
        self.wanted = self.selected & wanted
        self.pending = self._in_order(self.wanted & ~self.in_jobs)

    @cached_property
    def stored_facts(self) -> pd.DataFrame:
        return read_facts(self.stored, "settings", "mock", "template", "new_parser")

    def is_stored(self, attempts: pd.DataFrame) -> Mask:
        """Which of these attempts the store had when the run began."""
        return tables.match(attempts, self.history, [*KEY, "timestamp"]) >= 0

    def results_at(self, places: Ints) -> pd.DataFrame:
        """The rows that stand for these calls, from the frame or the store."""
        from_store = self.from_store[places]
        ours = self.calls.take(places[~from_store])
        theirs = self.stored.take(self.place_in_store[places[from_store]])
        original_order = np.argsort(np.argsort(from_store, kind="stable"))
        return tables.joined([ours, theirs]).take(original_order).reset_index(drop=True)

    def _refuse_repeats(self, options: Options) -> None:
        repeats = (self.held | self.in_jobs) & self.selected
        if not repeats.any():
            return
        first = repeats.argmax()
        holder = f"The store '{options.store}'"
        if self._in_frame[first]:
            holder = "The frame"
        elif self.in_jobs[first]:
            holder = "An open batch job"
        raise ValueError(
            f"{holder} already holds {repeats.sum():,} of these calls, such as "
            f"{describe_call(self.calls, first)}. Pass resume=True to keep them and "
            "make only the rest. To ask again, use a new design and store."
        )

    def _compare_answers(self) -> tuple[Mask, Mask]:
        """Of the frame's answers: those that beat the store's, and exact copies.

        A copy stays as it is, with any value that `.msa.parse` has given it.
        """
        improved, copied = np.zeros((2, len(self.calls)), dtype=bool)
        both = answered(self.calls) & self._in_store
        if not both.any():
            return improved, copied
        ours = tables.keep(self.calls, both)
        theirs = self.stored.take(self.place_in_store[both]).reset_index(drop=True)
        same_text = where(ours["response"] == theirs["response"])
        same_time = where(ours["timestamp"] == theirs["timestamp"])
        is_complete = where(ours["latency_s"].isna() == theirs["latency_s"].isna())
        copied[both] = same_text & same_time & is_complete & has_own_values(self.frame)

        # An answer that was cut off may have been asked again, on either side.
        differs = (
            answered(theirs)
            & where(ours["timestamp"].notna())
            & ~same_text
            & ~same_time
        )
        is_later = where(ours["timestamp"] > theirs["timestamp"])
        replaces_theirs = differs & is_later & _cut_off_blank(theirs, differs)
        is_replaced = differs & ~is_later & _cut_off_blank(ours, differs)
        _refuse_two_answers(ours, differs & ~replaces_theirs & ~is_replaced)
        improved[both] = ~answered(theirs) | replaces_theirs
        return improved, copied

    def _of_standing_rows(self, test: Callable[[pd.DataFrame], Mask]) -> Mask:
        """For each call, `test` of the row that stands for it."""
        found = test(self.calls)
        found[self.from_store] = test(self.stored)[self.place_in_store[self.from_store]]
        return found

    def _gave_no_value(self, parsers: Parsers | None) -> Mask:
        """Which calls were cut off, and gave none."""
        found = self._of_standing_rows(_is_cut_off)
        rows = self.results_at(np.flatnonzero(found))
        values = (parse(rows, parsers) if parsers else rows)["value"]
        # A reasoning model can use up its tokens before it writes a word.
        is_empty = where(rows["error"].str.startswith(EMPTY_RESPONSE_KIND))
        found[found] = where(values.isna()) & (answered(rows) | is_empty)
        return found

    def _in_order(self, rows: Mask) -> Ints:
        places = np.flatnonzero(rows)
        block, position = (
            self.calls[name].to_numpy()[places] for name in ("block", "position")
        )
        return places[np.lexsort([position, block])]


def _is_cut_off(table: pd.DataFrame) -> Mask:
    return where(read_facts(table, "cut_off")["cut_off"])


def _cut_off_blank(table: pd.DataFrame, among: Mask) -> Mask:
    """Which of the rows `among` were cut off, and gave no value."""
    found = among & where(table["value"].isna())
    found[found] = _is_cut_off(table.loc[found, ["meta"]])
    return found


def _refuse_two_answers(table: pd.DataFrame, rows: Mask) -> None:
    if rows.any():
        raise ValueError(
            f"The frame and the store hold different answers to {rows.sum():,} calls, "
            f"such as {describe_call(table, rows.argmax())}, and resuming would "
            "overwrite the frame's. Give this frame a store of its own, or resume from "
            "a new design."
        )


def _model_names(calls: pd.DataFrame, selected: Mask) -> dict[str, str]:
    """The name of the model behind each model_id."""
    named = tables.keep(calls[["model_id", "model"]], selected)
    pairs: list[Any] = named.take(first_places(group_codes(named, named))).to_dict(
        "records"
    )
    names = {pair["model_id"]: pair["model"] for pair in pairs}
    if len(names) < len(pairs):
        raise ValueError(
            f"One model_id stands for several models: {some(pairs)}. Give each model "
            "its own id."
        )
    return names
