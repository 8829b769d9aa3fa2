"""From a program's operators and leaves to its text."""

from collections.abc import Sequence

from tabmath import equations
from tabmath.domains import notation
from tabmath.domains.notation import Call, Node
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.operators import LABELS, OPERATORS
from tabmath.domains.tables.text import names


def write(example: TableExample, items: Sequence[str | Leaf]) -> str:
    def as_node(operand: Leaf | Node) -> Node:
        return names.of(example, operand) if isinstance(operand, Leaf) else operand

    def branch(name: str, left: Leaf | Node, right: Leaf | Node) -> Leaf | Node:
        operator = OPERATORS[name]
        if operator.right == LABELS and isinstance(right, Leaf):
            return Call(operator.symbol, (as_node(left), *right.value))
        usual_left, usual_right = names.defaults(example, operator)
        given = [left] if right is usual_right else [right] if left is usual_left else [left, right]
        is_one = isinstance(right, Leaf) and right.selection and right.selection.size == 1
        symbol = (operator.written_for_one if is_one else None) or operator.symbol
        return Call(symbol, tuple(map(as_node, given)))

    return notation.to_text(as_node(equations.fold(items, lambda leaf: leaf, branch)))
