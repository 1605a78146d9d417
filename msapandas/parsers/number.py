"""Read a number."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from msapandas.parsers.reader import Reader


def parse_number(*, decimal: str = ".") -> "Reader":
    """Make a parser that reads the number that a reply commits to.

    Parameters
    ----------
    decimal
        The decimal mark, ``"."`` or ``","``. The other one separates thousands.

    Returns
    -------
    A function from a reply to an ``int`` if the number is whole, else a ``float``; or
    to ``None`` for a range, a bound, an expression or rival numbers. Units are dropped,
    not converted. Its `response_format` asks a server for replies that it can read.

    Examples
    --------
    >>> parse = parse_number()
    >>> parse("On a scale of 1 to 5, I would give it 4.")
    4
    >>> parse("About $1.25 million.")
    1250000
    >>> parse("Between 3 and 4.") is None
    True
    """
    # Imported here, so that `import msapandas` compiles none of their patterns.
    from msapandas.parsers.prose.numerals import Numerals
    from msapandas.parsers.reader import Reader

    if decimal not in (".", ","):
        raise ValueError(
            f"decimal must be '.' (1,234.5) or ',' (1.234,5); got {decimal!r}."
        )
    description = "parse_number()" if decimal == "." else "parse_number(decimal=',')"
    return Reader(Numerals(decimal), description, {"type": "number"})
