"""The questions that a report answers, in their order."""

import re
from collections.abc import Callable

from msapandas.analysis import CannotAssess
from msapandas.report.content import Chapter, Section
from msapandas.report.sections import conditions, items, stability
from msapandas.report.sections.accuracy import accuracy_section
from msapandas.report.sections.comparison import comparison_section
from msapandas.report.sections.estimate import estimate_section
from msapandas.report.sections.labels import labels_section
from msapandas.report.statistics import Statistics

QUESTIONS: dict[str, Callable[[Statistics], Section]] = {
    "Are the answers right?": accuracy_section,
    "Which set-up is best?": comparison_section,
    "Which labels go wrong?": labels_section,
    "What is the true share or mean?": estimate_section,
    "Do the answers agree?": stability.agreement,
    "How much is noise?": stability.noise,
    "Does a vote pay?": stability.votes,
    "Has the model changed?": conditions.drift,
    "Which details matter?": conditions.effects,
    "Does it favour a position?": conditions.position,
    "Which items are least stable?": items.least_stable,
}
# The statistics' notes may end in a hint for someone at the keyboard.
HINT = re.compile(r"(;|\. Pass) (by=|\.msa\.).*")


def chapter(statistics: Statistics) -> Chapter:
    sections, unassessed = {}, {}
    for question, answer in QUESTIONS.items():
        try:
            statistics.need_answers()
            sections[question] = answer(statistics)
        except CannotAssess as reason:
            unassessed[question] = str(reason)
    for section in sections.values():
        section.notes = [HINT.sub(".", note) for note in section.notes]
    return Chapter(statistics.subject.field, sections, unassessed, statistics.review)
