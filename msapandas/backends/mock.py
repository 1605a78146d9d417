"""A simulated model with known sources of noise. It gives llmsa's numbers for the same seed."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from msapandas.arguments import is_number, number, show, some, whole_number
from msapandas.backends.base import Ask
from msapandas.r_random import normal, uniform
from msapandas.schema.columns import KEY
from msapandas.schema.ids import as_id
from msapandas.schema.text import is_missing

MODULUS = 2147483647
FAILURE = "I'm sorry, I cannot help with that request."


def backend_mock(
    truth: "Mapping[Any, float] | pd.Series[Any]",
    levels: Iterable[Any] | None = None,
    thresholds: Iterable[float] | None = None,
    *,
    sd_prompt: float = 0.2,
    sd_model: float = 0.2,
    sd_rep: float = 0.3,
    p_fail: float = 0,
    template: str = "The result is: %s.",
    seed: int | None = None,
) -> Ask:
    """A simulated model, for trying a design at no cost. It never reads the prompt.

    Each answer comes from a latent value: the item's truth + a prompt effect + a model effect + noise.
    It depends on the row alone, so order, threads and resuming change nothing.

    Parameters
    ----------
    truth
        The true value of each `item_id`.
    levels, thresholds
        Labels in scale order, and the ascending cut points between them (one fewer).
        Without them the answer is the latent value, to three decimals.
    sd_prompt, sd_model, sd_rep
        Standard deviations of the prompt effect, the model effect and the noise.
    p_fail
        The chance of a refusal that no parser reads.
    template
        The answer, with `%s` for the label or number.
    seed
        `None` draws one from NumPy's global generator.

    Examples
    --------
    >>> mock = backend_mock({"v1": 1.2}, ["Benign", "VUS", "Pathogenic"], [-0.5, 0.5], seed=1)
    >>> mock("any prompt", "model-a", {"item_id": "v1", "prompt_id": "P1", "model_id": "model-a"})
    {'text': 'The result is: Pathogenic.', 'meta': {'mock': True, 'latent': 0.7722708...}}
    """
    if not isinstance(template, str) or template.replace("%%", "").count("%s") != 1:
        raise ValueError(
            f"template={show(template)} won't work: give text with one %s, for the answer."
        )
    before, after = (
        "%".join(side.split("\0")) for side in template.replace("%%", "\0").split("%s")
    )
    return Mock(
        _truths(truth),
        *_scale(levels, thresholds),
        number("sd_prompt", sd_prompt),
        number("sd_model", sd_model),
        number("sd_rep", sd_rep),
        number("p_fail", p_fail, most=1),
        before,
        after,
        int(np.random.randint(MODULUS))
        if seed is None
        else whole_number("seed", seed, least=-math.inf),
    )


@dataclass(frozen=True, eq=False)
class Mock:
    truth: dict[str, float] = field(repr=False)
    levels: list[Any]
    thresholds: list[float]
    sd_prompt: float
    sd_model: float
    sd_rep: float
    p_fail: float
    before: str = field(repr=False)
    after: str = field(repr=False)
    seed: int

    def __call__(
        self, prompt: str, model: str, row: Mapping[str, Any]
    ) -> dict[str, Any]:
        block, item, prompt_id, model_id, rep = map(row.get, KEY)
        item_id, item_factor, item_addend = _step(item)
        truth = self.truth.get(item_id)
        if truth is None or "item_id" not in row:
            raise LookupError(
                f"truth has no value for item_id {item!r}; it has {some(self.truth)}."
            )
        start, factor, addend, prompt_effect, model_effect = _shared(
            self.seed, block, prompt_id, model_id, rep
        )
        state = ((start * item_factor + item_addend) * factor + addend) % MODULUS
        if self.p_fail and uniform(state) < self.p_fail:
            return {"text": FAILURE, "meta": {"mock": True}}
        noise = normal(state, 1 if self.p_fail else 0)
        latent = (
            truth
            + self.sd_prompt * prompt_effect
            + self.sd_model * model_effect
            + self.sd_rep * noise
        )
        answer = (
            self.levels[bisect_right(self.thresholds, latent)]
            if self.levels
            else f"{latent:.3f}"
        )
        return {
            "text": f"{self.before}{answer!s}{self.after}",
            "meta": {"mock": True, "latent": latent},
        }


@lru_cache(maxsize=2**14, typed=True)
def _shared(
    seed: int, block: object, *after_item: object
) -> tuple[int, int, int, float, float]:
    """What all items share: the state before the item's step, the steps after it as one, and two effects."""
    _, factor, addend = _step(block)
    start, factor, addend = (seed * factor + addend) % MODULUS, 1, 0
    texts = []
    for text, next_factor, next_addend in map(_step, after_item):
        factor, addend = (
            factor * next_factor % MODULUS,
            (addend * next_factor + next_addend) % MODULUS,
        )
        texts.append(text)
    return start, factor, addend, _effect(texts[0], seed), _effect(texts[1], seed)


@lru_cache(maxsize=2**17, typed=True)
def _step(part: object) -> tuple[str, int, int]:
    """One part of the key as text, and its steps s <- 131 s + byte folded into s <- factor s + addend."""
    text = "1" if is_missing(part) else as_id(part)
    octets = b"%d:%s" % (len(text.encode()), text.encode())
    addend = 0
    for octet in octets:
        addend = (131 * addend + octet) % MODULUS
    return text, pow(131, len(octets), MODULUS), addend


def _effect(name: str, seed: int) -> float:
    return normal((7919 * sum(map(ord, name)) + seed) % MODULUS)


def _truths(truth: Any) -> dict[str, float]:
    pairs = list(truth.items()) if isinstance(truth, Mapping | pd.Series) else []
    if not pairs or not all(
        is_number(value) or isinstance(value, bool) for _, value in pairs
    ):
        raise ValueError(
            f"truth={show(truth)} won't work: give a mapping or Series from each item_id to a finite number."
        )
    truths = {as_id(item): float(value) for item, value in pairs}
    if len(truths) < len(pairs):
        raise ValueError(
            "truth has an item_id more than once. Give one value for each item."
        )
    return truths


def _scale(levels: Any, thresholds: Any) -> tuple[list[Any], list[float]]:
    if levels is None and thresholds is None:
        return [], []
    labels = list(levels) if pd.api.types.is_list_like(levels) else []
    cuts = (
        [thresholds]
        if is_number(thresholds)
        else list(() if thresholds is None else thresholds)
    )
    if (
        len(labels) != len(cuts) + 1
        or not all(map(is_number, cuts))
        or cuts != sorted(cuts)
    ):
        raise ValueError(
            f"levels={show(levels)} with thresholds={show(thresholds)} won't work: give a list of labels, "
            "and one fewer thresholds in ascending order."
        )
    return labels, cuts
