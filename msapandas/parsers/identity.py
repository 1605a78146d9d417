"""The default parser."""


def parse_identity(text: str) -> str:
    """Keep the reply exactly as it came.

    Examples
    --------
    >>> parse_identity(" Positive. ")
    ' Positive. '
    """
    return text
