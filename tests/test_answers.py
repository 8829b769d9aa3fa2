import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabmath import answers

YES_NO = ["yes", "no"]
MARKET = ["shortage", "surplus"]
NAMES = ["Ben", "Ana", "Carl", "Dora"]
LINEAR = ["linear", "nonlinear"]
TIMES = ["2:10 A.M.", "2:10 P.M.", "12:10 P.M.", "4:00 P.M."]
SPANS = ["1 hour", "1 hour and 15 minutes", "15 minutes"]


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        (r"So we get $\boxed{\dfrac{3}{8}}$ of 16.", "0.375"),
        (r"\[ \boxed{1\,200 \text{ dollars}} \]", "1200"),
        (r"The answer is \(-2\frac{1}{2}\).", "-2.5"),
        (r"The answer is $-\frac{1}{4}$.", "-0.25"),
        (r"The answer is \boxed{7}, not 8.", "7"),
        ("The answer is 2½ cups.", "2.5"),
        ("The answer is 2 and 1/2.", "2.5"),
        ("The answer is 12 (3 rows of 4).", "12"),
        ("The answer is 12. That is 4 more than 8.", "12"),
        ("The answer is 5. Wait, I missed a row. The answer is 6.", "6"),
        ("The answer is 4 + 5 = 9.", "9"),
        ("The answer is 3 bags × 4 = 12 apples, in 2 trips.", "12"),
        ("The answer is $16.73 + $15.77 = $32.50.", "32.5"),
        ("The answer is 63/186 or 21/62.", "0.339"),
        ("The answer is 0.17083, or 17%.", "0.171"),
        ("The answer to the question is 40 for 2 people.", "40"),
        ("**Final Answer:** *17* apples", "17"),
        ("Answer:\n\n_42_", "42"),
        ("Answer: First add 3 and 4, and then double that to get 14.", "14"),
        ("#### Step 1\n3 + 4 = 7\n#### Step 2\n7 × 2 = 14", "14"),
        ("3 × 4 = 12\n#### 1,200", "1200"),
        ("14 is the answer, for all 3 days.", "14"),
        ("The answer is $-12.", "-12"),
        ("The answer is –$3.50 per day.", "-3.5"),
        ("The answer is negative 4.", "-4"),
        ("The answer is .5", "0.5"),
        ("The answer is １２.", "12"),
        ("The answer is 25 cm².", "25"),
        ("The answer is 1.5 million.", "1500000"),
        ("The answer is twenty-one.", "21"),
        ("The answer is one hundred and five, over 3 days.", "105"),
        ("10-4=6", "6"),
        ("4 − 11 = −7 on day 2", "-7"),
        ("Duncan made $15.00 on July 5.", "15"),
        ("The total is 30 for the 2 days.", "30"),
        ("She has 8 left at 3:30.", "8"),
        ("12\n\nThat is 3 rows of 4.", "12"),
        (r"Add them.\n\n3 + 4 = 7\n\nShe has 7. The answer is 7.", "7"),
        ("The answer is 7. BECAUSE: 3 + 4 = 7, so the answer is 3 more.", "7"),
        ("It is 15.\n\nQuestion: And 2 pens?\nAnswer: The answer is 4.", "15"),
        ("Table: a | 1\nQuestion: What is 2 + 3?\nAnswer: 5", "5"),
        ("Maybe 12.</think>It is 15.", "15"),
        ("Add 3 and 4 to get 7.", "7"),
        ("She spends $16 and $16, for a total of $32.", "32"),
        ("5 desks have 25 notepads.", "25"),
        ("Find the total.\n65\n65 + 1 = 66", "66"),
        ("So, **7 bags** had at least 20 but fewer than 40.", "7"),
        ("**Final Answer:** Sam has 18 books on his 3 shelves.", "18"),
        ("She has $3.50 left after buying a $6.50 hat.", "3.5"),
        ("The total is 18.\nCheck: 18 - 10 = 8.\nLet me know about part 2!", "18"),
        ("Answer:\n1. Read the table.\n2. Add 12 + 19 = 31.\n\nThe total is 31.", "31"),
        ("Answer: 12 + 19 = 31\n31 / 2 = 15.5", "15.5"),
        ("The answer is the sum of 12 and 19, which is 31.", "31"),
        ("The answer is 3 pounds × $4 per pound = $12.", "12"),
        ("Let's see.\n\n**Question:** How many?\n\nThe answer is 15.", "15"),
        ("The answer is 15.\n\n### Question 2\nAnd 2 pens?\nThe answer is 4.", "15"),
        ("[THINK]The answer is 12.[/THINK]15", "15"),
        ("The answer is ‑5.", "-5"),
        ("4 - 11 = - 7", "-7"),
        ("The answer is minus 7.", "-7"),
        ("The answer is 5/12 ≈ 0.42.", "0.417"),
        (r"\boxed{0.\overline{3}}", "0.333"),
        ("The answer is three and a half.", "3.5"),
        ("The answer is two-fifths.", "0.4"),
        ("The answer is 6 dollars and 80 cents.", "6.8"),
        ("I can't tell how many were sold on Monday 3.", None),
        ("Find the difference between the two prices.", None),
        ("Read the table.\nRob | 2", None),
        ("How many went 3 times?", None),
        ("The answer is 5 or 6.", None),
        ("There are two modes. The answer is 1 and 9.", None),
        ("The answer is 3, 4, 5.", None),
        ("The answer is 4 + 5.", None),
        ("The answer is not 5.", None),
        ("The answer is 1/0.", None),
        ("<think>The answer is 15.</think>", None),
        (
            "I cannot tell.\n\nTable: pen | $2\nQuestion: And 2 pens?\nAnswer: The answer is 4.",
            None,
        ),
    ],
)
def test_reads_numbers(reply, read):
    assert answers.judge(reply, "1").prediction == read


@pytest.mark.parametrize(
    ("reply", "choices", "read"),
    [
        ("B", MARKET, "surplus"),
        ("b.", MARKET, "surplus"),
        ("B) surplus", MARKET, "surplus"),
        ("The answer is **B**.", MARKET, "surplus"),
        (r"\boxed{\text{(B)}}", MARKET, "surplus"),
        ("The correct option is B, since supply is higher.", MARKET, "surplus"),
        ("The answer is a surplus.", MARKET, "surplus"),
        ("A surplus.", MARKET, "surplus"),
        ("It is not (A). It is (B).", MARKET, "surplus"),
        ("(A) is wrong, so (B).", MARKET, "surplus"),
        ("(B). Option A would need more demand.", MARKET, "surplus"),
        ("There is a surplus, not a shortage.", MARKET, "surplus"),
        ("There is no shortage but a surplus.", MARKET, "surplus"),
        ("The answer is Ana.", NAMES, "Ana"),
        ("The answer is Dora, because Ben has fewer.", NAMES, "Dora"),
        ("Carl has more than Ben.", NAMES, "Carl"),
        ("Since Ben has only 3, Ana wins.", NAMES, "Ana"),
        ("Ben has 3. Ana has 5. Ana has the most.", NAMES, "Ana"),
        ("Ben has 3. Ana has 5. Ana is the correct answer.", NAMES, "Ana"),
        ("The function is non-linear.", LINEAR, "nonlinear"),
        ("The answer is 1 hour and 15 minutes.", SPANS, "1 hour and 15 minutes"),
        ("The answer is 1 hour.", SPANS, "1 hour"),
        ("It arrives at 12:10PM.", TIMES, "12:10 P.M."),
        ("The answer is 4 p.m. I am sure.", TIMES, "4:00 P.M."),
        ("The answer is 2:10 A.M..", TIMES, "2:10 A.M."),
        ("No, he does not have enough.", YES_NO, "no"),
        ("Yes. There is no doubt.", YES_NO, "yes"),
        ("It costs 5 dollars.", ["$5.00", "$15.00"], "$5.00"),
        ("The answer is A.", ["B", "A"], "A"),
        ("The answer is Mr. Lee.", ["Mr. Li", "Mr. Lee"], "Mr. Lee"),
        ("There is no way to tell.", YES_NO, None),
        ("I do not know.", YES_NO, None),
        ("Yes or no.", YES_NO, None),
        ("The answer is A or B.", YES_NO, None),
        ("The answer is (A) surplus.", MARKET, None),
        ("The answer is C.", YES_NO, None),
        ("The answer is Benjamin.", NAMES, None),
        ("Ben has 3. The answer is Zoe.", NAMES, None),
        ("Ben has 3. Ana has 5.", NAMES, None),
        ("A table like this needs more rows.", NAMES, None),
        ("It is not linear.", LINEAR, "nonlinear"),
        ("It is non‑linear.", LINEAR, "nonlinear"),
        ("The answer is 2:10 P. M.", TIMES, "2:10 P.M."),
        ("It leaves at 14:10.", TIMES, "2:10 P.M."),
        ("1 hour 15 minutes", SPANS, "1 hour and 15 minutes"),
        ("There is a surplus.\nA shortage happens when demand is higher.", MARKET, "surplus"),
        ("(A) shortage - incorrect\n(B) surplus - correct", MARKET, "surplus"),
        ("The answer is (B), as a shortage needs more demand.", MARKET, "surplus"),
        ("Ana has 3. Ben has 5. Ben has the most, with 5.", NAMES, "Ben"),
        ("The table does not say how many Ben has.", NAMES, None),
        ("It is not Ben.", NAMES[:2], None),
        ("It leaves at 2:10.", TIMES, None),
        ("1 hour and 45 minutes", SPANS, None),
        ("2 hours and 15 minutes", SPANS, None),
    ],
)
def test_reads_options(reply, choices, read):
    assert answers.judge(reply, choices[0], choices).prediction == read


@pytest.mark.parametrize(
    ("reply", "answer", "correct"),
    [
        ("0.063", "1/16", True),
        ("0.667", "2/3", True),
        ("0.67", "2/3", False),
        ("25%", "25", True),
        ("25%", "1/4", True),
        ("25%", "2,500%", False),
        ("12", "-12", False),
        ("The answer is Friday.", "friday", True),
        ("The answer is 2:10 pm.", "2:10 P.M.", True),
        ("No, she does not.", "no", True),
        ("The answer is nonlinear.", "linear", False),
        ("", "", False),
    ],
)
def test_compares(reply, answer, correct):
    assert answers.is_correct(reply, answer) is correct


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("3 + 4 = 7. Then 7 + 5 = 12", None),
        ("The answer is 12", None),
        ("The answer is 12.", None),
        ("The answer is 12. To check this, we", "12"),
    ],
)
def test_cut_off_reply_counts_only_a_finished_statement(reply, read):
    assert answers.judge(reply, "12", cut_off=True).prediction == read


@given(
    st.text("0123456789 .,/-$()ABab=\n\\{}*:") | st.text(), st.sampled_from([None, YES_NO, TIMES])
)
def test_any_text_gets_a_verdict(text, choices):
    verdict = answers.judge(f"The answer is {text}", "no" if choices else "7", choices)
    assert verdict.prediction in [None, *choices] if choices else verdict.correct in (True, False)


@pytest.mark.parametrize(
    "piece", ["9", "1 + ", "the answer is ", "(A) ", "* ", "\nTable:", "no ", "1,"]
)
def test_looping_replies_are_read(piece):
    assert not answers.is_correct(piece * 5000, "7")
    assert not answers.is_correct(piece * 5000, "no", ["yes", "maybe"])


@pytest.mark.parametrize("name", ["replies.jsonl", "more_replies.jsonl"])
def test_shared_cases(shared, name):
    cases = list(map(json.loads, (shared / "cases" / name).read_text().splitlines()))
    verdicts = [answers.is_correct(c["reply"], c["answer"], c["choices"]) for c in cases]
    assert [c for c, verdict in zip(cases, verdicts, strict=True) if verdict != c["correct"]] == []
