"""Confidence that is fitted on simulated beams, whose true chances are known."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from tabmath.domains import calibration, solutions
from tabmath.domains.solutions import Solution

TRUTH = {"bias": 1.5, "log p": 1.5, "left out": -2.5, "noise": 0.0}
PRIOR = {"bias": 0.0, "log p": 0.7, "left out": -0.5}


def simulate(draw):
    """A beam, its verdicts, and each tree's chance. What is left is the chance of none."""
    beam, sizes = [], [draw.expovariate(1) ** 3 for _ in range(3)]
    for index, size in enumerate(sizes):
        p = size / sum(sizes)
        signs = {"bias": 1, "log p": math.log(p), "left out": float(draw.random() < 0.3)}
        signs["noise"] = draw.gauss()
        beam.append(Solution(str(index), "", p, Fraction(index), (index,), signs=signs))
    odds = [math.exp(sum(TRUTH[name] * size for name, size in x.signs.items())) for x in beam]
    chances = [each / (sum(odds) + 1) for each in odds]
    (right,) = draw.choices(range(4), [*odds, 1])
    return beam, [index == right for index in range(3)], chances


def fitted(count):
    draw = random.Random(0)
    return calibration.fit([simulate(draw)[:2] for _ in range(count)], PRIOR)


def error(weights):
    """The mean distance of the best answer's stated chance from its true one, on fresh beams."""
    draw, gaps = random.Random(1), []
    for beam, _, chances in (simulate(draw) for _ in range(400)):
        best = calibration.weigh(beam, weights)[0]
        gaps.append(abs(best.probability - chances[best.tree[0]]))
    return np.mean(gaps)


def test_a_fit_recovers_the_weights_and_the_chances():
    weights = fitted(2000)
    assert {name: weights[name] for name in TRUTH} == pytest.approx(TRUTH, abs=0.3)
    assert error(weights) < 0.03 and error(PRIOR) > 0.15


@pytest.mark.parametrize("count", [0, 1, 5])
def test_with_few_beams_it_stays_near_the_prior(count):
    weights = fitted(count)
    assert {name: weights[name] for name in PRIOR} == pytest.approx(PRIOR, abs=0.1 * count + 0.1)
    assert error(weights) == pytest.approx(error(PRIOR), abs=0.15)


def test_trees_with_one_value_share_its_chance():
    beam = [
        Solution(str(value), "", 0, Fraction(value), (index,), signs={"log": math.log(odds)})
        for index, (value, odds) in enumerate([(1, 4), (2, 3), (2, 2)])
    ]
    merged = solutions.merge(calibration.weigh(beam, {"log": 1}))
    assert [each.value for each in merged] == [2, 1]
    assert [each.probability for each in merged] == pytest.approx([0.5, 0.4])


def test_an_empty_beam_has_no_answer():
    assert calibration.weigh([], PRIOR) == []
