"""A place where a reply names a label or a number, and what finds such places."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Final, Literal, Protocol

from msapandas.parsers.prose import words

Form = Literal[
    "word",
    "number",
    "option",  # (B) or B)
    "letter",  # A bare B, which may as well be a variable.
]
Stance = Literal[
    "affirmed",
    "doubted",  # It competes with other candidates, but cannot win.
    "rejected",
]
# The value of a candidate such as "3,5", or option E among A to D.
UNREADABLE: Final = None

_CLAUSE_END = re.compile(r"$|\W|(?:because|since|as)\b")
_CONTRAST = re.compile(words.CONTRAST)
_CONCLUDING = re.compile(words.CONCLUDING)


class Rank(IntEnum):
    """How strongly a candidate is put forward."""

    MENTIONED = 0
    STATED = 1  # "x = 4"
    NAMED = 2  # "The sentiment is positive"
    ANSWER = 3  # "The answer is B"
    SET_FORM = 4  # "Answer: B"
    GRADE = 5  # "Score: 7", a judge's own set form


@dataclass(slots=True, eq=False)
class Candidate:
    """A finder fills the first five fields, and `sentences.judge` the rest."""

    value: Any
    start: int
    end: int
    form: Form
    unit: str = ""  # The word after a number, which `end` takes in.
    stance: Stance = "affirmed"
    rank: Rank = Rank.MENTIONED
    before: str = ""  # Its sentence up to it, without opening quotes and bullets.
    after: str = ""  # The rest of its sentence.
    link: str = ""  # The "is", ":" or "=" that leads to it.
    heads_line: bool = False
    in_first_sentence: bool = False

    @property
    def ends_clause(self) -> bool:
        return bool(_CLAUSE_END.match(self.after))

    @property
    def is_contrasted(self) -> bool:
        return bool(_CONTRAST.search(self.after))

    @property
    def is_concluding(self) -> bool:
        return bool(_CONCLUDING.search(self.before))


class Finder(Protocol):
    """What differs between reading a label and reading a number."""

    keep: str  # Markup characters that belong to a label.

    def exact(self, text: str) -> Any:
        """The value, if `text` is one candidate and nothing else."""

    def from_number(self, number: float) -> Any:
        """The value that a JSON number stands for."""

    def find(self, text: str) -> list[Candidate]:
        """The candidates in cleaned text, in order."""

    def opposite(self, value: Any) -> Any:
        """The other value, if there are just two."""

    def may_continue(self, candidate: Candidate, text: str) -> bool:
        """Whether more text could have made this a different candidate."""
