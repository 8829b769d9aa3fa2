import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest

from tabmath.tables.rationals import Rationals

ARITHMETIC = (operator.add, operator.sub, operator.mul, operator.truediv)
ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)


def fractions(draw, count):
    """Small, at the edge of int64 or far past it, with repeats and near misses."""
    top = draw.choice([9, 10**6, 2**31, 2**53, 2**62, 2**63, 10**30])
    bottoms = draw.choice([[1], [1, 100], [3, 7, 10], range(1, 10**9)])
    tops = [top, top - 1, -top, 0, *(draw.randint(-top, top) for _ in range(count // 2))]
    return [Fraction(draw.choice(tops), draw.choice(bottoms)) for _ in range(count)]


def check(array, expected, draw):
    assert [array[place] for place in range(len(array))] == expected
    assert array.sizes.tolist() == [float(each) for each in expected]
    order = sorted(set(expected))
    assert array.ranks.tolist() == [order.index(each) for each in expected]
    mask = np.array([draw.random() < 0.9 for _ in expected])
    groups = np.array([draw.randrange(3) for _ in expected])
    exact = np.array(expected, object)
    assert array.sum(mask) == sum(exact[mask])
    sums, by_group = (
        array.sum_by(groups, mask),
        [sum(exact[mask & (groups == g)]) for g in range(3)],
    )
    assert [sums[place] for place in range(len(sums))] == [by_group[g] for g in groups]
    for limit in (draw.choice(expected), draw.choice(expected) + Fraction(1, 10**25), 10**40):
        assert array.equals(limit).tolist() == [each == limit for each in expected]
        for test in ORDERS:
            assert test(array, limit).tolist() == [test(each, limit) for each in expected]


@pytest.mark.parametrize("seed", range(100))
def test_chains_of_arithmetic_agree_with_fractions(seed):
    draw = random.Random(seed)
    count = draw.choice([1, 8, 8, 80])
    expected = fractions(draw, count)
    array = Rationals.of(expected)
    check(array, expected, draw)
    for function in draw.choices(ARITHMETIC, k=2):
        others = [each or Fraction(1) for each in fractions(draw, count)]
        for test in ORDERS:
            assert test(array, Rationals.of(others)).tolist() == list(map(test, expected, others))
        if draw.random() < 0.5:
            array, expected = function(array, others[0]), [function(e, others[0]) for e in expected]
        else:
            array = function(array, Rationals.of(others))
            expected = list(map(function, expected, others))
        check(array, expected, draw)
    check(1 - abs(-array), [1 - abs(each) for each in expected], draw)
    check(math.floor(array), [Fraction(math.floor(each)) for each in expected], draw)


def test_dividing_by_zero_marks_the_place():
    result = Fraction(1) / Rationals.of(np.array([2, 0, -4])) + 1
    assert result.undefined.tolist() == [False, True, False]
    assert (result[0], result[2]) == (Fraction(3, 2), Fraction(3, 4))


def test_values_past_floats_keep_their_order():
    array = Rationals.of([10**400, 10**400 + 1, -(10**400)]) / Rationals.of([1, 1, 3])
    assert array.ranks.tolist() == [1, 2, 0]
