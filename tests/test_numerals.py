from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabmath import numerals
from tabmath.answers import gold
from tabmath.numerals import questions
from tabmath.tables import cells

decimals = st.decimals(-(10**9), 10**9, places=4)


@given(decimals, st.sampled_from(["{}", "{:,}", "${:,}", "{:,}%"]), st.sampled_from("-−–"))
def test_reads_any_spelling_of_a_decimal(number, layout, minus):
    text = (minus if number < 0 else "") + layout.format(abs(number))
    assert numerals.parse_number(text).bare_value == Fraction(number)
    (found,) = numerals.find_numbers(numerals.plain_text(f"so it is {text}, I think."))
    assert found.value == Fraction(number) / (100 if "%" in layout else 1)


@given(
    st.integers(0, 999),
    st.integers(1, 99),
    st.integers(1, 999),
    st.sampled_from(["{} {}/{}", "{}\\frac{{{}}}{{{}}}", "{} and {}/{}"]),
)
def test_reads_mixed_numbers(whole, top, bottom, layout):
    text = layout.format(whole, top, bottom)
    assert numerals.parse_number(text).value == whole + Fraction(top, bottom)
    assert numerals.parse_number(f"-{text}").value == -whole - Fraction(top, bottom)


@given(decimals)
def test_rounds_as_decimal_does(number):
    rounded = number.quantize(Decimal("0.001"), ROUND_HALF_UP)
    assert Decimal(numerals.format_number(Fraction(number))) == rounded


@pytest.mark.parametrize("text", ["2:10", "1/0", "3 apples", "1,2", "x1", "", "1.2.3", "9" * 5000])
def test_not_numbers(text):
    assert numerals.parse_number(text) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("1,250.5", "1250.5"), ("18 500", "18500"), ("12,50,000", "1250000"), ("−3", "-3")),
        *(("45k", "45000"), ("$1.2m", "1200000"), ("3bn", "3e9"), ("1.5 million", "1500000")),
        *(("2 3/4", "2.75"), ("2¾", "2.75"), ("12 km", "12"), ("3m", "3")),
    ],
)
def test_the_scorer_the_solvers_and_tables_read_a_number_alike(text, value):
    read = gold.amount(text).number.value, questions.parse_with_unit(text), cells.parse(text).value
    assert read == (Fraction(value),) * 3
