"""Gathering all that a report says, before any of it is written."""

from dataclasses import dataclass
from typing import Any

from msapandas.report import criteria
from msapandas.report.answers import data_hash
from msapandas.report.cautions import on_findings, on_references
from msapandas.report.content import Chapter
from msapandas.report.methods import methods_paragraph
from msapandas.report.record import Record, read_record
from msapandas.report.sections import chapter
from msapandas.report.statistics import Statistics
from msapandas.report.subjects import Data, naming_the_field
from msapandas.report.verdict import Verdict, judge


@dataclass(frozen=True)
class Document:
    title: str
    verdict: Verdict
    record: Record
    chapters: list[Chapter]
    methods: str
    data: Data
    statistics: list[Statistics]


def gather(data: Data, title: str, require: criteria.Require) -> Document:
    fields = [subject.field for subject in data.subjects if subject.field is not None]
    requirements = criteria.read_requirements(require, fields)
    record = read_record(data)

    statistics, chapters = [], []
    checks: list[dict[str, Any]] = []
    cautions = [*data.cautions, *record.cautions]
    for subject in data.subjects:
        with naming_the_field(subject.field):
            found = Statistics(subject, data.factors)
            chapters.append(chapter(found))
            checks += criteria.check(found, requirements)
            cautions += on_references(found)
            if requirements:
                cautions += on_findings(chapters[-1])
        statistics.append(found)

    verdict = judge(chapters, criteria.as_table(checks), record.simulated, cautions)
    fingerprint = data_hash(statistics, data.calls)
    methods = methods_paragraph(record, data.factors, chapters, fingerprint)
    return Document(title, verdict, record, chapters, methods, data, statistics)
