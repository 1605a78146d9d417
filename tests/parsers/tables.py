"""Label sets, and a compact way to write replies with the value that each gives."""

import pytest

SENTIMENT = ["negative", "neutral", "positive"]
VARIANTS = ["Benign", "Likely benign", "VUS", "Likely pathogenic", "Pathogenic"]
LETTERS = ["A", "B", "C", "D"]
YES_NO = ["Yes", "No"]
STARS = [1, 2, 3, 4, 5]


def cases(levels, table):
    """Turn ``{value: [replies]}`` into the parameters levels, text and value."""
    return [
        pytest.param(levels, text, value, id=text[:50])
        for value in table
        for text in table[value]
    ]
