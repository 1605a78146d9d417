"""Which number a reply commits to, by the kind of difficulty."""

import pytest

import msapandas as msa

NOTATION = {
    "The result is: -0.125.": -0.125, "The result is: 0.000.": 0, "+7": 7, "–3": -3, "-$5": -5, "$-5$": -5,
    "1 234 567": 1234567, "1\u202f234": 1234, "1'234": 1234, "1,00,000": 100000, "12\\,500": 12500,
    "1.5E-3": 0.0015, "3 x 10^8 m/s": 300000000.0, "$6.02 \\times 10^{23}$": 602000000000000000000000,
    "2×10⁻³": 0.002, "10^3": 1000, "４２": 42, "٤٢": 42, "½": 0.5, "\\frac{3}{4}": 0.75,
    "-\\frac{1}{2}": -0.5, "**42**": 42, "- 42": 42, "42.": 42, "12mg": 12, "37°C": 37, "5 m²": 5,
    "5 ± 0.2": 5, "~40": 40, "\\boxed{12 \\text{ cm}}": 12, "85\\%": 85,
    "12345678901234567890": 12345678901234567890, "答案是42。": 42, "60 km/h": 60, "It is -5 degrees.": -5,
    "1,23": None, "0,500": None, "1.2.3": None, "12:30": None, "2024-01-15": None, "3/4/2020": None,
    "2/23": None, "1e999": None, "2^10": None, "3π": None, "4\\sqrt{2}": None, "\\frac{\\pi}{6}": None,
    "x^2": None, "2x": None, "3½": None, "3 1/2": None, "sqrt(2)": None, "NaN": None, "3*4": None,
    "1_000": None, "5!": 5, "Approximately 1,250,000 people": 1250000, "**−0.75**": -0.75,
    "\\(-12{,}000\\)": -12000, "It weighs 5kg": 5, "not 4 but 5": 5, "roughly 1e-3 M": 0.001,
    "100,200": 100200, "The year was 1969.": 1969, "Answer: 0": 0, "-0": 0, "007": 7, "3.": 3,
    "x = -4": -4, "Temperature: −40 °F": -40, "(5)": 5, "[[8]]": 8, "5 - 3 = 2": 2, "Three. Well, 4.": 4,
    "1. 42": 42, "The total is $\\mathbf{1{,}024}$.": 1024, "9.81 m/s^2": 9.81,
    "6.02e+23": 602000000000000000000000, "10⁻³": 0.001, "Answer: 15 % ": 15, '{"answer": 1e-7}': 1e-07,
    "— 5": 5, "It fell by −3.5%": -3.5, "Total: 1,440 minutes": 1440, "There are 8 planets.": 8,
    "The answer is **72**.": 72, "I estimate around 45,000.": 45000, "−1,234.5": -1234.5, "1.0e+03": 1000,
    "$-1{,}500$": -1500, "≈ 3.14": 3.14, "1 000 000": 1000000, "- 5": 5, "x = - 5": -5,
}  # fmt: skip
MAGNITUDES = {
    "2.5 million": 2500000, "About 1.1 billion people.": 1100000000, "3 hundred thousand": 300000,
    "5k": 5000, "$5M": 5000000, "£2bn": 2000000000, "3万": 30000, "2 dozen": 24, "5 m": 5, "5M": None,
    "7B": None, "2 to 3 million": None, "1 million 200 thousand": None, "5 millimetres": 5,
    "half a million": None, "2 quadrillion": 2000000000000000, "$5 M": None, "3 thousandths": None,
    "minus 5": -5, "negative 3": -3, "€3.2 billion": 3200000000, "1.5M": None, "two million": None,
    "1.2 trillion dollars": 1200000000000, "3 thousand": 3000,
    "In 2020, the population was 126 million.": 126000000, "$1.5bn": 1500000000, "1.5 Million": 1500000,
    "2,5 million": None, "5 million and a half": None, "1.5 thousand million": 1500000000,
    "1.2 million to 1.5 million": None, "3.5 bn": 3500000000, "4 millions": 4000000, "2 hundred": 200,
}  # fmt: skip
NAMES = {
    "COVID-19 lasts 14 days.": 14, "CO2 is at 420 ppm.": 420, "As GPT-4o, I say 7.": 7, "H2O": None,
    "GPT-3.5": None, "The 3rd value is 8.": 8, "5-HT2A affinity is 12 nM.": 12, "x_1 = 4": 4, "v2.1": None,
    "In the 1990s it was 12.": 12, "The 3D model has 8 faces.": 8,
    "I am Claude 3 and cannot answer.": None, "Llama-3.1-8B says 6.": 6, "It is 42 [1].": 42,
    "BRCA1 has 24 exons.": 24, "HbA1c: 6.5%": 6.5, "B12 level is 300 pg/mL": 300,
    "Qwen2.5-7B estimates 30": 30, "p53": None, "IL-6 is 4.2": 4.2, "T4 is 1.2": 1.2, "o3-mini gives 5": 5,
    "The CD4 count is 350 cells/mm3.": 350, "H1N1: 0.02%": 0.02,
}  # fmt: skip
SCALES = {
    "8/10": 8, "8.5 / 10": 8.5, "Score: 6/7": 6, "4 out of 5 stars": 4, "4 stars out of 5": 4,
    "Out of 10, I'd say 6.": 6, "On a 1-10 scale, 7.": 7, "On a 5-point scale it is a 3.": 3,
    "7 on a scale from 0 to 10": 7, "Score [0-100]: 55": 55,
    "On a scale of 1 to 5, where 1 is poor and 5 is great, it's a 4.": 4, "3 (1 = poor, 5 = great)": 3,
    "On a scale of 1 (bad) to 10 (good): 9": 9, "From 1 to 10, I'd give it 8.": 8,
    "On a scale of 1 to 10.": None, "four out of 5": None, "On a scale of -5 to 5, it is -2.": -2,
    "A 4-star rating.": 4, "Rating: 4 (out of 5)": 4,
    "I'd rate it 8 out of 10, with 10 being the best.": 8, "4 of 5": 4, "I'd give this 3.5/5": 3.5,
    "Rating: 9/10 (1 is worst, 10 is best)": 9,
    "On a scale from 1 (lowest) to 7 (highest), I choose 6.": 6, "Using the 0–100 scale: 72": 72,
    "Score (out of 10): 6": 6, "Score out of 100: 64": 64, "Rating: [[7]]": 7, "<score>4</score>": 4,
    "Score - 4": 4, "4/5 stars": 4, "Please rate 1-5": None, "8 (on a scale of 1-10)": 8,
    "On a scale of 1-5, with 5 being best, this is a 2.": 2, "I'd rate this a 4 on the 5-point scale": 4,
    '{"score": "4/5"}': 4, "I'd give it a solid 8/10.": 8, "Score: 3\nReason: misses 2 of 5 points": 3,
    "My rating is 4 on a 1–5 scale.": 4, "Out of 100: 88": 88, "1-5 scale: 3": 3, "Rating 1 to 5: 3": 3,
    "4 out of five": 4, "5/5": 5, "10/10!": 10,
}  # fmt: skip
DOUBT = {
    "3 or 4": None, "3 to 4": None, "3–4": None, "5 mg to 10 mg": None, "Answer: 3% - 5%": None,
    "1, 2, 3": None, "More than 5.": None, "<5": None, "At least 10": None, "10+": None, "Up to 8.": None,
    "5 or more": None, "It is not 5.": None, "Maybe 5?": None, "Answer: 1 hour 30 minutes": None,
    "Alice is 30. Bob is 40.": None, "As of 2023, I don't know.": None,
    "The answer is seven. It took 2 tries.": None, "The answer is 2 + 3.": None,
    "I'm sorry, I cannot help with that request.": None, "1. Read it.\n2. Think.": None,
    "x = 2 or x = 3": None, "Answer: between 10 and 20": None, "Clarity: 4\nStyle: 3": None,
    "Score: N/A\nConfidence: 0.9": None, "First we add 5 and": None,
    "She starts with 16 eggs. Then she": None, "Step 1: read the question.": None,
    "The answer is 5. Actually, it is 6.": None, "10\n20\n30": None,
    "The score for plot is 4 and for style is 3.": None, "about 20-30": None, "20 to 30 percent": None,
    "No more than 7": None, "5e": None, "1,2,3": None, "12, 500": None, "The probability is 1/4.": None,
    "3/4": None, "I cannot give a number from 1 to 10.": None, "It might be 5.": None,
    "5 feet 10 inches": None, "10:1": None, "1 in 4": None, "1.234.567": None, "2 and a half": None,
    "The answer is 12 (or 13).": None, "The 2019 study found 12%.": None,
    "It takes 2.5 hours, or 150 minutes.": None, "I can't be sure; perhaps 12.": None,
    "Not 5, not 6.": None, "≥ 5": None, ">=5": None, "It's 5, maybe 6.": None, "0.5-0.7": None,
    "12 34": None,
}  # fmt: skip
WORKING = {
    "2 + 3 = 5": 5, "The answer is 6 × 7 = 42.": 42, "It is 6, not 5.": 6, "The cost of 3 pens is $6.": 6,
    "She has 16 and eats 3.\n16 - 3 = 13\nSo she has 13 eggs.": 13, "3 boxes of 4.\n#### 12": 12,
    "42 (6 × 7)": 42, "Score: 4\nConfidence: 0.9": 4, "8\n\nIt loses 2 points for pacing.": 8,
    "I'd rate it 8. It has 2 flaws.": 8, "The answer is 5. Wait, I dropped 1. The answer is 6.": 6,
    "4. The plot drags in 2 places.": 4, "Half of 10 is 5. Therefore, the total is 15.": 15,
    "I give it a score of 7, as 2 scenes drag.": 7, '{"score": 4, "confidence": 0.9}': 4,
    '{"reason": "3 flaws", "n": 7}': 7, '{"a": 1, "b": 2}': None, "Take 3 and 4.\n\n**Answer:**\n\n12": 12,
    "Final answer: She makes $18 a day.": 18, "1/2 = 0.5": 0.5, "Plot: 4/5\nStyle: 2/5\nOverall: 3/5": 3,
    "The result is 5. Doubling it, we get 10.": None, "The IC50 is 12.5 nM (95% CI 10-14).": 12.5,
    "The answer is 10 because 5 + 5 = 10.": 10, "The answer is 1,000, not 100.": 1000,
    "The answer is 42.\n\nSource: page 7": 42, "Between 1 and 10, I pick 7.": 7,
    "She has 3 apples and buys 4, so she has 7 apples.": 7, "A class of 30 loses 12.\n30 - 12 = 18": 18,
    "(1 = bad, 5 = good) 4": 4, "Step 1: 4*3 = 12\nStep 2: 12+1 = 13\nAnswer: 13": 13,
    "The answer is −2.5 × 10⁴.": -25000, "The answer is 3.5. 4 is too high.": 3.5,
}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "value"),
    (NOTATION | MAGNITUDES | NAMES | SCALES | DOUBT | WORKING).items(),
)
def test_reads_only_the_number_committed_to(text, value):
    assert msa.parse_number()(text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "3,5": 3.5,
        "1.234": 1234,
        "1 234,5 €": 1234.5,
        "Note : 4,5/5": 4.5,
        "−0,25": -0.25,
        "3.5": None,
    }.items(),
)
def test_decimal_comma(text, value):
    assert msa.parse_number(decimal=",")(text) == value


def test_a_whole_number_is_the_same_value_however_it_is_written():
    assert {
        repr(msa.parse_number()(text)) for text in ["4", "4.0", "4e0", "It is 4.00."]
    } == {"4"}


def test_a_json_number_keeps_its_decimal_point_whatever_the_prose_uses():
    assert msa.parse_number(decimal=",")('{"score": 1.234}') == 1.234
