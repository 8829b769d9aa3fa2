"""The operators of trees over a table. To add one, add its record to the end of the list.

Rows and columns are alike here. Either is a line of values, and either selects a place in the
other, so a table that lists its records across is read as one that lists them down.
"""

import dataclasses
import enum
import operator
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

from tabmath.domains import notation
from tabmath.domains.operators import Operator
from tabmath.domains.tables import operations as ops
from tabmath.tables import quantities

NUMBER, NUMBERS, TEXTS, SELECTION, TRUTH, TEXT, LABELS = (1 << bit for bit in range(7))
ANSWER = NUMBER | TRUTH | TEXT


class Step(enum.Enum):
    """A step of the search, by the operands that it offers to each operator that names it."""

    PAIR = "two numbers"
    PERCENT_PAIR = "two numbers, where a percentage is in sight"
    COMPARISON = "two numbers of one kind, where the answer is not a number"
    CROSSING = "a line and one place"
    TWO_PLACES = "a line and two named places"
    COLUMN_SUMMARY = "a column and several rows"
    ROW_SUMMARY = "a row and several columns"
    COUNT = "all rows and some of them"
    LOOK_UP = "a column of names and some rows"
    DESCRIPTION = "a column of names and all rows"
    RELATION = "two columns"
    FILTER = "a line and a number of the question"
    LOWER_BOUND = "those filters that are then joined with an upper bound"
    UPPER_BOUND = "those filters that are then joined with a lower bound"
    CONJUNCTION = "two filters"
    UNION = "two named rows or columns"
    EXTREME = "a line and several places"
    MAGNITUDE = "a line with negative numbers, and zero"
    LABEL = "a condition and a pair of labels"


@dataclasses.dataclass(frozen=True)
class TableOperator(Operator):
    """One with no `search` is learned only from synthetic problems."""

    cost: float = 0  # In nats, beside that of any operator.
    wins_ties: bool = False  # Tried before the others of its step, and so first at equal cost.
    commutes: bool = False  # So the search tries only one order.
    like_units: bool = False  # Whether operands with unlike units are a sign of a wrong tree.
    needs_grid: bool = False  # Whether the table comes before its function's operands.
    one_cell_wording: str | None = None  # In place of `wording`, where it reads a single cell.
    written: str | None = None  # Its symbol in a program, if that is not its name.
    written_for_one: str | None = None  # The same, where it is given one row or column by name.

    @property
    def symbol(self) -> str:
        """Operators may share one, if their types tell them apart."""
        return self.written or self.name


def _kind(left: int, right: int, result: int, **shared: Any) -> Callable[..., TableOperator]:
    """Makes records of these types, from a name, a function, a wording and the search's steps."""

    def record(name: str, function: Any, wording: str, *steps: Step, **own: Any) -> TableOperator:
        return TableOperator(name, left, right, result, function, wording, steps, **shared | own)

    return record


_number = _kind(NUMBER, NUMBER, NUMBER)
_like_numbers = _kind(NUMBER, NUMBER, NUMBER, like_units=True)
_summary = _kind(NUMBERS, SELECTION, NUMBER, cost=0.6)
_count = _kind(SELECTION, SELECTION, NUMBER)
_count_texts = _kind(TEXTS, SELECTION, NUMBER)
_text = _kind(TEXTS, SELECTION, TEXT)
_filter = _kind(NUMBERS, NUMBER, SELECTION, needs_grid=True)
_filter_by_line = _kind(NUMBERS, NUMBERS, SELECTION, needs_grid=True, like_units=True)
_extreme = _kind(NUMBERS, SELECTION, SELECTION)
_set = _kind(SELECTION, SELECTION, SELECTION)
_line = _kind(NUMBERS, NUMBERS, NUMBERS)
_line_and_number = _kind(NUMBERS, NUMBER, NUMBERS)
_group = _kind(NUMBERS, TEXTS, NUMBERS, needs_grid=True)
_comparison = _kind(NUMBER, NUMBER, TRUTH, like_units=True)

_ANY_LINE = (Step.COLUMN_SUMMARY, Step.ROW_SUMMARY)
_TESTS: tuple[tuple[str, Any, str, list[Step]], ...] = (
    (">", operator.gt, "above", [Step.LOWER_BOUND]),
    (">=", operator.ge, "at least", [Step.LOWER_BOUND]),
    ("<", operator.lt, "below", [Step.UPPER_BOUND]),
    ("<=", operator.le, "at most", [Step.UPPER_BOUND]),
    ("=", operator.eq, "equal to", []),
)
_PYTHONS = {"=": "=="}
# The first four have the tokens that they have in plain arithmetic, whose search they share.
_ARITHMETIC = (
    _like_numbers("+", quantities.add, "{} + {}", Step.PAIR, commutes=True),
    _like_numbers("-", quantities.subtract, "{} - {}", Step.PAIR),
    _number("*", quantities.multiply, "{} * {}", Step.PAIR, commutes=True),
    _number("/", quantities.divide, "{} / {}", Step.PAIR),
    _like_numbers("gap", quantities.gap, "the gap between {} and {}"),
    _like_numbers(
        "growth",
        quantities.growth,
        "the percentage change from {} to {}",
        Step.PERCENT_PAIR,
        written="percent_change",
    ),
)
_RECORDS = (
    *_ARITHMETIC,
    _like_numbers(
        "since",
        lambda old, new: quantities.subtract(new, old),
        "the change from {} to {}",
        written="change",
    ),
    _number(
        "whole", quantities.whole_times, "how many whole times {1} goes into {0}", written="//"
    ),
    _like_numbers(
        "drop",
        quantities.drop,
        "the percentage fall from {} to {}",
        Step.PERCENT_PAIR,
        written="percent_fall",
    ),
    _like_numbers(
        "percent", quantities.percent, "{} as a percentage of {}", Step.PERCENT_PAIR, wins_ties=True
    ),
    _number("raised", quantities.raised, "{} raised by {}", Step.PERCENT_PAIR),
    _number("lowered", quantities.lowered, "{} lowered by {}", Step.PERCENT_PAIR),
    _summary(
        "total",
        ops.total,
        "the total of {} for {}",
        Step.CROSSING,
        *_ANY_LINE,
        cost=0,
        wins_ties=True,
        one_cell_wording="{} for {}",
        written="sum",
        written_for_one="value",
    ),
    _summary("mean", ops.mean, "the mean of {} for {}", Step.TWO_PLACES, *_ANY_LINE),
    _summary(
        "median", ops.summary(statistics.median), "the median of {} for {}", Step.COLUMN_SUMMARY
    ),
    _summary("mode", ops.summary(ops.only_mode), "the mode of {} for {}", Step.COLUMN_SUMMARY),
    _summary("min", ops.least, "the least {} for {}", *_ANY_LINE, wins_ties=True),
    _summary("max", ops.greatest, "the greatest {} for {}", *_ANY_LINE, wins_ties=True),
    _summary("range", ops.spread, "the range of {} for {}", Step.COLUMN_SUMMARY),
    _summary(
        "slope",
        ops.slope,
        "the rate of change of {} for {}",
        Step.TWO_PLACES,
        Step.COLUMN_SUMMARY,
        written="rate_of_change",
    ),
    _count("count", ops.count, "the count of {1} among {0}", Step.COUNT),
    _count_texts("distinct", ops.distinct, "the count of different {} for {}", Step.DESCRIPTION),
    _text("cell", ops.look_up, "{} for {}", Step.LOOK_UP, written="lookup"),
    _text("commonest", ops.commonest, "the commonest {} for {}", Step.DESCRIPTION, wins_ties=True),
    *(
        _filter(
            f"where{sign}",
            partial(ops.passing, test),
            f"those where {{}} is {said} {{}}",
            Step.FILTER,
            *bound,
            written=_PYTHONS.get(sign, sign),
        )
        for sign, test, said, bound in _TESTS
    ),
    _filter("top", partial(ops.leading, True), "the {1} with the greatest {0}"),
    _filter("bottom", partial(ops.leading, False), "the {1} with the least {0}"),
    _filter_by_line("exceeds", ops.exceeding, "those where {} > {}", written=">"),
    _extreme(
        "largest", partial(ops.extreme, max), "the one with the greatest {} among {}", Step.EXTREME
    ),
    _extreme(
        "smallest", partial(ops.extreme, min), "the one with the least {} among {}", Step.EXTREME
    ),
    _set("and", ops.both, "those in both {} and {}", Step.CONJUNCTION),
    _set("or", ops.either, "{} with {}", Step.UNION),
    _set("except", ops.without, "{} except {}", written="without"),
    _set("through", ops.through, "those from {} to {}"),
    _set("after", ops.after, "{} after {}"),
    _set("before", ops.before, "{} before {}"),
    *(
        _line(
            f"each{of.name}",
            partial(ops.place_by_place, of.function),
            of.wording,
            like_units=of.like_units,
            written=of.symbol,
        )
        for of in _ARITHMETIC
    ),
    _line_and_number(
        "distance",
        partial(ops.with_each, quantities.gap),
        "the distance of {} from {}",
        Step.MAGNITUDE,
    ),
    _group(
        "totalby", partial(ops.by_group, ops.total), "the total of {} for each {}", written="sum_by"
    ),
    _group(
        "meanby", partial(ops.by_group, ops.mean), "the mean of {} for each {}", written="mean_by"
    ),
    *(
        _comparison(
            sign,
            partial(ops.holds, test),
            f"whether {{}} is {said} {{}}",
            Step.COMPARISON,
            written=_PYTHONS.get(sign, sign),
        )
        for sign, test, said, _ in _TESTS
    ),
    _kind(TEXTS, TEXTS, TRUTH)(
        "function",
        ops.determines,
        "whether each {} has one {}",
        Step.RELATION,
        written="is_function",
    ),
    _kind(NUMBERS, NUMBERS, TRUTH)(
        "linear", ops.is_linear, "whether {1} is linear in {0}", Step.RELATION, written="is_linear"
    ),
    _kind(TRUTH, LABELS, TEXT)(
        "label", lambda truth, pair: pair[not truth], "{1}, by {0}", Step.LABEL, written=notation.IF
    ),
)
OPERATORS = {record.name: record for record in _RECORDS}
