"""Find the numbers in a reply, and tell them from scales, names and operands."""

import re

from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import UNREADABLE, Candidate
from msapandas.parsers.prose.notation import (
    MAGNITUDES,
    NUMERAL,
    SHORT_MAGNITUDES,
    value_of,
)

_N = r"-?\d{1,4}(?:\.\d)?%?"
_RANGE = rf"{_N}(?: \([^()]{{1,30}}\))? ?(?:-|to|and|through) ?{_N}"
_NOT_ANSWERS = (
    # A restated scale, and its legend.
    rf"\bscale(?: (?:of|from|between|ranging from)|:)? {_RANGE}",
    rf"(?<![\w.])(?:{_RANGE}|\d{{1,3}})(?:[- ](?:point|star))?(?= (?:\w+ )?scale)",
    rf"[(\[]{_RANGE}[)\]]",
    r"(?<![\w.,-])[01] ?(?:-|to|and) ?(?:5|7|10|100|1)(?=:|, i\b)",
    r"(?:\bout|(?<=\d)) of (?:a possible )?\d[\d,]*+(?:\.\d+)?(?<!,)",
    rf"(?:\b(?:where|with|and) |, |\(){_N} ?(?:=|is|being|means) ?"
    r"(?=[\"a-z])(?!the (?:answer|correct))",
    # Names such as GPT-4 and IC50, and units such as m^2.
    r"(?<![\w-])[a-z]{2,20}+-?\d(?:[.-]?\w)*+",
    r"(?<=[a-z])\^-?\d\b",
    # Numbering, and citations.
    r"\b(?:step|question|item|part|statement|figure|table|version|page"
    r"|error(?= \d{3}:)) #?\d{1,3}\b(?![.,]\d)",
    r"(?:(?<=\n)[ #]{0,8}\(?\d{1,2}|\A[ #\n]{0,8}\(?1)[.)](?= \S)",
    r"(?<=[\w.]) ?\[\d{1,2}\](?<!is \[\d\])",
)
_NOT_ANSWER = re.compile("|".join(_NOT_ANSWERS))
# A bracket straight after a number restates it: "5 km (3.1 miles)", "42 (6 × 7)".
_GLOSS = re.compile(
    r"(\d%?(?: [^\W\d]++){0,3} )(\((?!or |maybe|perhaps|possibly)[^()\n]{1,120}\))"
)
_SIGN_IN_WORDS = re.compile(r"(^(?!-)|\bis |= |: (?!-))((?:minus|negative|-) )(?=\d)")

# What makes digits part of a word: 3rd, 3D, 2C19; 5-HT, a 3-day wait.
_NAME_ENDING = re.compile(r"st|nd|rd|th|[DGHPQ]|[A-DF-Z]+\d\w*")
_COMPOUND = re.compile(r"-(?!star)[^\W\d]")
_OPERATOR_BEFORE = re.compile(
    r"(?:[\w)}] ?[+*/×÷·^]|[\d)] ?-|\d x|[√^]|[\w}^]\{|sqrt\(?|\w\() ?\(?$|\d$"
)
_OPERATOR_AFTER = re.compile(
    r"\)? ?(?:[-+*/×÷·x] ?[($]?\.?\d|[+*×÷^] ?[a-z(\\]|[π√^]|\\[a-z]|/ ?[(π\\])|\("
)
_WORKING = re.compile(r"[\d .,()+*/×÷^·$x%-]{0,80}[=≈]")
_UNIT = re.compile(
    rf" ?%| ?°[cf]?| (?!{words.FUNCTION_WORD}|{words.VERB})([^\W\d]+)(?:/[a-z]+|\^\d)?"
)
# A bound, the end of a number in words, or a dash that may be a sign.
_UNCLEAR_BEFORE = re.compile(
    r"(?:[<>≤≥]=?|\b(?:least|most|above|below|over|under|exceeds|up to|minus|negative"
    rf"|(?:minimum|maximum) of|(?:{'|'.join(MAGNITUDES)}) and)|: -) ?$"
)
_UNCLEAR_AFTER = re.compile(
    r"\+| or (?:more|less|fewer|higher|lower)| at (?:least|most)"
    r"| and a (?:half|quarter|third)"
)
_LIKE_MAGNITUDE = re.compile(
    r"^(?:mil|mn|mln|mio|bil|grand)$|ill?i[oóa]n|illiard|illones"
    r"|(?:ten|hundred|thousand)ths?$"
)
_OPEN_END = re.compile(r"[.,]?| ?(?:[-+*/×^e] ?[-\d^{]*|\w*+ ?|x 1\d?)")


class Numerals:
    """The finder of numbers."""

    keep = ""

    def __init__(self, decimal: str) -> None:
        self._decimal = decimal
        point = re.escape(decimal)
        self._plain = re.compile(rf"-?\d{{1,15}}(?:{point}\d{{1,20}})?")

    def exact(self, text: str) -> int | float | None:
        if not self._plain.fullmatch(text.strip()):
            return None
        return self.from_number(float(text.replace(",", ".")))

    def from_number(self, number: float) -> int | float:
        return int(number) if abs(number) < 10**15 and number % 1 == 0 else number

    def opposite(self, value: object) -> None:
        return None

    def find(self, text: str) -> list[Candidate]:
        numerals = NUMERAL.finditer(_blank_out(text.lower()))
        found = (self._candidate(numeral, text) for numeral in numerals)
        return [candidate for candidate in found if candidate]

    def may_continue(self, candidate: Candidate, text: str) -> bool:
        # Even a unit is open: "2 mil" may be on its way to "2 million".
        return bool(_OPEN_END.fullmatch(text, candidate.end))

    def _candidate(self, numeral: re.Match[str], text: str) -> Candidate | None:
        glued = text[numeral.start("glued") : numeral.end("glued")]
        if _is_in_a_word(numeral, glued):
            return None
        low, (start, end) = numeral.string, numeral.span()
        before = low[max(0, start - 20) : start]
        value = value_of(numeral, glued, self._decimal)
        if _OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(low, end):
            value = UNREADABLE
        if value is UNREADABLE and _WORKING.match(low, end):
            return None  # The left side of "2 + 3 = 5".
        if unit := _UNIT.match(low, end):
            end = unit.end()
            is_money = numeral["currency"] and unit[1] in SHORT_MAGNITUDES
            if is_money or _LIKE_MAGNITUDE.search(unit[1] or ""):
                value = UNREADABLE
        if _UNCLEAR_BEFORE.search(before) or _UNCLEAR_AFTER.match(low, end):
            value = UNREADABLE
        return Candidate(value, start, end, "number", unit[0] if unit else "")


def _blank_out(low: str) -> str:
    """Put spaces in place of what only looks like an answer."""
    low = _SIGN_IN_WORDS.sub(lambda found: found[1] + "-".rjust(len(found[2])), low)
    low = _NOT_ANSWER.sub(lambda found: " " * len(found[0]), low)
    return _GLOSS.sub(lambda found: found[1] + re.sub(r"\d", " ", found[2]), low)


def _is_in_a_word(numeral: re.Match[str], glued: str) -> bool:
    previous = numeral.string[numeral.start() - 1 : numeral.start()]
    if previous.isalpha() or previous in ("_", "#") or _NAME_ENDING.fullmatch(glued):
        return True
    return bool(_COMPOUND.match(numeral.string, numeral.end()))
