"""Simulated studies whose truth is known, for the statistical benchmarks."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

import msapandas  # noqa: F401

AXES = ["item", "prompt", "model", "block", "rep"]
# Standard deviations on a latent scale, on which items have 1.
SHARED = {"prompt": 0.15, "model": 0.2, "prompt:model": 0.1}
OWN = {
    "item:prompt": 0.2,
    "item:model": 0.25,
    "item:prompt:model": 0.15,
    "item:prompt:model:block:rep": 0.3,
}
SHARED_DRIFT = {"block": 0.1, "model:block": 0.2}
OWN_DRIFT = {"item:block": 0.25, "item:model:block": 0.15}


@dataclass(frozen=True)
class Kind:
    """How latent numbers become answers."""

    shares: tuple[float, ...] = ()  # Of the labels. With none, answers are numbers.
    ordered: bool = True  # If not, each label has a latent number, and the top wins.

    @property
    def dimensions(self):
        return 1 if self.ordered else len(self.shares)

    @property
    def options(self):
        """For gauge_rr and agreement."""
        if not self.shares:
            return {"metric": "interval"}
        return {"metric": "ordinal" if self.ordered else "nominal"}

    def answers(self, latent):
        if not self.shares:
            return latent[..., 0]
        if not self.ordered:
            return (latent + np.log(self.shares) / 2).argmax(axis=-1) * 1.0
        cuts = [NormalDist().inv_cdf(p) for p in np.cumsum(self.shares)[:-1]]
        return np.searchsorted(cuts, latent[..., 0]) * 1.0


KINDS = {
    "numbers": Kind(),
    "five ordered labels": Kind((0.1, 0.2, 0.4, 0.2, 0.1)),
    "five unordered labels": Kind((0.4, 0.25, 0.2, 0.1, 0.05), ordered=False),
    "two labels, 50%": Kind((0.5, 0.5)),
    "two labels, 10%": Kind((0.9, 0.1)),
    "two labels, 5%": Kind((0.95, 0.05)),
    "two labels, 2%": Kind((0.98, 0.02)),
}


def effects(random, shape, sds, dimensions):
    """The sum of a normal effect for each source in `sds`."""
    total = 0
    for source, sd in sds.items():
        factors = source.split(":")
        sizes = [
            n if axis in factors else 1 for axis, n in zip(AXES, shape, strict=True)
        ]
        total = total + random.normal(0, sd, [*sizes, dimensions])
    return total


def as_frame(answers, references=None):
    """A long frame, from answers by item, prompt, model, block and replicate."""
    item, prompt, model, block, rep = np.indices(answers.shape).reshape(5, -1)
    ids = {"item_id": item, "prompt_id": prompt, "model_id": model}
    runs = pd.DataFrame(ids).assign(block=block + 1, rep=rep + 1, value=answers.ravel())
    return runs if references is None else runs.assign(reference=references[item])


def with_gaps(runs, share, random):
    """`share` of the calls failed, at random."""
    failed = random.random(len(runs)) < share
    return runs.assign(
        value=runs["value"].mask(failed), error=np.where(failed, "!", "")
    )


class World:
    """Fixed prompts, models and blocks, which answer any number of new items."""

    def __init__(self, random, kind, prompts, models, reps, blocks=1):
        self.random = random
        self.kind = kind
        self.shape = (prompts, models, blocks, reps)
        self.own = OWN | (OWN_DRIFT if blocks > 1 else {})
        shared = SHARED | (SHARED_DRIFT if blocks > 1 else {})
        self.shared = effects(random, (1, *self.shape), shared, kind.dimensions)

    def answers(self, items):
        """The answers, and the right one for each item."""
        dimensions = self.kind.dimensions
        truth = self.random.normal(size=(items, dimensions))
        own = effects(self.random, (items, *self.shape), self.own, dimensions)
        latent = truth[:, None, None, None, None] + self.shared + own
        return self.kind.answers(latent), self.kind.answers(truth)

    def study(self, items, missing=0.0):
        return with_gaps(as_frame(*self.answers(items)), missing, self.random)
