"""Replies that ended at the token limit."""

import pytest

import msapandas as msa
from tests.parsers.tables import LETTERS, SENTIMENT, YES_NO, cases

LABELS = [
    *cases(
        SENTIMENT,
        {
            "positive": [
                "positive",
                "Positive. The reviewer praises the",
                "Sentiment: positive\nReason: the writer",
                "It is warm.\nFinal answer: positive\n\nTo explain, the",
                '{"label": "positive"}\nThis means',
                "The sentiment is positive. The reviewer",
                "Based on the text, the sentiment of the review is positive. "
                "The writer",
                "The sentiment of this review can be described as positive. They also",
                "Based on the text, I would classify this review as a **positive** "
                "one. The writer states that",
                "Final answer: positive",
            ],
            None: [
                "The first sentence is positive.",
                '{"food": "positive"',
                "Food: positive\nServ",
                "The answer is positive. However, the",
                "It opens warmly. So far it is positive",
                "Positive: the food was",
                "Let's see. The sentiment of the opening is positive. The next",
                "<think>Answer: positive.",
                "Answer: positive or",
                "Positive,",
                "Positive aspects of",
                "The answer is positive. Wait, is it",
                "The sentiment is positive, but",
                "The sentiment of the first sentence is positive, while",
            ],
            "neutral": ["This review is neutral. The writer says that"],
        },
    ),
    *cases(
        LETTERS,
        {
            "B": [
                "B",
                "The answer is (B). This is because",
                "(B) II only.\n\nThe reason is",
                "so $\\boxed{B}$. We",
            ],
            None: [
                "Answer: A",
                "(A) 4 is even, and",
                "Going through them:\n(A) is correct.",
                "Therefore, (C) is the",
            ],
        },
    ),
    *cases(["C", "C++"], {None: ["C", "Answer: C"], "C": ["Answer: C\nIt has"]}),
    *cases(["Agree", "Agree strongly"], {None: ["Agree", "Agree str"]}),
    *cases(YES_NO, {"No": ["No", "No, because the"], None: ["The answer is no"]}),
    *cases(
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        {
            None: ["1", "Rating: 4", "Rating: 4."],
            4: ["4", "Rating: 4\nThe"],
        },
    ),
]
NUMBERS = {
    "Answer: 12\nBecause 3": 12,
    "7/10. The plot": 7,
    "So \\boxed{12}": 12,
    '{"score": 4} since': 4,
    "12": None,
    "Answer: 12": None,
    "Answer: 12.": None,
    "Answer: 1,": None,
    "Answer: 2 mil": None,
    "Answer: 3 to": None,
    "Answer: 2.5 × 10": None,
    "Answer: 1e": None,
    "She has 16 eggs.": None,
    "The result is 5. Next we": None,
    '{"score": 4': None,
    "1. First": None,
    "Answer: 5 +": None,
    "Answer: 12 ": None,
    "I would rate this film a 4 out of 5 stars. The plot": 4,
}


@pytest.mark.parametrize(("levels", "text", "value"), LABELS)
def test_gives_only_a_label_that_was_settled(levels, text, value):
    assert msa.parse_choice(levels).cut_off(text) == value


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_gives_only_a_number_that_was_settled_and_complete(text, value):
    assert msa.parse_number().cut_off(text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    {
        '{"s": 4} as the': 4,
        '{"s": 4': None,
        '{"s": 4}\nWait, that': None,
        '{"s": 4}\n{"s": ': None,
    }.items(),
)
def test_gives_only_a_field_of_complete_json(text, value):
    assert msa.parse_json_field("s").cut_off(text) == value
