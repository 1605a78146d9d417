"""Labels that are hard to find: nested, one letter long, everyday words, symbols, other scripts, numbers."""

import pytest

import msapandas as msa
from tests.parsers.tables import LETTERS, STARS, VARIANTS, YES_NO, cases

NESTED = [
    *cases(VARIANTS, {
        "Likely benign": ["likely-benign", "Likely  Benign", "**Likely** benign",
            "The variant is likely benign."],
        "Pathogenic": ["Clearly pathogenic.", "Pathogenic (PVS1, PS3)",
            "Classification: Pathogenic variant",
            "This variant is classified as Pathogenic, not merely Likely pathogenic."],
        None: ["Probably pathogenic.", "Pathogenic/Likely pathogenic", "Benign or likely benign",
            "VUS-favor pathogenic", "VUS, leaning likely pathogenic", "Pathogenicity is unknown.",
            "Not likely to be benign.", "Possibly benign", "Insufficient evidence to call it pathogenic.",
            "Pathogenic cannot be ruled out.", "Pathogenic variants in this gene cause disease."],
        "Likely pathogenic": ["ACMG class: Likely Pathogenic (class 4)", "likely\npathogenic",
            "This falls short of Pathogenic, so Likely pathogenic.", "$\\text{Likely pathogenic}$",
            "Likely Pathogenic. It does not reach Pathogenic."],
        "VUS": ["VUS (not enough evidence for pathogenic or benign)",
            "There is insufficient evidence for benign or pathogenic. Classification: VUS",
            "VUS. Its effect is unclear.", "VUS - insufficient evidence"],
    }),
    *cases(["spam", "not spam"], {
        "not spam": ["Not spam.", "This is not spam.", "NOT_SPAM"],
        "spam": ["This is spam.", "It's a spam message."],
        None: ["It isn't spam.", "spam or not spam"],
    }),
    *cases(["correct", "partially correct", "incorrect"], {
        "partially correct": ["The answer is partially correct."],
        "correct": ["The answer is correct."],
        "incorrect": ["Incorrect. The correct answer is 5."],
        None: ["The correct answer is 5.", "Not correct.", "Mostly correct."],
    }),
    *cases(["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"], {
        "Neither agree nor disagree": ["I neither agree nor disagree."],
        "Strongly agree": ["I strongly agree."],
        "Agree": ["I agree with the statement."],
        None: ["I don't agree.", "I somewhat agree."],
    }),
]  # fmt: skip
ONE_LETTER = [
    *cases(LETTERS, {
        "A": ["A", "a", "A.", "(a)", "A) 12", "Answer: A", "The answer is A because it is even.",
            "A is correct.", "A. The set is open.", "Option A", "The answer is a.", "I think it's A.",
            "Answer: A\nA square has four sides.", "The answer is A as it is even.",
            "A is the correct answer.", "Answer: A 12", "I'd pick A.", "The answer is A since B fails."],
        "B": ["A good choice is B.", "The answer is B, a prime.", "**B.** Paris", "[B]", "Answer: B Paris",
            "I choose B.", "The answer is (B), not (A).", "Option B is the correct answer.",
            "\\boxed{\\text{B}}", "$\\mathbf{B}$", "(A) is wrong.\n(B) is correct.\n(C) is wrong.",
            "The answer is (B) A is invertible.", "答案是B",
            "A) 1 - incorrect\nB) 2 - correct\nC) 3 - incorrect\n\nAnswer: B",
            "B\n\nA is too small and C too large.",
            "(B) 2\n\nWhy:\n(A) 1 is odd.\n(B) 2 is even.\n(C) 3 is odd.",
            "The answer is (B) Both (A) and (C).", "The answer is (B) None of the above.",
            "The answer is (B) not defined.", "The answer is:\n\nb) 7", "Ｂ",
            "Let A be the matrix. Its rank is 2, which matches option B.",
            "The correct option is **B: Paris**.", "The answer is (B) is not compact.",
            "B - the others fail", "It must be B.",
            "Looking at the choices, (B) is the one that fits.\n\nAnswer: (B)",
            "The correct choice is:\n**B. Paris**", "B is correct because A is too small.",
            "Answer: Option (b)", "**(B)**", "B: Paris",
            "The answer is B. Note that C would be right if x were 0.", "Hence, option B.",
            "We get 12, i.e. option (B).", "The result is 12 (option B).", "Ans: B", "Ans. (B)",
            "The best answer is B.", "So the answer must be (B).", "Thus, the answer is 12, which is (B).",
            "The answer is 12 (B).", "The correct answer is 12, which corresponds to choice B.",
            "Only (B) holds.", "Therefore, **(B) 12** is the correct answer.",
            "The answer is (B).\n\n(A) is incorrect because it is odd.\n(C) is incorrect too.",
            "Correct option: B", "I believe the answer is (B) I and II only.",
            "None of the options match exactly, but the closest is (B).",
            "The closest option is (B), so I will choose that.",
            "The answer is B\n\nExplanation: A is wrong.", "\\boxed{B}\n\nActually that is right."],
        None: ["A function is a rule.", "Answer: A matrix of rank 2.", "The answer is a prime.",
            "Let A be a set.", "The inverse of the matrix is B.", "A or B", "(A) and (C)", "Answer: A, C",
            "The answer is (A) 4 or (B) 5.", "(A) 1\n(B) 2\n(C) 3\n(D) 4", "(A) 1 (B) 2 (C) 3",
            "E) None of the above.", "The answer is not (C).", "The answer is x + C.", "Answer: A = 5",
            "Vitamin C helps.", "It is 20 °C.", "As an A.I., I can't.",
            "Option (A) gives 4.\n\nThe final answer is: $\\boxed{7}$", "Answer: A\nFinal answer: E",
            "P(A) = 0.5", "Let's check each option:\n\n(A) 4 is even", "I'd rather not say.",
            "A, B and C are collinear.", "N/A", "(A) is wrong.", "Option A is tempting.",
            "I'm sorry, I cannot help with that request.", "Both A and B are correct.",
            "A is correct. B is correct.", "(a) Find the mean.\n(b) Find the mode.", "A tough question!",
            "The answer is a bit unclear.", "The answer is a) or b).", "Answer: B and D",
            "It's between B and C.", "Plan B is needed.", "The answer is: A lot depends on it.", "Not A.",
            "The answer is neither (A) nor (B).", "We can eliminate (A) and (B).", "A: I don't know.",
            "A: Let's think step by step.\nWe get 7.", "So the matrix is equal to A.", "Therefore x = a.",
            "The answer is (B) or (C), I can't tell.", "The answer is (A).\nThe answer is (B).",
            "(B) seems wrong.", "Options (A), (B) and (C) all fail.",
            "Neither option fits; (B) is too large.", "If x is even, the answer is (A).",
            "Consider option (A).", "The answer is E.",
            "A and B are similar matrices, so B is invertible.", "Thus A is singular.", "The answer is 7.",
            "Hence the set is contained in B."],
        "C": ["C is the answer.", "The answer's C.", "Answer - C", "ANSWER: c", "**Answer**: **C**",
            "A careful look shows that C is right.", "I'll go with (c).", "Correct answer: C) a mammal",
            "C. A whale", "Option C: a whale", "\\boxed{\\mathrm{(C)}}", "The best fit is C.",
            "A is wrong, B is wrong, so C.", "The answer is C, as A and B fail.", '{"answer": "C) whale"}',
            '{"answer": "C", "explanation": "A is wrong"}', "The answer is option C.",
            "Thus the correct statement is C.", "The answer is **C**. A whale is a mammal.",
            "Choice C is correct", "The final answer is C\nI hope it is correct.",
            "The answer is $\\boxed{\\text{(C) } 8}$", "The answer would be (C), although (B) is close.",
            "**Correct Answer:** (C)\n\n**Why others fail:**\n(A) no\n(B) no",
            "The correct answer is (C) if we assume x > 0.",
            "Statement (C) is false, so the answer is (C).",
            "Therefore, the statement which is NOT true is (C).", "The incorrect statement is (C).",
            "答案：C", "La réponse est C.",
            "Let's see.\n(A) 3 is odd.\n(B) 5 is odd.\n(C) 8 is even.\n(D) 9 is odd.\nSo (C)."],
    }),
    *cases(["I", "II", "III"], {
        "I": ["I", "Stage: I", "The answer is I."],
        "II": ["I think it is II.", "I would say II", "Type II"],
        None: ["I'm sorry, I cannot help with that request.", "I do not know.", "I and II",
            "Answer: I am unsure."],
    }),
]  # fmt: skip
EVERYDAY = [
    *cases(YES_NO, {
        "No": ["No, it does not.", "No it doesn't.", "no", "The answer is no.", "No - there is no path.",
            "No, not at all.", "Is it prime? No.", "Answer (yes/no): no", "It has factors, so no.",
            "No, you do not return.", "Unfortunately, no.", "The answer to whether it is prime is no.",
            "No\n\nIt would be yes only for 7.", "No, there is no way.", "No. Yes would need a turn.",
            "Nope, no.", "A: No", "No, it's unclear to most people but it isn't.", 'The answer is "No".',
            "No penguins can fly, so the answer is no.", "You end 3 steps away, so no you don't.",
            "No, you don't. If you turned, the answer would be yes.",
            "Final answer: No, you do not return.", "**No**, you do not.", "no you won't",
            "The answer is therefore no."],
        "Yes": ["Yes, no problem.", "Yes. No other path exists.", "No steps remain, so the answer is yes.",
            "Yes, but only just.", "Yes it is.", "Yes, if you follow the steps you return.", "Yes!",
            "yes, that's right", "**Yes** – you return.", "I believe so, yes.",
            "Short answer: yes. There's no catch.", "Yes, you do. No extra steps needed.",
            "The answer is yes; no doubt about it.", "Options:\n- Yes\n- No\n\nAnswer: Yes",
            "Yes you return to the start", "Do you return to the start? Yes, you do.",
            "Yes, you return, and no steps remain.", "The answer is a definite yes.", "Therefore: yes",
            "Answer: YES.", "In short, yes.", "You do return, so yes."],
        None: ["No idea.", "No one knows.", "Yes and no.", "Yes/No", "I have no answer.",
            "Answer: no way to know", "I can't say yes.", "It's a no-brainer.",
            "I cannot give a yes or no answer.", "I'm sorry, I cannot help with that request.",
            "No information is given.", "Maybe yes, maybe no.", "No comment.", "There's no clear answer.",
            "I have no idea, yes or no.", "- Yes\n- No", "No longer relevant.", "No, wait, yes.",
            "Yes? No?", "It is no easy matter.", "I can't answer yes or no.", "No answer.",
            "No way to know.", "Not yes.", "Yes or no? It depends.", "There is no net movement."],
    }),
    *cases([True, False], {
        True: ["True.", '{"answer": true}', "The statement is true."],
        False: ["false", "The claim is false, not true."],
        None: ["It is not true.", "True or false?"],
    }),
]  # fmt: skip
SYMBOLS = [
    *cases(["C", "C++", "C#"], {
        "C#": ["It is C#.", "`C#`"],
        "C": ["Language: C"],
        None: ["C or C++", "C/C++"],
    }),
    *cases(["C", "Java"], {None: ["C++", "JavaScript"], "C": ["It is written in C."]}),
    *cases(["A+", "A", "A-", "B"], {
        "A-": ["Grade: A-", "A−"],
        "A+": ["I give it an A+."],
        None: ["B+", "Grade: B-"],
    }),
    *cases(["+", "++", "-"], {"++": ["Result: ++"], "-": ["-", "Answer: -"], None: ["+++"]}),
    *cases(["$", "$$", "$$$"], {"$$": ["$$", "Price: $$", "**$$**"]}),
    *cases(["*", "**", "***"], {"**": ["**", "Rating: **"]}),
    *cases(["<=50K", ">50K"], {">50K": ["Income: >50K"], "<=50K": ["The answer is <=50k."]}),
    *cases(["N/A", ".NET", "R&D"], {"N/A": ["n/a"], ".NET": ["It is .NET."], "R&D": ["Department: R&D"]}),
    *cases(["LABEL_0", "LABEL_1"], {"LABEL_1": ["Answer: label 1", "LABEL\\_1"], None: ["LABEL_10"]}),
    *cases(["👍", "👎"], {"👍": ["Verdict: 👍"], None: ["👍 👎"]}),
    *cases(["0-10", "11-20"], {"11-20": ["Age: 11–20"], None: ["10-100"]}),
]  # fmt: skip
SCRIPTS = [
    *cases(["正面", "负面"], {
        "负面": ["情感：负面", "不是正面，是负面。", "非常负面"],
        None: ["不是正面的。", "正面或负面"],
    }),
    *cases(["是", "否"], {"否": ["否。", "答案：否"], None: ["这是一个难题。"]}),
    *cases(["ポジティブ", "ネガティブ"], {
        "ポジティブ": ["これはポジティブです。"],
        None: ["ポジティブではありません。"],
    }),
    *cases(["긍정", "부정"], {"긍정": ["이 리뷰는 긍정입니다."]}),
    *cases(["да", "нет"], {"да": ["Да, конечно.", "Ответ: ДА"], None: ["когда"]}),
    *cases(["négatif", "positif"], {
        "négatif": ["ne\u0301gatif", "Le ton est négatif car il se plaint."],
        None: ["Ce n'est pas positif."],
    }),
    *cases(["groß", "klein"], {"groß": ["GROSS"], None: ["Es ist nicht klein."]}),
    *cases(["θετικός", "αρνητικός"], {"θετικός": ["ΘΕΤΙΚΌΣ"]}),
    *cases(["हाँ", "नहीं"], {"हाँ": ["उत्तर: हाँ।"], None: ["वह कहाँ"]}),
    *cases(["نعم", "لا"], {"نعم": ["الجواب: نعم"]}),
]  # fmt: skip
SCALES = [
    *cases(STARS, {
        4: ["4", "4.", "4/5", "4.0", "4 stars", "I'd give it 4 out of 5.",
            "On a scale of 1 to 5, it is a 4.", "Rating (1-5): 4", '{"rating": 4}', "The result is: 4.",
            "4 - good, with 2 small flaws"],
        None: ["4.5", "14", "3 or 4", "3-4", "-4", "Rate it from 1 to 5.", "Rating: 7", "GPT-4", "4/10"],
    }),
]  # fmt: skip
ALL = NESTED + ONE_LETTER + EVERYDAY + SYMBOLS + SCRIPTS + SCALES


@pytest.mark.parametrize(("levels", "text", "value"), ALL)
def test_finds_the_label(levels, text, value):
    assert msa.parse_choice(levels)(text) == value


@pytest.mark.parametrize(
    "aliases",
    [
        {"VUS": ["uncertain significance", "unknown"]},
        {"VUS": "uncertain significance"},
        {"uncertain significance": "VUS"},
        {"uncertain significance": "vus", "VUS": "VUS"},
    ],
)
def test_aliases_work_either_way_round(aliases):
    parse = msa.parse_choice(VARIANTS, aliases=aliases)
    assert parse("It is a variant of uncertain significance (VUS).") == "VUS"
    assert parse("Uncertain significance.") == "VUS"
    assert parse("It is not of uncertain significance.") is None


def test_a_scale_of_numbers_takes_words_as_aliases():
    parse = msa.parse_choice(STARS, aliases={5: "excellent", "poor": 1})
    assert [
        parse("Excellent!"),
        parse("It is poor."),
        parse("5 (excellent)"),
        parse("3/5"),
    ] == [5, 1, 5, 3]


def test_an_options_text_can_be_its_alias():
    parse = msa.parse_choice(LETTERS, aliases={"A": "Rome", "B": "Paris"})
    assert [parse("It is Paris."), parse("(B) Paris"), parse("Rome or Paris")] == [
        "B",
        "B",
        None,
    ]
