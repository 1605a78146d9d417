"""`by=`: any statistic within each group of rows."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from msapandas.analysis.result import ResultsByGroup
from msapandas.analysis.sameness import meaning, read_spellings
from msapandas.arguments import show, suggest
from msapandas.schema.columns import KEY
from msapandas.schema.text import is_missing

type Columns = str | Iterable[str]

MOST_GROUPS = 1_000


class CannotAssess(ValueError):
    """The rows are sound, but don't suit the statistic: too few, or too many kinds.

    Under `by`, such a group gets this as its note, and the other groups their results.
    """


@dataclass(frozen=True)
class Part:
    """The rows of one group, or of the whole frame."""

    rows: pd.DataFrame
    # The meanings in a column of the whole frame. A small group may lack a label by
    # chance, which must not be taken for a misspelling.
    vocabulary: Callable[[str], set[Hashable]]


def table_by(
    frame: pd.DataFrame, by: Columns | None, statistic: Callable[[Part], pd.DataFrame]
) -> pd.DataFrame:
    """The groups' tables, one below the other, with the `by` columns first."""
    if by is None:
        return statistic(_whole(frame))
    names = column_names("by", by, frame)
    tables = results_by(frame, names, statistic, _table_of_note)
    if not tables:
        tables = {None: statistic(_whole(frame))}

    filled = [table for table in tables.values() if len(table)]
    table: pd.DataFrame = pd.concat(filled or list(tables.values()))
    _refuse_taken("by", names, table.columns.difference(KEY))
    keys = [key for key, rows in tables.items() for _ in range(len(rows))]
    for place, name in enumerate(names):
        values = [key[place] for key in keys] if len(names) > 1 else keys
        table = table.drop(columns=name, errors="ignore")
        table.insert(place, name, pd.Series(values, dtype=frame[name].dtype).array)
    return table if table.index.name else table.reset_index(drop=True)


def results_by[Outcome](
    frame: pd.DataFrame,
    by: Columns | None,
    statistic: Callable[[Part], Outcome],
    unassessed: Callable[[str], Outcome] | None = None,
) -> Any:
    """One result, or with `by` a dict of them. Several columns give tuples as keys."""
    whole = _whole(frame)
    if by is None:
        return statistic(whole)
    names = column_names("by", by, frame)
    groups = frame.reset_index(drop=True).groupby(names, observed=True, dropna=False)
    if groups.ngroups > MOST_GROUPS:
        raise ValueError(
            f"by={show(by)} gives {groups.ngroups:,} groups, and the limit is "
            f"{MOST_GROUPS:,}. Group by fewer or coarser columns."
        )
    results = ResultsByGroup()
    for values, rows in groups:
        key = tuple(None if is_missing(value) else value for value in values)
        with _naming_the_group(names, key):
            try:
                result = statistic(Part(rows, whole.vocabulary))
            except CannotAssess as reason:
                if unassessed is None:
                    raise
                result = unassessed(str(reason))
        results[key if len(names) > 1 else key[0]] = result
    return results


def column_names(
    argument: str, given: Any, frame: pd.DataFrame, reserved: Iterable[Hashable] = ()
) -> list[str]:
    """The argument `given`, which names one column of `frame` or several, as a list."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str | pd.Series)
    names = list(given) if is_several else [given]
    if not names or not all(isinstance(name, Hashable) for name in names):
        raise ValueError(
            f"{argument}={show(given)} won't work: name a column, or give a list of "
            "names."
        )
    for name in names:
        if name not in frame.columns:
            raise ValueError(
                f"{argument} names {show(name)}, which is not a column of this frame. "
                + suggest(name, frame.columns)
            )
    _refuse_taken(argument, names, reserved)
    return list(dict.fromkeys(names))


def _refuse_taken(argument: str, names: list[str], taken: Iterable[Hashable]) -> None:
    for name in set(names).intersection(taken):
        raise ValueError(
            f"{argument} can't have {name!r}, as the result has a column of that name. "
            f"Rename yours, with .rename(columns={{{name!r}: 'group'}})."
        )


def _whole(frame: pd.DataFrame) -> Part:
    @cache
    def vocabulary(name: str) -> set[Hashable]:
        return set(map(meaning, read_spellings(frame[name]).distinct))

    return Part(frame, vocabulary)


def _table_of_note(reason: str) -> pd.DataFrame:
    return pd.DataFrame({"note": [reason]})


@contextmanager
def _naming_the_group(names: list[str], key: tuple[Any, ...]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        pairs = zip(names, key, strict=True)
        group = ", ".join(f"{name} is {show(str(value))}" for name, value in pairs)
        raise ValueError(f"Where {group}: {error}") from error
