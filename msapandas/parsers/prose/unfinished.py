"""A reply that stopped early counts only if it had already committed."""

import re

from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import Candidate, Rank
from msapandas.parsers.prose.doubts import CORRECTION
from msapandas.parsers.prose.sentences import CLOSERS, SENTENCE_END

_OPEN_END = re.compile(
    rf"(?:{words.CLAUSE_BREAK}|[(\[{{=+\\-]|\b(?:and|or|to|the|an?|of|we|i|with|that))$"
)
_LAST_FIELD = re.compile(r"\n[\w ]{1,30}: [^\n.]{1,80}$")  # It needs no full stop.
_DANGLING = re.compile(r",? ?(?:[,/-]|and|to|or)\s*")
_OF_A_PART = re.compile(rf"{words.NOUN} of the (?!(?:last |given )?{words.WHOLE_ITEM})")


def breaks_off(text: str, last: Candidate) -> bool:
    """Whether the text visibly stops in mid-sentence, after its last candidate."""
    rest = text[last.end :].rstrip()
    if _OPEN_END.search(rest[-12:]):
        return True
    has_sentences = ". " in text or bool(SENTENCE_END.search(rest))
    return rest[-1:].isalnum() and has_sentences and not _LAST_FIELD.search(rest)


def was_settled(winner: Candidate, first: Candidate, low: str) -> bool:
    """Whether a reply that stopped early had committed to `winner` before it did."""
    rest = low[winner.end :].lstrip(CLOSERS)
    if _DANGLING.fullmatch(rest) or CORRECTION.search(rest):
        return False
    if winner.rank >= Rank.ANSWER:
        turns = winner.rank == Rank.ANSWER and re.match(r"\W+(?:but|however)\b", rest)
        return not (winner.is_contrasted or turns)
    if first.value != winner.value or first.rank < Rank.NAMED:
        return False
    if not first.in_first_sentence:
        return first.link == ":" and not first.after  # "Category: billing"
    if first.heads_line:
        # "Positive: ..." and "(A) ..." may be the first stop on a tour of the options.
        is_option_a = first.after and low[first.start : first.end] == "a"
        return not (first.after.startswith(":") or is_option_a)
    is_complete = first.ends_clause or bool(SENTENCE_END.search(rest))
    return is_complete and not (first.is_contrasted or _OF_A_PART.search(first.before))
