"""The columns that a design adds to the items'."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from msapandas.design.factors import ROTATION
from msapandas.design.filling import Form, escaped, fill, turns_as_json
from msapandas.design.items import Items
from msapandas.design.messages import Conversation, Messages, rotated
from msapandas.design.rows import Rows
from msapandas.design.variants import Layout, Variants
from msapandas.schema.columns import (
    EARLIER_TURNS,
    REQUEST_SETTINGS,
    SHOWN_LABELS,
    TEXT,
)
from msapandas.schema.groups import Ints
from msapandas.schema.text import to_json

type Columns = dict[str, Any]

# Python strings are shared between the rows that repeat them; Arrow would copy each.
SHARED_TEXT = pd.StringDtype("python")


def call_columns(
    items: Items, models: dict[str, str], layout: Layout, rows: Rows
) -> Columns:
    """Those that every design has, but for `prompt`."""
    size = len(rows.item) // rows.blocks
    base_model = layout.models.base_of(rows.model)
    return {
        "block": np.repeat(np.arange(1, rows.blocks + 1, dtype="int64"), size),
        "position": np.tile(np.arange(1, size + 1, dtype="int64"), rows.blocks),
        "item_id": items.ids.array.take(rows.item),
        "prompt_id": pd.array(layout.prompts.ids(), TEXT).take(rows.prompt),
        "model_id": pd.array(layout.models.ids(), TEXT).take(rows.model),
        "rep": rows.rep.astype("int64") + 1,
        "model": pd.array(list(models.values()), TEXT).take(base_model),
    }


def message_columns(
    items: Items,
    messages: Messages,
    rotate: dict[str, str],
    layout: Layout,
    rows: Rows,
) -> Columns:
    """`prompt` and, where the design has them, the other messages and the labels."""
    conversations = [messages.conversation(*variant) for variant in layout.prompts]
    texts = items.texts(messages.columns)
    grid = layout.prompt_grid()

    def column(forms: list[Form], texts: "dict[str, pd.Series[str]]") -> Any:
        return _shared(fill(forms, grid, texts).ravel(), rows.cell)

    forms = [Form(each.turns[-1].content, each.digest()) for each in conversations]
    columns = {"prompt": column(forms, texts)}
    if messages.has_system:
        columns["system"] = column([Form(each.system) for each in conversations], texts)
    if messages.has_turns:
        forms = [Form(turns_as_json(each.turns[:-1])) for each in conversations]
        names = {name for form in forms for name in form.template.names}
        columns[EARLIER_TURNS] = column(forms, {n: escaped(texts[n]) for n in names})
    if rotate:
        labels = _shown_labels(rotate, layout.prompts, conversations)
        columns[SHOWN_LABELS] = _shared(labels, rows.prompt)
    return columns


def factor_columns(layout: Layout, rows: Rows) -> Columns:
    """The plain ids, each factor's level and the request's fields."""
    prompts, models = layout.prompts, layout.models
    columns = {
        "base_prompt": pd.array(prompts.bases, TEXT).take(prompts.base_of(rows.prompt)),
        "base_model": pd.array(models.bases, TEXT).take(models.base_of(rows.model)),
    }
    for variants, numbers in ((prompts, rows.prompt), (models, rows.model)):
        for factor, levels in variants.levels_of(numbers):
            columns[factor.name] = _level_column(factor.cells, levels)
    if models.factors:
        columns[REQUEST_SETTINGS] = _shared(_request_fields(models), rows.model)
    return columns


def _shared(texts: Any, places: Ints) -> Any:
    return pd.array(texts, SHARED_TEXT).take(places)


def _level_column(cells: list[Any], levels: Ints) -> Any:
    if isinstance(cells[0], str):
        return _shared(cells, levels)
    return pd.Series(cells).to_numpy()[levels]


def _request_fields(models: Variants) -> list[str]:
    """Only the names are sorted: a model writes a schema's properties in its order."""
    factors = sorted(models.factors, key=lambda factor: factor.name)
    return [
        to_json({factor.name: factor.values[levels[factor.name]] for factor in factors})
        for _, levels in models
    ]


def _shown_labels(
    rotate: dict[str, str], prompts: Variants, conversations: Sequence[Conversation]
) -> list[str]:
    shown = []
    for (_, levels), conversation in zip(prompts, conversations, strict=True):
        names = conversation.names
        # Nothing moves in a prompt that shows no option, so its answers must stay.
        moves = not set(rotate.values()).isdisjoint(names)
        options = rotated(list(rotate), levels[ROTATION] if moves else 0)
        own_labels = dict(zip(rotate, options, strict=True))
        shown.append(to_json(_as_shown(own_labels, rotate, names)))
    return shown


def _as_shown(
    own_labels: dict[str, str], rotate: dict[str, str], names: list[str]
) -> dict[str, str]:
    """In the order of the prompt's placeholders, whatever that of `rotate`."""

    def place(label: str) -> int:
        column = rotate[own_labels[label]]
        return names.index(column) if column in names else len(names)

    return {label: own_labels[label] for label in sorted(own_labels, key=place)}
