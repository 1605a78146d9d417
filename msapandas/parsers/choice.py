"""Read one label out of a fixed set."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from msapandas.schema.levels import checked_levels

if TYPE_CHECKING:
    from msapandas.parsers.prose.reader import Reader


def parse_choice(
    levels: Iterable[Any], *, aliases: Mapping[Any, Any] | None = None
) -> "Reader":
    """Make a parser that reads the label that a reply commits to.

    Parameters
    ----------
    levels
        The labels: text, numbers or booleans. They match as whole words in any case, longest first.
    aliases
        Other spellings, as ``{label: [spellings]}``, ``{label: spelling}`` or ``{spelling: label}``.

    Returns
    -------
    A function from a reply to one of `levels`, or to ``None`` for a negated or hedged label, a list of
    options or two candidates.

    Examples
    --------
    >>> parse = parse_choice(["negative", "neutral", "positive"], aliases={"neutral": ["mixed"]})
    >>> parse("It starts out positive, but sours. **Final answer:** NEGATIVE")
    'negative'
    >>> parse("Mixed.")
    'neutral'
    >>> parse("It is not positive.") is None
    True
    """
    # Imported here, so that `import msapandas` compiles none of their patterns.
    from msapandas.parsers.prose.labels import Labels, spelling
    from msapandas.parsers.prose.reader import Reader

    labels = _checked_levels(levels)
    if aliases is not None and not isinstance(aliases, Mapping):
        raise TypeError(
            f"aliases must be a mapping, such as {{{labels[0]!r}: ['another word']}}; got {aliases!r}."
        )
    others = list(_alias_pairs(aliases or {}, labels))
    written = "".join(str(text) for text in (*labels, *(alias for alias, _ in others)))
    keep = "".join(mark for mark in "*$" if mark in written)

    spellings: dict[str, Any] = {}
    for argument, pairs in (
        ("levels", [(label, label) for label in labels]),
        ("aliases", others),
    ):
        for text, label in pairs:
            key = spelling(str(text), keep)
            if not key:
                raise ValueError(
                    f"{argument} holds {text!r}, which is blank; remove it or write a word."
                )
            if key in spellings and (argument == "levels" or spellings[key] != label):
                raise ValueError(
                    f"{argument} holds {text!r}, which reads the same as a spelling of {spellings[key]!r} "
                    "(case, hyphens and underscores don't count); remove or rename one."
                )
            spellings[key] = label
    shown = f", aliases={dict(aliases)!r}" if aliases else ""
    return Reader(
        Labels(spellings, keep), f"parse_choice({labels!r}{shown})", {"enum": labels}
    )


def _checked_levels(levels: Iterable[Any]) -> list[Any]:
    labels = checked_levels(levels, ordered=False)
    for label in labels:
        if not isinstance(label, str | int | float):
            raise ValueError(
                f"levels holds {label!r}; give only text, numbers or booleans, none missing."
            )
    return labels


def _alias_pairs(
    aliases: Mapping[Any, Any], labels: list[Any]
) -> Iterator[tuple[Any, Any]]:
    """Give (spelling, label) for each alias, whichever way round it was written."""
    by_name = {str(label).lower(): label for label in labels}
    for key, value in aliases.items():
        several = isinstance(value, Iterable) and not isinstance(value, str)
        if str(key).lower() in by_name:
            pairs = [
                (text, by_name[str(key).lower()])
                for text in (value if several else [value])
            ]
        elif not several and str(value).lower() in by_name:
            pairs = [(key, by_name[str(value).lower()])]
        else:
            raise ValueError(
                f"aliases has {key!r}: {value!r}, which names no label; "
                f"write {{label: [spellings]}} with a label from {labels!r}."
            )
        for text, label in pairs:
            if not isinstance(text, str | int | float):
                raise TypeError(
                    f"aliases gives {text!r} for {label!r}; a spelling must be text or a number."
                )
            yield text, label
