"""What a gauge study found, in plain words."""

import numpy as np

from msapandas.analysis.counting import Floats, mean_by, sum_by
from msapandas.analysis.gauge.sources import Decomposition, is_block_interaction
from msapandas.analysis.result import listed
from msapandas.analysis.study import Study
from msapandas.arguments import some
from msapandas.schema.groups import Ints

type Limits = tuple[float, float]

FEW_RARE = 10
SCALES = {
    "nominal": "nominal (labels with no order)",
    "ordinal": "ordinal (labels as their ranks)",
    "interval": "interval (numbers)",
}
MEANINGS = {
    "item": "real differences between items",
    "prompt": "prompts shifting all answers",
    "model": "models shifting all answers",
    "block": "all answers drifting between blocks",
    "item:prompt": "prompts disagreeing on some items",
    "item:model": "models disagreeing on some items",
    "item:block": "some items drifting between blocks",
    "prompt:model": "models reacting differently to a prompt",
    "prompt:block": "one prompt's answers drifting",
    "model:block": "one model's answers drifting",
    "item:prompt:model": "one set-up differing on some items",
    "item:prompt:block": "one prompt drifting on some items",
    "item:model:block": "one model drifting on some items",
    "prompt:model:block": "one set-up's answers drifting",
    "item:prompt:model:block": "one set-up drifting on some items",
    "residual": "repeats of the same call differing",
}
REMEDIES = {
    "prompt": "Settle on one prompt, or spell out the scale in all of them",
    "model": "Settle on one model, or correct for each one's offset",
    "item:prompt": "Tighten the instructions, or average several prompts",
    "item:model": "Drop the model that is out of line, or average several",
    "prompt:model": "Settle on one prompt for each model, or average several",
    "item:prompt:model": "Average over several prompts or models",
}
DRIFT_REMEDY = "Pin the model's version, and see .msa.drift() for what moved"


def verdict_of(percent: float, limits: Limits) -> str:
    if percent < limits[0]:
        return "acceptable"
    return "marginal" if percent <= limits[1] else "unacceptable"


def meanings(parts: Decomposition) -> dict[str, str]:
    if parts.replicated:
        return MEANINGS
    is_drift = any(map(is_block_interaction, parts.stands_for("residual")))
    other = "drift" if is_drift else "set-ups differing"
    return MEANINGS | {"residual": f"repeats, or {other} on some items"}


def advice(parts: Decomposition) -> str:
    """Which source dominates, and what would help."""
    noise = parts.variances[1:]
    if not noise.any():
        return "Every item got the same answer each time, so no noise was seen."
    name = parts.names[1 + int(noise.argmax())]
    return (
        f"The largest source of noise ({noise.max() / noise.sum():.0%} of it) is "
        f"{name}: {meanings(parts)[name]}. {_remedy(name, parts)}."
    )


def _remedy(name: str, parts: Decomposition) -> str:
    if name == "residual" and parts.replicated:
        return "Lower the temperature, or average several replicates"
    if name == "residual":
        return "Run two or more replicates in a block to learn which"
    if len(parts.stands_for(name)) > 1:
        return (
            "Run every prompt with every model, on every item and in every block, to "
            "narrow it down"
        )
    return f"{REMEDIES.get(name, DRIFT_REMEDY)}; more replicates won't help"


def notes_on_missing(study: Study) -> list[str]:
    has_value = study.has_value
    if has_value.all():
        return []
    notes = [
        f"{(~has_value).sum():,} of {len(has_value):,} rows have no value (not run, "
        "failed or unparsed) and are left out; .msa.summary() shows where."
    ]
    factors = {"model": study.model, "prompt": study.prompt, "item": study.item}
    for name, factor in factors.items():
        silent = factor.ids[sum_by(factor.codes, has_value) == 0].tolist()
        if silent and has_value.any():
            notes.append(
                f"The result says nothing about {name} {some(silent)}: no value at all."
            )
    return notes


def note_on_sample(fitted: int, items: int) -> str:
    return (
        f"A study this large is fitted to a random {fitted:,} of its {items:,} items. "
        "The interval allows for that."
    )


def notes_on_design(parts: Decomposition) -> list[str]:
    notes = []
    for into in dict.fromkeys(parts.merged.values()):
        why = "With one answer to each call" if into == "residual" else "In this design"
        others = listed(parts.stands_for(into)[1:])
        notes.append(f"{why}, {others} can't be told from {into}, which includes it.")

    present = ":".join([*parts.names, *parts.merged]).split(":")
    if single := [factor for factor in ("prompt", "model") if factor not in present]:
        notes.append(
            f"With one {' and one '.join(single)}, the effect of changing it is not "
            "measured."
        )
    if not parts.variances[0]:
        notes.append(
            "The items can't be told apart at all. Check that they really differ."
        )
    if not parts.converged:
        notes.append("The fit did not settle, so the variances are approximate.")
    return notes


def notes_on_rarity(item: Ints, values: Floats) -> list[str]:
    """Point out if nearly all items usually get one and the same answer."""
    distinct, counts = np.unique(values, return_counts=True)
    is_unusual = mean_by(item, values != distinct[counts.argmax()]) >= 0.5
    unusual, items = int(is_unusual.sum()), len(is_unusual)
    if unusual >= min(FEW_RARE, items / 4):
        return []
    return [
        f"Only {unusual} of {items:,} items tend to get anything but the most common "
        "answer, so the result rests on little. Add items of the rarer kinds."
    ]
