"""Reading `vary=`, `settings=` and `rotate=` as factors, each with its levels."""

import json
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from msapandas.arguments import is_number, show, some, suggest
from msapandas.design.naming import by_id, has_ids, ids_and_values, is_list, repeated
from msapandas.schema.columns import DESIGN, INSTRUCTIONS, RESULTS
from msapandas.schema.ids import as_id
from msapandas.schema.prompts import digest
from msapandas.schema.text import to_text

ROTATION = "rotation"
BASE_IDS = ["base_prompt", "base_model"]
RESERVED = [*DESIGN, *RESULTS, *INSTRUCTIONS, *BASE_IDS, ROTATION, "system", "messages"]

NOT_SETTINGS = {
    "model": "List the models in models=.",
    "messages": "Give the messages as a prompt: prompts={'few_shot': [...]}.",
    "system": "Use system='{persona}' with vary={'persona': [...]}.",
    "stream": "Answers are read whole, so leave it out.",
    "n": "Use reps= for several answers.",
    "api_key": "It would be stored with the answers. Give it to the backend.",
}
# The value of one of these is easily taken for a mapping from level id.
OBJECT_SETTINGS = ["response_format", "logit_bias"]

# Stores hold the ids that these shape: never change them.
LONGEST_PLAIN_ID = 40
SHORTENED_ID_START = 24


class Factor(NamedTuple):
    """The lists have an entry for each level."""

    name: str
    ids: list[str]  # As in `prompt_id` and `model_id`.
    values: list[Any]  # The wording, the setting's value or the rotation's number.
    cells: list[Any]  # What the factor's column holds.


@dataclass(frozen=True)
class Factors:
    vary: list[Factor]
    settings: list[Factor]
    rotate: dict[str, str]  # The item column under each label, in rotation 0.

    @property
    def of_prompts(self) -> list[Factor]:
        if not self.rotate:
            return self.vary
        turns = list(range(len(self.rotate)))
        return [*self.vary, Factor(ROTATION, list(map(str, turns)), turns, turns)]

    @property
    def all(self) -> list[Factor]:
        return [*self.of_prompts, *self.settings]


def read_factors(
    vary: Any, settings: Any, rotate: Any, columns: Collection[str]
) -> Factors:
    """`columns` are the names of the items' columns."""
    vary = _by_name("vary", vary, "{'tone': ['Be brief.', 'Be thorough.']}")
    settings = _by_name("settings", settings, "{'temperature': [0, 0.8]}")
    _check_names(vary, settings, columns)
    return Factors(
        vary=[_read_wordings(name, given) for name, given in vary.items()],
        settings=[_read_setting(name, given) for name, given in settings.items()],
        rotate=_read_rotate(rotate, columns),
    )


def _by_name(argument: str, given: Any, example: str) -> Mapping[str, Any]:
    if given is None:
        return {}
    if isinstance(given, Mapping) and all(isinstance(n, str) and n for n in given):
        return given
    raise ValueError(
        f"{argument}={show(given)} won't work: give a mapping from each factor's name "
        f"to its levels, such as {example}."
    )


def _check_names(
    vary: Collection[str], settings: Collection[str], columns: Collection[str]
) -> None:
    for name, advice in NOT_SETTINGS.items():
        if name in settings:
            raise ValueError(f"settings: {name!r} can't be a setting. {advice}")
    if twice := repeated([*vary, *settings]):
        raise ValueError(
            f"vary and settings both have the factor {some(twice)}. Rename the one in "
            "vary."
        )
    for argument, names in {"vary": vary, "settings": settings}.items():
        for name in names:
            if name in RESERVED:
                raise ValueError(
                    f"{argument}: the factor {name!r} is named like a design or result "
                    "column. Rename the factor."
                )
            if name in columns:
                raise ValueError(
                    f"{argument}: the factor {name!r} is named like an item column, "
                    "and needs a column of its own. Rename the factor, or rename or "
                    "drop the item column."
                )


def _read_wordings(name: str, given: Any) -> Factor:
    source = f"vary[{name!r}]"

    def read(value: Any) -> str:
        if not isinstance(value, str) and not is_number(value):
            raise ValueError(
                f"{source} has the level {show(value)}, which won't work: give text, "
                "or '' for none."
            )
        return as_id(value)

    return _read_levels(name, source, given, read)


def _read_setting(name: str, given: Any) -> Factor:
    source = f"settings[{name!r}]"
    factor = _read_levels(name, source, given, lambda value: _as_json(value, source))
    if name in OBJECT_SETTINGS and has_ids(given):
        all_objects = all(isinstance(value, dict | None) for value in factor.values)
        if not all_objects:
            raise ValueError(
                f"{source}={show(given)} looks like one value, not a mapping from "
                "level id to value. Put it in a list."
            )
    if not has_ids(given) and _fit_one_column(factor.values):
        return factor._replace(cells=factor.values)
    return factor


def _read_levels(
    name: str, source: str, given: Any, read: Callable[[Any], Any]
) -> Factor:
    ids, values = ids_and_values(given)
    if not values or not (has_ids(given) or is_list(given)):
        raise ValueError(
            f"{source}={show(given)} won't work: give a list of one or more levels, or "
            "a mapping from id to level."
        )
    values = [read(value) for value in values]
    ids = list(by_id(source, ids or [_own_id(value) for value in values], values))
    return Factor(name, ids, values, cells=ids)


def _own_id(value: Any) -> str:
    """An id that depends on nothing but the level, so that others can be added."""
    if value is None:
        return "unset"
    if isinstance(value, list | dict):
        text = json.dumps(
            value, ensure_ascii=False, separators=(",", ":"), sort_keys=True
        )
    else:
        text = str(value)
    if not text:
        return "(empty)"  # "" would pass for missing in a table or a CSV file.
    if len(text) <= LONGEST_PLAIN_ID and text.isprintable() and text.strip():
        return text
    start = " ".join(text.split())[:SHORTENED_ID_START]
    start = "".join(filter(str.isprintable, start))
    return f"{start}...{digest(text)[:8]}"


def _as_json(value: Any, source: str) -> Any:
    """`value` in JSON's own types, with one form for 1 and 1.0."""
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float | np.floating) and math.isfinite(value):
        number = float(str(value))  # By way of text, a float32's 0.1 stays 0.1.
        return int(number) if number.is_integer() else number
    if isinstance(value, list | tuple | np.ndarray):
        return [_as_json(inner, source) for inner in value]
    keys = str | int | np.integer
    if isinstance(value, Mapping) and all(isinstance(key, keys) for key in value):
        return {str(key): _as_json(inner, source) for key, inner in value.items()}
    raise ValueError(
        f"{source} holds {show(value)}, which is not JSON. Give text, finite numbers, "
        "booleans, lists or dicts, or None to leave the field out."
    )


def _fit_one_column(values: list[Any]) -> bool:
    kind = pd.api.types.infer_dtype(values, skipna=False)
    if kind == "integer":
        return all(abs(value) < 2**63 for value in values)
    if kind in ("floating", "mixed-integer-float"):
        return all(abs(value) <= 2**53 for value in values)
    return kind in ("string", "boolean")


def _read_rotate(rotate: Any, columns: Collection[str]) -> dict[str, str]:
    if rotate is None:
        return {}
    if not isinstance(rotate, Mapping) or len(rotate) == 1:
        raise ValueError(
            f"rotate={show(rotate)} won't work: map two or more labels to the item "
            "columns shown under them, such as {'A': 'answer_1', 'B': 'answer_2'}."
        )
    labels = [to_text(label) or "" for label in rotate]
    names = [str(name) for name in rotate.values()]
    for name in names:
        if name not in columns:
            raise ValueError(
                f"rotate: {show(name)} is not a column of the items. "
                f"{suggest(name, columns)} Each entry is label: column."
            )
    if twice := repeated(names):
        raise ValueError(
            f"rotate has the column {some(twice)} more than once. Give each label a "
            "column of its own."
        )
    return by_id("rotate", labels, names)
