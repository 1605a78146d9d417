"""The ordered rules that pick, from a reply's mentions, the one that it commits to."""

import re
from collections import deque
from itertools import islice, pairwise

from msapandas.parsers import words
from msapandas.parsers.context import CLOSERS, OPENERS, SENTENCE_END, judge
from msapandas.parsers.mentions import ANSWER, FINAL, NAMED, UNANNOUNCED, Finder, Mention
from msapandas.parsers.text import BOX, undress

_EDGE = 1000  # Of a reply with more mentions than twice this, only the first and last are judged.
_ABSTAINING = re.compile(words.ABSTAINING)
_SECOND_THOUGHT = re.compile(words.SECOND_THOUGHT)
_ANNOUNCEMENT = re.compile(rf"(final )?(?:answer|verdict|classification|sentiment)(?: is\b|:)[:\s]*+|{BOX}")
_DANGLING = (words.FOLLOWERS | words.LINKS | words.VERBS | words.BREAKS | {"a", "an", "so", "we", "i"}) - {
    "overall", "here", "too", "it", "you", "there", "this", "that", "is", "not",
}  # fmt: skip


def commitment(text: str, finder: Finder, *, cut_off: bool) -> Mention | None:
    """Find the mention that `text`, already free of reasoning tags, commits to."""
    text = undress(text, finder.keep)
    low = finder.prepare(text.lower())
    matches = finder.pattern.finditer(low)
    found = list(islice(matches, _EDGE))
    crowded = False
    if len(found) == _EDGE:
        found += deque(matches, _EDGE)
        crowded = len(found) == 2 * _EDGE
    mentions = judge([mention for match in found if (mention := finder.mention(match, text))], text, low)
    if not mentions:
        return None
    if len(mentions) > 1:
        _doubt_listed(mentions, low)
    _rank_by_place(mentions, low)

    unfinished = cut_off or _breaks_off(low, mentions[-1])
    winner = _announced(mentions, low)
    if winner is None:
        if unfinished:
            return None
        winner = _concluded(mentions, low) or (None if crowded else _unrivalled(mentions, low))
    if winner is None or winner.stance != "affirmed" or _withdrawn(winner, mentions, low):
        return None
    if unfinished and not _settled(winner, mentions, low):
        return None
    return None if cut_off and finder.may_continue(winner, low) else winner


def _doubt_listed(mentions: list[Mention], low: str) -> None:
    """Doubt labels that head lines one after another: the reply is going through the options."""
    heads = [m for m in mentions if _is_heading(m, low)]
    if all(head.value == heads[0].value for head in heads):
        return
    stacked = {
        left.start
        for left, right in pairwise(heads)
        if left.value != right.value and low.count("\n", left.end, right.start) < 2
    }
    for head in heads:
        announced = head.rank >= ANSWER or (head.linked and low[: head.start][-20:].count(" is"))
        # An answer given before or after a tour of the options appears in the tour as well.
        repeated = head in (mentions[0], mentions[-1]) and sum(h.value == head.value for h in heads) > 1
        if head.stance == "affirmed" and (head.start in stacked or not (announced or repeated)):
            head.stance, head.rank = "doubted", UNANNOUNCED


def _is_heading(mention: Mention, low: str) -> bool:
    if mention.stance == "rejected":
        return False
    if mention.heads_line:
        return mention.ends_clause or mention.form == "option"
    return not mention.rank and low[mention.end : mention.end + 3].lstrip(CLOSERS).startswith(":")


def _rank_by_place(mentions: list[Mention], low: str) -> None:
    """A candidate on its own at the very start or on the last line is as good as announced."""
    first, last = mentions[0], mentions[-1]
    if not first.rank and first.heads_line and _opens(first, low) and first.stance == "affirmed":
        first.rank = NAMED if first.ends_clause or first.form == "option" else UNANNOUNCED
    if not last.rank and last.heads_line and last.stance == "affirmed" and not last.linked:
        last.rank = UNANNOUNCED if low[last.end :].strip(CLOSERS + ".!\n") else NAMED


def _opens(mention: Mention, low: str) -> bool:
    return not low[: mention.sentence].strip(OPENERS)


def _breaks_off(low: str, last: Mention) -> bool:
    """Say whether the text visibly stops in mid-sentence."""
    tail = low[-200:].rstrip()
    if not tail or tail[-1] in ".!?)]}\"'":
        return tail.endswith("...") and last.end < len(low.rstrip()) - 3
    rest = low[last.end :].strip()
    if not rest:  # It ends on a candidate, which is suspect only if that is a step after other steps.
        return not (last.rank or last.concluded or last.heads_line) and ". " in low[: last.sentence]
    if tail[-1] in ",:;([{=+-\\" or tail.rsplit(None, 1)[-1] in _DANGLING:
        return True
    return tail[-1].isalnum() and (bool(SENTENCE_END.search(rest)) or ". " in low[: last.sentence])


def _announced(mentions: list[Mention], low: str) -> Mention | None:
    """The most strongly announced mention. Among equals that differ, the last must supersede the rest."""
    winner = rival = None
    for mention in mentions:
        if mention.rank and mention.stance != "rejected" and (winner is None or mention.rank >= winner.rank):
            if winner is None or mention.rank > winner.rank:
                rival = None
            elif mention.value != winner.value and winner.stance == "affirmed":
                rival = winner
            winner = mention
    if winner and rival and not _SECOND_THOUGHT.search(low, rival.end, winner.start):
        lead = low[winner.sentence : winner.start]
        if not re.search(r"\b(?:so|therefore|thus|hence|overall|final)\b", lead):
            winner.stance = "doubted"
    return winner


def _concluded(mentions: list[Mention], low: str) -> Mention | None:
    """The last candidate, if the last paragraph draws it as a conclusion or sets it down as a field."""
    live = [mention for mention in mentions if mention.stance != "rejected"]
    if not live or live[-1].contrasted or "\n\n" in low[live[-1].end :].rstrip():
        return None
    last = live[-1]
    rivals = [mention for mention in live if mention.value != last.value]
    near = [mention for mention in rivals if mention.start >= last.sentence]
    if last.linked and not any(rival.linked for rival in near):  # "The cost of 3 pens is 6."
        apart = last.heads_line or (last.ends_clause and ":" in low[last.start - 3 : last.start])
        if last.concluded or last.form == "option":
            return last
        if (not any(r.linked for r in rivals) and (apart or last.form != "word")):
            return last
    return last if last.concluded and not near else None


def _unrivalled(mentions: list[Mention], low: str) -> Mention | None:
    """The only candidate that is not rejected, provided that it never is."""
    winner = next((m for m in mentions if m.stance == "affirmed" and not m.contrasted), None)
    if winner and all((m.value == winner.value) != (m.stance == "rejected") for m in mentions):
        return winner
    return None


def _withdrawn(winner: Mention, mentions: list[Mention], low: str) -> bool:
    """Say whether the reply abstains, changes its mind, or gives something else as its answer."""
    if not winner.rank:
        paragraph = max(0, low.rfind("\n\n", 0, winner.sentence))
        if _ABSTAINING.search(low, paragraph):
            return True
        for cue in _ANNOUNCEMENT.finditer(low):
            if not winner.sentence <= cue.start() <= winner.start and not cue[0].startswith("sentiment is"):
                return True
    if len(low) - winner.end < 4:
        return False
    thought = _SECOND_THOUGHT.search(low, winner.end)
    for later in mentions:
        if later.start <= winner.start:
            continue
        rethought = thought is not None and 0 < later.start - thought.start() < 120
        if later.value == winner.value:
            if later.stance == "rejected" and (later.rank >= max(winner.rank, NAMED) or rethought):
                return True
        elif later.stance != "rejected" and _overrules(later, winner, low, rethought, later is mentions[-1]):
            return True
    if winner.rank < FINAL and _ABSTAINING.search(low, winner.end, winner.end + 40):
        return winner.rank < ANSWER or winner.form != "option"
    # A later final answer that holds no candidate, unless it is only the option's formula in a box.
    return any(
        cue[1] and not low.startswith(BOX, cue.end()) and cue.end() > mentions[-1].start
        for cue in _ANNOUNCEMENT.finditer(low, winner.end)
    )


def _overrules(later: Mention, winner: Mention, low: str, rethought: bool, is_last: bool) -> bool:
    if rethought and (later.ends_clause or later.linked) and not later.heads_line:
        return True
    if low.endswith(("or ", "maybe ", "could be ", "also be ", "might be "), 0, later.start):
        return later.start - winner.end < 40
    if winner.rank > NAMED or not is_last or later.stance != "affirmed":
        return False
    return later.concluded and (later.linked or later.ends_clause)


def _settled(winner: Mention, mentions: list[Mention], low: str) -> bool:
    """Say whether an unfinished reply had committed to `winner` before it stopped."""
    rest = low[winner.end :]
    if winner.rank < FINAL and (winner.contrasted or _SECOND_THOUGHT.search(rest)):
        return False
    if rest.strip(CLOSERS + ",") in ("and", "to", "/", "-") or rest.strip(CLOSERS) == ",":
        return False
    if winner.rank >= ANSWER:
        return True
    opening = mentions[0]
    if opening.value != winner.value or not opening.rank:
        return False
    if opening.linked:  # "Sentiment: positive" is a field wherever it stands.
        return _opens(opening, low) or ":" in low[opening.sentence : opening.start]
    # "Positive: ..." and "(A) ..." may be the first stop on a tour of the options.
    line = low[opening.end : opening.end + 80].partition("\n")[0].strip(CLOSERS + ".")
    touring = line.startswith(":") or (bool(line) and low[opening.start : opening.end] == "a")
    return _opens(opening, low) and not touring
