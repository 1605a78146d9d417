"""What `meta` says of each row of a frame, also once `tidy()` has spread it out."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from msapandas.arguments import is_number
from msapandas.schema.columns import TEXT
from msapandas.schema.groups import group_codes
from msapandas.schema.meta import fields
from msapandas.schema.meta.endings import is_cut_off
from msapandas.schema.meta.usage import AMOUNTS, Usage, read_usage
from msapandas.schema.text import is_missing, storable, to_json

CHUNK = 10_000  # Rows whose text is held as Python strings at a time.
NULL = b"null"


class Field(NamedTuple):
    """One field in many rows. Rows often share a value, so each is decoded once."""

    codes: "np.ndarray[Any, Any]"  # Each row's place in `values`.
    values: list[Any]


class Fact(NamedTuple):
    field: str
    read: Callable[[Any], Any]
    dtype: Any


def _text(value: object) -> str | None:
    if value is None:
        return None
    return storable(value) if isinstance(value, str) else to_json(value)


FACTS = {
    "cut_off": Fact("finish_reason", is_cut_off, bool),
    "replied": Fact("finish_reason", bool, bool),  # Also if that made an error row.
    "mock": Fact("mock", lambda value: value is True, bool),
    "new_parser": Fact(fields.NEW_PARSER, lambda value: value is True, bool),
    "snapshot": Fact("model_snapshot", _text, TEXT),
    "parser_error": Fact(fields.PARSER_ERROR, _text, TEXT),
    "template": Fact(fields.TEMPLATE, _text, TEXT),
    "settings": Fact(fields.SETTINGS, _text, TEXT),  # As JSON.
    "rotation": Fact(fields.ROTATION, _text, TEXT),  # As JSON.
}


def read_facts(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    """A column for each of the FACTS in `names`, with the frame's index."""
    found = _read_fields(frame, [FACTS[name].field for name in names])
    columns = {}
    for name, field in zip(names, found, strict=True):
        fact = FACTS[name]
        distinct = pd.Series(
            [fact.read(value) for value in field.values], dtype=fact.dtype
        )
        columns[name] = distinct.array.take(field.codes)
    return pd.DataFrame(columns, index=frame.index)


def read_amounts(
    frame: pd.DataFrame,
    *,
    billed: bool = False,
    unconfirmed: bool = False,
    cached: bool = False,
) -> pd.DataFrame:
    """Each row's tokens and `cost`, NaN where unknown, with the frame's index.

    With `billed`, the call's earlier attempts are added, so that the sum is the bill.
    `unconfirmed` adds the most that attempts whose replies were lost may have cost.
    `cached` adds the column `cache_read_tokens`.
    """
    others = [fields.RETRIED] if billed else []
    if unconfirmed:
        others.append(fields.UNCONFIRMED)
    usage, cost, *earlier = _read_fields(frame, ["usage", "cost", *others])

    amounts = _amounts(usage)
    costs = np.array([value if is_number(value) else np.nan for value in cost.values])
    amounts["cost"] = amounts["cost"].fillna(pd.Series(costs[cost.codes]))
    for attempts in earlier:
        amounts = amounts.add(_amounts(attempts), fill_value=0)
    names = [*AMOUNTS, "cache_read_tokens"] if cached else AMOUNTS
    return amounts[names].set_axis(frame.index)


def _amounts(usage: Field) -> pd.DataFrame:
    distinct = pd.DataFrame(map(read_usage, usage.values), dtype=float)
    distinct = distinct.reindex(columns=Usage._fields)
    return distinct.take(usage.codes).reset_index(drop=True)


def _read_fields(frame: pd.DataFrame, names: list[str]) -> list[Field]:
    if "meta" not in frame:
        return [_gather_spread(frame, name) for name in names]
    # For each field: the code of each JSON text seen so far, and each row's code.
    seen: list[dict[bytes, int]] = [{} for _ in names]
    codes: list[list[int]] = [[] for _ in names]
    for rows in _raw_rows(frame["meta"], names):
        for name, code_of, row_codes in zip(names, seen, codes, strict=True):
            texts = [bytes(getattr(row, name)) for row in rows]
            row_codes += [code_of.setdefault(text, len(code_of)) for text in texts]
    return [
        Field(
            np.array(row_codes, dtype=np.intp), [json.loads(text) for text in code_of]
        )
        for code_of, row_codes in zip(seen, codes, strict=True)
    ]


def _raw_rows(meta: "pd.Series[Any]", names: list[str]) -> Iterator[list[Any]]:
    """Records with the JSON text of each field in `names`, a chunk at a time.

    msgspec skips the other fields without building them, which is what makes resuming a
    million rows quick.
    """
    wanted = [(name, msgspec.Raw, msgspec.Raw(NULL)) for name in names]
    record = msgspec.defstruct("Record", wanted, gc=False)
    decode = msgspec.json.Decoder(record).decode

    def read(text: Any) -> Any:
        try:
            return decode(text)
        except msgspec.DecodeError, ValueError, TypeError, RecursionError:
            # An escaped lone surrogate is valid in `meta`, but not to msgspec.
            known = fields.decode(text)
            return record(*(to_json(known.get(name)).encode() for name in names))

    for start in range(0, len(meta), CHUNK):
        texts = meta.iloc[start : start + CHUNK].astype(object)
        yield [read(text) for text in texts.where(texts.notna(), "{}").tolist()]


def _gather_spread(frame: pd.DataFrame, name: str) -> Field:
    """The field `name`, from the column or columns that `tidy()` made of it."""
    whole, prefix = f"meta_{name}", f"meta_{name}_"
    if whole in frame:
        codes, values = pd.factorize(frame[whole], use_na_sentinel=False)
        return Field(codes, [None if is_missing(v) else v for v in values.tolist()])
    parts = [column for column in frame.columns if str(column).startswith(prefix)]
    if not parts:
        return Field(np.zeros(len(frame), dtype=np.intp), [None])
    codes = group_codes(frame, parts)
    _, first_rows = np.unique(codes, return_index=True)
    objects = [
        {
            str(column).removeprefix(prefix): value
            for column, value in row.items()
            if not is_missing(value)
        }
        for row in frame[parts].iloc[first_rows].to_dict("records")
    ]
    return Field(codes, [found or None for found in objects])
