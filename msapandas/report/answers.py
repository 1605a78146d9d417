"""The answers as a report hands them over, and a hash of them."""

import hashlib
import json
import re

import pandas as pd

from msapandas.analysis.study import read_factor
from msapandas.report.statistics import Statistics
from msapandas.schema.columns import KEY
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
    table = calls[[name for name in ORDER if name in calls]].copy()
    if "block" in table and table["block"].nunique() < 2:
        del table["block"]
    for statistics in subjects:
        subject = statistics.subject
        suffix = "" if subject.field is None else f"_{subject.field}"
        is_numbers = statistics.is_measured and statistics.scale.numbers is not None
        values = subject.rows["value"]
        if is_numbers:
            numbers = statistics.scale.by_row(statistics.scale.scores("numeric=True"))
            values = pd.Series(numbers, values.index)
        table[f"value{suffix}"] = values
        if subject.reference is not None:
            table[f"reference{suffix}"] = subject.rows[subject.reference]
    if "response" in calls:
        table["response"] = calls["response"]
    if "error" in calls and calls["error"].notna().any():
        table["error"] = calls["error"].map(_kind_of, na_action="ignore")
    order = combine(*(read_factor(calls, name).codes for name in ORDER[:3]))
    turns = table.filter(["block", "rep"]).rank(numeric_only=True)
    places = turns.assign(order=order).sort_values(["order", *turns], kind="stable")
    return table.loc[places.index]


def _kind_of(error: object) -> str | None:
    if not str(error).strip():
        return None
    kind = ERROR_KIND.match(str(error))
    return kind[0] if kind else "error"


def data_hash(subjects: list[Statistics]) -> str:
    """SHA-256 of each answer's ids, reply, value and reference, in whatever order."""
    digests = []
    for statistics in subjects:
        subject = statistics.subject
        names = [*KEY, "field" if subject.field else None, "response", "value"]
        columns = [_texts(subject.rows, name) for name in [*names, subject.reference]]
        digests += [
            hashlib.sha256(json.dumps(row).encode()).digest()
            for row in zip(*columns, strict=True)
        ]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def _texts(rows: pd.DataFrame, name: str | None) -> list[str | None]:
    if name is None or name not in rows:
        return [None] * len(rows)
    return [
        cell if type(cell) is str else to_text(cell) for cell in rows[name].tolist()
    ]
