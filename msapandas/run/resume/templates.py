"""Refusing new items under an edited template, which no stored prompt can show."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from msapandas.run.resume.changes import binding_answers
from msapandas.run.resume.differences import mixed_study
from msapandas.run.resume.plan import Plan
from msapandas.schema.groups import Ints
from msapandas.schema.prompts import template_of
from msapandas.schema.tables import where


class Template(NamedTuple):
    prompt_id: str
    digest: str  # Empty if it is unknown, as after a design was saved to Parquet.


# The digest to record for a template, where that is not its own.
type Renamed = dict[Template, str]


def check_templates(plan: Plan) -> Renamed:
    """Call it once the prompts of answered items are known to be unchanged.

    A template that fills those alike counts as the same, as when a column was renamed.
    """
    renamed: Renamed = {}
    for answers in binding_answers(plan) if len(plan.pending) else ():
        table = answers.table
        pairs = table[["prompt_id", "template"]].dropna().drop_duplicates().to_numpy()
        recorded = {Template(*pair) for pair in pairs}
        proven = _templates_at(plan, answers.same_cell[answers.same_cell >= 0])
        known = {template for template in recorded | proven if template.digest}
        bound = {template.prompt_id for template in known}
        for template in _templates_at(plan, plan.pending) - known:
            if template.digest and template.prompt_id in bound:
                changed = where(table["prompt_id"] == template.prompt_id)
                what = f"the template of the prompt {template.prompt_id!r}"
                raise mixed_study(table, changed, what)
        digests = dict(sorted(recorded))
        for template in proven - recorded:
            if template.prompt_id in digests:
                renamed[template] = digests[template.prompt_id]
    return renamed


def _templates_at(plan: Plan, places: Ints) -> set[Template]:
    places = np.unique(places)
    prompts = plan.frame["prompt"]
    # Only a column of Python strings can hold them.
    is_python = (
        prompts.dtype == object or getattr(prompts.dtype, "storage", "") == "python"
    )
    digests = list(map(template_of, prompts.iloc[places].tolist())) if is_python else ""
    pairs = pd.DataFrame(
        {"id": plan.calls["prompt_id"].iloc[places], "digest": digests}
    )
    return {Template(*pair) for pair in pairs.drop_duplicates().to_numpy()}
