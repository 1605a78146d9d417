"""A place where a reply names a label or a number, and what each parser supplies to find them."""

import re
from dataclasses import dataclass
from typing import Any, Final, Literal, Protocol

# How strongly a mention is put forward, weakest first.
MENTIONED, STATED, NAMED, ANSWER, FINAL = range(5)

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
UNREADABLE: Final = (
    None  # The value of a candidate such as "3,5", or option E among A to D.
)


@dataclass(slots=True)
class Mention:
    """One candidate. Its finder fills the first four fields, and `context.judge` the rest."""

    value: Any
    start: int
    end: int
    form: Form
    stance: Stance = "affirmed"
    rank: int = MENTIONED
    sentence: int = 0  # Where its sentence starts.
    link: str = ""  # The "is", ":" or "=" that leads to it.
    concluding: bool = False  # Its sentence has "therefore" or the like.
    heads_line: bool = False
    owned: bool = False  # Its noun has an owner: "ClinVar classification".
    ends_clause: bool = False
    contrasted: bool = False  # A "but" follows in its sentence.


class Finder(Protocol):
    """What differs between reading a label and reading a number."""

    keep: str  # Markup characters that belong to a label.
    decimal: str
    numeric: bool
    pattern: re.Pattern[str]

    def exact(self, text: str) -> Any:
        """Give the value if `text` is one candidate and nothing else."""

    def from_number(self, number: float) -> Any:
        """Give the value that a JSON number stands for."""

    def prepare(self, low: str) -> str:
        """Blank out, keeping the length, what only looks like a candidate."""

    def mention(self, match: re.Match[str], text: str) -> Mention | None:
        """Turn a match in the lower-cased `text` into a mention, if it is one."""

    def may_continue(self, mention: Mention, low: str) -> bool:
        """Say whether more text could have made this a different candidate."""
