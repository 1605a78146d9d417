"""How a number is written, and what it is worth."""

import math
import re
from fractions import Fraction

from msapandas.parsers.prose.candidate import UNREADABLE
from msapandas.parsers.prose.cleaning import BOX

MAGNITUDES = {"dozen": 12, "hundred": 10**2, "thousand": 10**3, "lakh": 10**5}
MAGNITUDES |= {"million": 10**6, "crore": 10**7, "billion": 10**9, "bn": 10**9}
MAGNITUDES |= {"trillion": 10**12, "quadrillion": 10**15}
MAGNITUDES |= {"千": 10**3, "万": 10**4, "亿": 10**8, "億": 10**8}
# These are magnitudes after a sum of money. Elsewhere only "k" is.
SHORT_MAGNITUDES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "t": 10**12}
_MAGNITUDE = "|".join(MAGNITUDES)
NUMERAL = re.compile(
    rf"""(?=[-+$€£.\d])
    (?P<sign>[-+])?(?P<currency>[$€£])?(?P<late_sign>-)?
    (?P<digits>(?:(?<![\w.])\.)?\d++(?:[.,:']\d++|[ ]\d{{3}}(?!\d))*+)
    (?: e(?P<exponent>[-+]?\d++)
      | (?P<times>[ ]?[×x*·][ ]?10)?(?:\^|\*\*)[{{(]?(?P<power>[-+]?\d++)[}})]? )?
    (?: ⁄(?P<denominator>\d++) | [ ]?/[ ]?(?P<top>\d++(?:\.0)?)(?![/\d]) )?
    (?P<magnitudes>(?:[ -]?(?:{_MAGNITUDE})s?(?![a-z]))*+)
    (?P<glued>[^\W\d]\w*+)?
    (?:[ ]?(?:±|\+/-)[ ]?\d[\d.]*+)?""",
    re.VERBOSE,
)
_LETTER_UNITS = ("g", "m", "s", "h", "l", "L", "V", "W", "C", "F")
_SCALE_TOPS = (5, 10, 100)
_LONGEST = 300  # Digits, and powers of ten, that a float can hold.


def value_of(numeral: re.Match[str], glued: str, decimal: str) -> int | float | None:
    """The value of a match of NUMERAL. `glued` is that group in its own case."""
    power = numeral["exponent"] or numeral["power"] or "0"
    if len(numeral[0]) > _LONGEST or abs(int(power)) > _LONGEST:
        return UNREADABLE
    value = _digits(numeral["digits"], decimal)
    factor = _factor(numeral, glued)
    denominator = int(numeral["denominator"] or 1)
    if value is None or factor is None or not denominator:
        return UNREADABLE
    if numeral["power"] and not numeral["times"]:  # 10^3 is a number, and 2^3 a sum.
        if value != 10:
            return UNREADABLE
        value = 1
    if numeral["top"] and not _is_score(value, numeral):
        return UNREADABLE
    if power != "0" or denominator != 1:
        value = value * Fraction(10) ** int(power) / denominator
    value *= -factor if "-" in (numeral["sign"], numeral["late_sign"]) else factor
    if value.denominator == 1 and -(10**30) < value < 10**30:
        return int(value)  # So that "4" and "4.0" are the same answer.
    return float(value) if -(10**308) < value < 10**308 else UNREADABLE


def _digits(digits: str, decimal: str) -> Fraction | int | None:
    """Read digits whose separators are in their proper places."""
    if digits.isdecimal():
        return int(digits)
    separator = "," if decimal == "." else "."
    whole, _, decimals = digits.partition(decimal)
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{separator} ']\d{{3}})+|(?:,\d\d)+,\d{{3}})"
    if not re.fullmatch(rf"\d*|{grouped}", whole) or re.search(r"\D", decimals):
        return None
    return Fraction(int(re.sub(r"\D", "", whole) + decimals), 10 ** len(decimals))


def _factor(numeral: re.Match[str], glued: str) -> int | None:
    """What "million" or a glued "k" multiplies by; None for "2x" or "5M"."""
    names = re.findall(_MAGNITUDE, numeral["magnitudes"])
    factor = math.prod(MAGNITUDES[name] for name in names)
    if glued == "k" or (numeral["currency"] and glued.lower() in SHORT_MAGNITUDES):
        return factor * SHORT_MAGNITUDES[glued.lower()]
    is_unit = glued.isalpha() and (len(glued) > 1 or glued in _LETTER_UNITS)
    return factor if is_unit or not glued else None


def _is_score(value: Fraction | int, numeral: re.Match[str]) -> bool:
    """Tell "4/5", a score, from "2/23", a fraction."""
    top = float(numeral["top"])
    before = numeral.string[max(0, numeral.start() - 40) : numeral.start()]
    if value > top or numeral["sign"] == "-":
        return False
    is_share = numeral.string.startswith(" of ", numeral.end())
    if is_share or re.search(f"probability|fraction|{BOX}$", before):
        return False
    speaks_of_score = re.search(r"\b(?:scor|rate|rating|grade|give)", before)
    return top in _SCALE_TOPS or bool(speaks_of_score)
