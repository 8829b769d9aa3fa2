"""Seeded random trees over operands that make rounding and special cases likely."""

import random
from fractions import Fraction

import numpy as np

from tabmath import equations
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import PAD


def fractions(text):
    return [Fraction(word) for word in text.split()]


PLAIN = fractions("1 2 3 4 5 8 12 25 60 1/2 1/4 3/4")
AWKWARD = fractions("0 1 2 -3 0.1 0.2 0.3 1/3 3.14 1e8 99999.9 1e-6")


def tree(draw, operators, operands, kinds=FIRST_OPERAND):
    if not operators:
        return [FIRST_OPERAND + draw.randrange(operands)]
    left = draw.randrange(operators)
    parts = (tree(draw, count, operands, kinds) for count in (left, operators - 1 - left))
    return [draw.randrange(kinds), *next(parts), *next(parts)]


def cases(seed, count, pool, operators=4):
    draw = random.Random(seed)
    for _ in range(count):
        operands = draw.choices(pool, k=draw.randint(1, 6))
        yield tree(draw, draw.randint(0, operators), len(operands)), operands


def exact(tokens, operands):
    vocabulary = [*equations.OPERATORS, *operands]
    return equations.value(tuple(vocabulary[token] for token in tokens if token != PAD))


def arrays(cases, size=9, operands=6):
    trees = np.array([[*tokens, *[PAD] * (size - len(tokens))] for tokens, _ in cases])
    values = [[*map(float, row), *[np.nan] * (operands - len(row))] for _, row in cases]
    return trees, np.float32(values)
