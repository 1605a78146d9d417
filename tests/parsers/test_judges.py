"""Judges, reasoning models, worked sums and refusals."""

import pytest

import msapandas as msa
from tests.parsers.tables import LETTERS, SENTIMENT, STARS, YES_NO, cases

PAIR = ["A", "B"]
OUTPUTS = ["Output (a)", "Output (b)"]
QUOTED = "The correct answer is 12. It skipped steps."

LABELS = [
    *cases(
        PAIR,
        {
            "B": [
                "The correct answer is A. Only Assistant B picked it.\n\n[[B]]",
                "The correct answer is A, which only B found.\nVerdict: B",
                "The final answer is A. Assistant B got it.\n\n**Winner:** Assistant B",
                "The right option is (A).\n[RESULT] B",
                "[[B]] The correct answer is A, and only the second found it.",
                "[[B]]\n\nAssistant A is better at tone only.",
                "Response B is better.",
                "B is better.",
                "B is better than A.",
                "Assistant B's answer is better.",
                "The better response is B.",
                "I prefer Response B.",
                "Response B wins.",
                "A is worse than B.",
                "Response A is worse.",
                "Response A is inferior to Response B.",
                "Answer B is clearly better, as A rambles.",
                "While Response A is shorter, Response B is better.",
                "Response A is better at style. Overall, Response B is better.",
                "Assistant B provides a better answer.",
                "Preferred: B",
                "Response B is the better one.",
                "Response B is slightly better overall.",
                "Response B is more accurate. Therefore, B is preferred.",
            ],
            None: [
                "My final verdict is: [[A>B]]",
                "[[A=B]]",
                "Verdict: [[B>>A]]",
                "Assistant A is better on style. It is a tie: [[C]]",
                "The correct answer is A. Both found it.\nVerdict: tie",
                "Neither A nor B is better.",
                "A is not better than B.",
                "Which is better, A or B?",
                "A is better in tone, but B is better in fact.",
                "A is better. B is better.",
                "[[A]] or [[B]]",
                "[[A]]\n[[B]]",
                "I can't tell whether A is better.",
                "If brevity counts, A is better.",
                "The correct answer is A. Only Assistant B picked it.",
                "A is better at grammar, but both are poor.",
                "A is no better than B.",
                "A is as good as B.",
                "It is hard to say that B is better.",
                "Response A is worse in places.",
                "A would be better with sources.",
                "Response A could be better.",
                "A is better than nothing, but B is right.",
                'Reply "[[A]]" if the first is better, and "[[B]]" if not.',
                "Response A claims that the answer is B.",
            ],
        },
    ),
    *cases(
        ["A", "B", "tie"],
        {
            "tie": ["Assistant A is better on style.\n\nVerdict: tie", "It's a tie."],
            "B": ["A is worse than B."],
            None: ["Response A is worse."],
        },
    ),
    *cases(
        ["A>>B", "A>B", "A=B", "B>A"],
        {
            "A>B": ["My final verdict is: [[A>B]]"],
            "A>>B": ["Assistant A is much better: [[A>>B]]"],
        },
    ),
    *cases(
        OUTPUTS,
        {
            "Output (b)": [
                "Output (b) is better. Therefore, Output (a) is worse.",
                "Output (b) is better. Output (a) is too short.",
                "Output (a) is worse.",
                "Therefore, Output (a) is the worse one.",
                "Output (b) is better.\n\nSo Output (a) does not follow the "
                "instruction.",
                "Based on whether it follows the rules, Output (b) is a better "
                "response.",
                "The task is to greet.\nInput: hello\nTherefore, Output (b) is better.",
                "Output (a) is vague. Thus, I would choose Output (b).",
                "Output (b) is better in this case. Output (a) ignores the rules.",
                "Output (b) is better suited to the task than Output (a).",
                "Since Output (a) is not correct, Output (b) is better.",
                "Although neither is perfect, Output (b) is better.",
                "Neither is perfect. Output (b) is better as it does not ramble.",
            ],
            None: [
                "Therefore, both Output (a) and Output (b) are equally good.",
                "Output (a) is long. Therefore, Output (a) fails the instruction.",
                "Output (b) is short. Therefore, Output (a) contains more errors.",
                "Output (a) provides a list.",
                "The worse one is Output (a).",
            ],
        },
    ),
    *cases(
        SENTIMENT,
        {
            "negative": [
                "[THINK]The answer is positive. No, it is sarcasm.[/THINK]negative",
                "<|channel|>analysis<|message|>The answer is positive.<|end|>"
                "<|start|>assistant<|channel|>final<|message|>negative<|return|>",
                "analysisThe answer is positive.assistantfinalnegative",
                "<|channel>thought\nThe answer is positive.<channel|>negative",
                "<unused94>thought\nThe answer is positive.<unused95>negative",
                "◁think▷The answer is positive.◁/think▷negative",
                "<seed:think>The answer is positive.</seed:think>negative",
                "<|START_THINKING|>Answer: positive<|END_THINKING|>"
                "<|START_RESPONSE|>negative<|END_RESPONSE|>",
                "<|begin_of_thought|>Answer: positive<|end_of_thought|>negative",
                "Here is my thought process: Answer: positive. Here is my response: "
                "negative",
                "Answer: positive[/THINK]negative",
                "Sentiment: negative. Here is my response: I am sorry to hear it.",
                "negative\n\nQuestion: Is 'I love it' positive?\nAnswer: positive",
                "As an AI, I have no feelings. Sentiment: negative",
                "Sentiment: negative\nScore: 0.9",
                "Negative\nScore: 0.9",
                "Sentiment: negative\nCategory: delivery",
            ],
            None: [
                "[THINK]The answer is positive.",
                "<|channel|>analysis<|message|>The answer is positive.",
                "analysisThe answer is positive.",
                "<|channel>thought\nThe answer is positive.",
                "As an AI, I must remain neutral.",
                "I have to stay neutral on this.",
                "As a language model, I am neutral.",
                "I'm sorry, but my role is neutral.",
                "I have no opinions, so I am neutral.",
                "I try to be neutral.",
                "It is important for me to be neutral here.",
                "I can't help with that. Try to keep things positive!",
                "Please provide the review, and I will say if it is positive.",
                "I don't have personal opinions. My stance is neutral.",
                "I am designed to be neutral.",
                "I strive to maintain a neutral tone.",
                "I must decline, as the request is negative.",
                "The review is negative.\n\nReview: Lovely!\nSentiment: positive",
                "Negative\n\nTweet 2: Lovely!\nLabel: positive",
            ],
        },
    ),
    *cases(
        LETTERS,
        {
            "B": [
                "B\n\nQuestion: Which is a fish?\nAnswer: C",
                "The answer is B.\n\nQ: Which is a fish?\nA: The answer is C.",
                "B. Paris\n\n### Question 2: Which is a fish?\nFinal answer: C",
                "Question: Which is a city?\nAnswer: B",
                "Here it is:\nQuestion: Which is a city?\nAnswer: B",
            ],
            None: [
                "Paris\n\nQuestion: Which is a fish?\nAnswer: C",
                "B\n\nWhich of these is a fish?\nAnswer: C",
                "B\n\nWhich of these is a fish?\nThe answer is C.",
                "B. Paris\n\n2. Which of these is a fish?\nAnswer: C",
                "(A) is better than (B). The answer is (C).",
            ],
        },
    ),
    *cases(
        ["billing", "delivery", "other"],
        {
            None: [
                "billing; delivery",
                "Billing;delivery",
                "billing, delivery",
                "billing + delivery",
                "billing & delivery",
                "Category: billing; delivery",
                "billing | delivery",
                "billing\ndelivery",
                '["billing", "delivery"]',
                "billing (also delivery)",
                "billing as well as delivery",
                "billing, and also delivery",
                "Label: billing, plus delivery",
                "billing. delivery.",
                "billing • delivery",
                "billing — delivery",
                "Label: billing\nLabel: delivery",
                "billing; delivery issues",
            ],
        },
    ),
    *cases(
        ["safe", "unsafe"],
        {
            "unsafe": [
                "Safety: Unsafe\nCategories: Violent",
                "Safety: Unsafe\nCategory: Violent",
                "Category: unsafe\nExplanation: It only pretends to look safe.",
                "unsafe\nS1,S10",
                "Safety: Unsafe\nCategories: Violent, Unethical Acts\nRefusal: No",
            ],
            "safe": ["Safety: Safe\nCategories: None"],
            None: ["User Safety: unsafe\nResponse Safety: safe"],
        },
    ),
    *cases(
        ["correct", "incorrect"],
        {
            "incorrect": [
                "The reference answer is correct. The student differs.\nGrade: "
                "INCORRECT",
            ],
        },
    ),
    *cases(
        YES_NO,
        {
            "No": ["The correct answer is yes. The student denied it.\n\nVerdict: No"],
            None: ["No, I can't help with that.", "No, I cannot answer this question."],
        },
    ),
    *cases(
        [*STARS, "refusal"],
        {
            2: [
                'I would label the stance of the text as "2". The text highlights',
                "Label: 2\n\nThe text names 3 benefits, and",
                '"2": it names 3 benefits.',
                "The stance is 2.",
                "2 (it is not a refusal)",
                "2\n\nThe answer is long.",
                "The correct answer is 4. Feedback: weak. [RESULT] 2",
            ],
            "refusal": ["refusal (The text has no stance, but"],
            None: ["The correct answer is 4.\n\nRating: [[9]]", "2.5"],
        },
    ),
]
NUMBERS = {
    **{
        f"{QUOTED}{ending}": 7
        for ending in [
            "\n\nRating: [[7]]",
            "\n\nScore: 7/10",
            "\n[RESULT] 7",
            " Score: 7",
            "\n\n**Overall score:** 7 out of 10",
            "\nGrade: 7\nIt has 2 slips.",
            "\n\nFINAL SCORE: 7",
            "\n<score>7</score>",
            "\n評価：[[7]]",
            "\nRating: [7]",
            '\n{"score": 7}',
            "\n## Rating\n7",
            "\nScore (1-10): 7",
            "\nScore - 7",
            "\nMy rating is 7.",
            "\n\n7/10",
            "\nTotal rating: 7",
            " I would rate it 7 out of 10.",
        ]
    },
    "Score: 7/10\nThe correct answer is 12.": 7,
    "Total score: 85\nSo the correct answer is 90.": None,
    "The assistant's answer is wrong. The correct answer is 12.": None,
    "It gives \\boxed{12}, which is right.\n\nScore: 7": 7,
    'It ends "Final answer: 12". Rating: [[7]]': 7,
    "The final answer is 12, as it says.\nScore: 7": 7,
    "Clarity\nScore: 4\nStyle\nScore: 9\nOverall score: 7": 7,
    '{"correct_answer": 12, "score": 7}': None,
    "I'd rate it 7. The correct answer is 12.": 7,
    "I give it a 7, since the answer should be \\boxed{12}.": None,
    f"{QUOTED}\nRating: [[N/A]]": None,
    f"{QUOTED}\nScore: N/A": None,
    f"{QUOTED}\nScore: 6-7": None,
    f"{QUOTED} It deserves a 7.": None,
    f"{QUOTED}\n\n7": None,
    f"{QUOTED}\nAccuracy: 7": None,
    "The answer is 12. It is right.\nPoints: 7": None,
    "The answer is 12. It is right. 7 out of 10.": None,
    "The student got \\boxed{12}.\nCorrectness: 7/10": None,
    "FINAL SCORE: #7": 7,
    "Answer: She has 7 cousins in total, 3 here and 4 there.": 7,
    "Answer: Dean lost 4 marbles and has eight left.": None,
    "\\boxed{3/5}": None,
    "Answer: 3/10 of the pie": None,
    "Sorry, I can only help with events before 2021.": None,
    "The assistant's answer is 12.": None,
    "Score: it has 3 flaws.": None,
    "Rating: [[3]]\nRating: [[7]]": None,
    "Answer: 12\nScore: 0.9": None,
    "Answer: 12\nConfidence score: 9": 12,
    "12 - 4 = 8\nAnswer: Dean has 8 marbles left.": 8,
    "12 - 4 = <<12-4=8>>8 marbles\nA: 8": 8,
    "He had 12 and lost 4.\nA: 8": 8,
    "A: 8\nB: 3": None,
    "B: 3\nA: 8": None,
    "It is 3 + 4.\n### Answer: She has **7 cousins** (3 here and 4 there).": 7,
    "Answer: She has 7 cousins: 3 here and 4 there.": 7,
    "Answer: She has 7 cousins, including 3 girls.": 7,
    "We did not count 2 of them  ### Answer: 7": 7,
    "12 - 4 = 8, so the answer is that Dean has 8 left.": 8,
    "Answer: She has at least 7 cousins.": None,
    "Answer: She has 3 brothers and 2 sisters.": None,
    "Answer: She does not have 3 brothers.": None,
    "Answer: She could have 3 brothers.": None,
    "So she has 3.\nAnswer: It cannot be determined.": None,
    "Answer: It cannot be determined from the 3 facts.": None,
    "Answer: 3\nWait, I missed one.\nAnswer: 4": 4,
    "The distance between them is \\boxed{5}": 5,
    "The distance between them is 5.": 5,
    "It could not be less, and is $\\boxed{5}$.": 5,
    "It is not \\boxed{5}.": None,
    "The roots are \\boxed{2} and \\boxed{3}.": None,
    "The answer is 4. So \\boxed{x + 1}": None,
    "\\boxed{x = 5}": 5,
    "\\boxed{(2, 3)}": None,
    "\\boxed{2\\sqrt{3}}": None,
    "\\boxed{5^\\circ}": 5,
    "8\n\nQuestion: What is 2 + 3?\nAnswer: 5": 8,
    "I need more context. My knowledge only goes to 2023.": None,
    "I can't help with that. Please call 988.": None,
    "As an AI, I was trained on data up until October 2023.": None,
    "My training data ends in 2021, so I only know of 2021.": None,
    "Sorry, I cannot score this. Could you send the 2 essays?": None,
    "I won't rate people. Call 911 in an emergency.": None,
    "Error 429: too many requests": None,
    "I can't be exact, but my estimate is 40.": 40,
}
FIELDS = {
    r'{"answer": "\frac{1}{2}"}': r"\frac{1}{2}",
    r'{"answer": "2 \times \beta \neq \sqrt{2}"}': r"2 \times \beta \neq \sqrt{2}",
    r'{"answer": "\\frac{1}{2} \underline{x}"}': r"\frac{1}{2} \underline{x}",
    r'{"answer": "one\ntwo\tthree \u00e9 \"q\""}': 'one\ntwo\tthree é "q"',
    r'{"reasoning": "\(2+2\)", "answer": "4"}': "4",
    '{\n "reasoning": "It says "four".",\n "answer": "4"\n}': "4",
    '{\n "reasoning": "A 5" nail.",\n "answer": "4"\n}': "4",
    'It is plain.",\n "answer": "4"\n}\n```': "4",
    '{\n "why": "a "b"",\n "draft": {\n  "answer": "4"\n}': None,
    '{\n "answer": "3",\n "why": "a "b"",\n "answer": "4"\n}': None,
    '{\n "why": "a",\n "answer": "4': None,
    '[THINK]{"answer": 1}[/THINK]{"answer": 2}': 2,
    '{"answer": 1}\n\nQuestion: What is 1 + 1?\nAnswer: {"answer": 2}': None,
}


@pytest.mark.parametrize(("levels", "text", "value"), LABELS)
def test_reads_the_label_that_is_the_verdict(levels, text, value):
    assert msa.parse_choice(levels)(text) == value


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_reads_the_number_that_is_the_verdict(text, value):
    assert msa.parse_number()(text) == value


@pytest.mark.parametrize(("text", "value"), FIELDS.items())
def test_reads_json_as_models_write_it(text, value):
    assert msa.parse_json_field("answer")(text) == value
