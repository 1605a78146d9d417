"""The settings that a report may show. Any other field of `meta` could hold a key."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from msapandas.analysis.counting import rows_by
from msapandas.analysis.study import read_factor
from msapandas.arguments import is_number
from msapandas.backends.request import TOKEN_LIMITS
from msapandas.schema.ids import as_id
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.meta.fields import decode
from msapandas.schema.meta.spread import column_name

PLAIN_FIELDS = ["temperature", "seed", "reasoning_effort"]
SHOWN = {
    *PLAIN_FIELDS,
    *TOKEN_LIMITS,
    *("top_p", "top_k", "min_p", "frequency_penalty", "presence_penalty"),
}
# The record holds only a digest of these, so it shows just that they were set.
NAMED = {"system", "response_format", "stop", "logit_bias", "thinking", "reasoning"}
WORD = re.compile(r"[a-z]{1,10}")
MOST_VALUES = 4


def settings_of_models(calls: pd.DataFrame) -> pd.DataFrame:
    """For each `model_id`: the `model` asked for, if another, and its `settings`."""
    models = read_factor(calls, "model_id")
    used = calls.filter(regex="^(meta|model$)")
    records = []
    for model_id, places in zip(models.ids, rows_by(models.codes), strict=True):
        rows = used.iloc[places]
        names = sorted(set(map(str, rows.get("model", pd.Series()).dropna())))
        is_other = names not in ([], [calls["base_model"].iloc[places[0]]])
        records.append(
            {
                "model_id": model_id,
                "model": ", ".join(names) if is_other else None,
                "settings": _in_words(rows) or None,
            }
        )
    return pd.DataFrame(records)


def _in_words(rows: pd.DataFrame) -> str:
    values: dict[str, set[str]] = {}
    for name, value in _recorded(rows):
        is_word = name == "reasoning_effort" and WORD.fullmatch(str(value))
        if name in SHOWN and (is_number(value) or is_word):
            values.setdefault(name, set()).add(as_id(value))
        elif name in NAMED and value is not None:
            values[name] = {"set"}
    return "; ".join(f"{name} {_either(values[name])}" for name in sorted(values))


def _either(values: set[str]) -> str:
    if len(values) > MOST_VALUES:
        return f"of {len(values):,} different values"
    return " or ".join(sorted(values))


def _recorded(rows: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    for text in read_facts(rows, "settings")["settings"].dropna().unique():
        yield from decode(text).items()
    for meta in map(decode, rows.get("meta", pd.Series()).dropna().tolist()):
        yield from ((name, meta[name]) for name in PLAIN_FIELDS if name in meta)
    for name in PLAIN_FIELDS:  # As `tidy()` has spread them.
        spread = rows.get(column_name((name,)), pd.Series())
        yield from ((name, value) for value in spread.dropna().unique().tolist())
