"""One way to write each function, so that like problems teach like trees.

A sum is (a + b) - (c + d) and a product is (a * b) / (c * d), with the subtrees in the order of
their last numbers in the question. Each difference is turned so that it is positive.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from tabmath.lbf.examples import Tree
from tabmath.lbf.expressions import ADD, DIVIDE, FIRST_OPERAND, MULTIPLY, SUBTRACT

_INVERSE = {ADD: SUBTRACT, MULTIPLY: DIVIDE}


class _Chain(NamedTuple):
    """A sum or a product of subtrees. A leaf is a chain of one."""

    joiner: int
    direct: tuple[Tree, ...]
    inverse: tuple[Tree, ...]
    value: float
    sign: int = 1  # By which to multiply it, to get the subtree that it stands for.

    def tree(self) -> Tree:
        def join(trees: tuple[Tree, ...]) -> Tree:
            ordered = sorted(trees, key=lambda tree: (max(tree), tree))
            return functools.reduce(lambda left, right: (self.joiner, *left, *right), ordered)

        if not self.inverse:
            return join(self.direct)
        return (_INVERSE[self.joiner], *join(self.direct), *join(self.inverse))

    def turned(self) -> "_Chain":
        return _Chain(ADD, self.inverse, self.direct, -self.value, -self.sign)


def form(tree: Tree, operands: Sequence[float], negative: bool = False) -> Tree | None:
    """Of a tree over + - * / or of its negation. None if a part of it comes to zero.

    `negative` turns the outermost difference the other way.

    >>> form((SUBTRACT, 5, SUBTRACT, 7, 6), [1.0, 2.0, 9.0])  # a - (c - b) becomes c - (a + b).
    (1, 7, 0, 5, 6)
    """
    stack: list[_Chain] = []
    for token in reversed(tree):
        if token >= FIRST_OPERAND:
            stack.append(_Chain(MULTIPLY, ((token,),), (), operands[token - FIRST_OPERAND]))
            continue
        left, right = stack.pop(), stack.pop()
        if any(abs(side.value) < 1e-12 and len(side.tree()) > 1 for side in (left, right)):
            return None
        if token == DIVIDE and not right.value:
            return None
        stack.append(_combine(token, left, right))
    (root,) = stack
    return (root.turned() if negative and root.joiner == ADD and root.inverse else root).tree()


def _combine(operator: int, left: _Chain, right: _Chain) -> _Chain:
    joiner = ADD if operator in (ADD, SUBTRACT) else MULTIPLY

    def sides(chain: _Chain, swapped: bool) -> tuple[tuple[Tree, ...], ...]:
        both = (chain.direct, chain.inverse) if chain.joiner == joiner else ((chain.tree(),), ())
        return both[::-1] if swapped else both

    if joiner == MULTIPLY:
        first, second = sides(left, False), sides(right, operator == DIVIDE)
        value = left.value / right.value if operator == DIVIDE else left.value * right.value
        return _Chain(
            joiner, first[0] + second[0], first[1] + second[1], value, left.sign * right.sign
        )
    right_sign = -right.sign if operator == SUBTRACT else right.sign
    first, second = sides(left, left.sign < 0), sides(right, right_sign < 0)
    value = left.sign * left.value + right_sign * right.value
    total = _Chain(joiner, first[0] + second[0], first[1] + second[1], value)
    return total.turned() if not total.direct or (total.inverse and value < 0) else total
