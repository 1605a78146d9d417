"""The line that a run ends with."""

import pandas as pd

from msapandas.run.money.budget import dollars
from msapandas.run.resume.plan import Plan
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.snapshots import changed_models
from msapandas.schema.tables import answered, where

LONGEST_ERROR = 300
MOST_SNAPSHOTS = 5


def closing_line(plan: Plan, made: int, spent: float | None, in_jobs: int) -> str:
    """Call it once the frame is filled. `spent` is what this run was billed."""
    frame, selected = plan.frame, plan.selected
    facts = read_facts(frame, "cut_off", "mock", "snapshot")
    answers = answered(frame) & selected
    errors = frame["error"][selected].dropna()
    resumed = (selected & plan.held & ~plan.wanted).sum()
    counts = {
        "made": made,
        "resumed": resumed,
        "error" if len(errors) == 1 else "errors": len(errors),
        "unparsed": (answers & where(frame["value"].isna())).sum(),
        "cut off at the token limit": facts["cut_off"][selected].sum(),
    }
    if pending := selected.sum() - answers.sum() - len(errors):
        counts["still pending"] = pending

    sentences = [", ".join(f"{count:,} {name}" for name, count in counts.items()) + "."]
    if spent is not None:
        sentences.append(f"This run spent {dollars(spent)}.")
    if in_jobs:
        sentences.append(
            f"{in_jobs:,} calls are in open batch jobs: collect them with batch=True, "
            "resume=True."
        )
    if resumed and (simulated := facts["mock"][selected].sum()):
        sentences.append(f"The mock gave {simulated:,} of the answers.")
    sentences += _snapshot_changes(plan.calls["model_id"], facts["snapshot"])
    if len(errors):
        last = " ".join(errors.iloc[-1][:LONGEST_ERROR].split())
        sentences.append(
            f"Retry errors with resume=True, retry_errors=True. One was: {last}"
        )
    return " ".join(sentences)


def _snapshot_changes(
    model_ids: "pd.Series[str]", snapshots: "pd.Series[str]"
) -> list[str]:
    return [
        f"Model {model_id!r} changed snapshot during the study: "
        f"{', '.join(names[:MOST_SNAPSHOTS])}."
        for model_id, names in changed_models(model_ids, snapshots).items()
    ]
