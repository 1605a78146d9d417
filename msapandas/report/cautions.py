"""What a reader of the verdict must know about the references and the findings."""

from collections.abc import Iterator

import numpy as np

from msapandas.analysis.references import known_labels
from msapandas.analysis.scale import NO_VALUE
from msapandas.arguments import some
from msapandas.report.content import Chapter
from msapandas.report.statistics import Statistics


def on_references(statistics: Statistics) -> Iterator[str]:
    subject = statistics.subject
    if subject.reference is None or not statistics.study.has_value.any():
        return
    whose = "" if subject.field is None else f" for {subject.field}"
    if statistics.sampling_fault:
        yield (
            f"The items with a reference{whose} are plainly not a random sample, so "
            "the accuracy holds for those items alone."
        )
    elif whose and not statistics.has_all_references:
        yield (
            f"Items with no reference{whose} are not scored. Where there is nothing to "
            f"find, the reference must say {NO_VALUE!r}."
        )
    if unused := _labels_never_given(statistics):
        yield (
            f"No answer{whose} is {some(unused)}, though references are. The models "
            "miss it altogether, or it is spelled otherwise."
        )


def _labels_never_given(statistics: Statistics) -> list[object]:
    if statistics.is_measured or statistics.is_open:
        return []
    known = known_labels(statistics.study, statistics.reference)
    true = known.codes[statistics.study.answered & (known.codes >= 0)]
    return [known.labels[code] for code in np.setdiff1d(true, known.said)]


def on_findings(chapter: Chapter) -> Iterator[str]:
    """Drift and bias, which no criterion covers, and so the headline leaves out."""
    whose = "" if chapter.field is None else f"For {chapter.field}: "
    for section in chapter.sections.values():
        if section.is_alarm:
            yield whose + section.gist
