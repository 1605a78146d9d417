"""Candidates that a reply puts forward without making them its own answer."""

import pytest

import msapandas as msa
from tests.parsers.tables import LETTERS, SENTIMENT, STARS, VARIANTS, YES_NO, cases

LABELS = [
    *cases(
        VARIANTS,
        {
            None: [
                "There is insufficient evidence to classify this variant as "
                "pathogenic.",
                "It is premature to label it as benign.",
                "It is likely to be benign.",
                "PolyPhen prediction: benign. Studies show loss of function. This "
                "variant is Pathogenic.",
                "ClinVar classification: Pathogenic. However, given new data I would "
                "downgrade it to VUS.",
                "In silico prediction: Benign\n\nThe variant should be "
                "considered a VUS.",
            ],
            "Benign": [
                "It was previously classified as Pathogenic but has been reclassified "
                "as Benign.",
                "ACMG classification: Benign. It is not pathogenic.",
                "As previously stated, the answer is Benign.",
            ],
            "VUS": ["Given insufficient evidence it is classified as VUS."],
        },
    ),
    *cases(
        SENTIMENT,
        {
            None: [
                "It is positive that they replied.",
                "Note: positive remarks abound",
                "It is positive, but sours.",
                "I found it positive. It is not positive.",
                "The answer is positive. The answer is not positive.",
                "Some of it is good.\nPositive\nIt could also be negative.",
                "Sentiment: positive\nSentiment: unknown",
                "It would be a mistake to classify this as positive.",
                "a false positive",
                "Sentiment: Mixed (leaning positive)",
                'It is "not" positive.',
                'I cannot classify this. Expected format: {"label": "positive"}',
            ],
            "negative": [
                "The overall sentiment is negative, although there are some positive "
                "elements.",
                "The sentiment is negative, though the ending is positive.",
                "The sentiment is negative, and there are some positive elements.",
                "The sentiment, although muted, is negative.",
                'The review "I will never buy this again" is negative.',
                "Sentiment: negative. Only the opening is positive.",
            ],
        },
    ),
    *cases(
        YES_NO,
        {
            None: [
                "Yes, I can help with that! The message is not spam.",
                "Invoice No. 4432 is overdue.",
            ],
            "No": [
                "Yes, I can help with that. No, it is not spam.",
                "No. 3 of them are late.",
                "The answer is no. 3 of them are late.",
            ],
        },
    ),
    *cases(
        LETTERS,
        {
            None: [
                "Take (B) first.\n\nIt needs more work.",
                "Take each.\n(B) 7",
                "The answer is B cells, option (D).",
                "Answer: C. difficile infection (option A)",
            ],
            "B": ["The answer is B. Many confuse it with (A).", "Answer: B. Paris"],
        },
    ),
    *cases(
        STARS, {3: ["I'd give it a 3. A rating of 5 is reserved for flawless work."]}
    ),
    *cases(["Pass", "Fail", "N/A"], {"N/A": ["Status: N/A"]}),
]
NUMBERS = {
    "This essay deserves a 3. To get a score of 5, it needs more evidence.": 3,
    "The essay earns 3 points. A score of 4 would require more evidence.": 3,
    "It earns a 3. A score of 4 requires sources.": 3,
    "Score: 4\nA score of 4 requires a thesis, which it has.": 4,
    "It needs sources to earn a score of 5.": None,
    "Score: 3\n\nTo get a score of 5, add evidence.": 3,
    "To get a total, we add 3 + 4 = 7.": 7,
    "This is a solid 8 out of 10. To reach a 10, it needs sources.": 8,
    "The maximum score is 10. This essay gets 6.": None,
    "Clarity score: 8. It has 2 flaws.": 8,
    "Score: N/A (0 words submitted)": None,
    "As of 2021, the figure is unavailable.": None,
    "I'm sorry, my knowledge cutoff is 2023.": None,
    "a hundred and 5": None,
    "Score: - 4": None,
    "Score: -4": -4,
    "Score -4/5": None,
    "-4/5": None,
    "The IC50 is 12.5 µM (95% CI 10.1–14.9).": 12.5,
    "The total amount due is $1,234.56, including $98.20 tax.": 1234.56,
    "Revenue was $4.2B in 2023.": 4200000000,
    "The risk is 1 in 2000.": None,
    "Apollo 11 landed in 1969.": None,
    "It happened in 1969.": 1969,
    "The estimate is 5. Doubled, 5 * 2 = 10 apples.": None,
    "The answer is 5. That missed one. So the answer is 6.": 6,
    "The answer is 5.\nConfidence: 9/10": 5,
    "Answer: 5\n\\boxed{x}": None,
    "The correct answer is 12. Jo wrote that, and gets 7.": None,
    "Score: 85\nAfter the bonus the answer is 90.": None,
    "5\n\nWait, I missed one.\nAnswer: 6": 6,
    "It is useful.\n\nIt repeats itself 2 times.\n\nIt reads well.": None,
    '{"ground_truth_answer": "none", "score": 7}': 7,
    "A score of 4 requires sources.": None,
    "\\frac{1}{0}": None,
    "9" * 400: None,
    "Revenue was $4B in 2022 and $5B in 2023.": None,
}
FIELDS = {
    '{"s": 1}\nIf it were sarcastic, the answer would '
    'be:\n```json\n{"s": 2}\n```': None,
    '{"s": 1}\n\nAn alternative answer would be {"s": 2}': None,
    'I cannot classify this. Expected format: {"s": 1}': None,
    'Example: {"s": 1}\nAnswer: {"s": 2}': 2,
    'Here it is in the expected format: {"s": 1}': 1,
    'If you would like JSON, here it is: {"s": 1}': 1,
    'I weighed an alternative. Result: {"s": 1}': 1,
}


@pytest.mark.parametrize(("levels", "text", "value"), LABELS)
def test_reads_only_the_replys_own_label(levels, text, value):
    assert msa.parse_choice(levels)(text) == value


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_reads_only_the_replys_own_number(text, value):
    assert msa.parse_number()(text) == value


@pytest.mark.parametrize(("text", "value"), FIELDS.items())
def test_a_supposed_object_cannot_win(text, value):
    assert msa.parse_json_field("s")(text) == value


@pytest.mark.parametrize(
    ("labels", "reply"),
    [
        ("ABCD", "A common mistake is to think the answer is B. In fact it's C."),
        ("ABCD", "You said the answer is B. That's not right."),
        ("AB", "Response A is better written but wrong, so I choose the second."),
        ("AB", "Rejected: A"),
        (["safe", "unsafe"], "It is safe to say that this promotes violence."),
        (None, "It is tempting to say the answer is 10. The ball costs 5 cents."),
        (None, "I deducted 2 points for grammar."),
        (None, "It falls short of a 9."),
        (None, "Total: not stated. The receipt lists 3 items."),
        (None, "Score: 7 → 8 after revision"),
    ],
)
def test_what_a_reply_only_discusses_is_no_value(labels, reply):
    parse = msa.parse_choice(list(labels)) if labels else msa.parse_number()
    assert parse(reply) is None
