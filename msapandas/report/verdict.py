"""The first screen: whether the criteria are met, and what a reader must know."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from msapandas.analysis.result import counted, listed
from msapandas.analysis.sign_flips import FEWEST_PAIRED
from msapandas.analysis.votes.table import ALL
from msapandas.report.content import Chapter
from msapandas.report.criteria import CRITERIA
from msapandas.report.rounding import Cell, figure
from msapandas.schema.text import is_missing

MOST_GISTS = 3


class Outcome(NamedTuple):
    """One criterion, told by the check that does worst on it."""

    requirement: str
    checks: int
    checks_met: int
    weakest: Cell
    where: str
    note: str

    @property
    def met(self) -> bool:
        return self.checks_met == self.checks

    @property
    def status(self) -> str:
        return "Met" if self.met else "Not met"

    @property
    def evidence(self) -> str:
        if self.checks == 1:
            found = f"It is {self.weakest}. " if self.weakest.interval else ""
            return found + self.note
        found = f", at {self.weakest}" if self.weakest.interval else ""
        return (
            f"Met in {self.checks_met:,} of {self.checks:,} checks. The weakest is "
            f"{self.where}{found}. {'' if self.met else self.note}"
        ).strip()

    @property
    def in_words(self) -> str:
        return f"{self.requirement}. {self.evidence}"


@dataclass(frozen=True)
class Verdict:
    headline: str
    passed: bool | None  # None if nothing was required.
    checks: pd.DataFrame
    outcomes: list[Outcome]
    simulated: str  # Says so if any answer is the mock's.
    cautions: list[str]


def judge(
    chapters: list[Chapter], checks: pd.DataFrame, simulated: str, cautions: list[str]
) -> Verdict:
    if checks.empty:
        return Verdict(_gist(chapters), None, checks, [], simulated, cautions)
    keys = [name for name in ("criterion", "field") if name in checks]
    outcomes = [_outcome(rows) for _, rows in checks.groupby(keys, sort=False)]
    missed, count = sum(not outcome.met for outcome in outcomes), len(outcomes)
    if count == 1:
        headline = f"the criterion is {'not met' if missed else 'met'}"
    elif missed:
        headline = (
            f"{missed} of {count} criteria {'is' if missed == 1 else 'are'} not met"
        )
    else:
        headline = f"{'both' if count == 2 else f'all {count}'} criteria are met"
    headline = f"{'Not passed' if missed else 'Passed'}: {headline}."
    return Verdict(headline, not missed, checks, outcomes, simulated, cautions)


def requirement_in_words(name: str, bound: float) -> str:
    criterion = CRITERIA[name]
    amount = f"{100 * bound:.10g}" if criterion.kind == "share" else f"{bound:.10g}"
    sign = "±" if criterion.sense == "within" else ""
    unit = "%" if criterion.kind in ("share", "percent") else ""
    return f"{name} {criterion.sense} {sign}{amount}{unit}"


def figure_of(check: Any) -> Cell:
    kind = CRITERIA[check["criterion"]].kind
    # At two decimals, an interval from 0.796 would seem to meet 0.8.
    kind = "fine ratio" if kind == "ratio" else kind
    return figure(check["value"], check["lower"], check["upper"], kind)


def subject_of(check: Any) -> str:
    parts = [f"{check['model_id']} / {check['prompt_id']}"]
    if check["model_id"] == check["prompt_id"] == ALL:
        parts = ["the whole study"]
    for name in ("block", "label"):
        if not is_missing(check.get(name)):
            parts.append(f"{name} {check[name]}")
    return ", ".join(parts)


def _outcome(checks: pd.DataFrame) -> Outcome:
    name, bound = checks["criterion"].iloc[0], checks["required"].iloc[0]
    margin = {
        "at least": checks["lower"],
        "at most": -checks["upper"],
        "within": -checks[["lower", "upper"]].abs().max(axis="columns"),
    }[CRITERIA[name].sense]
    ranked = checks.assign(margin=margin).sort_values(["met", "margin"], kind="stable")
    worst = ranked.iloc[0]

    requirement = requirement_in_words(name, bound)
    if "field" in checks:
        requirement = f"{worst['field']}: {requirement}"
    return Outcome(
        requirement,
        checks=len(checks),
        checks_met=int(checks["met"].sum()),
        weakest=figure_of(worst),
        where=subject_of(worst),
        note=worst["note"],
    )


def _gist(chapters: list[Chapter]) -> str:
    """With no criteria, the statistics' own verdicts make the headline."""
    if not any(chapter.sections for chapter in chapters):
        reasons = {why for chapter in chapters for why in chapter.unassessed.values()}
        why = reasons.pop() if len(reasons) == 1 else "Nothing could be assessed."
        return f"There is no verdict. {why}"
    items = len(chapters[0].review)
    if items < FEWEST_PAIRED:
        return f"With {counted(items, 'item')}, there is too little for a verdict."
    if len(chapters) > 1:
        sentences = [_on_accuracy_of_fields(chapters), *_on_fields(chapters)]
        fallback = f"Each of the {len(chapters):,} fields is assessed on its own."
    else:
        sections = chapters[0].sections.values()
        sentences = [section.score_in_words or section.gist for section in sections]
        figures = (f"{each.name} is {each.value}." for each in chapters[0].highlights)
        fallback = next(figures, "There is too little for a verdict.")
    return " ".join(filter(None, sentences)) or fallback


def _on_accuracy_of_fields(chapters: list[Chapter]) -> str:
    found = [
        (accuracy, chapter.field)
        for chapter in chapters
        for section in chapter.sections.values()
        for accuracy in section.accuracies
    ]
    if not found:
        return ""
    low, high = (
        f"{share:.1%} for {field}" for share, field in (min(found), max(found))
    )
    if low == high:
        return f"The accuracy is {low}."
    return f"The accuracy runs from {low} to {high}."


def _on_fields(chapters: list[Chapter]) -> list[str]:
    """Each verdict with its fields, unless they are too many for a headline."""
    fields: dict[str, list[str | None]] = {}
    for chapter in chapters:
        for section in chapter.sections.values():
            if section.gist:
                fields.setdefault(section.gist, []).append(chapter.field)
    if len(fields) > MOST_GISTS:
        return []
    return [
        f"For {listed(names)}, {gist[0].lower()}{gist[1:]}"
        for gist, names in fields.items()
    ]
