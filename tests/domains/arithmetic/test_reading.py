from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabmath import Problem
from tabmath.domains.arithmetic import reader
from tabmath.domains.arithmetic.domain import Arithmetic
from tabmath.domains.arithmetic.examples import Example
from tabmath.lbf import usable


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("买了１２．５千克，每千克３元．5人分", "12.5 3 5"),
        ("第一天看了全书的(1/6)，第二天看了35%，还剩2((3)/(4))页", "1/6 35% 11/4"),
        ("用了5(1/4)小时，又走((7)/(4))千米和1又1/2千米", "21/4 7/4 3/2"),
        ("三个数是100，200，300，比是3：45", "3 100 200 300 3 45"),
        ("共有1,250人，气温是-5度，某数的3倍-4.8", "1250 -5 3 4.8"),
        ("320-168/6的商加上(1/2)-(1/3)", "320 168 6 1/2 1/3"),
        ("一个工厂有三百零五个零件，用了五分之二，又用了百分之十五", "305 2/5 15%"),
        (
            "三角形的底是十二千米，高是二点五米，共一万二千元，一百五加八等于几",
            "12 2.5 12000 150 8",
        ),
        ("小明有两个苹果，又买了三个", "2 3"),
        ("比是3:5，多少/7=23…3，2³，3x4，2kg500g，6m²", "3 5 7 23 3 2 3 3 4 2 500 6"),
        ("每五个装一盒，两千克，甲数是三十五，2（1/2）的3分之2", "5 2 35 5/2 2/3"),
        ("零下5度，打八五折，用了一半，增产二成", "-5 85% 1/2 20%"),
        ("Li (李) has a hundred and three, ten minus three and Rs.50", "103 10 3 50"),
        ("two five-dollar bills, three quarters and three quarters of it", "2 5 3 3/4"),
        ("Half of a dozen, twice 11/4, two and a half, 15/5", "1/2 12 2 11/4 5/2 15 5"),
        ("4个苹果和4个梨", "4 4"),
        ("It costs $1,299.50, less 15 percent. 2 1/2 cups and ¾ more.", "1299.5 15% 5/2 3/4"),
        ("From -3 to twenty-five, one of 2 million mp3 files", "-3 25 2000000"),
        ("One pencil weighs 28.3 grams.", "1 28.3"),
        ("He has two fifths of 10-4 pies.", "2/5 10 4"),
    ],
)
def test_numbers(question, numbers):
    words, slots = reader.read(question)
    assert [slot.text for slot in slots] == numbers.split()
    assert [i for i, word in enumerate(words) if word == reader.NUMBER] == [
        slot.position for slot in slots
    ]


@given(st.text("0123456789０５.．,，/()%-−:：又分之百十一两零点个 aone", max_size=30))
def test_any_text_is_read_or_refused(text):
    try:
        words, slots = read = reader.read(text)
    except ValueError as error:
        assert str(error).startswith("The question")
    else:
        assert words.count(reader.NUMBER) == len(slots) >= read.needed > 0


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (Problem("多少？", "1"), "no number"),
        (Problem("1, " * 21, "1"), "21 numbers"),
        (Problem("1" + " a" * 300, "1"), "301 words"),
        (Problem("1" * 10**5, "1"), "characters"),
        (Problem("9" * 50, "1"), "above"),
        (Problem("1 and 2", "yes"), "answer"),
        (Problem("1 and 2", "3", table="a | b"), "table"),
    ],
)
def test_unusable_problems_say_why(problem, reason):
    assert reason in usable.read(Arithmetic(["1"]), problem)


@pytest.mark.parametrize(
    ("answer", "value"),
    [("((3)/(4))", "3/4"), ("2((3)/(4))", "11/4"), ("35%", "0.35"), ("-2.5", "-2.5"), ("6.0", 6)],
)
def test_answers(answer, value):
    assert Example.read(Problem("1", answer), []).answer == Fraction(value)


@pytest.mark.parametrize(
    ("question", "equation", "answer", "tree"),
    [
        ("3天吃了9个的1/3", "x=9*(1/3)", "3", (2, 8, 9)),
        ("2个2((1)/(2))", "x=2((1)/(2))*2", "5", (2, 8, 7)),
        ("4个和4个", "x=4+4", "8", (0, 7, 8)),
        ("80的(1/2)", "x=80*(1-(1/2))", "40", (2, 7, 1, 5, 8)),
        ("80的另外半边", "x=80*(1/2)", "40", (2, 7, 3, 5, 6)),
        ("8 % of 50", "8 * 0.01 * 50", "4", (2, 7, 8)),
    ],
)
def test_gold_trees(question, equation, answer, tree):
    assert Example.read(Problem(question, answer, equation=equation), ["1", "2"]).gold_tree == tree


@pytest.mark.parametrize(
    ("equation", "fault"),
    [("3+5", "misses"), ("3千米", "not an expression"), ("3*60/15", "neither")],
)
def test_gold_faults(equation, fault):
    example = Example.read(Problem("3 and 4", "12", equation=equation), ["1"])
    assert fault in example.gold_fault and not example.gold_tree


def test_marks():
    example = Example.read(Problem("6 and 3 and 9", "18", equation="6*3"), ["1"])
    trees = [(2, 7, 6), (0, 8, 8), (0, 6, 7), (3, 6, 1, 7, 7)]
    assert [example.mark(tree) for tree in trees] == ["right", "spurious", "wrong", "wrong"]
