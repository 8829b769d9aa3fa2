"""Rounding, formulas, units, remarks and labels. The replies are model-written."""

import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabmath import answers

CITIES = ["Oslo", "Lima", "Cairo", "Perth"]

# A reply, an answer that it gives, and some that it does not.
CASES = [
    ("1/5000", "0.0002", "1/9000", "0"),
    ("0.0004", "4/10000", "0.0001", "0", "0.00042"),
    ("0.00011", "1/9000", "1/8000"),
    ("10/3", "3.33", "3.3", "3", "3.34", "3.330"),
    ("3.3333", "3.33", "3.3"),
    ("2.0004", "2.00", "2", "2.0"),
    ("33.3%", "1/3", "33.34%"),
    ("25.4%", "0.254", "25%"),
    ("1/3", "33.33%", "33%"),
    ("0.19642857142857142", "11/56"),
    ("1.234 million", "1234000", "1234321"),
    ("The answer is 0.001 or 0.004.", None, "0.001", "0.004"),
    (r"\boxed{3\sqrt{5}}", "6.71", "3", "5", r"3\sqrt{6}"),
    (r"\boxed{\sqrt{45}}", r"3\sqrt{5}", "45"),
    (r"The answer is $3\sqrt{5}$ cm.", r"$3\sqrt{5}$", "3", "5"),
    ("The answer is 3√5.", r"\sqrt{45}", "3", "5"),
    ("The answer is 6.708.", r"3\sqrt{5}", r"3\sqrt{6}"),
    (r"\boxed{\sqrt{16}}", "4", "16"),
    (r"\boxed{\sqrt[3]{27}}", "3", "27"),
    ("The area is 16π.", r"16\pi", "16"),
    (r"\boxed{\frac{\pi}{2}}", "π/2", "2"),
    (r"\boxed{\frac{1}{2}\pi}", "1.57", "0.5"),
    (r"\boxed{\frac{1+2}{4}}", "0.75", "1", "1.5"),
    (r"\boxed{\frac{x+1}{2}}", "(x+1)/2", "1/2", "x+1/2"),
    ("The answer is 2^10.", "1,024", "2", "10"),
    ("The answer is 2¹⁰.", "1024", "2"),
    ("The answer is 2**10.", "1024", "2", "210"),
    (r"\boxed{2^{64}}", "18446744073709551616", "18446744073709551617"),
    (r"\boxed{10^{-3}}", "0.001", "10"),
    (r"\boxed{5!}", "120", "5"),
    ("The answer is 5!", "5", "120"),
    (r"\boxed{\log_{2} 8}", "3", "2", "8"),
    (r"So $x = 2^3 + 1 = 9$.", "9", "2"),
    ("The answer is ±9.", r"\pm 9", "9"),
    (r"\boxed{3x}", "3x", "3"),
    ("She has 3x as many.", "3"),
    (r"\boxed{x + 3}", "3+x", "3"),
    (r"\boxed{x = 3}", "3"),
    (r"\boxed{x > 3}", "x > 3", "3"),
    (r"\boxed{(x+1)^2}", "x^{2}+2x+1", "x^{2}+1", "1", "2"),
    (r"\boxed{(3, 4)}", "(3,4)", "(4, 3)", "3", "4", "[3,4]"),
    (r"\boxed{30^\circ}", "30"),
    (r"\boxed{25 \text{ m}^2}", "25", "625"),
    (r"\boxed{9^{9^{9^{9}}}}", None, "9"),
    (r"\boxed{\sqrt{-4}}", None, "4", "-4", "2"),
    ("The answer is 1 234 567.50.", "1234567.5", "1"),
    ("The answer is 3 100-page books.", "3", "3100"),
    ("The answer is 3 125/200.", "3.625"),
    ("It costs €1.2bn.", "1200000000", "1.2"),
    ("The answer is 45k.", "$45,000", "45"),
    ("The answer is $3M.", "3 million", "3"),
    ("The answer is 45000.", "$45k", "$4.5k"),
    ("The answer is 6.02 x 10^23.", "6.02e23", "6.02"),
    ("The answer is 3.2 × 10⁻⁴.", "0.00032", "3.2", "0.0004"),
    ("1,23,456", "123456", "1"),
    ("The answer is 2.75.", "2((3)/(4))", "((3)/(4))"),
    ("The answer is ((1)/(4)).", "(1/4)", "1"),
    ("The answer is 12 kilometres.", "12 km", "12 m", "12 kg", "13 km"),
    ("The answer is 12,000 m.", "12 km", "12000 km"),
    ("She walks 12 in total.", "12 km"),
    ("The answer is 60 km an hour.", "60 km/h", "60 mph", "60 km per day"),
    ("The answer is 60 mph.", "60 miles per hour", "60 km/h"),
    ("The answer is 25 square metres.", "25 m²", "25 m", "25 cm²"),
    ("The answer is 80 cents.", "$0.80", "$80"),
    ("The answer is €10.", "10 €", "$10"),
    ("The answer is $5 an hour.", "5 dollars"),
    ("The answer is 90 minutes.", "1.5 hours", "90 hours"),
    ("The answer is 20 °C.", "20 degrees", "20 °F"),
    ("The answer is 12.", "12元", "12x", "12th", "12 pm", "12 or more"),
    ("The answer is 4 am.", "4:00 A.M.", "4 pm"),
    ("She has 18 left, which is 3 fewer than Tom.", "18", "3"),
    ("The cost is $40 (which is 20% of his pay).", "40", "20"),
    ("The total is 52 because each one is 13.", "52", "13"),
    ("The total is $52. That is $7 more than last week.", "52", "7"),
    ("Ann has 12. Bob has 5. That is 7 fewer than Ann.", "7", "5"),
    ("She has 3 dozen, which is 36 eggs.", "36", "3"),
    ("Since each is 13, the total is 52.", "52"),
    ("If each costs 3, the answer would be 12.", "12"),
    ("The answer is 40. The answer would be 32 if we skipped the tax.", "40", "32"),
    ("The answer is 5. Wait, that's wrong.", None, "5"),
    ("The answer is 5. Oops, that is incorrect. It is 6.", "6", "5"),
    ("A common wrong answer is 32.", None, "32"),
    ("It is 24.<|im_end|>\n<|im_start|>user\nAnd 9 + 9? The answer is 18.", "24", "18"),
    ("#### 24\n\nQ2: And 9 + 9?\n#### 18", "24", "18"),
    ("Given: 4 rows of 6. The answer is 24.\nQuestion: And 9 + 9?\nAnswer: 18", "24", "18"),
    ("**Category:** Billing", "billing", "refund"),
    ("Reasoning: it is about a parcel.\nLabel: shipping", "shipping"),
    ("The category is billing.", "billing"),
    ("Department: sales", "sales"),
    ("Rejected: billing", None, "billing"),
    ("Note: fragile", "Note: fragile"),
    ('```json\n{"reason": "a refund", "label": "billing"}\n```', "billing", "a refund"),
    ('Here it is: {"steps": "3 * 7 = 21", "answer": "$18"}', "18", "21"),
    ('{"a": "billing", "b": "refund"}', '{"b":"refund","a":"billing"}', "billing", "refund"),
    ('{"labels": ["billing", "refund"]}', None, "billing"),
    ('{"label": "shipping", "type": "ticket"}', "shipping", "ticket"),
    ('{"total": 12, "currency": "USD"}', "12"),
    ('{"score": 4}', "4"),
    ('Given {"apples": 3}, twice that is 6. The answer is 6.', "6", "3"),
    ("Label: shipping (the parcel is late)", "shipping"),
    ("Label: shipping\nAlternative label: billing", "shipping", "billing"),
    ("Label: shipping\n\nText: where is my money\nLabel: refund", "shipping", "refund"),
    ("shipping\n\nInput: where is my money\nLabel: refund", "shipping", "refund"),
    ("Text: where is my money\nLabel: refund", "refund"),
    ("The answer is 20% decrease.", "20% decrease", "20% increase"),
    ("The answer is $5 loss.", "$5 loss", "$5 profit"),
    ("The answer is 5 March.", "5 March", "5 April"),
    ("The answer is 1 hour 30 minutes.", "90 minutes", "1 hour", "1"),
    ("The answer is 5 feet 6 inches.", "66 inches", "5 feet"),
    ("The answer is 2 and a half hours.", "2.5", "2"),
    ("The answer is 20 °C per hour.", "20", "20 °F per hour"),
    ("The answer is 3*sqrt(2).", r"3\sqrt{2}", "3", "2"),
    ("The answer is sqrt(16).", "4", "16"),
    ("The answer is 16pi.", "16 pi", "16"),
    ("The answer is log(100).", "2", "100"),
    ("The answer is 7 squared.", "49", "7"),
    (r"\boxed{3a}", "3a", "3"),
    (r"\boxed{2xy}", "2xy", "2"),
    (r"\boxed{3\theta}", None, "3"),
    (r"\boxed{\lfloor 7.5 \rfloor}", None, "7.5"),
    (r"\boxed{\sin(10^{999999})}", None, "10"),
    (r"\boxed{0.\overline{6}}", "2/3", "0.6"),
    (r"\boxed{3} or \boxed{5}", None, "3", "5"),
    (r"It is \boxed{12}. If tax were included it would be \boxed{13}.", "12", "13"),
    ("The answer is 40. If you forget the tax, the answer is 32.", "40", "32"),
    ("The total is 52 (the tax was 4).", "52", "4"),
    ("The total cost is $52, though the budget was $60.", "52", "60"),
    ("So the range is 14, as the largest is 20 and the smallest is 6.", "14", "6"),
    ("The total is $52.00. Last week it was $45.00.", "52", "45"),
    ("I don't think the answer is 12.", None, "12"),
    ("The answer is 40. Oops, I forgot the tax, so it is 44.", "44", "40"),
    ("The answer is 15. Is it 12? No, that's wrong.", "15", "12"),
    ("The answer is 15.\nCorrection: none needed.", "15"),
    ("The answer is 24.\n\nNext question: what is 9*2? The answer is 18.", "24", "18"),
    ("Sales by quarter:\nQ1: 120\nQ2: 150\nThe answer is 270.", "270"),
    ("In week 3 250 cars were sold.", None, "3250"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_reply_gives_its_answer_and_no_other(case):
    reply, right, *wrong = case
    assert right is None or answers.is_correct(reply, right)
    assert [answer for answer in wrong if answers.is_correct(reply, answer)] == []


@pytest.mark.parametrize(
    ("reply", "choices", "picked"),
    [
        ("Answer: B. Were it in Africa, the answer would be C.", CITIES, "Lima"),
        ("Answer: B\nSorry, that was wrong. It is D.", CITIES, "Perth"),
        ("Answer: Let me see.\n3 * 6 = 18, so C.", ["3", "6", "18"], "18"),
        ('{"answer": "B", "rejected": "A"}', CITIES, "Lima"),
        ("Label: Cairo", CITIES, "Cairo"),
        ("Answer: B\nSorry, I meant C.", CITIES, "Cairo"),
        ("I don't think it's Lima.", CITIES, None),
        ("None of the above, though Lima is close.", CITIES, None),
        ("The answer is 0.0004.", ["0.0001", "0.0004"], "0.0004"),
        (r"The answer is $3\sqrt{5}$.", ["3", "5", "8"], None),
        (r"\boxed{2^{3}}", ["2", "3", "8"], "8"),
    ],
)
def test_options(reply, choices, picked):
    assert [c for c in choices if answers.is_correct(reply, c, choices)] == [picked] * bool(picked)


@given(st.integers(-(10**6), 10**6), st.integers(1, 9999), st.integers(0, 7))
def test_rounding_agrees_with_decimal(top, bottom, places):
    exact, step = Decimal(top) / bottom, Decimal(1).scaleb(-places)
    rounded = exact.quantize(step, ROUND_HALF_UP)
    fraction, is_equal = f"{top}/{bottom}", rounded == exact
    assert answers.is_correct(fraction, f"{rounded:f}") is (is_equal or places >= 2)
    is_precise = places >= 3 and abs(rounded) >= 10 * step
    assert answers.is_correct(f"{rounded:f}", fraction) is (is_equal or is_precise)
    assert not answers.is_correct(fraction, f"{rounded + step:f}")


@given(
    st.lists(st.sampled_from([*"0129x.,^!(){}[]+-/ π√", r"\sqrt", r"\frac", "999"]), max_size=14)
)
def test_any_formula_gets_a_verdict(pieces):
    formula = "".join(pieces)
    assert not answers.is_correct(rf"\boxed{{{formula}}}", "7.345")
    assert not answers.is_correct(rf"\boxed{{{formula}}}", "y^{2}+7")
    assert not answers.is_correct("The answer is 7.345 km.", formula)


def test_plain_replies_load_no_slow_library():
    code = "import sys; from tabmath import answers; "
    code += r"assert answers.is_correct(r'\boxed{\frac{1}{2}} km', '0.5 km'); "
    code += "assert not {'sympy', 'pint'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
