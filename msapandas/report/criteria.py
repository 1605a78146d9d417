"""`require=`: whether a figure's whole interval meets a bound, for every set-up."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import pandas as pd

from msapandas.analysis import CannotAssess, GaugeResult
from msapandas.analysis.votes.table import ALL
from msapandas.arguments import is_number, show, suggest
from msapandas.report.content import Kind
from msapandas.report.statistics import SETUP, Statistics

type Require = Mapping[str, float | Mapping[str, float]] | None

ABOUT = ["field", *SETUP, "block", "label"]
FIGURES = ["value", "lower", "upper"]
UNKNOWN = "It can't be assessed."
# The items that a model refuses, or that come last in a file, may be unlike the rest.
MOST_LEFT_OUT = 0.05
# These count an answer with no value as wrong or, by their name, leave it out.
OF_UNREAD_TOO = {
    *("accuracy", "accuracy_of_read", "kappa", "macro_f1"),
    *("precision", "recall", "f1"),
}


class Criterion(NamedTuple):
    sense: Literal["at least", "at most", "within"]
    kind: Kind
    # A row for each set-up, with `value`, `lower` and `upper`.
    figures: Callable[[Statistics, str], pd.DataFrame]


class Requirement(NamedTuple):
    name: str
    bound: float
    field: str | None  # None is every field.


def _of_accuracy(statistics: Statistics, name: str) -> pd.DataFrame:
    return _against_references(statistics, statistics.accuracy, name)


def _of_errors(statistics: Statistics, name: str) -> pd.DataFrame:
    return _against_references(statistics, statistics.errors, name)


def _of_labels(statistics: Statistics, name: str) -> pd.DataFrame:
    return _against_references(statistics, statistics.per_label, name)


def _of_order(statistics: Statistics, name: str) -> pd.DataFrame:
    read = _of_errors if statistics.scores_by_error else _of_accuracy
    return read(statistics, name)


def _against_references(
    statistics: Statistics, table: pd.DataFrame, name: str
) -> pd.DataFrame:
    if statistics.sampling_fault:
        raise CannotAssess(
            "The items with a reference are plainly not a random sample. To judge by "
            "them alone, report on just their rows."
        )
    return _picked(table, name)


def _of_agreement(statistics: Statistics, name: str) -> pd.DataFrame:
    overall = statistics.agreement.query("scope == 'overall'")
    whole = _picked(overall, name)
    if statistics.has_repeats and len(statistics.setups) > 1:
        return _with_setups(whole, _picked(statistics.agreement_of_setups, name))
    return _with_setups(whole, _silent_setups(statistics))


def _of_gauge(statistics: Statistics, name: str) -> pd.DataFrame:
    whole = pd.DataFrame([_noise(statistics.gauge)])
    if statistics.has_repeats and len(statistics.setups) > 1:
        each = [
            {"model_id": model, "prompt_id": prompt, **_noise(gauge)}
            for (model, prompt), gauge in statistics.gauges_of_setups.items()
        ]
        return _with_setups(whole, pd.DataFrame(each))
    return _with_setups(whole, _silent_setups(statistics))


def _noise(gauge: GaugeResult) -> dict[str, float]:
    return dict(zip(FIGURES, [gauge.pct_study_var, *gauge.interval], strict=True))


def _silent_setups(statistics: Statistics) -> pd.DataFrame:
    """Those with no value, about which the figure for the whole study says nothing."""
    study = statistics.study
    heard = study.setups().codes[study.has_value]
    return statistics.setups.drop(index=pd.unique(heard).tolist())


def _with_setups(whole: pd.DataFrame, setups: pd.DataFrame) -> pd.DataFrame:
    records = whole.assign(model_id=ALL, prompt_id=ALL).to_dict("records")
    return pd.DataFrame(records + setups.to_dict("records"))


def _picked(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if name not in table:
        raise CannotAssess(f"{name} is for labels with an order, given as levels=.")
    prefix = f"{name}_" if f"{name}_lower" in table else ""
    figures = table[[name, f"{prefix}lower", f"{prefix}upper"]]
    return table.filter(ABOUT).join(figures.set_axis(FIGURES, axis="columns"))


CRITERIA = {
    "accuracy": Criterion("at least", "share", _of_accuracy),
    "accuracy_of_read": Criterion("at least", "share", _of_accuracy),
    "kappa": Criterion("at least", "ratio", _of_accuracy),
    "macro_f1": Criterion("at least", "ratio", _of_accuracy),
    "precision": Criterion("at least", "share", _of_labels),
    "recall": Criterion("at least", "share", _of_labels),
    "f1": Criterion("at least", "ratio", _of_labels),
    "spearman": Criterion("at least", "ratio", _of_order),
    "weighted_kappa": Criterion("at least", "ratio", _of_order),
    "mae": Criterion("at most", "amount", _of_errors),
    "bias": Criterion("within", "amount", _of_errors),
    "alpha": Criterion("at least", "ratio", _of_agreement),
    "alpha_ordinal": Criterion("at least", "ratio", _of_agreement),
    "pct_study_var": Criterion("at most", "percent", _of_gauge),
}
RANGES = {
    "share": (0, 1, "from 0 to 1, such as 0.85"),
    "ratio": (-1, 1, "up to 1, such as 0.8"),
    "percent": (0, 100, "from 0 to 100, such as 30"),
    "amount": (0, float("inf"), "of 0 or more"),
}


def read_requirements(require: Require, fields: list[str]) -> list[Requirement]:
    if not isinstance(require, Mapping | None):
        raise TypeError(
            f"require={show(require)} won't work: map each criterion to its bound, as "
            "in {'accuracy': 0.85, 'alpha': 0.8}."
        )
    requirements = []
    for name, given in (require or {}).items():
        if name not in CRITERIA:
            raise ValueError(
                f"require names {show(name)}, which is no criterion. Choose from "
                f"{', '.join(CRITERIA)}."
            )
        # An empty mapping would require nothing, so it is refused as a bound.
        bounds: Any = given if isinstance(given, Mapping) and given else {None: given}
        for field, bound in bounds.items():
            if field is not None and field not in fields:
                raise ValueError(
                    f"require[{name!r}] names the field {show(field)}, which no value "
                    f"has. {suggest(field, fields) if fields else 'Give one number.'}"
                )
            requirements.append(Requirement(name, _checked(name, bound), field))
    return requirements


def _checked(name: str, bound: Any) -> float:
    least, most, words = RANGES[CRITERIA[name].kind]
    if not is_number(bound) or not least <= bound <= most:
        raise ValueError(
            f"require[{name!r}]={show(bound)} won't work: give a number {words}."
        )
    return float(bound)


def check(statistics: Statistics, requirements: list[Requirement]) -> Iterator[Any]:
    """A record for each requirement and set-up."""
    field = statistics.subject.field
    for name, bound, only in requirements:
        if only not in (None, field):
            continue
        criterion = CRITERIA[name]
        about = {"criterion": name, "field": field, "required": bound}
        try:
            statistics.need_answers()
            figures = criterion.figures(statistics, name)
        except CannotAssess as reason:
            unknown = {"met": False, "note": f"{UNKNOWN} {reason}"}
            yield about | dict.fromkeys(SETUP, ALL) | unknown
            continue
        study = statistics.study
        takes_unread = name in OF_UNREAD_TOO
        lacking = statistics.lacking(
            study.answered if takes_unread else study.has_value
        )
        for row in figures.to_dict("records"):
            outcome = _outcome(criterion, bound, row["lower"], row["upper"])
            share = lacking[row["model_id"], row["prompt_id"]]
            if outcome["met"] and share > MOST_LEFT_OUT:
                what = "answer" if takes_unread else "value"
                note = f"But {share:.0%} of the items have no {what}, and are left out."
                outcome = {"met": False, "note": note}
            yield about | row | outcome


def _outcome(
    criterion: Criterion, bound: float, lower: float, upper: float
) -> dict[str, Any]:
    if pd.isna(lower) or pd.isna(upper):
        note = f"{UNKNOWN} There are too few answers, or they are all the same."
        return {"met": False, "note": note}
    least, most = {
        "at least": (bound, float("inf")),
        "at most": (-float("inf"), bound),
        "within": (-bound, bound),
    }[criterion.sense]
    if least <= lower and upper <= most:
        return {"met": True, "note": "The whole interval meets it."}
    if upper < least or most < lower:
        return {"met": False, "note": "The whole interval misses it."}
    return {"met": False, "note": "Only part of the interval meets it."}


def as_table(records: list[dict[str, Any]]) -> pd.DataFrame:
    """Without a column for fields, blocks or labels, unless some check has one."""
    names = ["criterion", *ABOUT, "required", *FIGURES, "met", "note"]
    # As objects, so that block 1 beside a check with no block doesn't become 1.0.
    table = pd.DataFrame(records, columns=names, dtype=object)
    unused = [name for name in ("field", "block", "label") if table[name].isna().all()]
    types = dict.fromkeys(["required", *FIGURES], "float64") | {"met": "bool"}
    return table.drop(columns=unused).astype(types)
