"""Judge each mention by its sentence: is it affirmed, and how strongly is it put forward?"""

import re
from itertools import pairwise

from msapandas.parsers.prose import words
from msapandas.parsers.prose.cleaning import BOX
from msapandas.parsers.prose.lead import TOKEN, Lead, read_lead
from msapandas.parsers.prose.mentions import (
    ANSWER,
    MENTIONED,
    NAMED,
    STATED,
    Mention,
    Stance,
)

REACH = (
    240  # Characters looked at on each side, which keeps the work per mention constant.
)
CLOSERS = " \"')]}"
SENTENCE_END = re.compile(r"\n|[.!?](?![\w.])")

_JOINER = re.compile(
    r"[\"')\]}]* ?(?:\([^()]{1,30}\))?[ ,]*+"
    r"(?:[/|&+=~或和-]|(?:and/or|and|n?or|to|vs\.?|versus|through|bordering on|leaning(?: towards?)?)\b)?"
    rf"[ \"'(\[{BOX}$]*+(?:(?:maybe|perhaps|possibly|option|even|an?|very|slightly) \(?)*"
    r"|[^.\n]* or \(?|[.,;]? (?:or|(?:but |though )?(?:it )?(?:could|might|may)(?: also)? be|maybe|perhaps)"
    r"(?: maybe| perhaps)? \(?"
)
_ENDORSED = re.compile(
    r"(?:is|would be|seems)(?: \w+ly)? (?:(?:the|my) (?:most |only )?"
    rf"(?:(?:final|{'|'.join(words.APPROVING)}) )?({'|'.join(words.NOUNS)})|correct|right|the best)\b"
)
_DENIED = re.compile(
    r"[:?=-] ?\"?(?:no|false|none|0%?)(?= ?[,;\n}]|\.?$|\. )"
    rf"|(?:[:-] |\(|(?:is|are|was|seems|(?:would|can) be) )(?:{'|'.join(words.DENIALS)})\b"
    rf"|(?:is|does|would|can) ?n[o']t\b|can't|{words.UNMET}|的?(?:{words.UNSPACED_DENIALS})"
)
_DOUBTING = frozenset({"or", "if", "unless", "depending", "initially"})
_LETTER_LEADS = words.LINKS - {"=", "are", "was", "equals"} | {
    "it",
    "think",
    "must",
    "not",
    "actually",
}
_CLAUSE_WORDS = words.VERBS | words.NEGATORS | words.BREAKS - {","} | {"both"}
_NAME_THEN_OPTION = re.compile(
    r"\.?((?: (?!option)[\w-]++){1,5})(?:,? \(|, )(?:option \(?)?"
)
_NOT_IN_NAMES = _CLAUSE_WORDS | words.FUNCTION_WORDS - {"of"}


def judge(mentions: list[Mention], text: str, low: str) -> list[Mention]:
    """Fill in each mention's stance and rank, and drop the letters that are only variables."""
    counted = [mention for mention in mentions if _judge(mention, text, low)]
    for left, right in pairwise(mentions):
        rivals = left.value != right.value and "rejected" not in (
            left.stance,
            right.stance,
        )
        if rivals and _are_listed(left, right, low):
            left.stance = right.stance = "doubted"
    return counted


def _judge(mention: Mention, text: str, low: str) -> bool:
    """Fill in `mention`, and say whether it counts."""
    lead = read_lead(low[max(0, mention.start - REACH) : mention.start])
    mention.stance, mention.rank, mention.sentence = (
        lead.stance,
        lead.rank,
        mention.start - lead.length,
    )
    mention.link, mention.concluding, mention.heads_line = (
        lead.link,
        lead.concluding,
        lead.heads_line,
    )
    mention.owned = lead.owned
    rest = low[mention.end : mention.end + REACH].lstrip(CLOSERS)
    after: list[str] = []
    if rest not in ("", "."):
        end = SENTENCE_END.search(rest)
        after = TOKEN.findall(rest[: end.start() + (end[0] == "?")] if end else rest)
    mention.ends_clause = (
        not after or not after[0][0].isalnum() or after[0] in ("because", "since", "as")
    )

    if after and mention.stance == "affirmed":
        mention.stance = _stance_after(mention, lead, after, rest)
        mention.contrasted = not words.CONTRASTS.isdisjoint(after)
        if mention.form != "option" and rest.startswith(
            words.DEFINING
        ):  # "A score of 5 requires"
            mention.stance, mention.rank = "doubted", MENTIONED
        if not mention.rank and (endorsed := _ENDORSED.match(rest)):
            mention.stance, mention.rank = "affirmed", ANSWER if endorsed[1] else NAMED
    if (
        mention.form == "letter"
        and not mention.rank
        and not _names_option(mention, lead, text)
    ):
        return False
    if (
        lead.link
        and not mention.rank
        and (mention.form != "word" or (lead.link == ":" and not after))
    ):
        mention.rank = STATED
    return True


def _names_option(mention: Mention, lead: Lead, text: str) -> bool:
    """Tell a bare letter that names an option from one that names a matrix."""
    previous = [word for word in lead.tokens[-3:] if word not in (",", "is", "be")]
    if previous and previous[-1] in words.OPTION_NOUNS:
        return True
    if not mention.ends_clause or (
        text[mention.start].islower() and not mention.heads_line
    ):
        return False
    if mention.heads_line or not previous or not previous[-1].isascii():
        return True
    last = previous[-1]
    return last in words.CONCLUDING or last in words.HEDGES or last in _LETTER_LEADS


def _stance_after(mention: Mention, lead: Lead, after: list[str], rest: str) -> Stance:
    word = after[0]
    if mention.form == "option" and (
        mention.rank or lead.link or (not mention.sentence and word not in words.VERBS)
    ):
        return (
            "doubted" if word in ("or", "?") else "affirmed"
        )  # Its own text follows, and may say anything.
    if _DENIED.match(rest):
        return "rejected"
    following = after[1:3] if word in ",(" else after[:2]
    if (
        not _DOUBTING.isdisjoint(following[:1])
        or following == ["at", "first"]
        or word == "that"
    ):
        return (
            "affirmed"
            if word == "," and not lead.tokens and following[0] == "if"
            else "doubted"
        )
    if after[-1] == "?" and words.BREAKS.isdisjoint(after):
        return "doubted"
    if (
        word in words.VERBS and not mention.rank
    ):  # It is the subject: "Benign is tempting".
        return "affirmed" if mention.concluding else "doubted"
    if (
        mention.form != "word"
        or mention.ends_clause
        or word in words.FUNCTION_WORDS
        or word[0] > "\u0dff"
    ):
        return "affirmed"
    # It describes the next word. "It is a positive review" is a verdict; "positive remarks" is not.
    if lead.link and (lead.link != ":" or (mention.rank and len(after) == 1)):
        return "affirmed"
    if word == "one" and mention.rank:  # "I classify it as a positive one"
        return "affirmed"
    return "affirmed" if word in words.NOUNS or word in words.WHOLE_ITEMS else "doubted"


def _are_listed(left: Mention, right: Mention, low: str) -> bool:
    """Say whether two neighbours are items of one list or ends of one range."""
    if (
        left.heads_line
        and right.heads_line
        and low.count("\n", left.end, right.start) == 1
    ):
        return right.ends_clause or right.form == "option"
    if right.start - left.end > 60:
        return False
    gap = low[left.end : right.start]
    if left.form == "option":  # Each may be followed by its own text.
        if right.form != "option":
            return gap.strip(") ") in ("or", "and", "/")
        if _CLAUSE_WORDS.isdisjoint(TOKEN.findall(gap)) and not SENTENCE_END.search(
            gap
        ):
            return True
    if (
        left.form == "letter"
        and right.ends_clause
        and (name := _NAME_THEN_OPTION.fullmatch(gap))
    ):
        return _NOT_IN_NAMES.isdisjoint(name[1].split()) or bool(
            _JOINER.fullmatch(gap)
        )  # "B cells (D)"
    return bool(_JOINER.fullmatch(gap))
