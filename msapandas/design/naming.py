"""Arguments that give several things, as a list or as a mapping from id."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import pandas as pd

from msapandas.arguments import show, some
from msapandas.schema.ids import as_id


def has_ids(given: object) -> bool:
    if isinstance(given, pd.Series):
        return given.index.inferred_type == "string"
    return isinstance(given, Mapping)


def is_list(given: object) -> bool:
    """A set is none: its order, and so the ids and shuffle, differs by process."""
    others = (str, bytes, set, frozenset, Mapping, pd.DataFrame)
    return isinstance(given, Iterable) and not isinstance(given, others)


def repeated(values: Iterable[Hashable]) -> list[Hashable]:
    return [value for value, count in Counter(values).items() if count > 1]


def read_models(models: Any) -> dict[str, str]:
    """The name that the backend is sent, for each id."""
    ids, names = ids_and_values(models)
    if not names or not all(isinstance(name, str) and name for name in names):
        raise _unusable("models", models)
    return by_id("models", ids or [str(name) for name in names], names)


def read_prompts(prompts: Any) -> dict[str, Any]:
    """The template, or the list of messages, for each id."""
    ids, values = ids_and_values(prompts)
    if not ids and any(isinstance(value, Mapping) for value in values):
        raise ValueError(
            f"prompts={show(prompts)} won't work: a list of messages is one prompt, so "
            "give it an id, as in prompts={'few_shot': [...]}."
        )
    usable = (str, list, tuple)
    if not values or not all(isinstance(value, usable) and value for value in values):
        raise _unusable("prompts", prompts)
    numbered = [f"P{number}" for number in range(1, len(values) + 1)]
    return by_id("prompts", ids or numbered, values)


def by_id(argument: str, ids: list[str], values: list[Any]) -> dict[str, Any]:
    if not all(ids):
        raise ValueError(f"{argument} has an empty id. Give each entry a name.")
    if twice := repeated(ids):
        raise ValueError(
            f"{argument} has the id {some(twice)} more than once. Drop the repeat, or "
            "give a mapping with distinct ids."
        )
    return dict(zip(ids, values, strict=True))


def ids_and_values(given: Any) -> tuple[list[str], list[Any]]:
    """There are no ids unless `given` is a mapping."""
    if has_ids(given):
        pairs = list(given.items())
        return [as_id(key) for key, _ in pairs], [value for _, value in pairs]
    return [], list(given) if is_list(given) else [given]


def _unusable(argument: str, given: object) -> ValueError:
    return ValueError(
        f"{argument}={show(given)} won't work: give a string, a list of strings or a "
        "mapping from id to string, with none of them empty."
    )
