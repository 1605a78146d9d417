"""Judge each mention by the words around it: is it affirmed, and how strongly is it announced?"""

import re
from itertools import pairwise

from msapandas.parsers import words
from msapandas.parsers.mentions import ANSWER, FINAL, NAMED, UNANNOUNCED, Mention, Stance
from msapandas.parsers.text import BOX

_REACH = 240  # Characters looked at on each side, which keeps the work per mention constant.
OPENERS = f" \n\"'([{{-*•#>~$€£|✅{BOX}"
CLOSERS = " \"')]}"

_TOKEN = re.compile(r"e\.g|\w+(?:'\w+)?|[^\s\"']")
_LAST_SENTENCE = re.compile(r"(?s).*(?:\n|(?<!e\.g)(?<!approx)[.!?][\"')]? )")
SENTENCE_END = re.compile(r"\n|[.!?](?![\w.])")
_NOT_NEGATING = re.compile(words.NOT_NEGATING)
# In "the one that is not a group is (B)", the negation describes the question.
_RELATIVE = re.compile(r"\b(?:that|which) (?:is|are|does|do|can|cannot|has)\b[^,;:]+(?= is:?$)")
_JOINER = re.compile(
    r"[\"')\]}]* ?(?:\([^()]{1,30}\))?[ ,]*+"
    r"(?:[/|&+=~-]|(?:and/or|and|n?or|to|vs\.?|versus|through)\b|(?:bordering on|leaning(?: towards?)?))?"
    rf"[ \"'(\[{BOX}$]*+(?:(?:maybe|perhaps|possibly|option|even|an?|very|slightly) \(?)*"
)
_ENDORSED = re.compile(
    r"(?:is|would be|seems)(?: \w+ly)? (?:(?:the |my )(?:most |only )?(?:(?:correct|right|best|final|closest|"
    r"appropriate|accurate|likely) )?(answer|choice|option|label|classification)|correct|right|the best)\b"
)
_DENIED = re.compile(
    r"(?:[:?=-] ?\"?(?:no|false|none|0%?)(?= ?[,;\n}]|\.?$|\. )|(?:[:-] |\(|(?:is|are|was|seems|would be) )"
    r"(?:incorrect|wrong|false|unlikely|ruled out|excluded)\b|(?:is|does|would|can) ?n[o']t\b|can't)"
)
_FOLLOWING_DOUBT = frozenset({"or", "if", "unless", "depending", "?", "initially"})
_SKIPPED = words.FILLERS | words.OPTION_NOUNS | {"not", "maybe", "perhaps", "possibly", "either", "(", "["}
_CUES = words.NEGATORS | words.CONCEDING | words.HEDGES | words.CONDITIONS
_LETTER_LEADS = words.CONCLUDING | words.CORRECTING | words.HEDGES | {"not", "think", "it's", "that's", "be"}
_NEW_SUBJECT = words.BREAKS - {",", "therefore", "thus"} | {"as", "where", "when"}


def judge(mentions: list[Mention], text: str, low: str) -> list[Mention]:
    """Fill in each mention's stance and rank, and drop the letters that are only variables."""
    for mention in mentions:
        _judge(mention, text, low)
    if len(mentions) > 1:
        for left, right in pairwise(mentions):
            if left.value != right.value and _joined(left, right, low):
                for mention in (left, right):
                    if mention.stance == "affirmed":
                        mention.stance = "doubted"
    return [mention for mention in mentions if mention.stance != "ignored"]


def _judge(mention: Mention, text: str, low: str) -> None:
    before, boxed = _before(mention, low)
    rest = low[mention.end : mention.end + _REACH].lstrip(CLOSERS)
    after: list[str] = []
    if len(rest) > 1 or rest == "?":
        end = SENTENCE_END.search(rest)
        after = _TOKEN.findall(rest[: end.start() + (end[0] == "?")] if end else rest)
    mention.ends_clause = not after or not after[0][0].isalnum() or after[0] in ("because", "since", "as")
    mention.concluded = not words.CONCLUDING.isdisjoint(before)

    link = len(before) - 1
    while link >= 0 and before[link] in _SKIPPED:
        link -= 1
    if link < 0 and not mention.heads_line:  # "Option B" heads a line as "B" does.
        mention.heads_line = low[mention.sentence - 1 : mention.sentence] in ("", "\n")
    mention.linked = link >= 0 and before[link] in words.LINKS
    mention.rank = FINAL if boxed else _rank(before, link)

    if mention.form == "letter" and not mention.rank and not _names_option(mention, before, rest, text):
        mention.stance = "ignored"
        return
    if before:
        mention.stance = _stance_before(mention, before)
    if after and mention.stance == "affirmed":
        mention.stance = _stance_after(mention, before, after, rest)


def _before(mention: Mention, low: str) -> tuple[list[str], bool]:
    """Give the sentence's words up to the mention, and whether the mention is boxed."""
    offset = max(0, mention.start - _REACH)
    window = low[offset : mention.start]
    head = window.rstrip(OPENERS)
    gap = window[len(head) :]
    last = _LAST_SENTENCE.match(head + " ")
    start = last.end() if last else 0
    head = head[start:]
    boxed = BOX in gap or (BOX in head and "}" not in head.rpartition(BOX)[2])
    if "n't" in head:
        head = head.replace("n't", " not")
    before = _TOKEN.findall(head)
    if not words.NEGATORS.isdisjoint(before):
        before = _TOKEN.findall(_RELATIVE.sub("", _NOT_NEGATING.sub("", head)))
    if "\n" in gap:
        mention.heads_line = True
        if before and before[-1] in words.NOUNS and len(before) < 7:  # A heading, such as "## Final answer".
            before.append(":")
        elif before and before[-1] not in words.LINKS:
            before = []
    elif before and ("-" in gap or "|" in gap):
        before.append(":")
    mention.sentence = offset + start if before else mention.start - len(gap.rpartition("\n")[2])
    return before, boxed


def _rank(before: list[str], link: int) -> int:
    """Rank the announcement that ends at ``before[link]``: "the final answer is", "I would rate it"."""
    if link < 0:
        return UNANNOUNCED
    word = before[link]
    if word in words.LINKS:
        verb = link - (word == ":" and before[link - 1] in words.LINKS)
        for at in range(link - 1, -1, -1):
            if before[at] in words.NOUNS and before[at + 1] in words.AFTER_NOUN:
                if before[verb] != ":" or link - at < 12:
                    return _noun_rank(before, at)
            elif at < verb and before[at] in _NEW_SUBJECT:
                break
        if before[link - 1] == "overall":
            return NAMED
    elif word in words.NOUNS or (word == "of" and before[link - 1] in words.VALUE_NOUNS):  # "a score of 4"
        return min(NAMED, _noun_rank(before, link - (word == "of")))
    if word in words.CHOOSING:
        return NAMED if "i" in before or "i'd" in before or "i'll" in before or word == "matches" else 0
    if word in ("as", "it", "this", "with", "to", ":") and not words.CHOOSING.isdisjoint(before[-8:]):
        return NAMED if word != ":" or before[link - 1] in ("as", "it", "to", "choose") else UNANNOUNCED
    return UNANNOUNCED


def _noun_rank(before: list[str], at: int) -> int:
    noun, qualifiers = before[at], before[max(0, at - 2) : at]
    if not words.OTHER.isdisjoint(qualifiers) or "confidence" in qualifiers:
        return UNANNOUNCED
    if "final" in qualifiers:
        return FINAL
    if noun in words.ANSWER_NOUNS or "answer" in qualifiers or not words.APPROVING.isdisjoint(qualifiers):
        return ANSWER
    return NAMED if noun in words.VALUE_NOUNS or at == 0 else UNANNOUNCED


def _names_option(mention: Mention, before: list[str], rest: str, text: str) -> bool:
    """Tell a bare letter that names an option from one that names a matrix."""
    if before and before[-1] in words.OPTION_NOUNS:
        return True
    if mention.heads_line and mention.ends_clause:
        return True
    if text[mention.start].islower():
        return False
    previous = before[-2:] if before[-1:] in ([","], ["is"]) else before[-1:]
    led = not _LETTER_LEADS.isdisjoint(previous) or previous == ["it", "is"] or previous == [":"]
    return (led and mention.ends_clause) or bool(_ENDORSED.match(rest))


def _stance_before(mention: Mention, before: list[str]) -> Stance:
    if not before[-1].isascii() and any(mark in before[-1][-4:] for mark in words.UNSPACED_NEGATORS):
        return "rejected"
    if not (mention.rank or words.OTHER.isdisjoint(before[-4:]) or words.NOUNS.isdisjoint(before[-3:])):
        return "doubted"
    if _CUES.isdisjoint(before):
        return "affirmed"
    start = len(before) - (before[-1] == ":")
    while start and before[start - 1] not in words.BREAKS:
        start -= 1
    clause = before[start:]
    if mention.rank:  # The subject of an announcement may hold any word: "the answer to 'is it not so' is".
        noun = next((at for at, word in enumerate(clause) if word in words.NOUNS), len(clause))
        clause = clause[:noun] + clause[max(noun, len(clause) - 4) :]
        before = before[:start] + clause
    if not words.NEGATORS.isdisjoint(clause) or not words.CONCEDING.isdisjoint(clause):
        return "rejected"
    for word in reversed(before):
        if word in words.CONDITIONS:
            mention.rank = UNANNOUNCED
            return "doubted"
        if word in ("so", "therefore", "thus", "hence", "but", "final"):
            break
    return "affirmed" if words.HEDGES.isdisjoint(clause) else "doubted"


def _stance_after(mention: Mention, before: list[str], after: list[str], rest: str) -> Stance:
    word = after[0]
    # What follows "(B)" is the option's own text, which may say anything.
    if mention.form == "option" and (mention.rank or mention.linked or not mention.sentence):
        return "doubted" if word in ("or", "?") or (word == "is" and not _ENDORSED.match(rest)) else "affirmed"
    if _DENIED.match(rest) or rest.startswith(words.UNSPACED_DENIALS, rest.startswith("的")):
        return "rejected"
    second = after[1] if len(after) > 1 else ""
    if (second if word in ",(" else word) in _FOLLOWING_DOUBT or (word, second) == ("at", "first"):
        return "doubted"
    if after[-1] == "?" and words.BREAKS.isdisjoint(after):
        return "doubted"
    mention.contrasted = not words.CONTRASTS.isdisjoint(after)
    if word in words.VERBS and not mention.rank:
        if endorsed := _ENDORSED.match(rest):
            mention.rank = ANSWER if endorsed[1] else NAMED
        return "affirmed" if endorsed or (mention.concluded and (word, second) == ("is", "the")) else "doubted"
    if mention.form != "word" or mention.ends_clause or word in words.FOLLOWERS or word[0] > "\u0dff":
        return "affirmed"
    # The label describes the next word. "It is a positive review" is a verdict; "positive remarks" is not.
    if mention.linked and (before[-1] != ":" or (mention.rank and len(after) == 1)):
        return "affirmed"
    return "affirmed" if word in words.TOPICS and "the" not in before[-1:] else "doubted"


def _joined(left: Mention, right: Mention, low: str) -> bool:
    """Say whether two neighbours are items of one list or ends of one range."""
    if right.start - left.end > 60:
        return False
    gap = low[left.end : right.start]
    if left.form == "option":
        if right.form != "option":
            return gap.strip(") ") in ("or", "and", "/")
        between = set(_TOKEN.findall(gap)) - {","}
        if between.isdisjoint(words.VERBS | words.BREAKS | words.NEGATORS | {"both"}):
            return not SENTENCE_END.search(gap)
    if gap.endswith("(") and left.form != "letter" and gap.strip() == "(":  # "42 (6 × 7)" is a gloss.
        return left.form == "word"
    return gap.endswith((" or ", " or (")) and "." not in gap or bool(_JOINER.fullmatch(gap))
