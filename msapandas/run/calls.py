"""The frame's rows as requests."""

from collections.abc import Iterator
from typing import NamedTuple

from msapandas.backends.request import Request
from msapandas.run.frame import in_chunks
from msapandas.run.resume.plan import Plan
from msapandas.schema.columns import IDENTITY, RESULTS
from msapandas.schema.groups import Ints


class Call(NamedTuple):
    place: int  # In the frame.
    request: Request


def calls_at(plan: Plan, places: Ints) -> Iterator[Call]:
    """Built as they are needed, so a million pending calls cost only their places."""
    # The ids come as they are stored, whatever dtype the frame has for them.
    columns = {
        str(name): plan.calls[name] if name in IDENTITY else column
        for name, column in plan.frame.items()
        if name not in RESULTS
    }
    for chunk in in_chunks(places):
        cells = [column.iloc[chunk].tolist() for column in columns.values()]
        for place, values in zip(chunk.tolist(), zip(*cells, strict=True), strict=True):
            row = dict(zip(columns, values, strict=True))
            yield Call(place, Request.from_row(row["prompt"], row["model"], row))
