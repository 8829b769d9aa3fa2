"""A tree with the result of each of its nodes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tabmath import equations
from tabmath.domains.tables import language
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.operators import OPERATORS
from tabmath.tables.grid import Grid
from tabmath.tables.quantities import NoValue


class Node(NamedTuple):
    items: tuple[str | Leaf, ...]  # The subtree.
    result: Any  # For a leaf, the Leaf.
    children: tuple["Node", ...] = ()
    fault: str | None = None  # Why the table leaves this node with no result.

    @property
    def name(self) -> str | None:
        """Of its operator."""
        return str(self.items[0]) if self.children else None

    def operands(self) -> tuple[Any, Any]:
        """As its operator takes them. None for one that has no value."""
        known, (left, right) = OPERATORS[str(self.name)], self.children
        try:
            ours = language.of_type(left.result, known.left)
            return ours, language.of_type(right.result, known.right)
        except NoValue:
            return None, None

    def branches(self) -> Iterator["Node"]:
        """Each operator's node, after its operands' and from the left."""
        for child in self.children:
            yield from child.branches()
        if self.children:
            yield self


class Tracer:
    """The trees of a beam share most of their subtrees, so each is run once."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self._known = grid, dict[tuple, Node]()

    def run(self, prefix: Sequence[str | Leaf]) -> Node:
        return equations.fold(prefix, lambda leaf: Node((leaf,), leaf), self._branch)

    def _branch(self, name: str, left: Node, right: Node) -> Node:
        items = (name, *left.items, *right.items)
        if items not in self._known:
            try:
                result, fault = language.run(self.grid, name, left.result, right.result), None
            except NoValue as error:
                result, fault = None, str(error)
            self._known[items] = Node(items, result, (left, right), fault)
        return self._known[items]
