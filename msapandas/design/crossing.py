"""Crossing items, prompts, models, factors and replicates into a row for each call."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import show, whole_number
from msapandas.design import assembly, variants
from msapandas.design.factors import Factors, read_factors
from msapandas.design.items import Items, share_long_text
from msapandas.design.messages import Messages
from msapandas.design.naming import read_models, read_prompts
from msapandas.design.rows import arrange
from msapandas.design.screening import count_runs
from msapandas.schema.columns import DESIGN, INSTRUCTIONS, RESULTS

MAX_ROWS = 50_000_000


def design(
    frame: pd.DataFrame,
    prompts: Any,
    models: Any,
    *,
    reps: int,
    blocks: int,
    order: str,
    seed: int,
    item_id: Hashable | None,
    system: Any,
    vary: Any,
    settings: Any,
    rotate: Any,
    screen: Any,
) -> pd.DataFrame:
    prompts, models = read_prompts(prompts), read_models(models)
    reps, blocks = whole_number("reps", reps), whole_number("blocks", blocks)
    seed = whole_number("seed", seed, least=-math.inf)
    _check_choices(order, screen)
    items = Items(frame, item_id)
    factors = read_factors(vary, settings, rotate, items.columns)
    messages = Messages(prompts, system, factors, items.columns)

    sizes = {"items": len(frame), "prompts": len(prompts), "models": len(models)}
    _check_size(sizes | _sizes(factors, screen) | {"reps": reps, "blocks": blocks})
    if screen:
        ids = items.ids.tolist()
        layout = variants.screened(ids, [*prompts], [*models], factors, seed)
    else:
        layout = variants.crossed(len(frame), [*prompts], [*models], factors)
    rows = arrange(layout, reps, blocks, seed if order == "random" else None)

    columns = assembly.call_columns(items, models, layout, rows)
    columns |= assembly.message_columns(items, messages, factors.rotate, layout, rows)
    if factors.all:
        columns |= assembly.factor_columns(layout, rows)

    carried = items.carried(_taken_names(list(columns), messages))
    if factors.all:
        carried = share_long_text(carried, len(rows.item) // len(frame))
    carried = carried.take(rows.item).reset_index(drop=True)

    # The JSON columns are for the run, and so go after those that people read.
    first = {name: columns.pop(name) for name in DESIGN}
    last = {name: columns.pop(name) for name in INSTRUCTIONS if name in columns}
    parts: list[Any] = [first | columns, carried, last]
    frames = [pd.DataFrame(part, copy=False) for part in parts if len(part)]
    return pd.concat(frames, axis=1)


def _check_choices(order: object, screen: object) -> None:
    if order not in ("random", "fixed"):
        raise ValueError(f"order={show(order)} won't work: give 'random' or 'fixed'.")
    if not isinstance(screen, bool | np.bool_):
        raise ValueError(f"screen={show(screen)} won't work: give True or False.")


def _sizes(factors: Factors, screen: bool) -> dict[str, int]:
    if screen:
        return {"screening runs": count_runs(factors.all)}
    return {f"levels of {factor.name}": len(factor.ids) for factor in factors.all}


def _check_size(sizes: dict[str, int]) -> None:
    total = math.prod(sizes.values())
    if total > MAX_ROWS:
        crossing = " x ".join(f"{size:,} {what}" for what, size in sizes.items())
        raise ValueError(
            f"This design would have {total:,} rows ({crossing}), and the limit is "
            f"{MAX_ROWS:,}. Use a sample of the items, or fewer reps. Many factors "
            "with two levels need few rows with screen=True."
        )


def _taken_names(columns: list[str], messages: Messages) -> list[str]:
    """The names that the design or a run needs, which no item column may keep."""
    taken = [*columns, *RESULTS, *INSTRUCTIONS]
    if messages.has_turns:
        taken.append("messages")  # A backend finds them in row["messages"].
    return taken
