"""A program is a tree, written as tokens in prefix order. Operators have the lowest tokens."""

from collections.abc import Iterable, Sequence
from typing import Any

type Tree = tuple[int, ...]

PAD = -1  # Fills an array's row after its tree has ended.


def without_padding(tokens: Iterable[int]) -> Tree:
    return tuple(token for token in tokens if token != PAD)


def subtree_end(tree: Sequence[int], node: int, operators: int) -> int:
    """Where the subtree at `node` stops, if the first `operators` tokens are operators."""
    open_nodes = 1
    while open_nodes:
        open_nodes += 1 if tree[node] < operators else -1
        node += 1
    return node


def largest_explored(leaves: Any) -> Any:
    """The most tokens that the LBF paper tries for a problem with so many leaves of its own."""
    return 2 * leaves + 3
