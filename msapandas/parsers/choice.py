"""Read one label out of a fixed set."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from msapandas.arguments import show
from msapandas.schema.levels import checked_levels

if TYPE_CHECKING:
    from msapandas.parsers.reader import Reader


class _Spelling(NamedTuple):
    text: Any
    label: Any
    argument: str  # Where the user gave it.


def parse_choice(
    levels: Iterable[Any], *, aliases: Mapping[Any, Any] | None = None
) -> "Reader":
    """Make a parser that reads the label that a reply commits to.

    Parameters
    ----------
    levels
        The labels: text, numbers or booleans. They match as whole words in any case,
        longest first.
    aliases
        Other spellings, as ``{label: [spellings]}``, ``{label: spelling}`` or
        ``{spelling: label}``.

    Returns
    -------
    A function from a reply to one of `levels`, or to ``None`` for a negated or hedged
    label, a list of options or two candidates. Its `response_format` asks a server for
    replies that it can always read.

    Examples
    --------
    >>> labels = ["negative", "neutral", "positive"]
    >>> parse = parse_choice(labels, aliases={"neutral": ["mixed"]})
    >>> parse("It starts out positive, but sours. **Final answer:** NEGATIVE")
    'negative'
    >>> parse("Mixed.")
    'neutral'
    >>> parse("It is not positive.") is None
    True
    """
    # Imported here, so that `import msapandas` compiles none of their patterns.
    from msapandas.parsers.prose.labels import Labels
    from msapandas.parsers.reader import Reader

    labels = _checked_labels(levels)
    spellings = [_Spelling(label, label, "levels") for label in labels]
    if aliases is not None:
        spellings += _alias_spellings(aliases, labels)
    written = "".join(str(spelling.text) for spelling in spellings)
    keep = "".join(mark for mark in "*$[" if mark in written)

    finder = Labels(_by_normal_form(spellings, keep), keep)
    shown = f", aliases={dict(aliases)!r}" if aliases else ""
    return Reader(finder, f"parse_choice({labels!r}{shown})", {"enum": labels})


def _checked_labels(levels: Iterable[Any]) -> list[Any]:
    labels = checked_levels(levels, ordered=False)
    for label in labels:
        if not isinstance(label, str | int | float):
            raise ValueError(
                f"levels holds {label!r}; give only text, numbers or booleans."
            )
    return labels


def _by_normal_form(spellings: list[_Spelling], keep: str) -> dict[str, Any]:
    from msapandas.parsers.prose.labels import normal_form

    labels: dict[str, Any] = {}
    for text, label, argument in spellings:
        key = normal_form(str(text), keep)
        if not key:
            raise ValueError(
                f"{argument} holds {text!r}, which is blank; remove it or write a word."
            )
        if labels.setdefault(key, label) is not label:
            raise ValueError(
                f"{argument} holds {text!r}, which reads the same as a spelling of "
                f"{labels[key]!r} (case, hyphens and underscores don't count); remove "
                "or rename one."
            )
    return labels


def _alias_spellings(aliases: Any, labels: list[Any]) -> Iterator[_Spelling]:
    """Each alias, whichever way round it was written."""
    if not isinstance(aliases, Mapping):
        raise TypeError(
            f"aliases must be a mapping, such as {{{labels[0]!r}: ['another word']}}; "
            f"got {show(aliases)}."
        )
    by_name = {str(label).lower(): label for label in labels}
    for key, value in aliases.items():
        several = isinstance(value, Iterable) and not isinstance(value, str)
        if str(key).lower() in by_name:
            label, texts = by_name[str(key).lower()], value if several else [value]
        elif not several and str(value).lower() in by_name:
            label, texts = by_name[str(value).lower()], [key]
        else:
            raise ValueError(
                f"aliases has {key!r}: {value!r}, which names no label; "
                f"write {{label: [spellings]}} with a label from {show(labels)}."
            )
        for text in texts:
            if not isinstance(text, str | int | float):
                raise TypeError(
                    f"aliases gives {text!r} for {label!r}; a spelling must be text or "
                    "a number."
                )
            yield _Spelling(text, label, "aliases")
