"""Find the numbers in a reply, and tell them from scales, names, list numbering and operands."""

import math
import re
from fractions import Fraction

from msapandas.parsers.prose import words
from msapandas.parsers.prose.mentions import UNREADABLE, Mention

_MAGNITUDE = "|".join(words.MAGNITUDES)
NUMERAL = rf"""(?x:
    (?=[-+$€£.\d])
    (?P<sign>[-+])?(?P<currency>[$€£])?(?P<late_sign>-)?
    (?P<digits>(?:(?<![\w.])\.)?\d++(?:[.,:']\d++|[ ]\d{{3}}(?!\d))*+)
    (?:e(?P<exponent>[-+]?\d++)|(?P<times>[ ]?[×x*·][ ]?10)?(?:\^|\*\*)[{{(]?(?P<power>[-+]?\d++)[}})]?)?
    (?:⁄(?P<denominator>\d++)|[ ]?/[ ]?(?P<top>\d++(?:\.0)?)(?![/\d]))?
    (?P<magnitudes>(?:[ -]?(?:{_MAGNITUDE})s?(?![a-z]))*+)
    (?P<glued>[^\W\d]\w*+)?
    (?:[ ]?(?:±|\+/-)[ ]?\d[\d.]*+)?
)"""
_N = r"-?\d{1,4}(?:\.\d)?%?"
_RANGE = rf"{_N}(?: \([^()]{{1,30}}\))? ?(?:-|to|and|through) ?{_N}"
_NOT_ANSWERS = rf"""(?mx:
    \bscale(?:\ (?:of|from|between|ranging\ from)|:)?\ {_RANGE.replace(" ", "[ ]")}
  | (?<![\w.])(?:{_RANGE.replace(" ", "[ ]")}|\d{{1,3}})(?:[- ](?:point|star))?(?=\ (?:\w+\ )?scale)
  | [(\[]{_RANGE.replace(" ", "[ ]")}[)\]]
  | \b(?:(?:from|between)\ )?(?<![\d.,-])[01]\ ?(?:-|to|and)\ ?(?:5|7|10|100|1)(?=:|,\ i\b)
  | (?:\bout|(?<=\d))\ of\ (?:a\ possible\ )?\d[\d,]*+(?:\.\d+)?(?<!,)
  | (?:\b(?:where|with|and)\ |,\ |\(){_N}\ ?(?:=|is|being|means)\ ?(?=["a-z])(?!the\ (?:answer|correct))
  | (?<![\w-])[a-z]{{2,20}}+-?\d(?:[.-]?\w)*+
  | (?<=[a-z])\^-?\d\b
  | \b(?:step|question|item|part|statement|figure|table|version)\ \#?\d{{1,3}}\b(?![.,]\d)
  | (?:(?<=\n)[ \#]{{0,8}}\(?\d{{1,2}}|\A[ \#\n]{{0,8}}\(?1)[.)](?=\ \S)
  | (?<=[\w.])\ ?\[\d{{1,2}}\](?<!is\ \[\d\])
)"""
# A bracket straight after a number restates it: "5 km (3.1 miles)", "42 (6 × 7)".
_GLOSS = re.compile(
    r"(\d%?(?: [^\W\d]++){0,2} )(\((?!or |maybe|perhaps|possibly)[^()\n]{1,60}\))"
)
# A quick test that spares most replies the two patterns above.
_MAY_HOLD_NOT_ANSWERS = re.compile(
    r"\d(?:%? ?(?:[-=(\]]|to|and|through|is|being|means)|[.)] |(?<=[a-z^-]\d))"
    r"|(?:of|step|question|item|part|statement|figure|table|version|possible) #?\d|scale"
)
_SIGN_WORD = re.compile(r"(^(?!-)|\bis |= |: (?!-))((?:minus|negative|-) )(?=\d)")
_UNIT = re.compile(r" ?%| ?°[cf]?| ([^\W\d]+)(?:/[a-z]+|\^\d)?")
_OPERATOR_AFTER = re.compile(
    r"\)? ?(?:[-+*/×÷·x] ?[($]?\.?\d|[+*×÷^] ?[a-z(\\]|[π√^]|\\[a-z]|/ ?[(π\\])|\("
)
_OPERATOR_BEFORE = re.compile(
    r"(?:[\w)}] ?[+*/×÷·^]|[\d)] ?-|\d x|[√^]|[\w}^]\{|sqrt\(?|\w\() ?\(?$"
)
_WORKING = re.compile(r"[\d .,()+*/×÷^·$x%-]{0,80}[=≈]")
_BOUND_AFTER = re.compile(
    r"\+| or (?:more|less|fewer|higher|lower)| at (?:least|most)| and a (?:half|quarter|third)"
)
_OPEN_END = re.compile(r"[.,]?|[ ]?(?:[-+*/×^e][ ]?[-\d^{]*|\w*+[ ]?|x 1\d?)")
_NAME_ENDING = re.compile(r"[DGHPQ]|[A-DF-Z]+\d\w*")  # 3D, 5G, 2C19.
_LIKE_MAGNITUDE = re.compile(
    r"ill?i[oóa]n|illiard|illones|(?:ten|hundred|thousand)ths?$"
)
_SCALE_TOPS = (5, 10, 100)
_SHORT_MAGNITUDES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "t": 10**12}
# After these a number is a bound, the end of one in words, or behind a dash that may be its sign.
_UNCLEAR_LEADS = ("up to ", ": - ", *(f"{word} and " for word in words.MAGNITUDES))
_LETTER_UNITS = ("g", "m", "s", "h", "l", "L", "V", "W", "C", "F")


def _to_number(value: Fraction) -> int | float:
    """Give an int for a whole number, so that "4" and "4.0" are the same answer."""
    return (
        int(value) if value.denominator == 1 and abs(value) < 10**30 else float(value)
    )


class Numerals:
    """The finder of numbers."""

    keep = ""
    numeric = True

    def __init__(self, decimal: str) -> None:
        point, comma = re.escape(decimal), re.escape("," if decimal == "." else ".")
        self.decimal = decimal
        self.pattern = re.compile(NUMERAL)
        self._not_answers = re.compile(_NOT_ANSWERS)
        self._plain = re.compile(
            rf"(-?\d{{1,15}}(?:{point}\d{{1,20}})?)(?:/(5|10|100))?"
        )
        grouped = rf"[1-9]\d{{0,2}}(?:(?:[{comma} ']\d{{3}})+|(?:,\d\d)+,\d{{3}})"
        self._well_formed = re.compile(rf"({grouped}|\d*)(?:{point}(\d+))?")

    def exact(self, text: str) -> int | float | None:
        plain = self._plain.fullmatch(text.strip())
        if not plain:
            return None
        value = float(plain[1].replace(",", "."))
        if plain[2] and not 0 <= value <= int(plain[2]):
            return None
        return int(value) if value.is_integer() else value

    def from_number(self, number: float) -> int | float:
        return int(number) if abs(number) < 10**15 and number % 1 == 0 else number

    def prepare(self, low: str) -> str:
        if "minus" in low or "negative" in low or "- " in low:
            low = _SIGN_WORD.sub(lambda match: match[1] + "-".rjust(len(match[2])), low)
        if not _MAY_HOLD_NOT_ANSWERS.search(low):
            return low
        low = self._not_answers.sub(lambda match: " " * len(match[0]), low)
        return _GLOSS.sub(lambda match: match[1] + re.sub(r"\d", " ", match[2]), low)

    def mention(self, match: re.Match[str], text: str) -> Mention | None:
        low, (start, end) = match.string, match.span()
        previous = low[start - 1 : start]
        if (
            previous.isalpha()
            or previous in ("_", "#")
            or match["glued"] in ("st", "nd", "rd", "th")
        ):
            return None  # Part of a name, as in IC50 or GPT-4, or an ordinal.
        if match["glued"] and _NAME_ENDING.fullmatch(text, match.start("glued"), end):
            return None
        value = self._value(match, text)
        before = low[max(0, start - 12) : start]
        operand = (
            previous.isdigit()
            or _OPERATOR_AFTER.match(low, end)
            or _follows_operator(before)
        )
        if operand or value is UNREADABLE:
            return (
                None
                if _WORKING.match(low, end)
                else Mention(UNREADABLE, start, end, "number")
            )
        last_word = before.rstrip().rpartition(" ")[2]
        unclear = low.endswith(_UNCLEAR_LEADS, 0, start)
        if unclear or last_word in words.BOUNDS or last_word in ("minus", "negative"):
            value = UNREADABLE
        if end == len(low):
            return Mention(value, start, end, "number")
        if (
            low.startswith("-", end)
            and low[end + 1 : end + 2].isalpha()
            and low[end + 1 : end + 5] != "star"
        ):
            return None  # A compound, as in "5-HT" or "a 3-day wait".
        unit = _UNIT.match(low, end)
        if unit and _is_magnitude(unit[1], bool(match["currency"])):
            value = UNREADABLE
        if unit and unit[1] not in words.FUNCTION_WORDS and unit[1] not in words.VERBS:
            end = unit.end()
        if _BOUND_AFTER.match(low, end):
            value = UNREADABLE
        return Mention(value, start, end, "number")

    def may_continue(self, mention: Mention, low: str) -> bool:
        # Even a unit is open: "2 mil" may be on its way to "2 million".
        return low[mention.end - 1] != "%" and bool(
            _OPEN_END.fullmatch(low, mention.end)
        )

    def _value(self, match: re.Match[str], text: str) -> int | float | None:
        (
            sign,
            currency,
            late_sign,
            digits,
            exponent,
            times,
            power,
            denominator,
            top,
            magnitudes,
            glued,
        ) = match.groups()[-11:]
        negative = "-" in (sign, late_sign)
        if not (exponent or power or denominator or magnitudes or glued):
            plain = self.exact(digits)
            if plain is not None and (not top or _is_score(plain, float(top), match)):
                return -plain if negative else plain
        parts = (
            self._well_formed.fullmatch(digits)
            if match.end() - match.start() < 400
            else None
        )
        if not parts or abs(int(exponent or power or 0)) > 300:
            return UNREADABLE
        decimals = parts[2] or ""
        value = Fraction(
            int(re.sub(r"\D", "", parts[1]) + decimals), 10 ** len(decimals)
        )
        if power and not times:
            if value != 10:
                return UNREADABLE
            value = Fraction(1)
        value *= Fraction(10) ** int(exponent or power or 0)
        if denominator:
            if not int(denominator):
                return UNREADABLE
            value /= int(denominator)
        if top and not _is_score(value, float(top), match):
            return UNREADABLE
        value *= math.prod(
            words.MAGNITUDES[word] for word in re.findall(_MAGNITUDE, magnitudes)
        )
        if glued:
            written = text[match.start("glued") : match.end("glued")]
            if written == "k" or (currency and glued in _SHORT_MAGNITUDES):
                value *= _SHORT_MAGNITUDES[glued]
            elif not glued.isalpha() or (
                len(glued) == 1 and written not in _LETTER_UNITS
            ):
                return UNREADABLE
        return (
            _to_number(-value if negative else value) if value < 10**308 else UNREADABLE
        )


def _follows_operator(before: str) -> bool:
    return before.rstrip(" ")[-1:] in "+*/×÷·^-x√{(t" and bool(
        _OPERATOR_BEFORE.search(before)
    )


def _is_magnitude(word: str | None, is_money: bool) -> bool:
    """Say whether `word`, which follows a number like a unit, may change its size in a way not known here."""
    if word is None:
        return False
    if word in _SHORT_MAGNITUDES:
        return is_money
    return word in ("mil", "mn", "mln", "mio", "bil", "grand") or bool(
        _LIKE_MAGNITUDE.search(word)
    )


def _is_score(value: Fraction | float, top: float, match: re.Match[str]) -> bool:
    """Tell "4/5", a score, from "2/23", a fraction."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    if (
        value > top
        or match["sign"] == "-"
        or "probability" in before
        or "fraction" in before
    ):
        return False
    return top in _SCALE_TOPS or bool(
        re.search(r"\b(?:scor|rat(?:e|ing)|grade|give)", before)
    )
