"""Verdicts in a set form: a box, a final answer, or a field such as "Score: 7"."""

import re
from collections import deque
from dataclasses import dataclass

from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import Candidate
from msapandas.parsers.prose.cleaning import BOX, BOX_END, JUDGE_BOX
from msapandas.parsers.prose.sentences import REACH, SENTENCE_END

MOST_FORMS = 100  # Of a reply with more, only the last are looked at.

_CUES = (
    # A field that starts a sentence: "Overall score (1-10):".
    r"(?:^|(?<=[.!?] ))[ \"#*•>|-]{0,6}+(?:\d\. )?(?:my |the )?"
    rf"(?P<overall>overall |total )?(?P<field>{words.FIELD_NOUN})"
    r"(?: ?\([^()\n]{0,40}\))?(?: ?:| - |(?= ?\n))",
    rf"\bfinal (?<!'s final )(?<!its final )(?P<final>{words.NOUN})(?: ?:| is\b:?)",
    # The closing A of "Q: ... A: ...".
    r"^(?P<a>a):(?=[^\n]{1,80}\s*+\Z)",
    # A grade in the first person, or one over its top that stands last.
    r"(?P<grade>\b(?:i(?:'d|'ll| would| will)? (?:rate|give|score)(?: [a-z']+){1,5}"
    r"|my (?:score|rating) is) (?=\d[\d.]*+(?: ?/| out of| stars| points|,|$|(?<=\.)))"
    r"|^(?=[\d.]{1,4} ?/ ?(?:5|10|100)\s*+\Z))",
    rf"(?=[{BOX}{JUDGE_BOX}])",
)
_CUE = re.compile(
    rf"(?m)(?:{'|'.join(_CUES)})[\s\"(\[$*•-]*+(?P<box>[{BOX}{JUDGE_BOX}])?\s*+"
)
_GRADE_NOUN = re.compile(words.GRADE_NOUN)
_TOPIC_NOUN = re.compile(words.TOPIC_NOUN)
_CONTENT_END = re.compile(f"{BOX_END}|{SENTENCE_END.pattern}")
_EXPLANATION = re.compile(r"[:;—] |,? (?:because|since|including|which)\b|total, ")
_IN_WORDS = words.any_of("zero two three four five six seven eight nine ten twelve")
_NO_ANSWER = re.compile(f"{words.ABSTAINING}|{words.REFUSING}|{_IN_WORDS}")


@dataclass(frozen=True)
class SetForm:
    start: int
    cue: str  # Its noun, or its kind of box.
    finality: int  # One for "final" or "overall", and one for a box.
    is_grade: bool  # A judge's own verdict, as opposed to an answer that it may quote.
    content: Candidate | None  # None if it holds no candidate, or several.

    def overrules(self, other: "SetForm") -> bool:
        """A grade beats an answer, and then the more final form wins."""
        if not self.finality and not other.finality:  # Two fields of one record.
            return False
        return (self.is_grade, self.finality) > (other.is_grade, other.finality)


def find_set_forms(low: str, candidates: list[Candidate]) -> list[SetForm]:
    cues = deque(_CUE.finditer(low), MOST_FORMS)
    has_b_line = re.search(r"(?m)^b:", low)  # Then "A:" is a speaker or an option.
    forms = [_read(cue, candidates) for cue in cues if not (cue["a"] and has_b_line)]
    return [form for form in forms if not _is_beside_the_point(form)]


def _is_beside_the_point(form: SetForm) -> bool:
    """A "Category:" that holds no label may be another field of the reply."""
    has_label = form.content is not None and form.content.form == "word"
    return bool(_TOPIC_NOUN.match(form.cue or "")) and not (has_label or form.finality)


def _read(cue: re.Match[str], candidates: list[Candidate]) -> SetForm:
    noun = cue["field"] or cue["final"] or cue["a"] or ""
    is_grade = (
        cue["grade"] is not None
        or cue["box"] == JUDGE_BOX
        or bool(_GRADE_NOUN.match(noun))
    )
    text = _CONTENT_END.split(cue.string[cue.end() : cue.end() + REACH], 1)[0]
    end = cue.end() + len(text)
    inside = [c for c in candidates if c.end > cue.end() and c.start < end]
    if inside and inside[0].start <= cue.end():
        content: Candidate | None = inside[0]
    else:
        content = _from_sentence(inside, text, cue.end(), is_grade)
    finality = bool(cue["overall"] or cue["final"]) + bool(cue["box"])
    return SetForm(cue.start(), noun or cue["box"], finality, is_grade, content)


def _from_sentence(
    inside: list[Candidate], text: str, start: int, is_grade: bool
) -> Candidate | None:
    """The one candidate of an answer that is a sentence, before any explanation."""
    end = start + len(_EXPLANATION.split(text, 1)[0])
    live = [c for c in inside if c.start < end and c.stance != "rejected"]
    if len({c.value for c in live}) != 1 or _NO_ANSWER.search(text):
        return None
    # "Answer: Dean has 8 left" gives 8, but "Score: it has 3 flaws" gives nothing.
    is_count = live[0].form == "number" and not is_grade
    return live[0] if is_count or live[0].link else None
