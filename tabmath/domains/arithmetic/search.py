"""The simplest trees that reach a problem's answer, found with no model."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tabmath import equations
from tabmath.domains import prices as leaf_prices
from tabmath.domains import search_cache
from tabmath.domains.arithmetic import canonical, catalogue, simplicity
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import Tree

MAX_LEAVES = 6
_LEAF_COST = 2  # A leaf more makes many times as many trees, and so chance matches.
_MARGIN = 6  # How much more than the simplest tree another may cost.
# These three bound the work for any problem.
_MAX_CHOICES = 400_000  # Of leaves, to be priced.
_MAX_TRIED = 300  # Of those choices, and of matches within each.
_MAX_VALUES = 1_000_000
_REVISION = 5  # In the cache's keys. Raise it with any change to what is found.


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
    operands = [float(operand.value) for operand in example.operands]
    others = catalogue.random_values(len(operands)).tolist()
    others = [1.0 if value == 1 else other for value, other in zip(operands, others, strict=True)]
    trees: dict[str, Tree] = {}  # By the function's value at the other numbers.
    costs: dict[str, float] = {}
    size = abs(float(example.answer))
    slack = 1e-11 * size + _slack(example)
    ceiling, work = math.inf, 0
    for uses, cost, with_leaves in _cheapest_uses(example):
        if with_leaves > ceiling or work > _MAX_VALUES:
            break
        functions, symbols = functions_of(uses, operands)
        work += functions.nodes.shape[1]
        for match in matches(functions, symbols, operands, size, slack):
            function = f"{abs(_value(match, others)):.9e}"
            # A longer tree may say it more plainly: 1 / (1 / a + 1 / b) for a / (a / b + 1).
            if costs.get(function, math.inf) <= cost:
                continue
            tree = canonical.form(match, operands, negative=example.answer < 0)
            if tree and example.is_reached_by(tree):
                trees[function], costs[function] = tree, cost
                ceiling = min(ceiling, with_leaves + _MARGIN)
                if len(trees) == limit:
                    return list(trees.values())
    return list(trees.values())


def search_all(
    examples: Sequence[Example], limit: int = 16, cache_dir: str | Path | None = None
) -> list[list[Tree]]:
    """`simplest_trees` for each, with the results kept on disk."""

    def identity(example: Example) -> Any:
        numbers = [str(operand.value) for operand in example.operands]
        wanted = [str(example.answer), _slack(example), simplicity.prices(example)]
        return [_REVISION, limit, numbers, wanted]

    found = search_cache.search_each(
        lambda each: simplest_trees(each, limit), examples, identity, cache_dir
    )
    return [[tuple(tree) for tree in theirs] for theirs in found]


def _cheapest_uses(example: Example) -> Iterator[tuple[list[int], float, float]]:
    """Choices of how often to use each operand, with their costs without and with their leaves."""
    uses = _all_uses(len(example.operands))
    prices = np.array(simplicity.prices(example), np.float32)
    costs = leaf_prices.cost(uses, prices)
    with_leaves = costs + _LEAF_COST * uses.sum(1)
    for index in np.argsort(with_leaves, kind="stable")[:_MAX_TRIED]:
        yield uses[index].tolist(), costs[index], with_leaves[index]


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


def _slack(example: Example) -> float:
    """An answer that was not rounded is matched exactly, since a tolerance lets in chance."""
    rounded = example.places > 3 or example.tolerance > equations.TOLERANCE
    return float(example.tolerance) if rounded else 1e-12


def matches(
    functions: catalogue.Catalogue,
    symbols: list[int],
    operands: list[float],
    size: float,
    slack: float,
) -> Iterator[Tree]:
    """The functions whose value, but for its sign, is within `slack` of `size`."""
    sizes = np.abs(functions.values([operands[index] for index in symbols]))
    near = np.flatnonzero((sizes >= size - slack) & (sizes <= size + slack))[:_MAX_TRIED]
    return (
        functions.tree(root, [FIRST_OPERAND + index for index in symbols]) for root in near.tolist()
    )


def _value(tree: Tree, operands: Sequence[float]) -> float:
    def branch(sign: str, left: float, right: float) -> float:
        return catalogue.FUNCTIONS[equations.OPERATORS.index(sign)](left, right)

    items: list[str | float] = [*equations.OPERATORS, *operands]
    return equations.fold([items[token] for token in tree], float, branch)
