"""The rules that pick, from a reply's candidates, the one that it commits to."""

import re

from msapandas.parsers.prose import doubts, unfinished, words
from msapandas.parsers.prose.candidate import Candidate, Finder, Rank
from msapandas.parsers.prose.cleaning import undress
from msapandas.parsers.prose.lists import doubt_lists
from msapandas.parsers.prose.sentences import CLOSERS, is_variable, judge
from msapandas.parsers.prose.set_forms import SetForm, find_set_forms

# Of a runaway reply, only so much at each end is read.
EDGE_CHARACTERS = 100_000
EDGE_CANDIDATES = 1_000

_NEXT_ITEM = re.compile(words.NEXT_ITEM, re.IGNORECASE | re.MULTILINE)
_WHOLE_ITEM_IS = re.compile(
    rf"(?:it|this(?: \w+)?|the (?:last |given )?{words.WHOLE_ITEM})"
    r"(?: is|'s| was| appears to be)(?: \w+ly)?"
)
_ASIDE = re.compile(r",? including [$€£]?|(?<!\d) in (?=(?:19|20)\d\d\b)")


def commitment(text: str, finder: Finder, *, cut_off: bool) -> Candidate | None:
    """Find what `text`, already free of marked reasoning, commits to."""
    is_abridged = len(text) > 2 * EDGE_CHARACTERS
    if is_abridged:
        head = text[:EDGE_CHARACTERS].rpartition(" ")[0]
        text = f"{head} ...\n\n... {text[-EDGE_CHARACTERS:]}"
    text = undress(text, finder.keep)
    winner = _decide(text, finder, cut_off)
    if is_abridged and winner and winner.rank < Rank.NAMED:
        return None

    # A model may go on to make up the next question or item, and answer that.
    next_item = _NEXT_ITEM.search(text)
    own_text = text[: next_item.start()].strip() if next_item else ""
    if not next_item or not own_text or own_text.endswith(":"):
        return winner
    own = _decide(own_text, finder, cut_off)
    if not own or own.rank < Rank.NAMED:
        # A judge quotes questions, and any explanation may quote its item.
        trusted = [Rank.GRADE] if next_item["question"] else [Rank.GRADE, Rank.ANSWER]
        return winner if winner and winner.rank in trusted else None
    agree = winner and winner.value == own.value
    return own if agree or next_item["question"] else None


def _decide(text: str, finder: Finder, cut_off: bool) -> Candidate | None:
    low = text.lower()
    candidates = finder.find(text)
    is_abridged = len(candidates) > 2 * EDGE_CANDIDATES
    if is_abridged:
        del candidates[EDGE_CANDIDATES:-EDGE_CANDIDATES]
    for candidate in candidates:
        judge(candidate, low, finder)
    doubt_lists(candidates, low)
    candidates = [c for c in candidates if not is_variable(c)]
    live = [c for c in candidates if c.stance != "rejected"]
    if not live:
        return None

    forms = find_set_forms(low, candidates)
    if any(form.content for form in forms):
        winner = _from_set_forms(forms, low)
    else:
        winner = _from_prose(live, empty_forms=forms, low=low)
    if not winner or winner.stance != "affirmed":
        return None
    if is_abridged and winner.rank < Rank.NAMED:
        return None
    if doubts.is_withdrawn(winner, candidates, low):
        return None
    stopped_early = cut_off or unfinished.breaks_off(text, candidates[-1])
    if stopped_early and not unfinished.was_settled(winner, live[0], low):
        return None
    return None if cut_off and finder.may_continue(winner, text) else winner


def _from_set_forms(forms: list[SetForm], low: str) -> Candidate | None:
    """The last set form that holds a candidate outranks the prose."""
    last, winner = [(form, form.content) for form in forms if form.content][-1]
    for form in forms:
        rival = form.content
        if last.overrules(form):
            continue
        if rival is None:  # "Final answer: unknown"
            if form.start > winner.end and (form.finality or form.cue == last.cue):
                return None
        elif rival.value != winner.value and not doubts.is_corrected(
            rival, winner, low
        ):
            return None
    winner.rank = Rank.GRADE if last.is_grade else Rank.SET_FORM
    return winner


def _from_prose(
    live: list[Candidate], empty_forms: list[SetForm], low: str
) -> Candidate | None:
    """The last candidate of the highest rank wins, if that rank agrees with itself."""
    first, last = live[0], live[-1]
    is_opening = _is_opening(first, live)
    if _is_closing(last, live, low) and not doubts.is_refusal(low):
        last.rank = max(last.rank, Rank.NAMED)
    if is_opening:
        first.rank = max(first.rank, Rank.NAMED)
    rank = max(candidate.rank for candidate in live)
    top = [candidate for candidate in live if candidate.rank == rank]
    if rank < Rank.NAMED:
        return None if empty_forms else _from_mentions(top, last, low)

    winner = top[-1]
    # "Score: N/A" closes the matter. An option may yet be followed by its text, boxed.
    is_closed = empty_forms and empty_forms[-1].start > winner.start
    if is_closed and winner.form != "option" and not (is_opening and winner is first):
        return None
    rivals = [c for c in top if c.value != winner.value and c.stance == "affirmed"]
    supersedes = rank == Rank.ANSWER and winner.is_concluding
    if rivals and not supersedes and not doubts.is_corrected(rivals[-1], winner, low):
        return None
    return winner


def _from_mentions(top: list[Candidate], last: Candidate, low: str) -> Candidate | None:
    """With nothing announced, all must agree with the last, bar one aside."""
    aside = _ASIDE.match(low, top[-1].end)  # "It is $90, including $8 tax"
    if top[-1].rank and aside and aside.end() >= last.start:
        last = top[-1]
    if any(candidate.value != last.value for candidate in top):
        return None
    firm = (c for c in top if c.stance == "affirmed" and not _is_in_passing(c, low))
    return next(firm, None)


def _is_in_passing(candidate: Candidate, low: str) -> bool:
    """Whether a "but" follows it, or the reply moves on to other things."""
    earlier, later = low[: candidate.start].strip(), low[candidate.end :].strip()
    if candidate.is_contrasted:
        return True
    if candidate.form in ("word", "number"):
        return not candidate.link and "\n\n" in earlier and "\n\n" in later
    return "\n" in later or (candidate.heads_line and not candidate.link)


def _is_opening(first: Candidate, live: list[Candidate]) -> bool:
    """Recognise "Yes, ..." and "This review is neutral." at the very start."""
    if not first.in_first_sentence:
        return False
    if first.heads_line and not first.before:
        return _is_heading(first) and not _is_on_tour(first, live)
    if first.form != "word" or not _WHOLE_ITEM_IS.fullmatch(first.before):
        return False
    if not re.match(r"$|,? ?(?:because|as) ", first.after):
        return False
    return not any(c.link and c.value != first.value for c in live)


def _is_closing(last: Candidate, live: list[Candidate], low: str) -> bool:
    """Recognise a last line of its own, "So ... 7", or "... is (B)"."""
    rest = low[last.end :].rstrip(CLOSERS + ".!\n")
    if last.stance != "affirmed" or last.is_contrasted or "\n\n" in rest:
        return False
    if last.heads_line and not last.before and not rest:
        return not _is_on_tour(last, live)
    if not last.is_concluding and not (last.form == "option" and last.link):
        return False
    sentence_start = last.start - len(last.before) - 2
    return all(
        c.value == last.value
        for c in live
        if c.start >= sentence_start and c.is_concluding == last.is_concluding
    )


def _is_on_tour(candidate: Candidate, live: list[Candidate]) -> bool:
    """Whether it is one stop on a tour of the options. An answer is there twice."""
    others = [c.value for c in live if c is not candidate and _is_heading(c)]
    return bool(others) and candidate.value not in others


def _is_heading(candidate: Candidate) -> bool:
    if not candidate.heads_line:
        return candidate.after.startswith(":")
    return candidate.ends_clause or candidate.form == "option"
