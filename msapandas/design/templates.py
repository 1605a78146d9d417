"""Reading the `{name}` placeholders of a template, and putting templates together."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from msapandas.arguments import suggest

INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
ONE_WORD = re.compile(r"\s*[^\W\d]\w*\s*")
# What may follow a name in an f-string: `.upper()`, `:>9`, `!r` or `[:9]`.
EXPRESSION_TAIL = re.compile(r"[.:!\[]\S+")
# These show that braces hold JSON or a list of options.
LIST_MARKS = frozenset("\"':,|")
NEAR_MISS_SIMILARITY = 0.75


class Template(NamedTuple):
    """Literal text at the even places of `pieces`, and names to fill at the odd ones.

    It starts and ends with literal text, so equal templates have equal pieces.
    """

    pieces: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.pieces[1::2]

    def substitute(self, replacements: Mapping[str, "Template"]) -> "Template":
        """Put templates in place of some names. What is put in is not read again."""
        pieces = [self.pieces[0]]
        for name, text in zip(self.names, self.pieces[2::2], strict=True):
            if name in replacements:
                _extend(pieces, replacements[name])
                pieces[-1] += text
            else:
                pieces += [name, text]
        return Template(tuple(pieces))


def literal(text: str) -> Template:
    return Template((text,))


def placeholder(name: str) -> Template:
    return Template(("", name, ""))


def join(templates: Iterable[Template]) -> Template:
    pieces = [""]
    for template in templates:
        _extend(pieces, template)
    return Template(tuple(pieces))


def _extend(pieces: list[str], template: Template) -> None:
    pieces[-1] += template.pieces[0]
    pieces += template.pieces[1:]


class Edit(NamedTuple):
    """A stretch of a template's text that is not sent as it stands."""

    start: int
    stop: int
    replacement: Template = literal("")


class Braces(NamedTuple):
    """The places of an opening and a closing brace, and how many pairs hug there."""

    opening: int
    closing: int
    depth: int


def parse(text: str, names: Collection[str], source: str) -> Template:
    """Read `text`, in which `names` may be placeholders. Errors begin with `source`.

    Doubled braces become single, as in `str.format`. Braces are paired first, so the
    `}}` that ends nested JSON stays.
    """
    closing_of, unclosed = _pair_braces(text)
    edits = list(_halve_unclosed(unclosed))
    for braces in _outermost_of_each_nest(closing_of):
        surplus = braces.depth // 2
        edits.append(Edit(braces.opening, braces.opening + surplus))
        edits.append(Edit(braces.closing + 1 - surplus, braces.closing + 1))

        inner = INNERMOST_BRACES.match(text, braces.opening + braces.depth - 1)
        if inner is None:
            continue
        if braces.depth == 2:
            _refuse_doubled_name(inner[1], names, source)
        elif braces.depth % 2 and inner[1] in names:
            edits.append(Edit(inner.start(), inner.end(), placeholder(inner[1])))
        elif braces.depth % 2:
            _refuse_unknown_name(inner[1], names, source)

    parts, done = [], 0
    for edit in sorted(edits):
        parts += [literal(text[done : edit.start]), edit.replacement]
        done = edit.stop
    return join([*parts, literal(text[done:])])


def _pair_braces(text: str) -> tuple[dict[int, int], list[int]]:
    """Where each opening brace is closed, and the places of those that never are."""
    closing_of, unclosed = {}, []
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            unclosed.append(brace.start())
        elif unclosed:
            closing_of[unclosed.pop()] = brace.start()
    return closing_of, unclosed


def _outermost_of_each_nest(closing_of: dict[int, int]) -> Iterator[Braces]:
    """Each pair of braces, with pairs that hug, as in `{{...}}`, counted as one."""
    for opening, closing in closing_of.items():
        if closing_of.get(opening - 1) == closing + 1:
            continue
        depth = 1
        while closing_of.get(opening + depth) == closing - depth:
            depth += 1
        yield Braces(opening, closing, depth)


def _halve_unclosed(places: list[int]) -> Iterator[Edit]:
    """For a template that ends by starting the answer, as in `{{"label":`."""
    single = None
    for place in places:
        if single == place - 1:
            yield Edit(place, place + 1)
        else:
            single = place


def _refuse_doubled_name(inside: str, names: Collection[str], source: str) -> None:
    """Other tools write placeholders so, and sending one as text would drop the item.

    Mere likeness is not refused, as doubling is the way to send such a word.
    """
    spelling = _spelling(re.sub(r"^\s*(item|row)\.", "", inside))
    for name in names:
        if inside == name or (spelling and spelling == _spelling(name)):
            single = "{" + name + "}"
            raise ValueError(
                f"{source} has a name in doubled braces: {{{{{inside}}}}}. Did you "
                f"mean {name!r}? Write {single} for its value, or {{{{{single}}}}} for "
                "its value between braces."
            )


def _refuse_unknown_name(inside: str, names: Collection[str], source: str) -> None:
    near_misses = [name for name in names if _is_near_miss(inside, name)]
    is_expression = any(
        inside.startswith(name) and EXPRESSION_TAIL.fullmatch(inside, len(name))
        for name in (*names, "row", "item")
    )
    if near_misses or is_expression or ONE_WORD.fullmatch(inside):
        raise ValueError(
            f"{source} has the placeholder {{{inside}}}, but the items have no such "
            f"column. {suggest(inside, near_misses or names)} Braces around a name "
            "that is to be sent as it is must be doubled."
        )


def _is_near_miss(inside: str, name: str) -> bool:
    if LIST_MARKS.intersection(inside).difference(name):
        return False
    letters = re.sub(r"\W", "", _spelling(inside))
    if letters and letters == re.sub(r"\W", "", _spelling(name)):
        return True
    close = difflib.get_close_matches(
        inside.lower(), [name.lower()], cutoff=NEAR_MISS_SIMILARITY
    )
    return bool(close)


def _spelling(name: str) -> str:
    """`name` without the differences that are easy to overlook: case and spacing."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())
