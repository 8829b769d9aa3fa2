"""Where the nodes of a tree go on the page."""

from collections.abc import Sequence
from typing import NamedTuple

from tabmath import equations

_LEVEL = 38
_CHARACTER = 8
_MARGIN = 18


class Box(NamedTuple):
    label: str
    x: float
    y: float
    width: float
    parent: int | None


class Drawing(NamedTuple):
    nodes: list[Box]  # In prefix order.
    width: float
    height: float


def draw(labels: Sequence[str]) -> Drawing:
    """Leaves go side by side, and an operator above the middle of its children."""
    nodes: list[Box] = []
    edge = 0.0

    def place(parent: int | None, depth: int) -> float:
        nonlocal edge
        index, label = len(nodes), labels[len(nodes)]
        width = _CHARACTER * len(label) + _MARGIN
        nodes.append(Box(label, 0, _MARGIN + depth * _LEVEL, width, parent))
        if label in equations.OPERATORS:
            x = (place(index, depth + 1) + place(index, depth + 1)) / 2
        else:
            x, edge = edge + width / 2 + 4, edge + width + 8
        nodes[index] = nodes[index]._replace(x=x)
        return x

    place(None, 0)
    return Drawing(nodes, edge, max(node.y for node in nodes) + _MARGIN)
