"""A simulated model with known sources of noise. It gives llmsa's numbers."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from msapandas.arguments import is_number, number, show, some, whole_number
from msapandas.backends.protocol import Ask, Backend
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request
from msapandas.backends.settings import as_record
from msapandas.r_random import normal, uniform
from msapandas.schema.columns import KEY
from msapandas.schema.ids import as_id
from msapandas.schema.levels import checked_levels
from msapandas.schema.text import is_missing

MODULUS = 2147483647
REFUSAL = "I'm sorry, I cannot help with that request."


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

    Each answer comes from a latent value: the item's truth + a prompt effect + a model
    effect + noise. It depends on the row alone, so order, threads and resuming change
    nothing.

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
        `None` draws one from NumPy's global generator. To resume a study, give one.

    Examples
    --------
    >>> levels = ["Benign", "VUS", "Pathogenic"]
    >>> mock = backend_mock({"v1": 1.2}, levels, [-0.5, 0.5], seed=1)
    >>> row = {"item_id": "v1", "prompt_id": "P1", "model_id": "model-a"}
    >>> mock("any prompt", "model-a", row)
    {'text': 'The result is: Pathogenic.',
     'meta': {'mock': True, 'latent': 0.7722708...}}
    """
    if not isinstance(template, str) or template.replace("%%", "").count("%s") != 1:
        raise ValueError(
            f"template={show(template)} won't work: give text with one %s, "
            "for the answer."
        )
    labels = [] if levels is None else checked_levels(levels, ordered=True)
    simulation = Simulation(
        labels,
        _thresholds(thresholds, labels),
        number("sd_prompt", sd_prompt),
        number("sd_model", sd_model),
        number("sd_rep", sd_rep),
        number("p_fail", p_fail, most=1),
        template,
    )
    if seed is None:
        seed = int(np.random.randint(MODULUS))
    return Mock(_truths(truth), simulation, whole_number("seed", seed, least=-math.inf))


@dataclass(frozen=True)
class Simulation:
    levels: list[Any]
    thresholds: list[float]
    sd_prompt: float
    sd_model: float
    sd_rep: float
    p_fail: float
    template: str


class Key(NamedTuple):
    """A call's key, as the text that seeds its random numbers."""

    block: str
    item_id: str
    prompt_id: str
    model_id: str
    rep: str


class Mock(Backend):
    simulated = True

    def __init__(
        self, truth: dict[str, float], simulation: Simulation, seed: int
    ) -> None:
        self._truth = truth
        self._simulation = simulation
        self._seed = seed
        # The truth is left out, as it grows when items are added.
        self._record = as_record({"seed": seed, "simulation": asdict(simulation)})
        # A % in the template stays, except for the %s and in %%.
        sides = simulation.template.replace("%%", "\0").split("%s")
        self._sides = [side.replace("\0", "%") for side in sides]

    def __repr__(self) -> str:
        return f"backend_mock({self._simulation}, seed={self._seed})"

    def __call__(
        self, prompt: str, model: str, row: Mapping[str, Any]
    ) -> dict[str, Any]:
        # Called as a function, it lets the LookupError for an unknown item through.
        reply = self.read(self.send(self.build(Request.from_row(prompt, model, row))))
        return {"text": reply.text, "meta": reply.meta}

    def settings(self, request: Request) -> dict[str, Any]:
        return self._record

    def build(self, request: Request) -> Key:
        parts = [_key_text(request.row.get(name)) for name in KEY]
        key = Key(*parts)
        return key if "item_id" in request.row else key._replace(item_id="")

    def send(self, payload: Key) -> float | None:
        """The latent value, or None for a refusal."""
        simulation = self._simulation
        if payload.item_id not in self._truth:
            raise LookupError(
                f"truth has no value for item_id {payload.item_id!r}; "
                f"it has {some(self._truth)}."
            )
        stream = _row_seed(self._seed, payload)
        if simulation.p_fail and uniform(stream) < simulation.p_fail:
            return None
        noise = normal(stream, skip=1 if simulation.p_fail else 0)
        return (
            self._truth[payload.item_id]
            + simulation.sd_prompt * _effect(payload.prompt_id, self._seed)
            + simulation.sd_model * _effect(payload.model_id, self._seed)
            + simulation.sd_rep * noise
        )

    def read(self, received: float | None) -> Reply:
        if received is None:
            return Reply(REFUSAL, {"mock": True})
        answer = f"{received:.3f}"
        if levels := self._simulation.levels:
            answer = str(levels[bisect_right(self._simulation.thresholds, received)])
        return Reply(answer.join(self._sides), {"mock": True, "latent": received})


def _key_text(part: object) -> str:
    return "1" if is_missing(part) else as_id(part)


def _row_seed(seed: int, key: Key) -> int:
    state = seed % MODULUS
    for part in key:
        encoded = part.encode()
        for byte in b"%d:%s" % (len(encoded), encoded):
            state = (131 * state + byte) % MODULUS
    return state


@lru_cache(4096)
def _effect(name: str, seed: int) -> float:
    return normal((7919 * sum(map(ord, name)) + seed) % MODULUS)


def _truths(truth: Any) -> dict[str, float]:
    pairs = list(truth.items()) if isinstance(truth, Mapping | pd.Series) else []
    numeric = all(is_number(value) or isinstance(value, bool) for _, value in pairs)
    if not pairs or not numeric:
        raise ValueError(
            f"truth={show(truth)} won't work: give a mapping or Series from each "
            "item_id to a finite number."
        )
    truths = {as_id(item): float(value) for item, value in pairs}
    if len(truths) < len(pairs):
        raise ValueError(
            "truth has an item_id more than once. Give one value for each item."
        )
    return truths


def _thresholds(given: Any, labels: list[Any]) -> list[float]:
    if given is None and not labels:
        return []
    cuts = [given] if is_number(given) else list(() if given is None else given)
    in_order = all(map(is_number, cuts)) and cuts == sorted(cuts)
    if len(labels) != len(cuts) + 1 or not in_order:
        raise ValueError(
            f"levels={show(labels or None)} with thresholds={show(given)} won't work: "
            "give a list of labels, and one fewer thresholds in ascending order."
        )
    return [float(cut) for cut in cuts]
