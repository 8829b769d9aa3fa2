"""The leaves and tokens of trees over a table, and how such a tree is run."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from tabmath import equations
from tabmath.domains.tables import derived, parts
from tabmath.domains.tables.memo import kept_with_first
from tabmath.domains.tables.operators import (
    ANSWER,
    NUMBER,
    NUMBERS,
    OPERATORS,
    PART,
    SELECTION,
    TEXT,
    TEXTS,
)
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.steps import Step
from tabmath.tables import quantities
from tabmath.tables.grid import Grid
from tabmath.tables.lines import ROWS
from tabmath.tables.quantities import NoValue, Quantity


@dataclasses.dataclass(frozen=True, eq=False)
class Leaf:
    name: str
    types: int
    value: Any = None  # A Quantity, Line, Part or pair of labels; or a function that makes it.
    selection: Selection | None = None

    def of_type(self, wanted: int) -> Any:
        if not self.types & wanted:
            return None
        if wanted == SELECTION:
            return self.selection
        return self.value() if callable(self.value) else self.value


CONSTANTS = (
    *("nothing", "all", "first", "last", "headers", "0", "1", "minute", "hour"),
    *("rowtotals", "rowmeans", "columntotals", "order", "2"),
    *(part.name for part in parts.PARTS),
)


@dataclasses.dataclass(frozen=True)
class Language:
    """A solver's tokens: its operators, its constants, its labels, then a problem's own leaves."""

    labels: tuple[str, ...] = ()  # Pairs such as "shortage/surplus".
    operators: tuple[str, ...] = dataclasses.field(default_factory=lambda: tuple(OPERATORS))
    constants: tuple[str, ...] = CONSTANTS

    @functools.cached_property
    def tokens(self) -> dict[str, int]:
        """Of the operators and constants."""
        return {name: token for token, name in enumerate((*self.operators, *self.constants))}

    @property
    def first_leaf(self) -> int:
        return len(self.operators)

    @property
    def fixed_leaves(self) -> int:
        """How many every problem has."""
        return len(self.constants) + len(self.labels)

    @property
    def no_answer(self) -> tuple[int]:
        """The tree for a question that its table cannot answer."""
        return (self.tokens["nothing"],)

    @functools.cached_property
    def tried_in(self) -> dict[Step, dict[int, str]]:
        """The names of the operators that each step of the search tries, by their tokens."""
        named = sorted(enumerate(self.operators), key=lambda each: not OPERATORS[each[1]].wins_ties)
        return {step: {t: n for t, n in named if step in OPERATORS[n].search} for step in Step}


@kept_with_first
def constants(grid: Grid) -> dict[str, Leaf]:
    """The leaves that every table has, by their names in CONSTANTS."""

    def margin(name: str, make: Callable) -> Leaf:
        return Leaf(name, NUMBERS * (len(grid.measures) > 1), functools.cache(partial(make, grid)))

    def only(name: str, place: int) -> Leaf:
        return Leaf(name, SELECTION, None, Selection.of(grid, ROWS, [place]))

    rows = grid.body.nonzero()[0]
    return {
        "nothing": Leaf("no answer", TEXT),
        "all": Leaf("all", SELECTION, None, Selection.everything(grid)),
        "first": only("the first row", rows[0]),
        "last": only("the last row", rows[-1]),
        "headers": Leaf("the header", TEXTS, grid.header_line),
        **{digit: Leaf(digit, NUMBER, Quantity(Fraction(digit))) for digit in "012"},
        "minute": Leaf("1 minute", NUMBER, Quantity(Fraction(1), quantities.DURATION)),
        "hour": Leaf("1 hour", NUMBER, Quantity(Fraction(60), quantities.DURATION)),
        "rowtotals": margin("row total", partial(derived.row_summaries, False)),
        "rowmeans": margin("row mean", partial(derived.row_summaries, True)),
        "columntotals": margin("column total", derived.column_totals),
        "order": Leaf("row number", NUMBERS, functools.cache(partial(derived.order, grid))),
        **{part.name: Leaf(part.wording, PART, part) for part in parts.PARTS},
    }


def run(grid: Grid, name: str, left: Any, right: Any) -> Any:
    """Each operand is a Leaf or a result. Raises NoValue where the table is at fault."""
    known = OPERATORS[name]
    left, right = of_type(left, known.left), of_type(right, known.right)
    if left is None or right is None:
        return None
    result = known.function(grid, left, right) if known.needs_grid else known.function(left, right)
    is_too_large = isinstance(result, Quantity) and abs(result.value) > equations.LARGEST
    return None if is_too_large else result


def apply(grid: Grid, name: str, left: Any, right: Any) -> Any:
    """As `run`, with None for any fault."""
    try:
        return run(grid, name, left, right)
    except NoValue:
        return None


def of_type(operand: Any, wanted: int) -> Any:
    return operand.of_type(wanted) if isinstance(operand, Leaf) else operand


def evaluate(grid: Grid, prefix: Sequence[str | Leaf]) -> Quantity | str | None:
    return as_answer(equations.fold(prefix, lambda leaf: leaf, partial(apply, grid)))


def as_answer(result: Any) -> Quantity | str | None:
    result = of_type(result, ANSWER)
    return ("no", "yes")[result] if isinstance(result, bool) else result
