"""The answers as a report hands them over, and a hash of them."""

import hashlib
import json
import re
from typing import Any

import pandas as pd

from msapandas.analysis.sameness import read_spellings
from msapandas.analysis.study import read_factor
from msapandas.report.statistics import Statistics
from msapandas.schema.groups import combine
from msapandas.schema.text import to_text

ORDER = ["item_id", "model_id", "prompt_id", "block", "rep"]
# An error's message may quote a request, key and all, so only its kind is kept.
ERROR_KIND = re.compile(
    r"([A-Za-z]{0,40}(Error|Exception|Timeout|Response|Failed)\b(: HTTP \d{3})?"
    r"|HTTP \d{3})"
)


def answers_table(subjects: list[Statistics], calls: pd.DataFrame) -> pd.DataFrame:
    """A row for each call, item by item. With fields, each has its own columns."""
    table = _as_given(subjects, calls)
    for statistics in subjects:
        scale = statistics.scale
        if statistics.is_measured and scale.numbers is not None:
            numbers = pd.Series(scale.by_row(scale.numbers), statistics.rows.index)
            table[_column_of("value", statistics)] = numbers
    if "block" in table and table["block"].nunique() < 2:
        del table["block"]
    if "error" in calls and calls["error"].notna().any():
        table["error"] = calls["error"].astype(object).map(_kind_of, na_action="ignore")
    order = combine(*(read_factor(calls, name).codes for name in ORDER[:3]))
    turns = table.filter(["block", "rep"]).select_dtypes("number")
    places = turns.assign(order=order).sort_values(["order", *turns], kind="stable")
    return table.loc[places.index]


def data_hash(subjects: list[Statistics], calls: pd.DataFrame) -> str:
    """SHA-256 of each call's ids, values, references and reply, in whatever order."""
    table = _as_given(subjects, calls)
    columns = [_as_json(table[name]) for name in table]
    digests = [
        hashlib.sha256(",".join(row).encode()).digest()
        for row in zip(*columns, strict=True)
    ]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def _as_given(subjects: list[Statistics], calls: pd.DataFrame) -> pd.DataFrame:
    columns = {name: calls[name] for name in ORDER if name in calls}
    for statistics in subjects:
        rows, reference = statistics.rows, statistics.subject.reference
        columns[_column_of("value", statistics)] = rows["value"]
        if reference is not None:
            columns[_column_of("reference", statistics)] = rows[reference]
    if "response" in calls:
        columns["response"] = calls["response"]
    return pd.DataFrame(columns, index=calls.index)


def _column_of(name: str, statistics: Statistics) -> str:
    field = statistics.subject.field
    return name if field is None else f"{name}_{field}"


def _kind_of(error: object) -> str | None:
    if not str(error).strip():
        return None
    kind = ERROR_KIND.match(str(error))
    return kind[0] if kind else "error"


def _as_json(column: "pd.Series[Any]") -> list[str]:
    """Each cell as a JSON string, so that 4, 4.0 and "4" are the same data."""
    codes, distinct = read_spellings(column)
    texts = [*(json.dumps(to_text(cell)) for cell in distinct), "null"]
    return [texts[code] for code in codes.tolist()]
