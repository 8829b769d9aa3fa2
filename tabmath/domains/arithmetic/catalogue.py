"""Every function that + - * / can make of some leaves, once each.

Two trees are one function if they agree on random numbers, but for the sign. A function that
fewer of the leaves can make, such as a * b / b, is left out.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tabmath.domains.arithmetic.operators import DIVIDE, OPERATORS
from tabmath.domains.programs import Tree

FUNCTIONS = {token: each.search[0] for token, each in enumerate(OPERATORS) if each.search}
_SAME = 1e-12  # The relative gap below which two random values are one.

type Counts = tuple[int, ...]  # How often the number 1 is a leaf, and then each other symbol.


class Catalogue(NamedTuple):
    """Nodes with their children before them. The symbols come first."""

    nodes: np.ndarray  # [3, nodes]; the operator, the left child and the right child.
    runs: list[tuple[int, int]]  # Spans of nodes that share an operator and a size.
    roots: slice  # The nodes that use every leaf.
    divisions: np.ndarray  # In each root's tree.

    def values(self, symbols: Sequence[float]) -> np.ndarray:
        """Of the roots."""
        operators, left, right = self.nodes
        values = np.empty(len(operators))
        values[: len(symbols)] = symbols
        with np.errstate(all="ignore"):
            for start, end in self.runs:
                children = values.take(left[start:end]), values.take(right[start:end])
                FUNCTIONS[operators[start]](*children, out=values[start:end])
        return values[self.roots]

    def tree(self, root: int, tokens: Sequence[int]) -> Tree:
        """With one of `tokens` for each symbol."""

        def below(node: int) -> Tree:
            if node < len(tokens):
                return (tokens[node],)
            operator, left, right = self.nodes[:, node].tolist()
            return (operator, *below(left), *below(right))

        return below(self.roots.start + root)


def random_values(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(1.1, 9, count)


@functools.cache
def of(counts: Counts) -> Catalogue:
    """
    >>> len(of((0, 1, 1)).values([1, 2, 3]))  # a + b, a - b, a * b, a / b and b / a.
    5
    """
    values = np.append(1, random_values(len(counts) - 1))
    parts = list(itertools.product(*(range(count + 1) for count in counts)))
    members = {part: np.array([part.index(1)]) for part in parts if sum(part) == 1}
    nodes, runs = np.zeros((3, len(counts)), int), []
    for size in range(2, sum(counts) + 1):
        level = [part for part in parts if sum(part) == size]
        made = [_new_functions(part, members, values) for part in level]
        owners = np.repeat(range(len(level)), [len(new_values) for _, new_values in made])
        new_nodes, new_values = (np.hstack(arrays) for arrays in zip(*made, strict=True))
        order, first = np.argsort(new_nodes[0], kind="stable"), len(values)
        owners = owners[order]
        members |= {part: first + np.flatnonzero(owners == i) for i, part in enumerate(level)}
        ends = first + np.cumsum(np.bincount(new_nodes[0]))
        runs += [run for run in itertools.pairwise([first, *ends.tolist()]) if run[0] < run[1]]
        nodes = np.hstack([nodes, new_nodes[:, order]])
        values = np.append(values, new_values[order])
    last = members[counts]
    roots = slice(last[0], last[-1] + 1) if len(last) else slice(0, 0)
    divisions = (nodes[0] == DIVIDE).astype(np.int8)
    for start, end in runs:
        divisions[start:end] += divisions[nodes[1:, start:end]].sum(0, dtype=np.int8)
    return Catalogue(nodes, runs, roots, divisions[roots])


def _new_functions(
    whole: Counts, members: dict[Counts, np.ndarray], values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes and values of the functions that need all of the leaves in `whole`."""
    nodes, made, known = [], [], [np.ones(1)]
    for part, ours in members.items():
        rest = tuple(a - b for a, b in zip(whole, part, strict=True))
        if rest not in members:
            continue
        known.append(values[ours])
        left, right = (each.ravel() for each in np.meshgrid(ours, members[rest]))
        for operator in FUNCTIONS if part <= rest else [DIVIDE]:
            nodes.append(np.stack([np.full_like(left, operator), left, right]))
            made.append(FUNCTIONS[operator](values[left], values[right]))
    sizes, old = np.abs(np.concatenate(known + made)), sum(map(len, known))
    order = np.argsort(sizes)
    starts = np.flatnonzero(np.diff(sizes[order], prepend=0) > _SAME * sizes[order])
    firsts = np.sort(np.minimum.reduceat(order, starts))
    new = firsts[firsts >= old] - old
    return np.hstack(nodes)[:, new], np.concatenate(made)[new]
