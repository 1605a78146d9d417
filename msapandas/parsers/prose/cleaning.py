"""Reduce a reply to plain text: no Markdown or LaTeX, and one spelling a character."""

import re
import unicodedata
from collections.abc import Callable

# These stand for each way of fencing off an answer, and a judge's verdict.
BOX, JUDGE_BOX, BOX_END = "⟦", "⟪", "⟧"
# Thai, Lao, Japanese, Chinese and Korean, whose words have no spaces between them.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("−–‐‑‒", "-"),
        **dict.fromkeys("‘’", "'"),
        **dict.fromkeys("“”„«»「」", '"'),
        **dict.fromkeys("\u200b\ufeff\ufe0f\xad⟦⟪⟧", ""),
        **dict.fromkeys("。।", ". "),
        **{fraction: f" {fraction}" for fraction in "¼½¾⅓⅔⅛"},
        **dict(zip("、ςΣİı٫٬", ",σσIi.,", strict=True)),
        "—": " — ",
        "ß": "ss",
    }
)
_COMMANDS = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈", "pm": "±", "pi": "π"}
_COMMANDS |= {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "neq": " not "}
_COMMANDS |= {"%": "%", "$": "$", "_": "_", "[": "\n", "]": "\n"}
_COMMANDS |= dict.fromkeys(["(", ")", "!", "left", "right", "displaystyle"], "")
_COMMANDS |= dict.fromkeys([",", ";", ":", " ", "quad"], " ")
_STYLE = r"\\(?:text[a-z]{0,2}|math(?:bf|rm|it|sf)|boldsymbol|mbox) ?\{([^{}]*+)\}"
_BRACED = r"(?:[^{}]|\{[^{}]{0,99}+\}){0,200}+"

# In order: a character that must be there, a pattern, and what takes its place.
_MARKUP: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("\r", r"\r", ""),
    ("{", r"\{,\}", ","),
    ("^", r"\^\{?\\circ\}?", "°"),
    ("\\", _STYLE, r"\1"),
    ("\\", _STYLE, r"\1"),  # One style inside another.
    ("\\", r"(?:(?<![\w}])(-))?\\[dt]?frac\{(-?\d++)\}\{(\d++)\}", r" \1\2⁄\3"),
    ("\\", rf"\\(?:boxed|fbox) ?\{{({_BRACED})\}}?", rf"{BOX}\1{BOX_END}"),
    ("\\", r"\\([a-z]++|.)", lambda match: _COMMANDS.get(match[1], match[0])),
    ("[", r"\[\[([^\[\]\n]{1,80})\]\]", rf"{JUDGE_BOX}\1{BOX_END}"),
    ("[", r"(?i)\[(?:result|score|rating|verdict)\]:?", JUDGE_BOX),
    ("#", r"(?m)^#### ?(?=\S{1,20}\s*+\Z)", BOX),
    ("#", r"(?<=[^\s#]) ++(?=##+ )", "\n"),  # A heading whose line break was lost.
    ("#", r"(?<=: )#(?=\d)", ""),  # From a prompt's "Score: #".
    ("<", r"<<[^<>\n]{1,80}>>(?=[-\d.])", ""),  # A calculator's note: <<2+3=5>>5.
    ("<", r"</?(?:b|i|em|strong|p|br|code)>", ""),
    ("<", r"(?i)<answer>", f"\n{BOX}"),
    ("<", r"(?i)<([a-z_]{3,20})>", r"\n\1: "),
    ("<", r"(?i)</[a-z_]{3,20}>", "\n"),
    ("~", r"~~[^~\n]{1,80}~~", ""),
    # Emphasis, but not the star of 3*4 or 3 * 4, nor the subscript of x_1.
    ("*", r"\*(?:(?<![\w*)]\*)(?! )\**+|(?<![ *]\*)\**+(?![\w(]))", ""),
    ("_", r"_(?:(?<!\w_)_*+|_*+(?![\d{]))", " "),
    ("$", r"\$(?!\d)", ""),
    ("`", r"```[a-z]*+(?=\n)(?!\n```)|`", ""),
    ("", r"[^\S\n]{2,}|[^\S\n ]", " "),
]


def undress(text: str, keep: str = "") -> str:
    """Remove markup, but not that made of the characters in `keep`.

    The result keeps its length when it is put in lower case.
    """
    if not text.isascii():
        text = _normalise(text)
    for sign, pattern, replacement in _MARKUP:
        if sign in text and not (sign and sign in keep):
            text = re.sub(pattern, replacement, text)
    return text


def _normalise(text: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", r"^\g<0>", text)  # NFKC would turn 10³ into 103.
    # In pieces, as NFKC takes quadratic time on a long run of combining marks.
    pieces = re.findall(r"(?s).{1,200}\S{0,50}", text.translate(_CHARACTERS))
    text = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces)
    # A space where two scripts meet, so that "答案是B" holds the word "B".
    meeting = f"(?<=[{UNSPACED}])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[{UNSPACED}])"
    return re.sub(meeting, " ", text.translate(_CHARACTERS))
