"""From a program's syntax to its operators and leaves, by the types that each place takes."""

import difflib
import functools
from collections.abc import Iterator
from fractions import Fraction

from tabmath.domains import notation
from tabmath.domains.notation import Call, Name, Node
from tabmath.domains.tables import cell_links
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.operators import (
    ANSWER,
    LABELS,
    NUMBER,
    NUMBERS,
    OPERATORS,
    SELECTION,
    TEXTS,
    TableOperator,
)
from tabmath.domains.tables.text import names
from tabmath.tables import cells
from tabmath.tables.lines import COLUMNS
from tabmath.tables.quantities import Quantity

type Items = tuple[str | Leaf, ...]  # In prefix order.
type Reading = tuple[float, Items]  # With how far it is from what was written.

_LEAST_LIKENESS = 0.8  # Of a misspelt name.
# What each liberty adds to the distance. A misspelling adds less than any.
_REORDERED, _LOOKED_UP, _UNKNOWN = 1.0, 1.0, 2.0
_SYNONYMS = {"total": "sum", "average": "mean", "avg": "mean", "len": "count", "get": "value"}


def to_items(example: TableExample, node: Node, lenient: bool) -> Items:
    """Raises a ValueError, if no program of the right types is written so.

    A `lenient` reading is the nearest one. It may have leaves with no value, for unknown names.
    """
    parser = _Parser(example, lenient)
    reading = parser.read(node, ANSWER)
    if lenient and not reading and isinstance(node, Call):  # Rows stand for their names.
        first = example.reading.grid.name(COLUMNS, 0)
        reading = parser.read(Call("lookup", (first, node)), ANSWER)
    if not reading:
        raise ValueError(f"{notation.to_text(node)} is not a program over this table.")
    return reading[1]


class _Parser:
    def __init__(self, example: TableExample, lenient: bool) -> None:
        self.example, self.lenient = example, lenient
        self.constants = names.constants(example)
        # Of leaves with one name, that which the question mentions.
        links = sorted(example.reading.links, key=lambda link: -link.score)
        self.leaves = [link.leaf for link in links]
        self.read = functools.cache(self._read)  # Operators that share a symbol ask alike.

    def _read(self, node: Node, wanted: int) -> Reading | None:
        found = self._calls(node, wanted) if isinstance(node, Call) else self._leaves(node, wanted)
        allowed = (reading for reading in found if self.lenient or not reading[0])
        return min(allowed, key=lambda reading: reading[0], default=None)

    def _leaves(self, node: Name | str | Fraction, wanted: int) -> Iterator[Reading]:
        if isinstance(node, Name):
            if (constant := self.constants.get(node.text)) and constant.types & wanted:
                yield 0, (constant,)
            elif wanted != ANSWER:
                named = self.read(node.text.replace("_", " "), wanted)
                yield from [(named[0] + _LOOKED_UP, named[1])] if named else ()
            return
        text = node if isinstance(node, str) else notation.to_text(node)
        others = cell_links.named_in(self.example.reading.grid, text)
        fitting = [x for x in (*self.leaves, *(link.leaf for link in others)) if x.types & wanted]
        yield from ((0, (leaf,)) for leaf in fitting if names.of(self.example, leaf) == node)
        number = Quantity(node) if isinstance(node, Fraction) else cells.parse(node)
        if number and wanted & NUMBER:
            yield 0, (Leaf(text, NUMBER, number),)
        if not self.lenient or wanted == ANSWER:
            return
        for leaf in (leaf for leaf in fitting if leaf.types != NUMBER):
            if (likeness := _likeness(text, number, leaf.name)) >= _LEAST_LIKENESS:
                yield 1.01 - likeness, (leaf,)
        if wanted == NUMBER and (cell := self.read(Call("value", (node,)), NUMBER)):
            yield cell[0] + _LOOKED_UP, cell[1]
        if wanted in (NUMBERS, TEXTS, SELECTION):
            yield _UNKNOWN, (Leaf(text, wanted),)

    def _calls(self, call: Call, wanted: int) -> Iterator[Reading]:
        for operator in (each for each in OPERATORS.values() if each.result & wanted):
            symbols = (operator.symbol, operator.written_for_one or operator.symbol)
            if call.symbol in symbols:
                distance = 0.0
            elif self.lenient and self._meant(call.symbol) in symbols:
                distance = _LOOKED_UP
            else:
                continue
            for liberty, left, right in self._operands(call, operator):
                if left and right:
                    total = distance + liberty + left[0] + right[0]
                    yield total, (operator.name, *left[1], *right[1])

    def _meant(self, symbol: str) -> str | None:
        known = [s for each in OPERATORS.values() for s in (each.symbol, each.written_for_one) if s]
        symbol = _SYNONYMS.get(symbol.lower(), symbol.lower())
        return next(iter(difflib.get_close_matches(symbol, known, 1, _LEAST_LIKENESS)), None)

    def _operands(
        self, call: Call, operator: TableOperator
    ) -> Iterator[tuple[float, Reading | None, Reading | None]]:
        """The ways to share out the arguments."""
        left, right = operator.left, operator.right
        defaults = names.defaults(self.example, operator)
        usual: list[Reading | None] = [(0, (leaf,)) if leaf else None for leaf in defaults]
        match call.arguments:
            case (condition, str() as first, str() as second) if right == LABELS:
                labels = Leaf(f"{first} or {second}", LABELS, (first, second))
                yield 0, self.read(condition, left), (0, (labels,))
            case (only,):
                if call.symbol != operator.written_for_one:
                    yield 0, self.read(only, left), usual[1]
                unnamed = (_UNKNOWN, (Leaf("", left),)) if usual[1] else None
                yield 0, usual[0] or unnamed, self.read(only, right)
            case (first, second):
                yield 0, self.read(first, left), self.read(second, right)
                if right == SELECTION != left:
                    yield _REORDERED, self.read(second, left), self.read(first, right)
        if right == SELECTION != left and call.arguments[1:]:  # As in sum("Price", "tea", "jam").
            first, *others = call.arguments
            rows = self.read(notation.joined("or", tuple(others)), right)
            yield _REORDERED, self.read(first, left), rows
            yield _REORDERED, usual[0], self.read(notation.joined("or", call.arguments), right)


def _likeness(text: str, number: Quantity | None, name: str) -> float:
    """Names that differ in a number, as "Room 101" and "Room 102" do, are not alike at all."""
    if number and (theirs := cells.parse(name)):
        return float(number.value == theirs.value)
    ours, other = text.casefold().strip(), name.casefold()
    if [*filter(str.isdigit, ours)] != [*filter(str.isdigit, other)]:
        return 0
    matcher = difflib.SequenceMatcher(None, ours, other)
    return matcher.ratio() if matcher.quick_ratio() >= _LEAST_LIKENESS else 0
