"""Find the labels in a reply, as whole words, longest first."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from msapandas.parsers.prose import words
from msapandas.parsers.prose.candidate import UNREADABLE, Candidate, Form
from msapandas.parsers.prose.cleaning import UNSPACED, undress
from msapandas.parsers.prose.numerals import Numerals

_SEPARATOR = re.compile(r"(?<=\w)[\n_-](?=\w)")
# \w leaves out accents and Indic vowel signs.
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
# A word, a LaTeX command, a run of one symbol, or a character of an unspaced script.
_TOKEN = re.compile(rf"\\?{_LETTER}++(?:(?<=\d)[.,]\d++)*+|([^\w\s])\1*+|\S")
_UNSPACED = re.compile(f"[{UNSPACED}]")

_EVERYDAY = ("a", "i", "no", "none")  # Labels that are also words that start a phrase.
_PHRASE = re.compile(
    rf" (?:of\b|to\b|too\b|here\b|(?!{words.FUNCTION_WORD}|i\b|wins\b)[^\W\d])"
)
# Set phrases in which a label answers nothing.
_IDIOM = re.compile(
    r"yes[,.!]? i(?: can| will|'ll|'d be \w+ to) (?:\w+ly )?(?:help|assist)"
    r"|(?<=[a-z] )(?<!\bis )no\. ?\d|(?<=\bfalse )|\Aa:|(?<=\n)a:(?=[^\n]*\s*\Z)"
)
_QUALIFIER = re.compile(
    r"\b(?!clearly|definitely|certainly)"
    r"(?:\w+ly|very|somewhat|quite|probable|possible) (?:to be )?$"
)
_VARIABLE = re.compile(
    r"[(\[^]|\.\w| ?[+*^] ?[\d(a-z]\b| ?[=/<>] ?[\d(]"
    r"| - \d?[a-z]\b(?! [a-z]{3})"
)
_SCALE_TOP = re.compile(r"\d(?: ?/| out of) ?(\d{1,3})\b")


def normal_form(label: str, keep: str = "") -> str:
    """The form in which two spellings count as the same."""
    return _SEPARATOR.sub(" ", undress(label, keep).lower().strip())


class Labels:
    """The finder of labels. `spellings` maps each accepted spelling to its level."""

    def __init__(self, spellings: Mapping[str, Any], keep: str) -> None:
        self.keep = keep
        self._levels = dict(spellings)
        self._distinct = list(dict.fromkeys(spellings.values()))
        self._numerals = Numerals(".")
        self._numbers, names = self._split_off_numbers()

        self._letters = {name for name in names if len(name) == 1 and name.islower()}
        if {"a", "b", "c"} <= self._letters:
            # The next letter is an option too, if not one on offer.
            following = chr(ord(max(self._letters)) + 1)
            self._letters.add(following)
            names.append(following)
        elif len(self._letters) == 1:  # Among C, C++ and Java, C is just a name.
            self._letters &= set(_EVERYDAY)
        self._names = set(names)
        self._qualified = {name.partition(" ")[2] for name in names} & self._names

        # By their first token, so that neither building nor finding tries every label.
        lengths = defaultdict(set)
        for name in names:
            lengths[next(_TOKEN.finditer(name))[0]].add(len(name))
        self._lengths = {
            token: sorted(sizes, reverse=True) for token, sizes in lengths.items()
        }

    def _split_off_numbers(self) -> tuple[dict[float, Any], list[str]]:
        """Levels that are numbers are found as such, so that "4/5" and "4.0" are 4."""
        numbers: dict[float, Any] = {}
        names = []
        for name, level in self._levels.items():
            number = None if "/" in name else self._numerals.exact(name.lstrip("+"))
            if number is None:
                names.append(name)
            elif numbers.setdefault(number, level) != level:  # Codes: 1.1 and 1.10.
                return {}, list(self._levels)
        return numbers, names

    def exact(self, text: str) -> Any:
        text = _SEPARATOR.sub(" ", text.strip().lower())
        if text not in self._levels:
            text = text.rstrip(".").strip('*"').rstrip(".")
        return self._levels.get(text)

    def from_number(self, number: float) -> Any:
        return self._numbers.get(number, self.exact(str(number)))

    def opposite(self, value: Any) -> Any:
        others = [level for level in self._distinct[:3] if level != value]
        return others[0] if len(others) == 1 and value is not UNREADABLE else None

    def find(self, text: str) -> list[Candidate]:
        found = list(self._find_names(text.lower()))
        if self._numbers:
            taken = {place for c in found for place in range(c.start, c.end)}
            found += [c for c in self._find_numbers(text) if c.start not in taken]
        return sorted(found, key=lambda candidate: candidate.start)

    def may_continue(self, candidate: Candidate, text: str) -> bool:
        is_whole_reply = text.lstrip() == text[candidate.start : candidate.end]
        if candidate.form == "number" and not is_whole_reply:
            return self._numerals.may_continue(candidate, text)
        written = _SEPARATOR.sub(" ", text[candidate.start :].lower())
        if written.rstrip(" ") in _EVERYDAY and not is_whole_reply:
            return True
        return any(
            name.startswith(written) and level != candidate.value
            for name, level in self._levels.items()
        )

    def _find_numbers(self, text: str) -> Iterator[Candidate]:
        for number in self._numerals.find(text):
            top = _SCALE_TOP.search(text, number.start, number.end + 12)
            on_scale = not top or float(top[1]) == max(self._numbers)
            number.value = self._numbers.get(number.value) if on_scale else UNREADABLE
            yield number

    def _find_names(self, low: str) -> Iterator[Candidate]:
        spaced = _SEPARATOR.sub(" ", low)
        tokens = list(_TOKEN.finditer(spaced))
        ends = {token.end() for token in tokens}
        position = 0
        for token in tokens:
            start = token.start()
            for length in self._lengths.get(token[0], ()) if start >= position else ():
                name = spaced[start : start + length]
                if name in self._names and start + length in ends:
                    position = start + length
                    if candidate := self._candidate(name, low, start):
                        yield candidate
                    break

    def _candidate(self, name: str, low: str, start: int) -> Candidate | None:
        """Tell the label from a longer word or a phrase that holds it."""
        end = start + len(name)
        before, after = low[max(0, start - 30) : start], low[end : end + 2]
        if re.search(r"\w[-_]$", before) or _IDIOM.match(low, start):
            return None  # "non-pathogenic", "a false positive"
        if name in _EVERYDAY and _PHRASE.match(low, end):
            return None  # "a prime", "no idea"
        if _UNSPACED.fullmatch(name) and (before[-1:] + after[:1]).strip(" .,:!\n"):
            return None  # One character is found inside many words.
        is_possessive = after == "'s" and name not in _EVERYDAY[1:]
        if re.match(r"[-'_]\w", after) and not is_possessive:
            # "I'm" and "no-brainer" hold no label, but "VUS-like" rivals any other.
            return Candidate(UNREADABLE, start, end, "word") if len(name) > 2 else None

        value = self._levels.get(name, UNREADABLE)
        if after[:1] in ("+", "#") or (len(name) < 3 and after[:1] == "-"):
            value = UNREADABLE  # C++ is not C, nor B- a B.
        if name in self._qualified and _QUALIFIER.search(before):
            value = UNREADABLE  # "Probably benign" may or may not be "Likely benign".
        form = _letter_form(low, start) if name in self._letters else "word"
        return Candidate(value, start, end, form) if form else None


def _letter_form(low: str, start: int) -> Form | None:
    """Tell the option "(c)" from the argument in "f(c)"."""
    before, after = low[max(0, start - 40) : start], low[start + 1 : start + 3]
    if re.search(r"(?:[\w'})^][(\[]|°|\w[\^'&]|\b\w\.)$", before):
        return None
    if before.endswith(("(", "[")) and after.startswith((")", "]")):
        return "option"
    if after.startswith(")"):
        return "option" if before.rfind("(") <= before.rfind(")") else "letter"
    if after == ". " and not before.rpartition("\n")[2].strip(" -*"):
        return "option"
    return None if _VARIABLE.match(low, start + 1) else "letter"
