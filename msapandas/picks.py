"""Naming the options of a rotated design as rotation 0 does, wherever they were shown.

`own_labels` maps each label, as it was shown, to that option's label in rotation 0.
"""

import re
from typing import Any

from msapandas.schema.text import to_text

NAMED_OPTION = re.compile(
    r"(?i)\s*(?:answer|assistant|candidate|choice|model|option|output|response)"
    r"[ _]\(?(?P<label>\w+)\)?\.?\s*"
)


def unrotated(value: Any, own_labels: dict[str, str]) -> Any:
    """The label that the picked option has in rotation 0. Other values stay."""
    if isinstance(value, dict):
        names = _unrotated_names(list(value), own_labels)
        fields = [_unrotated_field(item, own_labels) for item in value.values()]
        traced = dict(zip(names, fields, strict=True))
        return {name: traced[name] for name in value}
    if isinstance(value, list | tuple):  # A ranking, or several picks.
        return [unrotated(item, own_labels) for item in value]
    text = to_text(value) or ""
    if text not in own_labels and (named := NAMED_OPTION.fullmatch(text)):
        text = named["label"]
    in_any_case = {shown.casefold(): own for shown, own in own_labels.items()}
    return own_labels.get(text, in_any_case.get(text.strip().casefold(), value))


def _unrotated_field(value: Any, own_labels: dict[str, str]) -> Any:
    """In a field, only text can be told to be a pick: a 2 may be a score."""
    if isinstance(value, list | tuple):
        return [_unrotated_field(item, own_labels) for item in value]
    return unrotated(value, own_labels) if isinstance(value, str | dict) else value


def _unrotated_names(names: list[Any], own_labels: dict[str, str]) -> list[Any]:
    """Fields that come once for each option, as score_a and score_b, change places."""
    by_option: dict[tuple[str, str], dict[str, Any]] = {}
    for label in own_labels:
        for name in names:
            # The 1 in "criterion_1" need not be option 1.
            search = (
                as_word(label).fullmatch if label.isdigit() else as_word(label).search
            )
            if found := search(str(name)):
                around = found.string[: found.start()], found.string[found.end() :]
                by_option.setdefault(around, {})[label] = name
    swaps = {
        fields[shown]: fields[own]
        for fields in by_option.values()
        if len(fields) == len(own_labels)
        for shown, own in own_labels.items()
    }
    swapped = [swaps.get(name, name) for name in names]
    return swapped if set(swapped) == set(names) else names


def as_word(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", re.IGNORECASE)
