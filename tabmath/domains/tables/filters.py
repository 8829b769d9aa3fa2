"""The operators that select places by what a line holds."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow.compute as pc

from tabmath.domains.tables import parts, summaries
from tabmath.domains.tables.selections import Selection
from tabmath.tables import quantities
from tabmath.tables.grid import Grid
from tabmath.tables.lines import Line
from tabmath.tables.quantities import Quantity

type Test = Callable[[Any, Any], Any]

_FAR_BELOW = 10  # See `limit_for`.


def limit_for(like: Quantity, limit: Quantity, smallest: float) -> Fraction:
    """The limit in the unit and scale of `like`, among numbers that are at least `smallest`.

    Under "thousands", 2,000 is 2. But 1,400 among 1,200 and 1,500 is meant on their scale.
    """
    value = limit.as_kind_of(like)
    if like.scale > limit.scale == 1 and abs(value) * _FAR_BELOW < smallest:
        return value * like.scale
    return value


def is_year(number: Quantity) -> bool:
    return (
        number.kind == quantities.NUMBER
        and number.scale == 1
        and quantities.may_be_year(number.value)
    )


def holds(test: Test, a: Quantity, b: Quantity) -> bool:
    if b.scale > a.scale:
        return test(limit_for(b, a, abs(float(b.value))), b.value)
    return test(a.value, limit_for(a, b, abs(float(a.value))))


def _compare(test: Test, values: Any, other: Any) -> np.ndarray:
    return values.equals(other) if test is operator.eq else test(values, other)


def _is_comparable(sample: Quantity, limit: Quantity) -> bool:
    if quantities.DATE in (sample.kind, limit.kind):
        return sample.kind == limit.kind
    if sample.kind == quantities.TIME and not sample.is_moment:  # 3:45 may be a length of time.
        return limit.kind != quantities.NUMBER or bool(limit.unit)
    if sample.kind == quantities.DURATION:
        return not limit.is_moment
    return (sample.kind == quantities.TIME) == (limit.kind == quantities.TIME)


def passing(test: Test, grid: Grid, line: Line, limit: Quantity) -> Selection | None:
    if line.holds_dates and is_year(limit):
        line, limit = parts.of(line, parts.YEAR) or line, Quantity(limit.value)
    found = summaries.chosen(line, Selection.everything(grid))
    if not found or not _is_comparable(found.style, limit):
        return None
    sizes = np.abs(found.values.sizes[found.mask])
    value = limit_for(found.style, limit, sizes.min() if found.style.scale > 1 else 0)
    if (limit.kind, found.style.kind) == (quantities.PERCENT, quantities.NUMBER):
        value /= 100 if sizes.max() <= 1 else 1
    return Selection(grid, line.along, found.mask & _compare(test, found.values, value))


def by_other_line(test: Test, grid: Grid, first: Line, second: Line) -> Selection | None:
    if first.along != second.along or not (first.numbers and second.numbers):
        return None
    gaps = first.numbers.combined(lambda a, b: Quantity(a.value - b.as_kind_of(a)), second.numbers)
    passed = _compare(test, gaps.common(first.body).value, Fraction(0))
    return Selection(grid, first.along, first.body & gaps.known & passed)


def agreeing(grid: Grid, first: Line, second: Line) -> Selection | None:
    if all(line.numbers and not line.numbers.loose for line in (first, second)):
        return by_other_line(operator.eq, grid, first, second)
    if first.along != second.along:
        return None
    ours, theirs = (pc.utf8_lower(line.texts.array) for line in (first, second))
    same = pc.equal(ours, theirs).to_numpy(zero_copy_only=False)
    return Selection(grid, first.along, first.body & same & ~first.texts.blank)


def extreme(pick: Callable, line: Line, selection: Selection) -> Selection | None:
    if not (found := summaries.chosen(line, selection)):
        return None
    ranks = found.values.ranks
    return Selection(selection.grid, line.along, found.mask & (ranks == pick(ranks[found.mask])))


def ranked(sign: int, alone: bool, grid: Grid, line: Line, number: Quantity) -> Selection | None:
    """The first so many places by `sign` times their values, or `alone` the last of those."""
    found = summaries.chosen(line, Selection.everything(grid))
    if not found or number.value.denominator > 1 or not 0 < number.value <= found.mask.sum():
        return None
    places, ranks = found.mask.nonzero()[0], found.values.ranks
    leading = places[(sign * ranks[places]).argsort(kind="stable")[: int(number.value)]]
    if alone:
        return Selection(grid, line.along, found.mask & (ranks == ranks[leading[-1]]))
    return Selection.of(grid, line.along, leading)


def same(line: Line, selection: Selection) -> Selection | None:
    """The other places that hold what the selected ones do."""
    mask, groups = summaries.filled_places(line, selection), line.texts.groups
    if mask is None or not mask.any():
        return None
    return Selection(selection.grid, line.along, line.body & np.isin(groups, groups[mask]) & ~mask)


def filled(wanted: bool, line: Line, selection: Selection) -> Selection | None:
    mask = selection.on(line)
    if mask is None:
        return None
    return Selection(selection.grid, line.along, mask & (line.texts.blank != wanted))
