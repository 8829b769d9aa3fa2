from fractions import Fraction

import pytest
import random_trees

from tabmath import equations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x=(11-1)*2", 20),
        ("x=80*[1-(3/4)]-35%", "19.65"),
        ("2((3)/(4))", "2.75"),
        ("x=12/1(1/2)", 8),
        ("2^3^2", 512),
        ("10-4-3", 3),
        ("-2*-(3+04)", 14),
        ("16^0.5", 4),
        ("1,200＋５％×2²", "1200.2"),
    ],
)
def test_values(text, expected):
    assert equations.value(equations.parse(text)) == Fraction(expected)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "x=80千米/小时",
        "__import__('os')",
        "1+",
        "(1",
        "1,2",
        "3#+4",
        "1\0",
        "(" * 400,
        "1+" * 999,
    ],
)
def test_what_is_no_expression_is_refused(text):
    with pytest.raises(ValueError, match="expression|characters"):
        equations.parse(text)


@pytest.mark.parametrize("text", ["1/(2-2)", "(0-8)^0.5", "9^9^9^9", "0^0", "0^(0-1)", "99^20/99"])
def test_no_value(text):
    assert equations.value(equations.parse(text)) is None


def test_text_reads_back_as_the_same_tree():
    pool = [Fraction(text) for text in ("7", "-3", "0.25")]
    for tokens, operands in random_trees.cases(0, 300, pool):
        expression = tuple([*equations.OPERATORS, *operands][token] for token in tokens)
        assert equations.parse(equations.to_text(expression, equations.number_text)) == expression


def test_a_function_is_more_than_its_value():
    gold, numbers = equations.parse("100+100/2*3.5"), {Fraction(100), Fraction(2), Fraction(7, 2)}
    assert equations.same_function(gold, equations.parse("100/(2/(2+3.5))"), numbers)
    lucky = equations.parse("100*3.5-100+100/2/2")
    assert equations.value(lucky) == equations.value(gold)
    assert not equations.same_function(gold, lucky, numbers)
