"""The leaves and tokens of trees over a table, and how such a tree is run."""

import dataclasses
import functools
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from tabmath import equations
from tabmath.domains.tables import operations as ops
from tabmath.domains.tables.operations import Selection
from tabmath.domains.tables.operators import (
    ANSWER,
    NUMBER,
    NUMBERS,
    OPERATORS,
    SELECTION,
    TEXT,
    TEXTS,
    Step,
)
from tabmath.tables import quantities
from tabmath.tables.grid import COLUMNS, ROWS, Grid, Line
from tabmath.tables.quantities import Quantity


@dataclasses.dataclass(frozen=True, eq=False)
class Leaf:
    name: str
    types: int
    value: Any = None  # A Quantity, a Line or a pair of labels; or a function that makes it.
    selection: Selection | None = None

    def of_type(self, wanted: int) -> Any:
        if not self.types & wanted:
            return None
        if wanted == SELECTION:
            return self.selection
        return self.value() if callable(self.value) else self.value


# A stored solver's weights follow this order.
CONSTANTS = (
    *("nothing", "all", "first", "last", "headers", "0", "1", "minute", "hour"),
    *("rowtotals", "rowmeans", "columntotals"),
)


@dataclasses.dataclass(frozen=True)
class Language:
    """A solver's tokens: its operators, CONSTANTS, its labels, then a problem's own leaves."""

    labels: tuple[str, ...] = ()  # Pairs such as "shortage/surplus".
    operators: tuple[str, ...] = dataclasses.field(default_factory=lambda: tuple(OPERATORS))

    @functools.cached_property
    def tokens(self) -> dict[str, int]:
        """Of the operators and CONSTANTS."""
        return {name: token for token, name in enumerate((*self.operators, *CONSTANTS))}

    @property
    def first_leaf(self) -> int:
        return len(self.operators)

    @property
    def fixed_leaves(self) -> int:
        """How many every problem has."""
        return len(CONSTANTS) + len(self.labels)

    @property
    def no_answer(self) -> tuple[int]:
        """The tree for a question that its table cannot answer."""
        return (self.tokens["nothing"],)

    @functools.cached_property
    def tried_in(self) -> dict[Step, dict[int, str]]:
        """The names of the operators that each step of the search tries, by their tokens."""
        named = sorted(enumerate(self.operators), key=lambda each: not OPERATORS[each[1]].wins_ties)
        return {step: {t: n for t, n in named if step in OPERATORS[n].search} for step in Step}


@functools.lru_cache(64)
def constants(grid: Grid) -> tuple[Leaf, ...]:
    """The leaves that every table has. The first is the tree for a question that has no answer."""

    def margin(name: str, summary: ops.Summary, along: str) -> Leaf:
        types = NUMBERS * (len(grid.measures) > 1)
        return Leaf(name, types, functools.cache(partial(ops.margin, summary, grid, along)))

    def only(name: str, place: int) -> Leaf:
        return Leaf(name, SELECTION, None, Selection(grid, ROWS, frozenset([place])))

    return (
        Leaf("no answer", TEXT),
        Leaf("all", SELECTION, None, Selection(grid)),
        only("the first row", grid.body[0]),
        only("the last row", grid.body[-1]),
        Leaf("the header", TEXTS, Line(COLUMNS, dict(enumerate(grid.headers)), grid.measures)),
        Leaf("0", NUMBER, Quantity(Fraction(0))),
        Leaf("1", NUMBER, Quantity(Fraction(1))),
        Leaf("1 minute", NUMBER, Quantity(Fraction(1), quantities.DURATION)),
        Leaf("1 hour", NUMBER, Quantity(Fraction(60), quantities.DURATION)),
        margin("row total", ops.total, ROWS),
        margin("row mean", ops.mean, ROWS),
        margin("column total", ops.total, COLUMNS),
    )


def apply(grid: Grid, name: str, left: Any, right: Any) -> Any:
    """Each operand is a Leaf or a result."""
    known = OPERATORS[name]
    left, right = of_type(left, known.left), of_type(right, known.right)
    if left is None or right is None:
        return None
    result = known.function(grid, left, right) if known.needs_grid else known.function(left, right)
    return (
        None if isinstance(result, Quantity) and abs(result.value) > equations.LARGEST else result
    )


def of_type(operand: Any, wanted: int) -> Any:
    return operand.of_type(wanted) if isinstance(operand, Leaf) else operand


def evaluate(grid: Grid, prefix: Sequence[str | Leaf]) -> Quantity | str | None:
    return as_answer(equations.fold(prefix, lambda leaf: leaf, partial(apply, grid)))


def as_answer(result: Any) -> Quantity | str | None:
    result = of_type(result, ANSWER)
    return ("no", "yes")[result] if isinstance(result, bool) else result
