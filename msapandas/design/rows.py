"""The order of a design's calls."""

import math
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from msapandas.design.variants import Layout
from msapandas.r_random import shuffles
from msapandas.schema.groups import Ints


class Rows(NamedTuple):
    """The arrays have an entry for each call, and count from 0."""

    blocks: int
    item: Ints
    prompt: Ints  # The number of the prompt's variant.
    model: Ints  # The number of the model's variant.
    rep: Ints
    cell: Ints  # The place in the flattened `Layout.prompt_grid`.


def arrange(layout: Layout, reps: int, blocks: int, seed: int | None) -> Rows:
    """Each block is shuffled from `seed` or, with none, left in crossing order."""
    items, runs, places = layout.model_combination.shape
    prompts, models = len(layout.prompts.bases), len(layout.models.bases)
    shape = (items, prompts, runs, models, places, reps)
    size = math.prod(shape)
    if seed is None:
        order = np.tile(np.arange(size), blocks)
    else:
        order = np.concatenate(list(islice(shuffles(seed, size), blocks)))

    # The limit on rows lets 32 bits hold any of these, at half the memory.
    axes: list[Any] = [axis.astype(np.int32) for axis in np.unravel_index(order, shape)]
    item, prompt, run, model, place, rep = axes
    return Rows(
        blocks=blocks,
        item=item,
        prompt=layout.prompts.number(prompt, layout.prompt_combination[item, run]),
        model=layout.models.number(model, layout.model_combination[item, run, place]),
        rep=rep,
        cell=order // (models * places * reps),
    )
