"""The simplest trees that reach a problem's answer, found with no model."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tabmath import equations
from tabmath.domains import prices as leaf_prices
from tabmath.domains import search_cache
from tabmath.domains.arithmetic import canonical, catalogue, oddness, simplicity
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import Tree

MAX_LEAVES = 6
_LEAF_COST = 2.5  # A leaf more makes many times as many trees, and so chance matches.
_MARGIN = 8  # How much more than the simplest tree another may cost.
# These bound the work for any problem.
_MAX_CHOICES = 400_000  # Of leaves, to be priced.
_MAX_TRIED = 300  # Of those choices, and of matches within each.
_MAX_VALUES = 1_500_000
_MAX_MATCHES = 400
_REVISION = 6  # In the cache's keys. Raise it with any change to what is found.


def simplest_trees(example: Example, limit: int = 16) -> list[Tree]:
    """Up to `limit` trees, simplest first, each a different function in its canonical form.

    Args:
        example: A plain problem with its answer, from `Example.read`.
        limit: The most trees to find.

    Returns:
        Trees as tuples of tokens in prefix order. Empty if none reaches the answer.

    >>> from tabmath import Problem
    >>> example = Example.read(Problem("240 pages, 35% read. How many are left?", "156"), ["1"])
    >>> [example.text(tree) for tree in simplest_trees(example)]
    ['240 * (1 - 35%)']
    """
    if example.answer is None:
        return []
    found = _Found(example, limit)
    size = abs(float(example.answer))
    slack = 1e-11 * size + float(_slack(example))
    work = 0
    for uses, cost in _cheapest_uses(example):
        if cost + _LEAF_COST * sum(uses) > found.ceiling:
            break
        if work > _MAX_VALUES or found.weighed > _MAX_MATCHES:
            break
        functions, symbols = functions_of(uses, found.operands)
        work += functions.nodes.shape[1]
        for match in matches(functions, symbols, found.operands, size, slack):
            found.add(match, cost)
    return found.best()


class _Entry(NamedTuple):
    score: float  # By which it is ranked: its cost, with its leaves and its oddness.
    cost: float
    tree: Tree


class _Found:
    """The best functions so far that reach an example's answer."""

    def __init__(self, example: Example, limit: int) -> None:
        self.example, self.limit = example, limit
        self.operands = [float(operand.value) for operand in example.operands]
        self.ceiling = math.inf  # The worst score that can still be among them.
        self.weighed = 0
        others = catalogue.random_values(len(self.operands)).tolist()
        self._others = [1.0 if x == 1 else y for x, y in zip(self.operands, others, strict=True)]
        self._measures = oddness.measures(example)
        self._entries: dict[str, _Entry] = {}  # By the function's value at the other numbers.

    def add(self, match: Tree, cost: float) -> None:
        self.weighed += 1
        function = f"{abs(_value(match, self._others)):.9e}"
        known = self._entries.get(function)
        # A longer tree may say it more plainly: 1 / (1 / a + 1 / b) for a / (a / b + 1).
        if known and known.cost <= cost:
            return
        negative = (self.example.answer or 0) < 0
        if not (chain := canonical.chained(match, self.operands, negative)):
            return
        leaves = [token - FIRST_OPERAND for token in match if token >= FIRST_OPERAND]
        used = sum(1 << index for index in set(leaves))
        odd = oddness.of(chain, self._measures, len(self.example.constants), used)
        score = min(cost + _LEAF_COST * len(leaves) + odd, known.score if known else math.inf)
        if score <= self.ceiling and self._is_exact(tree := chain.tree()):
            self._entries[function] = _Entry(score, cost, tree)
            scores = sorted(entry.score for entry in self._entries.values())
            self.ceiling = min([scores[0] + _MARGIN, *scores[self.limit - 1 : self.limit]])

    def _is_exact(self, tree: Tree) -> bool:
        """Floats let through a near miss, such as a + b / (c * d + 1 / a) for a + b / (c * d)."""
        value = equations.value(self.example.expression(tree))
        return equations.reaches(value, self.example.answer, _slack(self.example))

    def best(self) -> list[Tree]:
        ranked = sorted(self._entries.values(), key=lambda entry: entry.score)
        return [entry.tree for entry in ranked[: self.limit] if entry.score <= self.ceiling]


def search_all(
    examples: Sequence[Example], limit: int = 16, cache_dir: str | Path | None = None
) -> list[list[Tree]]:
    """`simplest_trees` for each, with the results kept on disk."""

    def identity(example: Example) -> Any:
        numbers = [str(operand.value) for operand in example.operands]
        wanted = [str(example.answer), str(_slack(example)), simplicity.prices(example)]
        return [
            _REVISION,
            limit,
            numbers,
            len(example.constants),
            oddness.measures(example),
            wanted,
        ]

    found = search_cache.search_each(
        lambda each: simplest_trees(each, limit), examples, identity, cache_dir
    )
    return [[tuple(tree) for tree in theirs] for theirs in found]


def _cheapest_uses(example: Example) -> Iterator[tuple[list[int], float]]:
    """Choices of how often to use each operand, with their costs, cheapest with leaves first."""
    listed = simplicity.prices(example)
    offered = [index for index, price in enumerate(listed) if simplicity.is_on_offer(price)]
    choices = _all_uses(len(offered))
    costs = leaf_prices.cost(choices, np.array(listed, np.float32)[offered])
    uses = np.zeros(len(listed), int)
    for index in np.argsort(costs + _LEAF_COST * choices.sum(1), kind="stable")[:_MAX_TRIED]:
        uses[offered] = choices[index]
        yield uses.tolist(), float(costs[index])


@functools.cache
def _all_uses(operands: int) -> np.ndarray:
    sizes = (n for n in range(1, MAX_LEAVES + 1) if math.comb(operands + n, n) <= _MAX_CHOICES)
    choices = (itertools.combinations_with_replacement(range(operands), size) for size in sizes)
    each_once = np.eye(operands, dtype=np.int8)
    return np.vstack([each_once[np.array(list(each))].sum(1, dtype=np.int8) for each in choices])


def functions_of(uses: list[int], operands: list[float]) -> tuple[catalogue.Catalogue, list[int]]:
    """The catalogue of these leaves, and the operand for each of its symbols."""
    used = sorted((i for i, count in enumerate(uses) if count), key=lambda i: -uses[i])
    ones, others = [i for i in used if operands[i] == 1], [i for i in used if operands[i] != 1]
    counts = (sum(uses[i] for i in ones), *(uses[i] for i in others))
    return catalogue.of(counts), [(ones or used)[0], *others]


def _slack(example: Example) -> Fraction:
    """An answer that was not rounded is matched exactly, since a tolerance lets in chance."""
    rounded = example.places > 3 or example.tolerance > equations.TOLERANCE
    return example.tolerance if rounded else Fraction(1, 10**12)


def matches(
    functions: catalogue.Catalogue,
    symbols: list[int],
    operands: list[float],
    size: float,
    slack: float,
) -> Iterator[Tree]:
    """The functions whose value, but for its sign, is within `slack` of `size`."""
    sizes = np.abs(functions.values([operands[index] for index in symbols]))
    near = np.flatnonzero((sizes >= size - slack) & (sizes <= size + slack))
    if len(near) > _MAX_TRIED:
        near = near[np.argsort(functions.divisions[near], kind="stable")[:_MAX_TRIED]]
    return (
        functions.tree(root, [FIRST_OPERAND + index for index in symbols]) for root in near.tolist()
    )


def _value(tree: Tree, operands: Sequence[float]) -> float:
    def branch(sign: str, left: float, right: float) -> float:
        return catalogue.FUNCTIONS[equations.OPERATORS.index(sign)](left, right)

    items: list[str | float] = [*equations.OPERATORS, *operands]
    return equations.fold([items[token] for token in tree], float, branch)
