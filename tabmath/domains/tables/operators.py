"""The operators of trees over a table. To add one, add its record to the end of the list.

Rows and columns are alike here. Either is a line of values, and either selects a place in the
other, so a table that lists its records across is read as one that lists them down.
"""

import dataclasses
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tabmath.domains import notation
from tabmath.domains.operators import Operator
from tabmath.domains.tables import derived, filters, parts, selections, summaries
from tabmath.domains.tables.steps import Step
from tabmath.tables import quantities

NUMBER, NUMBERS, TEXTS, SELECTION, TRUTH, TEXT, LABELS, PART = (1 << bit for bit in range(8))
ANSWER = NUMBER | TRUTH | TEXT


@dataclasses.dataclass(frozen=True)
class TableOperator(Operator):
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
_by_texts = _kind(TEXTS, SELECTION, SELECTION)
_line_of_some = _kind(NUMBERS, SELECTION, NUMBERS)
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
    _like_numbers("gap", quantities.gap, "the gap between {} and {}", Step.PAIR, commutes=True),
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
        Step.PAIR,
        written="change",
    ),
    _number(
        "whole",
        quantities.whole_times,
        "how many whole times {1} goes into {0}",
        Step.PAIR,
        written="//",
        cost=2,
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
        summaries.total,
        "the total of {} for {}",
        Step.CROSSING,
        *_ANY_LINE,
        cost=0,
        wins_ties=True,
        one_cell_wording="{} for {}",
        written="sum",
        written_for_one="value",
    ),
    _summary("mean", summaries.mean, "the mean of {} for {}", Step.TWO_PLACES, *_ANY_LINE),
    _summary("median", summaries.median, "the median of {} for {}", Step.COLUMN_SUMMARY),
    _summary("mode", summaries.mode, "the mode of {} for {}", Step.COLUMN_SUMMARY),
    _summary("min", summaries.least, "the least {} for {}", *_ANY_LINE, wins_ties=True),
    _summary("max", summaries.greatest, "the greatest {} for {}", *_ANY_LINE, wins_ties=True),
    _summary("range", summaries.spread, "the range of {} for {}", Step.COLUMN_SUMMARY),
    _summary(
        "slope",
        summaries.slope,
        "the rate of change of {} for {}",
        Step.TWO_PLACES,
        Step.COLUMN_SUMMARY,
        written="rate_of_change",
    ),
    _count("count", selections.count, "the count of {1} among {0}", Step.COUNT),
    _count_texts(
        "distinct", summaries.distinct, "the count of different {} for {}", Step.VARIETY, cost=0.3
    ),
    _text("cell", summaries.look_up, "{} for {}", Step.LOOK_UP, written="lookup"),
    _text(
        "commonest",
        partial(summaries.by_frequency, np.max),
        "the commonest {} for {}",
        Step.DESCRIPTION,
        wins_ties=True,
    ),
    *(
        _filter(
            f"where{sign}",
            partial(filters.passing, test),
            f"those where {{}} is {said} {{}}",
            Step.FILTER,
            *bound,
            written=_PYTHONS.get(sign, sign),
        )
        for sign, test, said, bound in _TESTS
    ),
    _filter(
        "top", partial(filters.ranked, -1, False), "the {1} with the greatest {0}", Step.RANKING
    ),
    _filter(
        "bottom", partial(filters.ranked, 1, False), "the {1} with the least {0}", Step.RANKING
    ),
    _filter_by_line(
        "exceeds",
        partial(filters.by_other_line, operator.gt),
        "those where {} > {}",
        Step.TWO_LINES,
        written=">",
        cost=0.6,
    ),
    _extreme(
        "largest",
        partial(filters.extreme, np.max),
        "the one with the greatest {} among {}",
        Step.EXTREME,
    ),
    _extreme(
        "smallest",
        partial(filters.extreme, np.min),
        "the one with the least {} among {}",
        Step.EXTREME,
    ),
    _set("and", selections.both, "those in both {} and {}", Step.CONJUNCTION),
    _set("or", selections.either, "{} with {}", Step.UNION),
    _set("except", selections.without, "{} except {}", Step.BESIDE, written="without"),
    _set("through", selections.through, "those from {} to {}", Step.SPAN),
    _set("after", selections.after, "{} after {}", Step.BESIDE, cost=0.2),
    _set("before", selections.before, "{} before {}", Step.BESIDE, cost=0.2),
    *(
        _line(
            f"each{of.name}",
            partial(derived.place_by_place, of.function),
            of.wording,
            Step.LINE_PAIR,
            commutes=of.commutes,
            cost=0.8,
            like_units=of.like_units,
            written=of.symbol,
        )
        for of in _ARITHMETIC
    ),
    _line_and_number(
        "distance",
        partial(derived.with_each, quantities.gap),
        "the distance of {} from {}",
        Step.MAGNITUDE,
    ),
    _group(
        "totalby",
        partial(derived.by_group, False),
        "the total of {} for each {}",
        Step.GROUPING,
        written="sum_by",
    ),
    _group(
        "meanby",
        partial(derived.by_group, True),
        "the mean of {} for each {}",
        Step.GROUPING,
        written="mean_by",
    ),
    *(
        _comparison(
            sign,
            partial(filters.holds, test),
            f"whether {{}} is {said} {{}}",
            Step.COMPARISON,
            written=_PYTHONS.get(sign, sign),
        )
        for sign, test, said, _ in _TESTS
    ),
    _kind(TEXTS, TEXTS, TRUTH)(
        "function",
        summaries.determines,
        "whether each {} has one {}",
        Step.RELATION,
        written="is_function",
    ),
    _kind(NUMBERS, NUMBERS, TRUTH)(
        "linear",
        summaries.is_linear,
        "whether {1} is linear in {0}",
        Step.RELATION,
        written="is_linear",
    ),
    _kind(TRUTH, LABELS, TEXT)(
        "label", lambda truth, pair: pair[not truth], "{1}, by {0}", Step.LABEL, written=notation.IF
    ),
    _set("next", selections.following, "the next of {} after {}", Step.BESIDE),
    _set("previous", selections.preceding, "the last of {} before {}", Step.BESIDE),
    *(
        _filter(
            f"nth{end}",
            partial(filters.ranked, sign, True),
            f"the one in place {{1}} by {{0}}, from the {end}",
            Step.RANKING,
            written=f"nth_{end}",
        )
        for end, sign in (("largest", -1), ("smallest", 1))
    ),
    _by_texts("same", filters.same, "the others with the {} of {}", Step.LIKENESS),
    _by_texts(
        "filled", partial(filters.filled, True), "those with a {} among {}", Step.PRESENCE, cost=0.8
    ),
    _by_texts("blank", partial(filters.filled, False), "those with no {} among {}", Step.PRESENCE),
    _kind(TEXTS, TEXTS, SELECTION, needs_grid=True, commutes=True)(
        "equal", filters.agreeing, "those where {} equals {}", Step.TWO_LINES
    ),
    _line_of_some("within", derived.within, "{} within {}", Step.RESTRICTION),
    _line_of_some(
        "rise", derived.rise, "the rise in {} from each to the next of {}", Step.SERIES, cost=1
    ),
    _kind(TEXTS, SELECTION, NUMBERS)(
        "countby", derived.count_by, "the count of each {} among {}", Step.TALLY, written="count_by"
    ),
    _kind(TEXTS, PART, NUMBERS | TEXTS)("part", parts.of, "{1} of {0}", Step.PART, cost=0.2),
    _text(
        "rarest", partial(summaries.by_frequency, np.min), "the rarest {} for {}", Step.DESCRIPTION
    ),
    _count("streak", selections.streak, "the longest run of {1} among {0}", Step.COUNT),
)
OPERATORS = {record.name: record for record in _RECORDS}
