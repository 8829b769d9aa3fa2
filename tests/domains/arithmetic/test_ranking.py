from fractions import Fraction

import numpy as np
import pytest
import scipy.optimize

from tabmath.domains.arithmetic import ranking
from tabmath.domains.arithmetic.ranking import KINDS
from tabmath.domains.solutions import Solution, merge

NEUTRAL = dict.fromkeys(KINDS, 0.0)
OF_EACH_KIND = [Fraction(text) for text in ("-3", "0", "2.75", "2/3", "1/77")]


def beam(*entries):
    return [Solution(str(value), str(n), p, value, ()) for n, (value, p) in enumerate(entries)]


def test_trees_of_one_value_pool_their_probability():
    trees = beam((None, 0.3), (Fraction(1), 0.25), (Fraction(2), 0.2), (Fraction(2), 0.1))
    ranked = ranking.rank(trees, NEUTRAL)
    assert [each.expression for each in ranked] == ["2", "3", "1", "0"]
    merged = merge(ranked[:3])
    assert [(each.value, round(each.probability, 9)) for each in merged] == [(2, 0.3), (1, 0.25)]


def test_weights_share_out_the_beams_probability():
    trees = beam((Fraction(1, 77), 0.4), (Fraction(5), 0.2))
    ranked = ranking.rank(trees, NEUTRAL | {"whole": np.log(4)})
    assert [each.value for each in ranked] == [5, Fraction(1, 77)]
    assert [each.probability for each in ranked] == pytest.approx([0.4, 0.2])


def test_the_fit_is_the_most_probable():
    draw = np.random.default_rng(0)
    shares = draw.dirichlet(np.full(5, 0.3), 500) + 1e-9
    right = draw.choice(5, 500, p=[0.01, 0.6, 0.25, 0.1, 0.04])
    beams = [beam(*zip(OF_EACH_KIND, row, strict=True)) for row in shares]

    def loss(weights):
        return np.log(shares @ np.exp(weights)).sum() - weights[right].sum() + weights @ weights

    fitted = ranking.fit(zip(beams, np.eye(5, dtype=bool)[right].tolist(), strict=True))
    assert [*fitted.values()] == pytest.approx(scipy.optimize.minimize(loss, [0] * 5).x, abs=0.05)


def test_with_no_right_beam_there_is_no_preference():
    assert ranking.fit([(beam((Fraction(1), 0.5)), [False]), ([], [])]) == NEUTRAL
