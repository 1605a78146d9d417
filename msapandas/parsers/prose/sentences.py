"""Judge each candidate by its sentence: is it affirmed, and how strongly put forward?

A pattern named `..._BEFORE` is sought in the words before a candidate, and one named
`..._AFTER` must start the words after it.
"""

import re

from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import Candidate, Finder, Rank, Stance
from msapandas.parsers.prose.cleaning import BOX, BOX_END, JUDGE_BOX

REACH = 240  # Characters looked at on each side, which bounds the work per candidate.
OPENERS = " \n\"'([{-*•#>~$€£|✅"
CLOSERS = f" \"')]}}{BOX_END}"
SENTENCE_END = re.compile(
    r"\n|[.!?](?![\w.])(?<!e\.g\.|i\.e\.)(?<!approx\.)(?<!\bans\.)"
)

# A box starts afresh, whatever the words before it.
_EARLIER_SENTENCES = re.compile(
    rf"(?s).*(?:{SENTENCE_END.pattern}|(?=[{BOX}{JUDGE_BOX}][^{BOX_END}]*$)(?<!not ))"
)
_EARLIER_CLAUSES = re.compile(rf".*(?!:$)(?:{words.CLAUSE_BREAK})")
_HEADING = re.compile(rf"(?:{words.LINK})$|^\W*(?:\w+ ){{0,4}}{words.NOUN}$")

# What puts a candidate forward.
_FILLERS = rf"(?: ?\(?(?:{words.FILLER}|{words.OPTION_NOUN}|{words.HEDGE}|not\b))*+$"
_LINK_BEFORE = re.compile(rf"(?P<link>{words.LINK}|\bans\.|\bi\.e\.):?{_FILLERS}")
_NEW_SUBJECT = words.any_of("there as where when because since but so")
# "The overall sentiment of this review can", before the link "be".
_SUBJECT = re.compile(
    rf"(?P<noun>{words.NOUN})(?: ?\([^()]*\))?"
    r"(?:, [^,]+,| (?:of|for|to|in|here|expressed)\b"
    rf"(?:(?!{_NEW_SUBJECT}|{words.CONCESSION})[^,;:])*)?"
    rf"(?: (?:{words.VERB}|{words.FILLER}|should|must|will|to))* ?$"
)
_ANSWER_SUBJECT = re.compile(rf"(?:{words.ANSWER_NOUN}|{words.APPROVING} \w+)$")
_ANSWER_BEFORE = re.compile(
    rf"(?:^[{BOX}{JUDGE_BOX}]|\b(?:overall:|answer's|ans\.)|{words.WORSE} (?:than|to))"
    + _FILLERS
)
_NAMED_BEFORE = re.compile(
    rf"\b(?:i(?:'d|'ll)?(?: \w+){{0,2}} {words.CHOOSING}(?: it| th(?:is|e)(?: \w+)?)?"
    r"|(?:(?:re)?classif|categori|label|rate|described|considered)[^,;]* as"
    r"|(?:score|rating|grade|estimate) of|deserves|earns|merits"
    r"|(?:correct|best|better|closest) \w+ is"
    rf"|(?:correspond|match)\w*(?: to)?(?: answer)?(?= option| choice)):?{_FILLERS}"
)
_IS = r"(?:'s \w+ )?(?:is|was|seems)(?: (?:\w+ly|much|far|overall|considered))?"
_ANSWER_AFTER = re.compile(
    rf"(?:{_IS}|would be) (?:the|my) (?:most |only )?(?:{words.APPROVING} )?"
    rf"{words.NOUN}|{_IS} (?:the |a )?{words.BETTER}(?! {words.ASPECT})|wins\b"
)
_NAMED_AFTER = re.compile(
    rf"(?:{_IS}|(?:provides|gives) (?:a|the)) (?:correct\b|right\b|{words.BETTER})"
)
_WORSE_AFTER = re.compile(rf"{_IS} (?:the )?{words.WORSE}(?P<aspect> {words.ASPECT})?")

# What rejects it.
_NOT_NEGATING = re.compile(
    r"(?:no|without(?: a| any)?) (?:doubt|question)|not only"
    rf"|(?<=worse )than|(?<!\w)\"\w[^\"]*+\"(?= {words.VERB})"  # A quoted subject.
    r"|\b(?:that|which) (?:is|are|do|does|can|cannot|has|neither)\b[^,;:]+(?= is:?$)"
    r"|(?<=\bnot),[^,]+,"  # The aside in "not, on balance, positive" ends no clause.
)
_NEGATED_BEFORE = re.compile(
    rf"{words.NEGATOR}|{words.CONCESSION}|n't|\btoo \w+ to\b"
    r"|\b(?:wrong|false|incorrect|hesitate|disagree|refuse|mistake|misleading|premature"
    r"|inappropriate|unable|impossible|hard|insufficient(?: \w+)?) (?:to|that)\b"
    r"|\b(?:rejected:|deduct(?:ed|ing)?|short of an?)$"
    r"|(?:^|needs? .* )to (?:get|reach|earn|achieve|receive|merit) an?\b"  # Not yet.
    rf"|(?:{words.WORSE}|weaker|loser)(?: \w+)?(?: is|:)"
    r"|(?:[不没沒未无無]|非(?!常))\w{0,3}$"  # Chinese.
)
_DENIED_AFTER = re.compile(
    r"[:?=-] ?\"?(?:no|false|none|0%?)(?= ?[,;\n}]|\.?$|\. )"
    rf"|(?:[:-] |\(|(?:is|are|was|seems|(?:would|can) be) ){words.DENIAL}"
    r"|(?:is|does|would|can) ?n[o']t\b|can't"
    r"|would (?:require|need)|requires|is reserved"
    r"|的?(?:ではな|ではあり|じゃな|이 아|가 아|이지 않)"  # Japanese and Korean.
)

# What makes it someone else's, or only a possibility.
_DISOWNED_BEFORE = re.compile(
    rf"(?:{words.DISOWNING} (?:\w+ )?{words.NOUN}|(?:says|states) (?:that )?the answer)"
    r"(?: \w+)?:?$|\b(?:whether|claims|argues|asserts|insists)\b"
    r"|\b(?:mistake is|tempting|tempted) to\b|\byou (?:said|wrote|think)\b"
)
_CONDITION_BEFORE = re.compile(
    rf"{words.CONDITION}(?!.*(?:{words.CONCLUDING}|{words.CONTRAST}|final))"
)
_HEDGE_BEFORE = re.compile(rf"{words.HEDGE}|\bbetween$")
_HEDGE_AFTER = re.compile(
    r"[,(]? ?(?:or|if|unless|depending|initially|at first)\b|[^,;:—]*\?"
    r"|to (?:say|assume|conclude)\b"  # "It is safe to say" is about no item.
)
_VERB_AFTER = re.compile(rf"{words.VERB}|'s ")
# What may follow a label without being described by it. So may any unspaced script.
_UNDESCRIBED_AFTER = re.compile(
    rf"(?!that\b){words.FUNCTION_WORD}|{words.NOUN}|{words.WHOLE_ITEM}|one\b"
    r"|[^\x00-\u0dff]"
)

# What tells a letter that names an option from one that names a matrix.
_OPTION_NOUN_BEFORE = re.compile(rf"{words.OPTION_NOUN}:?$")
_LETTER_PHRASE_BEFORE = re.compile(
    rf"(?:^|[:→]|[^\x00-\x7f]|{words.CONCLUDING}|{words.HEDGE}"
    r"|\b(?:it|it's|that's|think|must|not|actually|est|ist|es))(?:,| is| be)*$"
)


def judge(candidate: Candidate, low: str, finder: Finder) -> None:
    """Fill in `candidate` from `low`, the cleaned text in lower case."""
    _find_sentence(candidate, low)
    lead = _announce(candidate)
    candidate.stance = _stance(candidate, lead, low)

    # Of two labels, "A is worse" chooses B. Among more, it only rules A out.
    worse = _WORSE_AFTER.match(candidate.after)
    if worse and candidate.stance != "rejected":
        other = finder.opposite(candidate.value)
        if other is None or worse["aspect"]:
            candidate.stance = "rejected"
        else:
            candidate.value = other
            candidate.rank = Rank.NAMED


def is_variable(candidate: Candidate) -> bool:
    """Whether it is a bare letter that nothing shows to be an option."""
    if candidate.form != "letter" or candidate.rank >= Rank.NAMED:
        return False
    if _OPTION_NOUN_BEFORE.search(candidate.before):
        return False
    return not (
        candidate.ends_clause and _LETTER_PHRASE_BEFORE.search(candidate.before)
    )


def _find_sentence(candidate: Candidate, low: str) -> None:
    window = low[max(0, candidate.start - REACH) : candidate.start]
    head = window.rstrip(OPENERS)
    gap = window[len(head) :]
    before = _without(_EARLIER_SENTENCES, head).lstrip(OPENERS)
    if "\n" in gap and not _HEADING.search(before):
        before = ""
    candidate.in_first_sentence = before == head.lstrip(OPENERS) and len(head) < REACH
    candidate.heads_line = "\n" in gap or not head
    # A line break, a dash or a table's bar does the work of a colon.
    is_field = before[-1:].isalnum() and re.search(r"[\n|]|- ", gap)
    candidate.before = before + ":" if is_field else before

    rest = low[candidate.end : candidate.end + REACH]
    if not rest.startswith("'s "):
        rest = rest.lstrip(CLOSERS)
    end = SENTENCE_END.search(rest)
    candidate.after = rest[: end.start() + (end[0] == "?")] if end else rest


def _announce(candidate: Candidate) -> str:
    """Set the link and the rank. Give the words before it that bear on its stance."""
    before, after = candidate.before, candidate.after
    link = _LINK_BEFORE.search(before, max(0, len(before) - 60))
    candidate.link = link["link"] if link else ""
    if link and (subject := _SUBJECT.search(before, 0, link.start())):
        up_to_noun = before[: subject.end("noun")]
        is_answer = _ANSWER_SUBJECT.search(up_to_noun[-30:])
        candidate.rank = Rank.ANSWER if is_answer else Rank.NAMED
        # Neither "not" counts in "it is not so and the answer to why not is".
        own_clause = re.sub(r".*\band (?=the )", "", up_to_noun)
        return f"{own_clause} {link[0]}".replace(" :", ":")

    if _ANSWER_BEFORE.search(before[-60:]) or _ANSWER_AFTER.match(after):
        candidate.rank = Rank.ANSWER
    elif _NAMED_BEFORE.search(before) or _NAMED_AFTER.match(after):
        candidate.rank = Rank.NAMED
    elif link and (candidate.form != "word" or (link[0] == ":" and not after)):
        candidate.rank = Rank.STATED
    return before


def _stance(candidate: Candidate, lead: str, low: str) -> Stance:
    """Also lowers the rank of a candidate that is not the reply's own."""
    lead = _NOT_NEGATING.sub("", lead)
    clause = _without(_EARLIER_CLAUSES, lead).strip()
    after = candidate.after
    has_text = _is_followed_by_its_text(candidate)
    rest = low[candidate.end : candidate.end + 40].lstrip(CLOSERS)
    if _NEGATED_BEFORE.search(clause) or (_DENIED_AFTER.match(rest) and not has_text):
        return "rejected"

    if _DISOWNED_BEFORE.search(clause) or _CONDITION_BEFORE.search(lead):
        candidate.rank = Rank.MENTIONED
        return "doubted"
    if _HEDGE_BEFORE.search(clause):
        return "doubted"
    if has_text:
        return "doubted" if re.match(r"or\b|\?", after) else "affirmed"
    opens_with_reason = not lead and after.startswith(", if")  # "Yes, if you look"
    if _HEDGE_AFTER.match(after) and not opens_with_reason:
        return "doubted"
    return "doubted" if _is_talked_about(candidate) else "affirmed"


def _is_followed_by_its_text(candidate: Candidate) -> bool:
    """An option's own text may say anything: "The answer is (B) not defined"."""
    if candidate.form != "option":
        return False
    if candidate.before:
        return bool(candidate.link)
    return candidate.in_first_sentence and not _VERB_AFTER.match(candidate.after)


def _is_talked_about(candidate: Candidate) -> bool:
    """Recognise "Benign is tempting", "B has errors" and "positive remarks"."""
    after = candidate.after
    if _ANSWER_AFTER.match(after) or _WORSE_AFTER.match(after):
        return False
    if _NAMED_AFTER.match(after):
        return bool(re.search(words.CONTRAST, f"{candidate.before} {after}"))
    if _VERB_AFTER.match(after) and not candidate.rank:
        # Unless it is the conclusion: "So (A) is the odd one".
        is_identified = candidate.form == "option" and after.startswith("is the ")
        return not (is_identified and candidate.is_concluding)
    if candidate.ends_clause or _UNDESCRIBED_AFTER.match(after):
        return False
    if candidate.form != "word":
        return candidate.form == "letter" and not candidate.rank
    # "It is a positive account" is a verdict, and so is "Class: benign change".
    if candidate.link == ":":
        return not candidate.rank or " " in after
    return not candidate.link or after.startswith("that ")


def _without(start: re.Pattern[str], text: str) -> str:
    found = start.match(text)
    return text[found.end() :] if found else text
