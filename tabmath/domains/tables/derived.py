"""The operators that work out a new line."""

import dataclasses
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from tabmath.domains.tables import summaries
from tabmath.domains.tables.selections import Selection
from tabmath.tables import quantities
from tabmath.tables.grid import Grid
from tabmath.tables.lines import Line
from tabmath.tables.numbers import Arithmetic, Numbers
from tabmath.tables.quantities import Quantity
from tabmath.tables.rationals import Rationals

_PLAIN = Quantity(Fraction(0))


def _line(sources: Sequence[Line], numbers: Numbers | None, body: np.ndarray | None = None) -> Line:
    """It runs as the first of its sources does, and rests on the cells of them all."""

    def origins(place: int) -> tuple[tuple[int, int], ...]:
        return tuple(origin for line in sources for origin in line.origins(place))

    first = sources[0]
    body = first.body if body is None else body
    return Line(first.along, first.texts, body, lambda: numbers, origins)


def _numbers(style: Quantity, values: Any, known: np.ndarray) -> Numbers:
    """The `values` are Rationals, which a quantity may hold in place of one number."""
    return Numbers.uniform(style._replace(value=values), known)


def _means(sums: Any, counts: np.ndarray) -> Rationals:
    return sums / Rationals.of(np.maximum(counts, 1))


def place_by_place(function: Arithmetic, first: Line, second: Line) -> Line | None:
    if first.along != second.along or not (first.numbers and second.numbers):
        return None
    return _line([first, second], first.numbers.combined(function, second.numbers))


def with_each(function: Arithmetic, line: Line, number: Quantity) -> Line | None:
    return _line([line], line.numbers.combined(function, number)) if line.numbers else None


def within(line: Line, selection: Selection) -> Line | None:
    mask = selection.on(line)
    return None if mask is None else dataclasses.replace(line, body=mask, read=lambda: line.numbers)


def by_group(averages: bool, grid: Grid, line: Line, keys: Line) -> Line | None:
    """At each place, the total or mean of all the places that have the same key."""
    found = summaries.chosen(line, Selection.everything(grid))
    if not found or line.along != keys.along or found.style.is_moment:
        return None
    sums = found.values.sum_by(keys.texts.groups, found.mask)
    counts = _group_sizes(keys, found.mask)
    values = _means(sums, counts) if averages else sums
    return _line([line], _numbers(found.style, values, line.body & (counts > 0)))


def _group_sizes(keys: Line, mask: np.ndarray) -> np.ndarray:
    """At each place, how many of the masked places have its key."""
    groups = keys.texts.groups
    return np.bincount(groups[mask], minlength=groups.max() + 1)[groups]


def count_by(keys: Line, selection: Selection) -> Line | None:
    if (mask := summaries.filled_places(keys, selection)) is None:
        return None
    return _line([keys], _numbers(_PLAIN, Rationals.of(_group_sizes(keys, mask)), mask), mask)


def rise(line: Line, selection: Selection) -> Line | None:
    """Each selected number less the one before it."""
    if not (found := summaries.chosen(line, selection)):
        return None
    places = found.mask.nonzero()[0]
    earlier = np.arange(len(found.mask))
    earlier[places[1:]] = places[:-1]
    has_earlier = found.mask.copy()
    has_earlier[places[0]] = False
    now = _numbers(found.style, found.values, has_earlier)
    then = _numbers(found.style, found.values.take(earlier), has_earlier)
    return _line([line], now.combined(quantities.subtract, then), has_earlier)


def order(grid: Grid) -> Line:
    """Each row's number."""
    numbers = _numbers(_PLAIN, Rationals.of(np.cumsum(grid.body)), grid.body)
    return dataclasses.replace(grid.columns[0], read=lambda: numbers)


def row_summaries(averages: bool, grid: Grid) -> Line | None:
    """The total or mean of each row's measures, as a further column."""
    lines = [grid.columns[index] for index in grid.measures]
    columns = [line.numbers for line in lines if line.numbers]
    if any(numbers.sample.is_moment for numbers in columns):
        return None
    faulty = np.any([numbers.faulty for numbers in columns], axis=0)
    if (total := _row_totals(columns, grid.body & ~faulty)) is None:
        return None
    counts = np.sum([numbers.known for numbers in columns], axis=0)
    values = _means(total.value, counts) if averages else total.value
    sums = _numbers(total, values, (counts > 0) & ~faulty)

    def cause(place: int) -> str:
        return next(numbers.cause(place) for numbers in columns if numbers.faulty[place])

    return _line(lines, dataclasses.replace(sums, faulty=faulty, cause=cause))


def _row_totals(columns: list[Numbers], rows: np.ndarray) -> Quantity | None:
    """In units that suit these rows. An empty cell counts as 0."""
    amounts = []
    for numbers in columns:
        common = numbers.common(rows)
        known = Rationals.of(numbers.known.astype(np.int64))
        amounts.append(common._replace(value=common.value * known))
    total: Quantity | None = amounts[0]
    for amount in amounts[1:]:
        total = total and quantities.add(total, amount)
    return total


def column_totals(grid: Grid) -> Line:
    """As a further row."""
    everything = Selection.everything(grid)
    totals = [
        summaries.total(line, everything) if index in grid.measures else None
        for index, line in enumerate(grid.columns)
    ]
    return _line([grid.header_line], Numbers.of(totals) if any(totals) else None)
