"""What the words before a candidate, in its sentence, say about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from msapandas.parsers.prose import words
from msapandas.parsers.prose.cleaning import BOX
from msapandas.parsers.prose.mentions import ANSWER, FINAL, MENTIONED, NAMED, Stance

OPENERS = f" \n\"'([{{-*•#>~$€£|✅{BOX}"
TOKEN = re.compile(r"e\.g|\w+(?:'\w+)?|[^\s\"']")

_UP_TO_SENTENCE = re.compile(r"(?s).*(?:\n|(?<!e\.g)(?<!approx)[.!?][\"')]? )")
_NEGATING = re.compile(words.NEGATING)
# The second part is a negation that describes the question, as in "the one that is not a group is (B)".
_NOT_NEGATING = re.compile(
    rf"{words.NOT_NEGATING}|\b(?:that|which) (?:is|are|do|does|can|cannot|has|neither)\b[^,;:]+(?= is:?$)"
)
_SKIPPED = (
    words.FILLERS | words.OPTION_NOUNS | words.HEDGES - {"or"} | {"not", "(", "["}
)
_AFTER_SUBJECT = words.LINKS | words.NOUNS | words.FILLERS | words.VERBS
_AFTER_SUBJECT |= {
    ",",
    "(",
    "of",
    "for",
    "to",
    "in",
    "here",
    "should",
    "must",
    "will",
    "expressed",
}
_NEW_SUBJECT = words.BREAKS - {",", "therefore", "thus"} | {"as", "where", "when"}
_QUOTED_SUBJECT = re.compile(r'(?<!\w)"\w[^"]*+"(?= (?:is|was|seems|appears)\b)')
_UNOWNED = (
    words.NOUNS | words.FILLERS | words.FUNCTION_WORDS | {"its", "total", "predicted"}
)


class Lead(NamedTuple):
    """The reading of a sentence up to a candidate."""

    stance: Stance
    rank: int
    length: int  # In characters.
    tokens: tuple[str, ...]
    link: str  # The "is", ":" or "=" that leads to the candidate, if any.
    concluding: bool
    heads_line: bool
    owned: (
        bool  # Its noun may be someone else's, or a part's: "ClinVar classification".
    )


@lru_cache(maxsize=1024)  # A study's replies mostly open in the same few ways.
def read_lead(window: str) -> Lead:
    """Read `window`, the lower-cased text that ends where a candidate starts."""
    head = window.rstrip(OPENERS)
    gap = window[len(head) :]
    earlier = _UP_TO_SENTENCE.match(head + " ")
    start = earlier.end() if earlier else 0
    head = head[start:]
    boxed = BOX in gap or (BOX in head and "}" not in head.rpartition(BOX)[2])
    tokens = _tokens(head, gap)
    if not tokens:
        start = len(window) - len(gap.rpartition("\n")[2])

    end = len(tokens)
    while end and tokens[end - 1] in _SKIPPED:
        end -= 1
    rank, subject = _announcement(tokens[:end])
    is_option = "(" in gap or not words.OPTION_NOUNS.isdisjoint(tokens[end:])
    if not rank and _is_chosen(tokens[:end], is_option):
        rank = NAMED
    link = tokens[end - 1] if end and tokens[end - 1] in words.LINKS else ""
    # The subject of an announcement may hold any word: "the answer to whether it is not so is".
    own = tokens[:subject] + tokens[end - 1 :] if subject and link != "be" else tokens
    joined_on = (
        "and" in own[max(0, subject - 4) : subject]
    )  # "It is not open and the answer is"
    stance = _stance(own[subject - 1 :] if joined_on else own)
    if _is_conditional(own):
        rank, stance = MENTIONED, "doubted" if stance == "affirmed" else stance
    heads_line = "\n" in gap or (not end and window[start - 1 : start] in ("", "\n"))
    concluding = not words.CONCLUDING.isdisjoint(tokens)
    owned = (
        subject > 1
        and tokens[subject - 2].isalnum()
        and tokens[subject - 2] not in _UNOWNED
    )
    rank = FINAL if boxed else rank
    return Lead(
        stance, rank, len(window) - start, tokens, link, concluding, heads_line, owned
    )


def noun_rank(qualifiers: tuple[str, ...], noun: str) -> int:
    """Rank an announcing noun, such as "answer", given the words just before it."""
    if noun not in words.NOUNS or not words.DISOWNING.isdisjoint(qualifiers):
        return MENTIONED
    if "final" in qualifiers:
        return FINAL
    if (
        noun in words.ANSWER_NOUNS
        or "answer" in qualifiers
        or not words.APPROVING.isdisjoint(qualifiers)
    ):
        return ANSWER
    return NAMED if noun in words.VALUE_NOUNS or not qualifiers else MENTIONED


def _tokens(head: str, gap: str) -> tuple[str, ...]:
    """Split into words. A heading, a dash or a table's bar before the candidate counts as a colon."""
    head = _NEGATING.sub(" not", head).replace("answer's", "answer is")
    tokens = tuple(TOKEN.findall(head))
    if not words.NEGATORS.isdisjoint(tokens):
        head = re.sub(
            r"\bnot,[^,]+,",
            "not",
            _NOT_NEGATING.sub("", _QUOTED_SUBJECT.sub("it", head)),
        )
        tokens = tuple(TOKEN.findall(head))
    if not tokens or tokens[-1] in words.LINKS:
        return tokens
    if "\n" in gap:
        return (*tokens, ":") if tokens[-1] in words.NOUNS and len(tokens) < 7 else ()
    return (*tokens, ":") if "-" in gap or "|" in gap else tokens


def _announcement(tokens: tuple[str, ...]) -> tuple[int, int]:
    """Give the rank of the announcement that `tokens` end with, and the place after its noun (or 0)."""
    if not tokens:
        return MENTIONED, 0
    last = len(tokens) - 1
    if tokens[last] in words.LINKS:  # "The answer to this is"
        verb = last - (tokens[last] == ":" and tokens[last - 1] in words.LINKS)
        for at in range(
            last - 1, max(-1, last - 12) if tokens[verb] == ":" else -1, -1
        ):
            if tokens[verb - 1] == "there" or (
                tokens[at] in words.CONCESSIONS and tokens[verb - 1] != ","
            ):
                break  # The link has a subject of its own.
            if tokens[at] in words.NOUNS and tokens[at + 1] in _AFTER_SUBJECT:
                return noun_rank(tokens[max(0, at - 2) : at], tokens[at]), at + 1
            if at < verb and tokens[at] in _NEW_SUBJECT:
                break
        if tokens[last - 1] == "overall":
            return ANSWER, 0
        if verb > 1 and tokens[verb - 2] in ("correct", "best"):  # "The best fit is"
            return NAMED, 0
    noun = last - (tokens[last] == "of")
    if tokens[noun] in ("score", "rating", "grade", "estimate"):  # "a score of"
        return min(NAMED, noun_rank(tokens[max(0, noun - 2) : noun], tokens[noun])), 0
    return MENTIONED, 0


def _is_chosen(tokens: tuple[str, ...], is_option: bool) -> bool:
    """Recognise "I would rate this film", "it is classified as" and "which matches option"."""
    clause = _last_clause(tokens)
    clause = clause[:-1] if clause[-1:] == (":",) else clause
    if is_option and not words.MATCHING.isdisjoint(clause[-2:]):
        return True
    if clause[-1:] == ("as",):
        return not words.CHOOSING.isdisjoint(clause)
    # At most its object stands between the verb and the candidate.
    verbs = clause[-3:] if clause[-2:-1] in (("this",), ("the",)) else clause[-1:]
    verbs = clause[-2:] if clause[-1:] in (("it",), ("this",), ("with",)) else verbs
    return not words.CHOOSING.isdisjoint(verbs) and not {"i", "i'd", "i'll"}.isdisjoint(
        clause
    )


def _last_clause(tokens: tuple[str, ...]) -> tuple[str, ...]:
    start = len(tokens) - (tokens[-1:] == (":",))
    while start and tokens[start - 1] not in words.BREAKS:
        start -= 1
    return tokens[start:]


def _stance(tokens: tuple[str, ...]) -> Stance:
    """Apply the negations and hedges of the last clause."""
    if (
        tokens
        and not tokens[-1].isascii()
        and re.search(words.UNSPACED_NEGATORS, tokens[-1][-4:])
    ):
        return "rejected"
    clause = _last_clause(tokens)
    if not words.NEGATORS.isdisjoint(clause) or (
        "too" in clause and "to" in clause
    ):  # "Too short to be"
        return "rejected"
    disowned = not (
        words.DISOWNING.isdisjoint(clause[-4:]) or words.NOUNS.isdisjoint(clause[-3:])
    )
    return "doubted" if disowned or not words.HEDGES.isdisjoint(clause) else "affirmed"


def _is_conditional(tokens: tuple[str, ...]) -> bool:
    for word in reversed(tokens):
        if word in words.CONDITIONS:
            return True
        if word in words.CONCLUDING or word in words.CONTRASTS or word == "final":
            break
    return False
