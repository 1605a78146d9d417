"""Reasons to withdraw a winner: the rest of the reply disowns or contradicts it."""

import re

from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import Candidate, Rank
from msapandas.parsers.prose.sentences import REACH

CORRECTION = re.compile(
    rf"[.!?,;\n—(-] ?(?:but |no,? |oh,? |however, )?{words.CORRECTING}"
)
_ABSTAINING = re.compile(words.ABSTAINING)
_REFUSING = re.compile(words.REFUSING)
_SELF_DOUBT = re.compile(
    rf".{{0,25}}\bi(?:'m| am| do| really)* ?(?:{words.ABSTAINING})"
)
_ANSWER_IS = re.compile(r"(?:answer|verdict) is\b")
_JUDGING = re.compile(
    r"\b(?:assistant|student|model|candidate)'s (?:final )?(?:answer|response|solution)"
    r"|\b(?:assistant|response) [ab12]\b"
    r"|\b(?:the|first|second|both) (?:assistant|response)s?\b"
)
_SCORE = re.compile(r"(?m)[\d.]+ ?(?:/|out of) ?(?:5|10|100)\.?$")
_THE_ANSWER = re.compile(r"(?:the|correct|right|reference) answer (?:is|should)")
_KEY_ANSWER = re.compile(r"\b(?:correct|right|reference|expected) answer")


def is_refusal(low: str) -> bool:
    return bool(_REFUSING.search(low))


def is_corrected(earlier: Candidate, later: Candidate, low: str) -> bool:
    """Whether a "Wait, ..." or the like comes between the two."""
    return bool(CORRECTION.search(low, earlier.end, later.start))


def is_withdrawn(winner: Candidate, candidates: list[Candidate], low: str) -> bool:
    if winner.rank < Rank.NAMED and _is_unfounded(winner, candidates, low):
        return True
    # A judge's "the answer is 12" is about the question that it grades.
    is_answer = winner.rank == Rank.ANSWER and _THE_ANSWER.search(winner.before)
    if is_answer and _JUDGING.search(low):
        return True
    if _SELF_DOUBT.match(low, winner.end):
        return True

    first, last = candidates[0], candidates[-1]
    opened_otherwise = first.value != winner.value and _is_bare_opening(first)
    if opened_otherwise and not is_corrected(first, winner, low):
        return True
    if winner.rank < Rank.ANSWER and last.link == "=" and last.value != winner.value:
        return True  # The working went on.
    later = candidates[candidates.index(winner) + 1 :]
    if _is_taken_back(winner, later, low):
        return True
    rivals = (c for c in later if c.value != winner.value and c.stance != "rejected")
    return any(_is_second_verdict(rival, winner, low) for rival in rivals)


def _is_unfounded(winner: Candidate, candidates: list[Candidate], low: str) -> bool:
    """A mere mention falls to any denial, refusal, abstention or announcement."""
    if any(c.stance == "rejected" and c.value == winner.value for c in candidates):
        return True
    earlier, later = low[: winner.start], low[winner.end :]
    paragraph = earlier.rpartition("\n\n")[2]
    if is_refusal(low) or _ABSTAINING.search(f"{paragraph} {later}"):
        return True
    other_sentences = earlier.rpartition(winner.before)[0] if winner.before else earlier
    return bool(_ANSWER_IS.search(f"{other_sentences} {later}"))


def _is_bare_opening(first: Candidate) -> bool:
    stands_alone = first.in_first_sentence and not first.before
    is_whole = not first.after or first.form == "option"
    return stands_alone and is_whole and first.stance == "affirmed"


def _is_taken_back(winner: Candidate, later: list[Candidate], low: str) -> bool:
    """Whether it is denied as firmly as it was put, or a correction brings a rival."""
    correction = CORRECTION.search(low, winner.end)
    start = correction.start() if correction else len(low)
    for candidate in later:
        is_same = candidate.value == winner.value
        is_rejected = candidate.stance == "rejected"
        if start < candidate.start < start + REACH and is_same == is_rejected:
            return True
        if is_same and is_rejected and candidate.rank >= min(winner.rank, Rank.ANSWER):
            return True
    return False


def _is_second_verdict(rival: Candidate, winner: Candidate, low: str) -> bool:
    if winner.rank == Rank.GRADE:
        # A judge may give its grade, and then the answer that it was looking for.
        is_key = _KEY_ANSWER.search(rival.before) and not rival.is_concluding
        return rival.rank == Rank.ANSWER and not is_key
    if rival.rank >= Rank.NAMED:
        return True
    if rival.stance == "doubted" or rival.link == "=" or "confidence" in rival.before:
        return False
    if _SCORE.match(low, rival.start):
        return True
    if rival.after or rival.unit or rival.form not in ("word", "number"):
        return False
    # A bare value that ends its sentence rivals what may be someone else's verdict:
    # "ClinVar classification: Benign. I would call it VUS."
    if winner.rank == Rank.NAMED:
        return bool(re.search(words.NOUN, winner.before))
    is_field = winner.rank == Rank.ANSWER and rival.link == ":"
    return is_field or bool(_KEY_ANSWER.search(winner.before))
