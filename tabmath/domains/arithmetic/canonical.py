"""One way to write each function, so that like problems teach like trees.

A sum is (a + b) - (c + d) and a product is (a * b) / (c * d), with the subtrees in the order of
their last numbers in the question. Each difference is turned so that it is positive.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from tabmath.domains.arithmetic.operators import ADD, DIVIDE, FIRST_OPERAND, MULTIPLY, SUBTRACT
from tabmath.domains.programs import Tree

_INVERSE = {ADD: SUBTRACT, MULTIPLY: DIVIDE}


class Chain(NamedTuple):
    """A sum or a product of parts, or else a leaf."""

    token: int
    value: float
    direct: tuple["Chain", ...] = ()
    inverse: tuple["Chain", ...] = ()
    sign: int = 1  # By which to multiply it, to get the subtree that it stands for.

    def tree(self) -> Tree:
        def join(parts: tuple[Chain, ...]) -> Tree:
            trees = sorted((part.tree() for part in parts), key=lambda tree: (max(tree), tree))
            return functools.reduce(lambda left, right: (self.token, *left, *right), trees)

        if self.inverse:
            return (_INVERSE[self.token], *join(self.direct), *join(self.inverse))
        return join(self.direct) if self.direct else (self.token,)

    def negated(self) -> "Chain":
        """By turning the first difference that can do it. With none, it stays as it is."""
        if self.token == ADD and self.inverse:
            return Chain(ADD, -self.value, self.inverse, self.direct, -self.sign)
        factors = [*self.direct, *self.inverse] if self.token == MULTIPLY else []
        for place, factor in enumerate(factors):
            if factor.inverse:
                factors[place], count = factor.negated(), len(self.direct)
                return Chain(MULTIPLY, -self.value, (*factors[:count],), (*factors[count:],))
        return self


def form(tree: Tree, operands: Sequence[float], negative: bool = False) -> Tree | None:
    """Of a tree over + - * /, with the sign that `negative` asks for where a difference allows.

    None if it divides by zero, or multiplies by a difference that comes to zero.

    >>> form((SUBTRACT, 5, SUBTRACT, 7, 6), [1.0, 2.0, 9.0])  # a - (c - b) becomes c - (a + b).
    (1, 7, 0, 5, 6)
    """
    root = chained(tree, operands, negative)
    return root and root.tree()


def chained(tree: Tree, operands: Sequence[float], negative: bool = False) -> Chain | None:
    """The same form, as sums and products with their values."""
    stack: list[Chain] = []
    for token in reversed(tree):
        if token >= FIRST_OPERAND:
            stack.append(Chain(token, operands[token - FIRST_OPERAND]))
            continue
        left, right = stack.pop(), stack.pop()
        cancels = any(side.token == ADD and abs(side.value) < 1e-12 for side in (left, right))
        if (token in (MULTIPLY, DIVIDE) and cancels) or (token == DIVIDE and not right.value):
            return None
        stack.append(_combine(token, left, right))
    (root,) = stack
    return root if (root.value < 0) == negative else root.negated()


def _combine(operator: int, left: Chain, right: Chain) -> Chain:
    token = ADD if operator in (ADD, SUBTRACT) else MULTIPLY

    def sides(chain: Chain, swapped: bool) -> tuple[tuple[Chain, ...], ...]:
        both = (chain.direct, chain.inverse) if chain.token == token else ((chain,), ())
        return both[::-1] if swapped else both

    if token == MULTIPLY:
        ours, theirs = sides(left, False), sides(right, operator == DIVIDE)
        value = left.value / right.value if operator == DIVIDE else left.value * right.value
        sign = left.sign * right.sign
        return Chain(token, value, ours[0] + theirs[0], ours[1] + theirs[1], sign)
    right_sign = -right.sign if operator == SUBTRACT else right.sign
    ours, theirs = sides(left, left.sign < 0), sides(right, right_sign < 0)
    value = left.sign * left.value + right_sign * right.value
    total = Chain(token, value, ours[0] + theirs[0], ours[1] + theirs[1])
    return total.negated() if not total.direct or value < 0 else total
