"""Splitting a frame into its calls, and the answers or fields that are assessed."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.fields import fields, find_objects
from msapandas.analysis.scale import Levels, read_scale
from msapandas.analysis.states import is_filled
from msapandas.analysis.study import RUN_FIRST
from msapandas.arguments import show, some, suggest, true_or_false
from msapandas.report.factors import BASE_OF, read_levels
from msapandas.schema.columns import KEY, STORED, TEXT, require
from msapandas.schema.groups import Ints, combine, group_codes
from msapandas.schema.levels import checked_levels

type FieldLevels = Levels | Mapping[str, Levels]
type Numeric = bool | Iterable[str]
type Reference = str | Mapping[str, str] | None

REFERENCE = "reference"
MOST_FIELDS = 100


@dataclass(frozen=True)
class Subject:
    """The answers, or one field of them, and how to read them."""

    rows: pd.DataFrame  # The index is that of the calls.
    field: str | None
    levels: list[Any] | None
    numeric: bool
    reference: str | None  # The column of known answers, if it holds any.


@dataclass(frozen=True)
class Data:
    calls: pd.DataFrame  # One row for each call, so that its cost counts once.
    subjects: list[Subject]
    factors: list[str]
    cautions: list[str]


def read_data(
    frame: pd.DataFrame, levels: FieldLevels, numeric: Numeric, reference: Reference
) -> Data:
    calls = _with_values(frame).reset_index(drop=True)
    _check_reference(calls, reference)
    factors = read_levels(calls, taken=[*STORED, "field", REFERENCE, reference])
    calls = calls.assign(**{str(name): factors[name] for name in factors})
    names = [str(name) for name in factors if name not in BASE_OF.values()]

    cautions: list[str] = []
    if _has_rows_for_fields(calls):
        column = _one_column(calls, reference)
        by_field = calls.set_axis(_call_numbers(calls))
        calls = _one_row_a_call(by_field)
    elif objects := find_objects(calls["value"]):
        _refuse_many_fields(objects.names)
        by_field, cautions = _take_apart(calls, objects.names, reference)
        column = REFERENCE
    elif isinstance(reference, Mapping) and not is_filled(calls, "value").any():
        by_field, column = _split(calls, reference), REFERENCE
    else:
        subject = _whole(calls, levels, numeric, _one_column(calls, reference))
        return Data(calls, [subject], names, [])
    return Data(calls, _fields(by_field, levels, numeric, column), names, cautions)


@contextmanager
def naming_the_field(field: str | None) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if field is None:
            raise
        raise ValueError(
            f"In the field {show(field)}: {error} (To read each field in its own way, "
            "give levels= a mapping from field, and numeric= a list of fields.)"
        ) from error


def _with_values(frame: pd.DataFrame) -> pd.DataFrame:
    """A design that has not been run gets empty results, and so counts as pending."""
    require(frame, ["item_id", "prompt_id", "model_id"], "report", RUN_FIRST)
    if frame.empty:
        raise ValueError("This frame has no rows, so there is nothing to report.")
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise ValueError(
            f"This frame has several columns named {some(twice)}. Keep one of each."
        )
    if "value" not in frame and "prompt" in frame and "response" not in frame:
        nothing = pd.Series(pd.NA, frame.index, TEXT)
        return frame.assign(response=nothing, value=nothing)
    require(frame, ["value"], "report", RUN_FIRST)
    return frame


def _check_reference(frame: pd.DataFrame, reference: Reference) -> None:
    if not isinstance(reference, str | Mapping | None):
        raise TypeError(
            "reference must name the column of known answers, or map each field to "
            f"its column; got a {type(reference).__name__}."
        )
    # Only the default may be absent: any other name is a slip of the pen.
    if isinstance(reference, str) and reference not in [REFERENCE, *frame.columns]:
        raise ValueError(
            f"reference={show(reference)} is not a column of this frame. "
            f"{suggest(reference, frame.columns)} Pass reference=None for a study with "
            "no known answers."
        )


def _one_column(frame: pd.DataFrame, reference: Reference) -> str | None:
    if isinstance(reference, Mapping):
        raise ValueError(
            f"reference={show(reference)} is for values that hold several fields, and "
            "these don't. Name the one column of known answers."
        )
    return reference


def _whole(
    rows: pd.DataFrame, levels: FieldLevels, numeric: Numeric, column: str | None
) -> Subject:
    if not is_filled(rows, "value").any():  # Its fields, if any, are not yet known.
        levels = None if isinstance(levels, Mapping) else levels
        numeric = False if isinstance(numeric, list | tuple | set) else numeric
    labels, numeric = _labels(levels), true_or_false("numeric", numeric)
    return Subject(rows, None, labels, numeric, _if_filled(rows, column))


def _labels(levels: Any) -> list[Any] | None:
    return None if levels is None else checked_levels(levels, ordered=True)


def _if_filled(rows: pd.DataFrame, column: str | None) -> str | None:
    return column if column and is_filled(rows, column).any() else None


def _has_rows_for_fields(frame: pd.DataFrame) -> bool:
    """Whether it came from `fields()`. Items too may have a column `field`."""
    if "field" not in frame:
        return False
    key = [name for name in KEY if name in frame]
    return bool(frame.drop_duplicates([*key, "field"]).duplicated(key).any())


def _call_numbers(by_field: pd.DataFrame) -> Ints:
    """For each row of a frame from `fields()`, which may be filtered or sorted."""
    key = [name for name in KEY if name in by_field]
    # Without a column `rep`, replicates share their key, and only their turn differs.
    turn = by_field.groupby(group_codes(by_field, [*key, "field"])).cumcount()
    return combine(group_codes(by_field, key), np.asarray(turn, np.intp))


def _one_row_a_call(by_field: pd.DataFrame) -> pd.DataFrame:
    """Of a call's rows, one that has a value, if any has."""
    ranked = by_field.take(np.argsort(~is_filled(by_field, "value"), kind="stable"))
    return ranked[~ranked.index.duplicated()].drop(columns="field").sort_index()


def _split(calls: pd.DataFrame, references: Mapping[str, str] | None) -> pd.DataFrame:
    by_field = fields(calls, references)
    return by_field.set_axis(calls.index.repeat(len(by_field) // len(calls)))


def _take_apart(
    calls: pd.DataFrame, names: list[str], reference: Reference
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each field, with its reference; and a caution if that is unclear."""
    if isinstance(reference, Mapping) or reference is None:
        return _split(calls, reference or {}), []
    if _if_filled(calls, reference) and find_objects(calls[reference]):
        return _split(calls.assign(reference=calls[reference]), None), []
    own = {name: f"{REFERENCE}_{name}" for name in names}
    own = {name: column for name, column in own.items() if column in calls}
    if own and reference == REFERENCE:
        return _split(calls, own), []
    if not _if_filled(calls, reference):
        return _split(calls, {}), []
    if len(names) == 1:
        return _split(calls, {names[0]: reference}), []
    caution = (
        f"The references in {reference!r} were not used, as it is not known which of "
        f"the fields ({some(names)}) they are for. Say so with "
        f"reference={{field: {reference!r}}}."
    )
    if reference != REFERENCE:
        raise ValueError(caution.replace("were not", "can't be"))
    return _split(calls, {}), [caution]


def _fields(
    by_field: pd.DataFrame, levels: FieldLevels, numeric: Numeric, column: str | None
) -> list[Subject]:
    groups = {
        str(name): rows
        for name, rows in by_field.groupby("field", observed=True, dropna=False)
    }
    _refuse_many_fields(list(groups))
    if isinstance(levels, Mapping):
        _refuse_unknown_fields("levels", levels, list(groups))
        labels = {name: _labels(levels.get(name)) for name in groups}
    else:
        labels = dict.fromkeys(groups, _labels(levels))
    if isinstance(numeric, Iterable):
        measured = [numeric] if isinstance(numeric, str) else list(numeric)
        _refuse_unknown_fields("numeric", measured, list(groups))
    else:
        is_numeric = true_or_false("numeric", numeric)
        measured = [name for name in groups if is_numeric and _numbers(groups[name])]
    return [
        Subject(rows, name, labels[name], name in measured, _if_filled(rows, column))
        for name, rows in groups.items()
    ]


def _numbers(rows: pd.DataFrame) -> bool:
    """Whether all the values are numbers. True and false count as labels here."""
    scale = read_scale(rows["value"])
    is_flag = any(str(label).lower() in ("true", "false") for label in scale.labels)
    return scale.numbers is not None and len(scale.labels) > 0 and not is_flag


def _refuse_many_fields(names: list[str]) -> None:
    if len(names) > MOST_FIELDS:
        raise ValueError(
            f"report() takes up to {MOST_FIELDS} fields, and these values have "
            f"{len(names):,}. Report on some of the rows of .msa.fields()."
        )


def _refuse_unknown_fields(
    argument: str, given: Iterable[Hashable], names: list[str]
) -> None:
    for name in given:
        if name not in names:
            raise ValueError(
                f"{argument} names the field {show(name)}, which no value has. "
                + suggest(name, names)
            )
