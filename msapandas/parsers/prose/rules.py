"""The ordered rules that pick, from a reply's mentions, the one that it commits to."""

import re
from collections import deque
from itertools import islice

from msapandas.parsers.prose import words
from msapandas.parsers.prose.cleaning import BOX, undress
from msapandas.parsers.prose.context import CLOSERS, REACH, SENTENCE_END, judge
from msapandas.parsers.prose.lead import OPENERS
from msapandas.parsers.prose.mentions import (
    ANSWER,
    FINAL,
    NAMED,
    STATED,
    Finder,
    Mention,
)

CORRECTION = re.compile(rf"[.!?,;\n—(-] ?(?:but |no,? |oh,? )?{words.CORRECTING}")

_EDGE = 1000  # Of a reply with more mentions than twice this, only the first and last are judged.
_ABSTAINING = re.compile(words.ABSTAINING)
_SELF_DOUBT = re.compile(rf"\bi(?:'m| am| do| really)* ?(?:{words.ABSTAINING})")
_ANNOUNCEMENT = re.compile(
    rf"(?:answer|verdict)(?: is\b|:)|(?:classification|sentiment|score|rating):|{BOX}"
)
_FINAL_IN_WORDS = re.compile(
    rf"final (?:answer|verdict)(?: is\b|:)[:\s]*+(?!{BOX}|the final)"
)
_WHOLE_ITEM = (
    rf"(?:this(?: \w+)?|the (?:last |given )?(?:{'|'.join(words.WHOLE_ITEMS)}))"
)
# "This review is", or "Based on the text, the sentiment of this review can be described as".
_ITS_NOUN = (
    rf"[^.!?\n]{{0,60}}\bthe (?:overall )?(?:{'|'.join(sorted(words.NOUNS))}) of "
)
_WHOLE_ITEM_IS = re.compile(
    rf"\s*+(?:it|(?:{_ITS_NOUN})?{_WHOLE_ITEM})"
    r"(?: is|'s| appears to be| can be \w+ed as) (?:\w+ly )?\"?"
)
_FULL_STOP = re.compile(r'"?(?:[.!\n]|,? because )')
_ASIDE = re.compile(r",? including (?=[$€£\d])|(?<!\d) in (?=(?:19|20)\d\d\b)")
_OPEN_WORDS = words.BREAKS | {
    "and",
    "or",
    "to",
    "the",
    "a",
    "an",
    "of",
    "we",
    "i",
    "with",
    "that",
}


def commitment(text: str, finder: Finder, *, cut_off: bool) -> Mention | None:
    """Find the mention that `text`, already free of reasoning tags, commits to."""
    text = undress(text, finder.keep)
    low = finder.prepare(text.lower())
    matches = finder.pattern.finditer(low)
    found = list(islice(matches, _EDGE))
    if len(found) == _EDGE:
        found += deque(matches, _EDGE)
    mentions = judge(
        [mention for match in found if (mention := finder.mention(match, text))],
        text,
        low,
    )
    live = [mention for mention in mentions if mention.stance != "rejected"]
    if not live:
        return None
    _rank_by_place(live, low)
    winner = _strongest(live, low)
    if winner is None or _is_withdrawn(winner, mentions, low):
        return None
    if (
        len(found) == 2 * _EDGE and winner.rank < NAMED
    ):  # A rival may be among those not judged.
        return None
    if (cut_off or _breaks_off(text, mentions[-1])) and not _was_settled(
        winner, live[0], low
    ):
        return None
    return None if cut_off and finder.may_continue(winner, low) else winner


def _rank_by_place(live: list[Mention], low: str) -> None:
    """Rank as named a candidate that opens or closes the reply."""
    first, last = live[0], live[-1]
    if first.rank < NAMED and _is_opening(first, live, low):
        first.rank = NAMED
    if last.rank < NAMED and last.stance == "affirmed" and _is_closing(last, live, low):
        last.rank = NAMED


def _is_opening(first: Mention, live: list[Mention], low: str) -> bool:
    """Recognise "Yes, ..." and "This review is neutral." at the very start."""
    if first.heads_line:
        return (
            _opens(first, low)
            and _is_heading(first, low)
            and not _is_on_tour(first, live, low)
        )
    if first.form != "word" or first.stance != "affirmed":
        return False
    verdict = _WHOLE_ITEM_IS.fullmatch(low, 0, first.start) and _FULL_STOP.match(
        low, first.end
    )
    return bool(verdict) and not any(m.link and m.value != first.value for m in live)


def _is_closing(last: Mention, live: list[Mention], low: str) -> bool:
    """Recognise a last line of its own, or "So ... 7" or "... is (B)" in the last paragraph."""
    rest = low[last.end :].rstrip(CLOSERS + ".!\n")
    if last.heads_line and not rest and not last.link:
        return not _is_on_tour(last, live, low)
    if (
        not (last.concluding or (last.form == "option" and last.link))
        or last.contrasted
        or "\n\n" in rest
    ):
        return False
    near = (
        m for m in live if m.start >= last.sentence and m.concluding == last.concluding
    )
    return all(
        m.value == last.value or m.rank < last.rank or m.contrasted for m in near
    )


def _is_on_tour(mention: Mention, live: list[Mention], low: str) -> bool:
    """Say whether `mention` is one stop on a tour of the options. An answer is in the tour a second time."""
    others = [m.value for m in live if m is not mention and _is_heading(m, low)]
    return bool(others) and mention.value not in others


def _is_heading(mention: Mention, low: str) -> bool:
    if not mention.heads_line:
        return low.startswith(":", mention.end)
    return mention.ends_clause or (
        mention.form == "option" and mention.start - mention.sentence < 5
    )


def _opens(mention: Mention, low: str) -> bool:
    return not low[: mention.sentence].strip(OPENERS)


def _strongest(live: list[Mention], low: str) -> Mention | None:
    """Give the last mention of the highest rank, if it is affirmed and has no rival."""
    rank = max([mention.rank for mention in live])
    top = [mention for mention in live if mention.rank == rank]
    if rank < NAMED:
        aside = (
            rank
            and len(live) > 1
            and live[-2] is top[-1]
            and _ASIDE.match(low, top[-1].end)
        )
        last = top[-1] if aside and aside.end() == live[-1].start else live[-1]
        if any(mention.value != last.value for mention in top):
            return None
        return next(
            (m for m in top if m.stance == "affirmed" and not _is_in_passing(m, low)),
            None,
        )
    winner = top[-1]
    rivals = [m for m in top if m.value != winner.value and m.stance == "affirmed"]
    supersedes = rank >= ANSWER and winner.concluding
    if rivals and not (
        supersedes or CORRECTION.search(low, rivals[-1].end, winner.start)
    ):
        return None
    return winner if winner.stance == "affirmed" else None


def _is_in_passing(mention: Mention, low: str) -> bool:
    """Say whether a "but" follows it; or, of a letter, whether it heads a line or the reply moves on."""
    if mention.form in ("word", "number") or mention.contrasted:
        return mention.contrasted
    return (mention.heads_line and not mention.link) or "\n" in low[
        mention.end :
    ].rstrip()


def _is_withdrawn(winner: Mention, mentions: list[Mention], low: str) -> bool:
    """Say whether the reply denies the winner, corrects itself, abstains, or announces something else."""
    if winner.rank <= STATED:
        if any(m.stance == "rejected" and m.value == winner.value for m in mentions):
            return True
        abstentions = _ABSTAINING.finditer(
            low, max(0, low.rfind("\n\n", 0, winner.sentence))
        )
        if any(
            found.start() < winner.start or found.end() > winner.end
            for found in abstentions
        ):
            return True
        if _ANNOUNCEMENT.search(low, 0, winner.sentence) or _ANNOUNCEMENT.search(
            low, winner.end
        ):
            return True
    if len(low) - winner.end < 4:
        return False
    correction, last = CORRECTION.search(low, winner.end), mentions[-1]
    borrowed = winner.owned and winner.rank == NAMED
    for later in mentions:
        if later.start > winner.start:
            corrected = (
                correction is not None and 0 < later.start - correction.start() < REACH
            )
            if later.value == winner.value:
                if later.stance == "rejected" and (
                    corrected or later.rank >= winner.rank
                ):
                    return True
            elif (corrected and later.stance != "rejected") or (
                borrowed and _is_verdict(later, low)
            ):
                return True
    if (
        winner.rank < ANSWER and last.link == "=" and last.value != winner.value
    ):  # The working went on.
        return True
    if winner.form != "option" and _SELF_DOUBT.search(low, winner.end, winner.end + 40):
        return winner.rank < FINAL
    return bool(_FINAL_IN_WORDS.search(low, last.end))


def _is_verdict(mention: Mention, low: str) -> bool:
    """Say whether an affirmed candidate, with no unit, ends a sentence of prose."""
    counts = mention.form == "number" and not low[mention.end - 1].isdigit()
    is_prose = mention.link != ":" and bool(
        _FULL_STOP.match(low, mention.end) or mention.end == len(low)
    )
    return mention.stance == "affirmed" and is_prose and not counts


def _breaks_off(text: str, last: Mention) -> bool:
    """Say whether the text visibly stops in mid-sentence."""
    tail = text[-REACH:].rstrip()
    if not tail or tail[-1] in ".!?)]}\"'" or not text[last.end :].strip():
        return False
    if tail[-1] in ",:;([{=+-\\" or tail.rsplit(None, 1)[-1] in _OPEN_WORDS:
        return True
    return tail[-1].isalnum() and (
        ". " in text or bool(SENTENCE_END.search(text, last.end))
    )


def _was_settled(winner: Mention, first: Mention, low: str) -> bool:
    """Say whether an unfinished reply had committed to `winner` before it stopped."""
    rest = low[winner.end :].lstrip(CLOSERS)
    if winner.rank < FINAL and (winner.contrasted or CORRECTION.search(rest)):
        return False
    if rest.rstrip() in (",", "/", "-", "and", "to", ", and"):
        return False
    if winner.rank >= ANSWER:
        return True
    if first.rank < NAMED or first.value != winner.value:
        return False
    if not first.heads_line:  # "Sentiment: positive" is a field wherever it stands.
        lead = low[first.sentence : first.start]
        complete = first.ends_clause or bool(SENTENCE_END.search(low, first.end))
        of_a_part = " of the " in lead and not _WHOLE_ITEM_IS.fullmatch(lead)
        return ":" in lead or (_opens(first, low) and complete and not of_a_part)
    # "Positive: ..." and "(A) ..." may be the first stop on a tour of the options.
    line = low[first.end : first.end + REACH].partition("\n")[0].strip(CLOSERS + ".")
    return _opens(first, low) and not (
        line.startswith(":") or (line and low[first.start : first.end] == "a")
    )
