"""Find the labels in a reply, as whole words, longest first."""

import re
from collections.abc import Mapping
from typing import Any

from msapandas.parsers.prose import words
from msapandas.parsers.prose.cleaning import UNSPACED, undress
from msapandas.parsers.prose.mentions import UNREADABLE, Form, Mention
from msapandas.parsers.prose.numerals import NUMERAL, Numerals

_SEPARATOR = re.compile(r"(?<=\w)[ \n_-]+(?=\w)")
_WORD = r"\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # \w leaves out accents and Indic vowel signs.
_NEXT_WORD = re.compile(r" ([^\W\d]+)")
_PREVIOUS_WORD = re.compile(r"(\w+) $")
_VARIABLE = re.compile(
    r"[(\[^']|\.\w| ?[=+*/^<>] ?[\d(a-z]\b| =| - \d?[a-z]\b(?! [a-z]{3})"
)
_SCALE_TOP = re.compile(r"(?: ?/| out of) ?(\d{1,3})\b")
_IDIOM = re.compile(words.IDIOMS)
_EVERYDAY = ("a", "i", "no", "none")  # Labels that are also words which start a phrase.
_AFTER_EVERYDAY = words.FUNCTION_WORDS - {"of", "to", "too", "here"} | {"i"}


def spelling(label: str, keep: str = "") -> str:
    """Give the form in which two spellings count as the same."""
    return _SEPARATOR.sub(" ", undress(label, keep).lower().strip())


class Labels:
    """The finder of labels. `spellings` maps each accepted spelling to its level."""

    decimal = "."

    def __init__(self, spellings: Mapping[str, Any], keep: str) -> None:
        self.keep = keep
        self._levels = dict(spellings)
        self._numerals = Numerals(".")
        numbers = {
            key: None if "/" in key else self._numerals.exact(key.removeprefix("+"))
            for key in spellings
        }
        self._numbers = {
            number: spellings[key]
            for key, number in numbers.items()
            if number is not None
        }
        # A scale of numbers is read as numbers, so that "4/5" and "4.0" are 4 and "4.5" is no label.
        self.numeric = len(set(self._numbers.values())) == len(set(spellings.values()))
        keys = [key for key in spellings if not self.numeric or numbers[key] is None]
        letters = sorted(key for key in keys if len(key) == 1 and "a" <= key < "z")
        if letters[:3] == [
            "a",
            "b",
            "c",
        ]:  # The next letter is an option too, if not one on offer.
            keys.append(chr(ord(letters[-1]) + 1))
        # One letter among longer labels, as in C, C++ and Java, is a name like the others.
        self._letters = {key for key in keys if len(key) == 1 and key.islower()}
        if len(self._letters) == 1:
            self._letters &= set(_EVERYDAY)
        self._qualified = {
            key for key in keys if any(other.endswith(f" {key}") for other in keys)
        }
        choices = (
            "|".join(_pattern(key) for key in sorted(keys, key=len, reverse=True))
            or "(?!)"
        )
        self.pattern = re.compile(
            f"(?P<label>{choices})|{NUMERAL}" if self.numeric else choices
        )

    def exact(self, text: str) -> Any:
        text = text.strip().lower()
        level = self._levels.get(text)
        return (
            self._levels.get(text.rstrip(".").strip('*"').rstrip("."))
            if level is None
            else level
        )

    def from_number(self, number: float) -> Any:
        return self._numbers.get(number, self._levels.get(spelling(str(number))))

    def prepare(self, low: str) -> str:
        return self._numerals.prepare(low) if self.numeric else low

    def mention(self, match: re.Match[str], text: str) -> Mention | None:
        if self.numeric and not match["label"]:
            number = self._numerals.mention(match, text)
            if number:
                top = _SCALE_TOP.match(text, match.end("digits"))
                other_scale = top and float(top[1]) != max(self._numbers)
                number.value = (
                    UNREADABLE
                    if other_scale
                    else self._numbers.get(number.value, UNREADABLE)
                )
            return number
        low, (start, end), key = match.string, match.span(), match[0]
        if key not in self._levels:
            key = _SEPARATOR.sub(" ", key)
        value = self._levels.get(key, UNREADABLE)
        previous, following = low[start - 1 : start], low[end : end + 2]
        if (previous == "-" and low[start - 2 : start - 1].isalnum()) or _IDIOM.match(
            low, start
        ):
            return None  # A compound or a set phrase: "non-pathogenic", "a false positive".
        if following[:1] in ("-", "'") and following[1:].isalnum():
            # "I'm" and "no-brainer" hold no label, but "VUS-like" is a rival to any other.
            return Mention(UNREADABLE, start, end, "word") if len(key) > 2 else None
        if following[:1] in ("+", "#") or (len(key) < 3 and following[:1] == "-"):
            value = UNREADABLE  # C++ is not C, nor B- a B.
        if (
            key in _EVERYDAY
            and (word := _NEXT_WORD.match(low, end))
            and word[1] not in _AFTER_EVERYDAY
        ):
            return None
        if not start and low.startswith("a:"):
            return None  # The A of "Q: ... A: ...".
        if key in self._qualified and _is_qualified(low[max(0, start - 30) : start]):
            value = (
                UNREADABLE  # "Probably benign" is neither "Benign" nor "Likely benign".
            )
        form = _letter_form(low, start, end) if key in self._letters else "word"
        return Mention(value, start, end, form) if form else None

    def may_continue(self, mention: Mention, low: str) -> bool:
        whole_reply = not low[: mention.start].strip() and mention.end == len(low)
        if mention.form == "number" and not whole_reply:
            return self._numerals.may_continue(mention, low)
        written = _SEPARATOR.sub(" ", low[mention.start :])
        if (
            written.rstrip(" ") in _EVERYDAY
            and not whole_reply
            and mention.form != "option"
        ):
            return True
        return any(
            key.startswith(written) and level != mention.value
            for key, level in self._levels.items()
        )


def _pattern(key: str) -> str:
    """Match `key` as a whole word. The look-behind follows the first character, which `re` finds fast."""
    unspaced = re.compile(f"[{UNSPACED}]")
    first, last = key[0], key[-1]
    rest = "[ \n_-]".join(
        re.escape(part) for part in _SEPARATOR.split(key)
    ).removeprefix(re.escape(first))
    if len(key) == 1 and unspaced.match(
        key
    ):  # Alone, or it would be found inside longer words.
        return rf"{key}(?<!\w.)(?!\w)"
    if unspaced.match(first):
        left = ""
    elif first.isalnum():
        left = rf"(?<![{_WORD}\\].)" + (r"(?<!\d[.,].)" if first.isdigit() else "")
    else:
        left = f"(?<![\\w{re.escape(first)}].)" if key.strip(first) == "" else ""
    if unspaced.match(last):
        right = ""
    elif last.isdigit():
        right = r"(?!\w|[.,]\d)"
    else:
        right = f"(?![{_WORD}{re.escape(last)}])"
    return re.escape(first) + left + rest + right


def _is_qualified(before: str) -> bool:
    word = _PREVIOUS_WORD.search(before.removesuffix("to be "))
    if not word or word[1] in ("clearly", "definitely", "certainly"):
        return False
    return word[1].endswith("ly") or word[1] in (
        "very",
        "somewhat",
        "quite",
        "probable",
        "possible",
    )


def _letter_form(low: str, start: int, end: int) -> Form | None:
    """Tell the option "(c)" from the argument in "f(c)"."""
    previous, following = low[start - 1 : start], low[end : end + 1]
    if previous in ("(", "[") and following in (")", "]"):
        outer = low[start - 2 : start - 1] if start > 1 else ""
        return None if outer.isalnum() or outer in ("'", "}", ")", "^") else "option"
    if previous == "°" or (
        previous in ("^", "'", "&") and low[start - 2 : start - 1].isalnum()
    ):
        return None
    if following == ")":
        before = low[max(0, start - 40) : start]
        return "option" if before.rfind("(") <= before.rfind(")") else "letter"
    if low.startswith(". ", end) and not low[max(0, start - 4) : start].rpartition(
        "\n"
    )[2].strip(" -*"):
        return "option"
    return None if _VARIABLE.match(low, end) and following != "'" else "letter"
