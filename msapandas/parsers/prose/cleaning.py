"""Reduce a reply to plain text: no reasoning, no Markdown or LaTeX, one spelling per character."""

import re
import unicodedata

BOX = "⟦"  # Stands for each way of fencing off a final answer: \boxed{, <answer>, ####.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao, Japanese, Chinese, Korean.

_POWERS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("−–‐‑‒", "-"),
        **dict.fromkeys("‘’", "'"),
        **dict.fromkeys("“”„«»「」", '"'),
        **dict.fromkeys("\u200b\ufeff\ufe0f\xad", ""),
        **dict.fromkeys("。।", ". "),
        **{fraction: f" {fraction}" for fraction in "¼½¾⅓⅔⅛"},
        **dict(zip("、ςΣİı٫٬", ",σσIi.,", strict=True)),
        "—": " — ",
        "ß": "ss",
    }
)
_SYMBOLS = {
    "times": "×",
    "cdot": "×",
    "div": "÷",
    "approx": "≈",
    "pm": "±",
    "pi": "π",
    "%": "%",
    "$": "$",
}
_SYMBOLS |= {
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "neq": " not ",
    "[": "\n",
    "]": "\n",
    "_": "_",
}
_SYMBOLS |= dict.fromkeys(["(", ")", "!", "left", "right", "displaystyle"], "")
_SYMBOLS |= dict.fromkeys([",", ";", ":", " ", "quad"], " ")
_STYLE = re.compile(
    r"\\(?:text[a-z]{0,2}|math(?:bf|rm|it|sf)|boldsymbol|mbox) ?\{([^{}]*+)\}"
)
_FRACTION = re.compile(r"(?:(?<![\w}])(-))?\\[dt]?frac\{(-?\d++)\}\{(\d++)\}")
_COMMAND = re.compile(r"\\(?:(boxed|fbox) ?\{|([a-z]++|.))")
_HTML = re.compile(r"</?(?:b|i|em|strong|p|br|code)>|~~[^~\n]{1,80}~~")
_ELEMENT = re.compile(r"<(/?)([a-z_]{3,20})>", re.IGNORECASE)
_STARS = re.compile(
    r"\*(?:(?<![\w*)]\*)(?! )\**+|(?<![ *]\*)\**+(?![\w(]))"
)  # Not the star of 3*4 or 3 * 4.
_UNDERSCORES = re.compile(r"_(?:(?<!\w_)_*+|_*+(?![\d{]))")  # Not the subscript of x_1.
_DOLLARS = re.compile(r"\$(?!\d)")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_DRESSED = re.compile(r"[\\<~*_$`#{\r\t]|  ")


def undress(text: str, keep: str = "") -> str:
    """Remove markup, but not the characters in `keep`. Lower-casing the result keeps its length."""
    if not text.isascii():
        text = _normalise(text)
    if not _DRESSED.search(text):
        return text
    if "\\" in text:
        text = _STYLE.sub(r"\1", _STYLE.sub(r"\1", text.replace("{,}", ",")))
        text = _COMMAND.sub(_command, _FRACTION.sub(r" \1\2⁄\3", text))
    if "<" in text or "~" in text:
        text = _ELEMENT.sub(_element, _HTML.sub("", text))
    if "#" in text:
        text = re.sub(r"(?m)^#### ?(?=\S{1,20}\s*+\Z)", BOX, text)
    if "*" in text and "*" not in keep:
        text = _STARS.sub("", text)
    if "$" in text and "$" not in keep:
        text = _DOLLARS.sub("", text)
    if "_" in text:
        text = _UNDERSCORES.sub(" ", text)
    if "`" in text:
        text = re.sub(r"```[a-z]*+(?=\n)(?!\n```)|`", "", text)
    return _SPACES.sub(" ", text.replace("{,}", ",").replace("\r", ""))


def _normalise(text: str) -> str:
    text = re.sub(f"[{_POWERS}]+", r"^\g<0>", text)  # Or NFKC would turn 10³ into 103.
    # In pieces, as NFKC takes quadratic time on a long run of combining marks.
    pieces = re.findall(r"(?s).{1,200}\S{0,50}", text.translate(_CHARACTERS))
    text = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces).translate(
        _CHARACTERS
    )
    # Scripts without spaces get one where they meet another, so that "答案是B" holds the word "B".
    return re.sub(
        f"(?<=[{UNSPACED}])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[{UNSPACED}])", " ", text
    )


def _command(match: re.Match[str]) -> str:
    return BOX if match[1] else _SYMBOLS.get(match[2], match[0])


def _element(match: re.Match[str]) -> str:
    """Write ``<label>x</label>`` as the line ``label: x``."""
    if match[1]:
        return "\n"
    return f"\n{BOX}" if match[2].lower() == "answer" else f"\n{match[2]}: "
