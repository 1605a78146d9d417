"""Why a check could not see drift, and so must not pass for finding none."""

import numpy as np

from msapandas.analysis.counting import Flags
from msapandas.analysis.study import Study
from msapandas.schema.groups import Ints

CHANCE_SDS = 3  # By which new refusals may outnumber those that ceased.


def new_refusals(study: Study, refused: Flags, old: Ints, new: Ints) -> str | None:
    """A refusal or an empty reply is an error row, which the test leaves out."""

    def cells(rows: Ints) -> Ints:
        item, prompt = study.item.codes[rows], study.prompt.codes[rows]
        return np.unique(item * len(study.prompt.ids) + prompt)

    def answered(rows: Ints) -> Ints:
        return cells(rows[study.answered[rows]])

    def only_refused(rows: Ints) -> Ints:
        return np.setdiff1d(cells(rows[refused[rows]]), answered(rows))

    if not refused[new].any():
        return None
    lost = len(np.intersect1d(answered(old), only_refused(new)))
    gained = len(np.intersect1d(only_refused(old), answered(new)))
    if lost - gained <= CHANCE_SDS * np.sqrt(lost + gained):
        return None
    return (
        f"{lost / len(answered(old)):.0%} of the prompts that were answered in the "
        "baseline now gave only refusals or empty replies. See their `error`."
    )


def few_answers(study: Study, rows: Ints, old: Ints, new: Ints) -> str | None:
    """`rows` are those that can be compared."""
    if not study.has_value[rows].any():
        return "no answer has a value."
    item = study.item.codes
    planned = np.intersect1d(item[old], item[new])
    compared = np.unique(item[rows])
    if 2 * len(compared) >= len(planned):
        return None
    return (
        f"only {len(compared):,} of {len(planned):,} items are answered both there and "
        "in the baseline. Finish the run, with retry_errors=True."
    )


def no_repeats(said: Ints) -> str | None:
    """Answers that are all different look just as different after a change."""
    counts = np.bincount(said[said >= 0])
    if 2 * (counts == 1).sum() <= counts.sum():
        return None
    return (
        "most answers were given only once, so a change can't be told from noise. "
        "Check a label or a score, as from .msa.fields(), and not free text."
    )
