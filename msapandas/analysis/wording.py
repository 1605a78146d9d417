"""What a gauge study found, in plain words."""

import numpy as np

from msapandas.analysis.gauge.sources import Decomposition
from msapandas.analysis.study import Study
from msapandas.arguments import some

MEANINGS = {
    "item": "real differences between items",
    "prompt": "prompts shifting all answers",
    "model": "models shifting all answers",
    "block": "drift between blocks",
    "item:prompt": "prompts disagreeing on some items",
    "item:model": "models disagreeing on some items",
    "prompt:model": "models reacting differently to a prompt",
    "item:prompt:model": "one prompt and model differing on some items",
    "residual": "repeats of the same call differing",
}
REMEDIES = {
    "prompt": "Settle on one prompt, or spell out the scale in all of them; more replicates won't help.",
    "model": "Settle on one model, or correct for each one's offset; more replicates won't help.",
    "block": "Pin the model's version, and compare answers within one sitting; more replicates won't help.",
    "item:prompt": "Tighten the instructions, or average several prompts; more replicates won't help.",
    "item:model": "Drop the model that is out of line, or average several; more replicates won't help.",
    "prompt:model": "Settle on one prompt for each model, or average several; more replicates won't help.",
    "item:prompt:model": "Average over several prompts or models; more replicates won't help.",
    "residual": "Lower the temperature, or average several replicates.",
}
UNREPLICATED = "repeats, or set-ups differing on some items"


def verdict_of(percent: float, limits: tuple[float, float]) -> str:
    return (
        "acceptable"
        if percent < limits[0]
        else "marginal"
        if percent <= limits[1]
        else "unacceptable"
    )


def meanings(parts: Decomposition) -> dict[str, str]:
    return MEANINGS if parts.replicated else MEANINGS | {"residual": UNREPLICATED}


def advice(parts: Decomposition) -> str:
    """Which source dominates, and what would help."""
    noise = parts.variances[1:]
    if not noise.any():
        return "Every item got the same answer each time, so no noise was seen."
    name = parts.names[1 + int(noise.argmax())]
    remedy = REMEDIES[name]
    if name == "residual" and not parts.replicated:
        remedy = "Run two or more replicates to learn which; averaging several prompts or models helps with both."
    elif name in parts.merged.values():
        remedy = "Run every prompt with every model, on every item and in every block, to narrow it down."
    share = noise.max() / noise.sum()
    return f"The largest source of noise ({share:.0%} of it) is {name}: {meanings(parts)[name]}. {remedy}"


def notes_on_missing(study: Study) -> list[str]:
    answered = study.scale.codes >= 0
    if answered.all():
        return []
    notes = [
        f"{(~answered).sum():,} of {len(answered):,} rows have no value (not run, failed or unparsed) and "
        "are left out; .msa.summary() shows where."
    ]
    for name, factor in (
        ("model", study.model),
        ("prompt", study.prompt),
        ("item", study.item),
    ):
        silent = factor.ids[np.bincount(factor.codes, answered) == 0].tolist()
        if silent and answered.any():
            notes.append(
                f"The result says nothing about {name} {some(silent)}: no value at all."
            )
    return notes


def notes_on_design(parts: Decomposition) -> list[str]:
    notes = []
    for into in dict.fromkeys(parts.merged.values()):
        names = " and ".join(
            name for name in parts.merged if parts.merged[name] == into
        )
        why = (
            "With one answer per item, prompt and model"
            if into == "residual"
            else "In this design"
        )
        notes.append(f"{why}, {names} can't be told from {into}, which includes it.")
    present = {
        factor for name in (*parts.names, *parts.merged) for factor in name.split(":")
    }
    if single := [factor for factor in ("prompt", "model") if factor not in present]:
        notes.append(
            f"With one {' and one '.join(single)}, the effect of changing it is not measured."
        )
    if not parts.variances[0]:
        notes.append(
            "The items can't be told apart at all. Check that they really differ."
        )
    if not parts.converged:
        notes.append("The fit did not settle, so the variances are approximate.")
    return notes
