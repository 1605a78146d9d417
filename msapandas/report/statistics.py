"""The statistics of one subject, each asked for once.

One that the study doesn't support raises `CannotAssess`, and the report names it with
that reason. Any other error is a mistake in the frame or the arguments, and is let
through, so that no report is written.
"""

from functools import cached_property
from typing import Any

import pandas as pd

from msapandas.analysis import CannotAssess, GaugeResult
from msapandas.analysis.counting import Flags, mean_by, per_group, sum_by
from msapandas.analysis.estimate import NotRandom
from msapandas.analysis.grouping import results_by
from msapandas.analysis.scale import Scale, read_scale
from msapandas.analysis.study import Study, read_study
from msapandas.analysis.votes.table import ALL
from msapandas.report.review import review_order
from msapandas.report.subjects import Subject
from msapandas.schema.columns import KEY
from msapandas.schema.groups import combine, size

SETUP = ["model_id", "prompt_id"]
MOST_SETUPS = 100  # To be listed one by one. A screened design can have thousands.
FEW_LABELS = 20


class Statistics:
    def __init__(self, subject: Subject, factors: list[str]) -> None:
        self.subject = subject
        self.factors = factors
        self.rows: Any = subject.rows
        self.study: Study = results_by(
            self.rows, None, lambda part: read_study(part, subject.levels, "report")
        )
        self._metric = "interval" if subject.numeric else None

    @cached_property
    def msa(self) -> Any:
        """For the statistics that take no cost or rotation from `meta`.

        Each would read it again, only to repeat the checks that `study` has passed. But
        in a store's history, it also tells which attempts were made again.
        """
        if "rep" in self.rows and self.rows.filter(KEY).duplicated().any():
            return self.rows.msa
        return self.rows.drop(columns="meta", errors="ignore").msa

    @property
    def options(self) -> dict[str, Any]:
        return {"levels": self.subject.levels, "numeric": self.scores_by_error}

    @property
    def scale(self) -> Scale:
        return self.study.scale

    @property
    def is_measured(self) -> bool:
        return self.subject.numeric or self.scale.is_continuous

    @property
    def is_open(self) -> bool:
        """Whether the answers are free text or names, and not a set of labels."""
        labels = len(self.scale.labels)
        is_many = labels > max(FEW_LABELS, len(self.study.item.ids) / 2)
        return is_many and not self.scale.ordered

    @property
    def reference(self) -> str:
        self.need_references()
        return str(self.subject.reference)

    @cached_property
    def setups(self) -> pd.DataFrame:
        return self.study.setups().ids

    @cached_property
    def has_repeats(self) -> bool:
        """Whether any set-up is asked about an item more than once."""
        cell = combine(self.study.setups().codes, self.study.item.codes)
        return size(cell) < len(cell)

    def lacking(self, rows: Flags) -> dict[tuple[Any, Any], float]:
        """By set-up, and for ALL: the share of items with none of `rows` in a block."""
        study, setup = self.study, self.study.setups().codes
        cell = combine(setup, study.block.codes, study.item.codes)
        lacks = sum_by(cell, rows) == 0
        shares = mean_by(per_group(cell, setup), lacks)
        ids = self.setups[SETUP].itertuples(index=False, name=None)
        return dict(zip(ids, shares, strict=True)) | {(ALL, ALL): lacks.mean()}

    def need_answers(self) -> None:
        if not self.study.answered.any():
            raise CannotAssess("No call has been answered.")

    def need_references(self) -> None:
        if self.subject.reference is None:
            raise CannotAssess("There are no references (known answers).")

    def need_labels(self) -> None:
        if self.is_measured:
            raise CannotAssess("The answers are measurements, not labels.")
        if self.is_open:
            raise CannotAssess(
                f"The answers are open-ended ({len(self.scale.labels):,} different "
                "ones), not labels."
            )

    def need_few_setups(self) -> None:
        if len(self.setups) > MOST_SETUPS:
            raise CannotAssess(
                f"There are {len(self.setups):,} set-ups, and up to {MOST_SETUPS} are "
                "assessed one by one."
            )

    @cached_property
    def has_amounts(self) -> bool:
        """Whether answers and references are both plainly measurements."""
        if self.subject.reference is None or not self.scale.is_continuous:
            return False
        return read_scale(self.rows[self.reference]).numbers is not None

    @cached_property
    def scores_by_error(self) -> bool:
        """A field that is extracted, such as a total, should be exactly right."""
        if self.has_amounts and not self.subject.numeric:
            return self.subject.field is None or self._exact_matches is None
        return self.subject.numeric

    @cached_property
    def _exact_matches(self) -> pd.DataFrame | None:
        try:
            table = self.msa.accuracy(self.reference, levels=self.subject.levels)
        except ValueError:
            if not self.has_amounts:
                raise
            return None  # That measurements never equal their references is no mistake.
        return pd.DataFrame(table)

    @property
    def accuracy(self) -> pd.DataFrame:
        self.need_references()
        if self.subject.numeric or self._exact_matches is None:
            raise CannotAssess("Measurements are scored by mae and bias.")
        return self._exact_matches

    @cached_property
    def errors(self) -> pd.DataFrame:
        """Bias and mean absolute error."""
        self.need_references()
        if not (self.subject.numeric or self.has_amounts):
            raise CannotAssess("It takes numeric=True to measure mae and bias.")
        table: pd.DataFrame = self.msa.accuracy(
            self.reference, levels=self.subject.levels, numeric=True
        )
        return table

    def of_leader(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of `table` for the set-up, and block, with the highest accuracy."""
        ids = self.accuracy.nlargest(1, "accuracy").filter([*SETUP, "block"])
        return table.merge(ids)

    @cached_property
    def per_label(self) -> pd.DataFrame:
        reference = self.reference
        self.need_labels()
        table: pd.DataFrame = self.msa.accuracy(
            reference, levels=self.subject.levels, per_label=True
        )
        return table

    @cached_property
    def agreement(self) -> pd.DataFrame:
        return self._agreement(by=None).reset_index()

    @cached_property
    def agreement_of_setups(self) -> pd.DataFrame:
        """Between the repeats of each set-up, in whichever block."""
        table = self._agreement(by=SETUP)
        return table[table.index == "overall"].reset_index(drop=True)

    def _agreement(self, by: list[str] | None) -> pd.DataFrame:
        table: pd.DataFrame = self.msa.agreement(
            levels=self.subject.levels, metric=self._metric, by=by
        )
        return table

    @cached_property
    def gauge(self) -> GaugeResult:
        result: GaugeResult = self._gauge(by=None)
        return result

    @cached_property
    def gauges_of_setups(self) -> dict[tuple[Any, Any], GaugeResult]:
        results: dict[tuple[Any, Any], GaugeResult] = self._gauge(by=SETUP)
        return results

    def _gauge(self, by: list[str] | None) -> Any:
        return self.msa.gauge_rr(levels=self.subject.levels, metric=self._metric, by=by)

    @cached_property
    def estimate(self) -> pd.DataFrame:
        reference = self.reference
        if not self.is_measured:
            self.need_labels()
        table: pd.DataFrame = self.msa.estimate(reference, **self.options)
        return table

    @cached_property
    def review(self) -> pd.DataFrame:
        consensus = self.msa.consensus(
            levels=self.subject.levels, numeric=self.is_measured
        )
        return review_order(consensus, self.study, self.subject.reference)

    @cached_property
    def has_all_references(self) -> bool:
        known = read_scale(self.rows[self.reference]).codes >= 0
        return len(set(self.study.item.codes[known])) == len(self.study.item.ids)

    @cached_property
    def sampling_fault(self) -> str | None:
        """Why the items with a reference can't stand for the rest, if that is plain.

        A set of known answers that was picked by hand is common, and the rest of its
        study is worth a report. So this is said loudly, but doesn't raise.
        """
        if self.subject.reference is None or self.has_all_references:
            return None
        try:
            _ = self.estimate
        except CannotAssess:
            return None
        except NotRandom as refusal:
            return str(refusal)
        return None
