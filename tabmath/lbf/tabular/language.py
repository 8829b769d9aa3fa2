"""The typed language of trees over a table. Like arithmetic's, its operators take two operands.

Rows and columns are alike in it. Either is a line of values, and either selects a place in the
other, so a table that lists its records across is read as one that lists them down.
"""

import dataclasses
import functools
import operator
import statistics
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from tabmath import equations
from tabmath.lbf.tabular import operations as do
from tabmath.lbf.tabular import values
from tabmath.lbf.tabular.grid import COLUMNS, ROWS, Grid, Line
from tabmath.lbf.tabular.operations import Selection
from tabmath.lbf.tabular.values import Quantity

# Types are bits, since a leaf may have several.
NUMBER, NUMBERS, TEXTS, SELECTION, TRUTH, TEXT, LABELS = (1 << bit for bit in range(7))
ANSWER = NUMBER | TRUTH | TEXT


class Operator(NamedTuple):
    left: int
    right: int
    result: int
    function: Callable[..., Any]
    wording: str
    needs_grid: bool = False


def _holds(test: do.Test, a: Quantity, b: Quantity) -> bool:
    return test(a.value, b.as_kind_of(a))


def _growth(old: Quantity, new: Quantity) -> Quantity | None:
    return values.percent(values.subtract(new, old), old._replace(value=abs(old.value)))


def _drop(old: Quantity, new: Quantity) -> Quantity | None:
    return (growth := _growth(old, new)) and growth._replace(value=-growth.value)


_arithmetic = partial(Operator, NUMBER, NUMBER, NUMBER)
_summary = partial(Operator, NUMBERS, SELECTION, NUMBER)
_filter = partial(Operator, NUMBERS, NUMBER, SELECTION, needs_grid=True)
_extreme = partial(Operator, NUMBERS, SELECTION, SELECTION)
_set = partial(Operator, SELECTION, SELECTION, SELECTION)
_group = partial(Operator, NUMBERS, TEXTS, NUMBERS, needs_grid=True)
_ARITHMETIC = {
    "+": (values.add, "{} + {}"),
    "-": (values.subtract, "{} - {}"),
    "*": (values.multiply, "{} * {}"),
    "/": (values.divide, "{} / {}"),
    "gap": (values.gap, "the gap between {} and {}"),
    "growth": (_growth, "the percentage change from {} to {}"),
}
TESTS = {
    ">": (operator.gt, "above"),
    ">=": (operator.ge, "at least"),
    "<": (operator.lt, "below"),
    "<=": (operator.le, "at most"),
    "=": (operator.eq, "equal to"),
}
# A stored solver's weights follow this order, and that of CONSTANTS.
OPERATORS: dict[str, Operator] = {
    **{name: _arithmetic(*each) for name, each in _ARITHMETIC.items()},
    "since": _arithmetic(lambda old, new: values.subtract(new, old), "the change from {} to {}"),
    "whole": _arithmetic(values.whole_times, "how many whole times {1} goes into {0}"),
    "drop": _arithmetic(_drop, "the percentage fall from {} to {}"),
    "percent": _arithmetic(values.percent, "{} as a percentage of {}"),
    "raised": _arithmetic(partial(values.changed, direction=1), "{} raised by {}"),
    "lowered": _arithmetic(partial(values.changed, direction=-1), "{} lowered by {}"),
    "total": _summary(do.total, "the total of {} for {}"),
    "mean": _summary(do.mean, "the mean of {} for {}"),
    "median": _summary(do.summary(statistics.median), "the median of {} for {}"),
    "mode": _summary(do.summary(do.only_mode), "the mode of {} for {}"),
    "min": _summary(do.least, "the least {} for {}"),
    "max": _summary(do.greatest, "the greatest {} for {}"),
    "range": _summary(do.spread, "the range of {} for {}"),
    "slope": _summary(do.slope, "the rate of change of {} for {}"),
    "count": Operator(SELECTION, SELECTION, NUMBER, do.count, "the count of {1} among {0}"),
    "distinct": Operator(TEXTS, SELECTION, NUMBER, do.distinct, "the count of different {} for {}"),
    "cell": Operator(TEXTS, SELECTION, TEXT, do.look_up, "{} for {}"),
    "commonest": Operator(TEXTS, SELECTION, TEXT, do.commonest, "the commonest {} for {}"),
    **{
        f"where{sign}": _filter(partial(do.passing, test), f"those where {{}} is {said} {{}}")
        for sign, (test, said) in TESTS.items()
    },
    "top": _filter(partial(do.leading, True), "the {1} with the greatest {0}"),
    "bottom": _filter(partial(do.leading, False), "the {1} with the least {0}"),
    "exceeds": Operator(NUMBERS, NUMBERS, SELECTION, do.exceeding, "those where {} > {}", True),
    "largest": _extreme(partial(do.extreme, max), "the one with the greatest {} among {}"),
    "smallest": _extreme(partial(do.extreme, min), "the one with the least {} among {}"),
    "and": _set(do.both, "those in both {} and {}"),
    "or": _set(do.either, "{} with {}"),
    "except": _set(do.without, "{} except {}"),
    "through": _set(do.through, "those from {} to {}"),
    "after": _set(do.after, "{} after {}"),
    "before": _set(do.before, "{} before {}"),
    **{
        f"each{name}": Operator(
            NUMBERS, NUMBERS, NUMBERS, partial(do.place_by_place, function), wording
        )
        for name, (function, wording) in _ARITHMETIC.items()
    },
    "distance": Operator(
        NUMBERS, NUMBER, NUMBERS, partial(do.with_each, values.gap), "the distance of {} from {}"
    ),
    "totalby": _group(partial(do.by_group, do.total), "the total of {} for each {}"),
    "meanby": _group(partial(do.by_group, do.mean), "the mean of {} for each {}"),
    **{
        sign: Operator(NUMBER, NUMBER, TRUTH, partial(_holds, test), f"whether {{}} is {said} {{}}")
        for sign, (test, said) in TESTS.items()
    },
    "function": Operator(TEXTS, TEXTS, TRUTH, do.determines, "whether each {} has one {}"),
    "linear": Operator(NUMBERS, NUMBERS, TRUTH, do.is_linear, "whether {1} is linear in {0}"),
    "label": Operator(TRUTH, LABELS, TEXT, lambda truth, pair: pair[not truth], "{1}, by {0}"),
}
TOKENS = {name: token for token, name in enumerate(OPERATORS)}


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


CONSTANTS = (
    *("nothing", "all", "first", "last", "headers", "0", "1", "minute", "hour"),
    *("rowtotals", "rowmeans", "columntotals"),
)


@functools.lru_cache(64)
def constants(grid: Grid) -> tuple[Leaf, ...]:
    """The leaves that every table has. The first is the tree for a question that has no answer."""

    def margin(name: str, summary: do.Summary, along: str) -> Leaf:
        types = NUMBERS * (len(grid.measures) > 1)
        return Leaf(name, types, functools.cache(partial(do.margin, summary, grid, along)))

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
        Leaf("1 minute", NUMBER, Quantity(Fraction(1), values.DURATION)),
        Leaf("1 hour", NUMBER, Quantity(Fraction(60), values.DURATION)),
        margin("row total", do.total, ROWS),
        margin("row mean", do.mean, ROWS),
        margin("column total", do.total, COLUMNS),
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
