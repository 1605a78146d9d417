"""Candidates that are items of one list, or ends of one range, are all in doubt."""

import re
from itertools import pairwise

from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import Candidate
from msapandas.parsers.prose.cleaning import BOX, BOX_END, JUDGE_BOX
from msapandas.parsers.prose.sentences import SENTENCE_END

LONGEST_GAP = 60

_JOINING = words.any_of(
    "and n?or to vs versus through also plus as_well_as bordering_on leaning towards? "
    "maybe perhaps possibly even an? very slightly"
)
_PUNCTUATION = rf"[ ,;/|&+=~<>→或和\"'()\[\]{{}}${BOX}{JUDGE_BOX}{BOX_END}-]"
_JOINER = re.compile(
    rf"(?: ?\([^()]{{1,30}}\))?(?:{_PUNCTUATION}|{_JOINING}|{words.OPTION_NOUN})*+"
    r"|[^.\n]* or \(?"
    r"|[.,;]? (?:or|(?:but |though )?(?:it )?(?:could|might|may)(?: also)? be|maybe"
    r"|perhaps)(?: maybe| perhaps)? \(?"
)
_NOT_OPTION_TEXT = re.compile(
    rf"{words.VERB}|{words.NEGATOR}|[;:—]|\b(?:both|but|because|since|so|which)\b"
    rf"|{SENTENCE_END.pattern}"
)
_NAME_THEN_OPTION = re.compile(r"\.?(?: [\w-]++){1,3}(?:,? \(|, )(?:option \(?)?")


def doubt_lists(candidates: list[Candidate], low: str) -> None:
    for left, right in pairwise(candidates):
        both_live = "rejected" not in (left.stance, right.stance)
        if both_live and left.value != right.value and _are_listed(left, right, low):
            left.stance = right.stance = "doubted"


def _are_listed(left: Candidate, right: Candidate, low: str) -> bool:
    gap = low[left.end : right.start]
    if left.heads_line and right.heads_line and gap.count("\n") == 1:
        return right.ends_clause or right.form == "option"
    if len(gap) > LONGEST_GAP:
        return False
    if not right.after and gap.strip() in (".", "•", "—", "vs."):
        return True
    if left.form == "option" and right.form != "option":  # "(B) A is invertible"
        return gap.strip(") ") in ("or", "and", "/")
    # Each option may be followed by its text: "(A) 4 (B) 5", "B cells (D)".
    is_name = left.form == "letter" and _NAME_THEN_OPTION.fullmatch(gap)
    if (left.form == "option" or is_name) and not _NOT_OPTION_TEXT.search(gap[1:]):
        return True
    return bool(_JOINER.fullmatch(gap))
