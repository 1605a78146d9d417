"""The known answers: on one scale with the model's, or refused with the cause."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Flags, Floats, mean_by, varies
from msapandas.analysis.sameness import read_spellings
from msapandas.analysis.scale import NO_VALUE, Scale, read_scale
from msapandas.analysis.study import Study, column
from msapandas.arguments import show, some
from msapandas.schema.columns import TEXT
from msapandas.schema.groups import Ints

# The labels that pd.read_csv takes for missing, as `meaning` gives them.
READ_AS_MISSING = {"none", "na", "n/a", "null", "nan", "<na>", "#n/a"}
NAMES_LOST_LABEL = r"\b(?:none|n/?a|null|nan)\W*$"
FEWEST_LOST = 3
FEW_LABELS = 20
# Of the answers to a reference that none matches, the share that marks a misspelling.
STRAY_ANSWERS = 0.25
STRAY_ITEMS = 0.05
MOST_DECIMALS = 6
FORMATTED_NUMBER = re.compile(r"\W*\d[\d.,'\s]*\W*")  # "1,234", "$12", "7,5 %"
PLACEHOLDER = re.compile(r"[\s\-–—_?./]+")


@dataclass(frozen=True)
class KnownLabels:
    """`said` and `codes` both point into `labels`, of which the answers' come first."""

    said: Ints  # By row, or -1 if it has no value.
    codes: Ints  # By row, or -1 if its item has no reference.
    labels: list[Any]
    scores: Floats | None  # The place of each label, if they have an order.

    def in_order(self, codes: Ints) -> Ints:
        """The positions that sort `codes` as a table lists their labels."""
        if self.scores is not None:
            return np.argsort(self.scores[codes])
        return np.argsort([str(self.labels[code]).casefold() for code in codes])


def known_labels(study: Study, reference: str) -> KnownLabels:
    """The references, to be compared with the answers for being the same.

    The reference NO_VALUE says that there is nothing to find, as for an optional field.
    In a study with those, to give no value is an answer like any other.
    """
    known = _stated_labels(study, reference)
    wants_nothing = _says_nothing(column(study.frame, reference))
    if not wants_nothing.any():
        return known
    nothing = len(known.labels)
    gave_nothing = study.answered & ~study.has_value
    return KnownLabels(
        said=np.where(gave_nothing, nothing, known.said),
        codes=np.where(wants_nothing, nothing, known.codes),
        labels=[*known.labels, NO_VALUE],
        scores=None,
    )


def _says_nothing(references: "pd.Series[Any]") -> Flags:
    codes, distinct = read_spellings(references)
    is_mark = [isinstance(cell, str) and cell == NO_VALUE for cell in distinct]
    flags: Flags = np.array([*is_mark, False])[codes]
    return flags


def _stated_labels(study: Study, reference: str) -> KnownLabels:
    given = study.scale
    known = _read(study, reference, given.labels if given.ordered else None)
    _refuse_lost_label(study, known, reference)
    _refuse_label_lost_twice(study, known, reference)
    if given.ordered:
        ranks = given.ranks("levels")
        return KnownLabels(given.codes, known.codes, given.labels, ranks)

    place = {key: i for i, key in enumerate(given.meanings)}
    labels = list(given.labels)
    for label, key in zip(known.labels, known.meanings, strict=True):
        if place.setdefault(key, len(labels)) == len(labels):
            labels.append(label)
    places = np.array([*(place[key] for key in known.meanings), -1], dtype=np.intp)
    joint = Scale(places[known.codes], labels, list(place), False)
    _refuse_whole_records(study, known, reference)
    _refuse_formatted_numbers(study, known, reference)
    _refuse_placeholders(study, known, reference)
    _refuse_finer_numbers(study, known, reference)
    _refuse_shifted_codes(study, known, reference)
    _refuse_strays(study, known, reference)
    scores = None if joint.has_gap else joint.numbers
    return KnownLabels(given.codes, joint.codes, labels, scores)


def known_numbers(study: Study, reference: str) -> Floats:
    """By row, the reference as a measurement, or NaN if its item has none."""
    # A mean of ratings is not one of the levels, so numbers are read as they are.
    are_ranks = study.scale.ordered and study.scale.numbers is None
    known = _read(study, reference, study.scale.labels if are_ranks else None)
    return known.measurements("numeric=True")


def _read(study: Study, reference: str, levels: list[Any] | None) -> Scale:
    """A reference belongs to the item, so it counts for those rows that lack it too."""
    frame, item = study.frame, study.item
    if not isinstance(reference, str) or reference not in frame.columns:
        is_name = isinstance(reference, str) or reference is None
        got = repr(reference) if is_name else f"a {type(reference).__name__}"
        raise ValueError(
            f"reference must name the column of known answers; got {got}, and the "
            f"columns are {some(frame.columns.tolist(), 30)}. If it is not there, "
            "merge it in on item_id."
        )
    cells = column(frame, reference)
    if (says_nothing := _says_nothing(cells)).any():
        cells = cells.mask(says_nothing)
    known = read_scale(cells, levels)
    rows = known.codes >= 0
    mixed = np.flatnonzero(varies(item.codes[rows], known.codes[rows]))
    if len(mixed):
        codes = np.unique(known.codes[rows & (item.codes == mixed[0])])
        raise ValueError(
            f"Item {show(str(item.ids[int(mixed[0])]))} has several references in "
            f"{reference!r}: {some(known.labels[code] for code in codes)}. So have "
            f"{len(mixed):,} items in all. Keep one for each, or pass by= with the "
            "column on which the reference depends."
        )
    by_item = np.full(len(item.ids), -1)
    by_item[item.codes[rows]] = known.codes[rows]
    return replace(known, codes=by_item[item.codes])


def _refuse_lost_label(study: Study, known: Scale, reference: str) -> None:
    """pd.read_csv makes a label such as None missing, and its whole class goes."""
    given = study.scale
    lacking = (known.codes < 0) & study.frame[reference].isna().to_numpy()
    if not lacking.any() or not (known.codes >= 0).any():
        return
    for code, key in enumerate(given.meanings):
        if key not in READ_AS_MISSING or key in study.part.vocabulary(reference):
            continue
        if given.ordered or (given.codes[lacking] == code).any():
            raise ValueError(
                f"{given.labels[code]!r} is one of the labels, but no reference has "
                f"it, and {reference!r} is missing in {lacking.sum():,} rows. "
                "pd.read_csv reads that label as missing: read the file again with "
                "keep_default_na=False. If those items really have no reference, say "
                f"so with .fillna({{{reference!r}: ''}})."
            )


def _refuse_label_lost_twice(study: Study, known: Scale, reference: str) -> None:
    """If the runs themselves were read back so, only the replies still show it."""
    if "response" not in study.frame:
        return
    lacking = study.answered & (known.codes < 0)
    lacking &= study.frame[reference].isna().to_numpy()
    replies = study.frame["response"][lacking & ~study.has_value].astype(TEXT)
    # A reply that was nothing but the label is missing too.
    lost = replies.str.contains(NAMES_LOST_LABEL, case=False, na=True).sum()
    if lost >= FEWEST_LOST and lost > STRAY_ANSWERS * lacking.sum():
        raise ValueError(
            f"{lost:,} rows lack both a value and a reference, and their replies are "
            "missing or say None, NA or null. pd.read_csv reads such a label as "
            "missing: read the file again with keep_default_na=False."
        )


def _refuse_whole_records(study: Study, known: Scale, reference: str) -> None:
    if study.scale.has_objects and known.labels and not known.has_objects:
        raise ValueError(
            f"The answers have several fields, as in {show(study.scale.labels[0])}, "
            f"and {reference!r} has plain values, such as {show(known.labels[0])}. "
            f"Take them apart with .msa.fields({{field: {reference!r}}}), and pass "
            "by='field'."
        )


def _refuse_formatted_numbers(study: Study, known: Scale, reference: str) -> None:
    """A spreadsheet saves a number as it shows it, and "1,234" may be 1234 or 1.234."""
    if study.scale.numbers is None or not study.scale.labels:
        return
    if formatted := _written_as(FORMATTED_NUMBER, known):
        raise ValueError(
            f"The answers are numbers, but {reference!r} holds text such as "
            f"{formatted[0]!r}. Make numbers of them: pd.read_csv takes "
            "thousands=',' and decimal=',', and .map(msa.parse_number()) drops units."
        )


def _refuse_placeholders(study: Study, known: Scale, reference: str) -> None:
    """People write "-" or "?" for an item that they have not labelled."""
    marks = _written_as(PLACEHOLDER, known)
    has_signs = any(not re.search(r"\w", str(label)) for label in study.scale.labels)
    if marks and not has_signs:
        raise ValueError(
            f"{reference!r} holds {some(marks)}, which no answer is like. Replace it "
            f"with '' if those items have no reference, or with {NO_VALUE!r} if there "
            "is nothing to find in them. If it is a label, list them all in levels."
        )


def _written_as(pattern: re.Pattern[str], scale: Scale) -> list[str]:
    """Those of its labels that are text, and no number, of this form."""
    texts = (key for key in scale.meanings if isinstance(key, str))
    return [text for text in texts if pattern.fullmatch(text)]


def _refuse_finer_numbers(study: Study, known: Scale, reference: str) -> None:
    """No score of 1 to 5 can equal a mean of 3.4."""
    scores = study.scale.numbers
    if scores is None or known.numbers is None or not len(scores):
        return
    decimals = 0
    while decimals < MOST_DECIMALS and _has_more_decimals(scores, decimals).any():
        decimals += 1
    # A few amounts with cents say nothing of how many decimals the next may have.
    is_rating = decimals == 0 or 2 * len(scores) <= len(study.item.ids)
    finer = _has_more_decimals(known.numbers, decimals)
    if is_rating and _share_of_rows(known, finer) > STRAY_ITEMS:
        raise ValueError(
            f"The references in {reference!r}, such as "
            f"{some(known.numbers[finer].tolist(), 3)}, lie between the answers "
            f"({some(study.scale.labels)}), so none could be equal to them. Pass "
            "numeric=True to measure how far off the answers are, or round the "
            "references."
        )


def _refuse_shifted_codes(study: Study, known: Scale, reference: str) -> None:
    """Data sets often count their labels from 0, and prompts from 1."""
    said, true = study.scale.numbers, known.numbers
    if said is None or true is None or not 2 <= len(said) == len(true):
        return
    from_zero = np.arange(len(said))
    for first, second in [(said, true), (true, said)]:
        if (first == from_zero).all() and (second == from_zero + 1).all():
            raise ValueError(
                f"The answers count from {said[0]:g}, and {reference!r} from "
                f"{true[0]:g}. Shift one onto the other, or list all the labels in "
                "levels if they really differ."
            )


def _refuse_strays(study: Study, known: Scale, reference: str) -> None:
    """Refuse references that spell a label otherwise than the answers do.

    In open-ended answers, such as names, both sides have strays by nature. They mark a
    misspelling only if the labels recur, or if nothing matches at all.
    """
    given = study.scale
    rows = study.has_value & (known.codes >= 0)
    said, true = given.codes[rows], known.codes[rows]
    stray_answer = _strays(study, given, known, reference)
    stray_reference = _strays(study, known, given, "value")
    if not stray_answer[said].any() or not stray_reference[true].any():
        return

    to_strays = mean_by(true, stray_answer[said], len(known.labels))
    misspelled = stray_reference & (to_strays >= STRAY_ANSWERS)
    items = len(np.unique(study.item.codes[known.codes >= 0]))
    labels_recur = 2 * len(known.labels) <= items
    matters = (
        len(known.labels) <= FEW_LABELS
        or _share_of_rows(known, misspelled) > STRAY_ITEMS
    )
    several_each = min(len(given.labels), len(known.labels)) > 1
    none_match = several_each and stray_reference.all()
    if none_match or (labels_recur and misspelled.any() and matters):
        answers = np.unique(said[stray_answer[said] & misspelled[true]])
        raise ValueError(
            f"The answers have {some(given.labels[i] for i in answers)}, which no "
            f"reference is spelled like, and {reference!r} has "
            f"{some(known.labels[i] for i in np.flatnonzero(misspelled))}, which no "
            "answer is. Map one onto the other with .replace(...), pass numeric=True "
            "for measurements, or list all the labels in levels if they really differ."
        )


def _strays(study: Study, scale: Scale, other: Scale, other_column: str) -> Flags:
    """For each label of `scale`, whether the other side never has it."""
    present: set[Hashable] = set(other.meanings)
    if not present.issuperset(scale.meanings):
        present = study.part.vocabulary(other_column)
    return np.array([key not in present for key in scale.meanings], dtype=bool)


def _has_more_decimals(numbers: Floats, decimals: int) -> Flags:
    return ~np.isclose(numbers, numbers.round(decimals), rtol=1e-12, atol=0)


def _share_of_rows(known: Scale, labels: Flags) -> float:
    codes = known.codes[known.codes >= 0]
    return float(labels[codes].mean()) if len(codes) else 0.0
