"""What a program calls each leaf, and the operands that it may leave out."""

import re

from tabmath.domains import notation
from tabmath.domains.notation import Name, Node
from tabmath.domains.tables import language, linking
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.operators import NUMBER, NUMBERS, SELECTION, TableOperator
from tabmath.tables import quantities
from tabmath.tables.quantities import Quantity

_CONSTANTS = {"nothing": "None", "rowtotals": "row_sums", "rowmeans": "row_means"}
_CONSTANTS |= {"columntotals": "column_sums"}


def constants(example: TableExample) -> dict[str, Leaf]:
    """Those that go by a bare name."""
    leaves = language.constants(example.reading.grid).items()
    return {_CONSTANTS.get(name, name): leaf for name, leaf in leaves if not name.isdigit()}


def of(example: TableExample, leaf: Leaf) -> Node:
    """A plain number is written as one. A time, a date or a percentage is quoted, like a name."""
    if name := next((n for n, known in constants(example).items() if known is leaf), None):
        return Name(name)
    number = leaf.value if isinstance(leaf.value, Quantity) else None
    if number and number.kind in (quantities.NUMBER, quantities.MONEY):
        return number.value
    if (
        number
        and number.kind == quantities.FRACTION
        and re.fullmatch(r"[1-9]\d*/[1-9]\d*", leaf.name)
    ):
        return notation.parse(leaf.name)
    return leaf.name


def only_measure(example: TableExample) -> Leaf | None:
    """The column of numbers, if the table has just one beside its first."""
    grid = example.reading.grid
    measures = grid.measures or ((0,) if grid.columns[0].numbers else ())
    columns = (link for link in example.reading.links if link.role == linking.COLUMN)
    return next((link.leaf for link in columns if (link.column,) == measures), None)


def defaults(example: TableExample, operator: TableOperator) -> tuple[Leaf | None, Leaf | None]:
    """For each operand, the leaf that is meant if only the other is given.

    So `value("pasta")` is in the only column of numbers, and `mean("Price")` is over all rows.
    """
    everything = constants(example)["all"]
    if operator.signature == (SELECTION, SELECTION, NUMBER):
        return everything, None
    if operator.right != SELECTION or operator.left == SELECTION:
        return None, None
    return only_measure(example) if operator.left == NUMBERS else None, everything
