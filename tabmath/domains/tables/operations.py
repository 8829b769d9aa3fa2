"""What the operators of table trees compute. None stands for no value."""

import collections
import math
import operator
import statistics
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from tabmath.tables import quantities
from tabmath.tables.cells import Cell
from tabmath.tables.grid import ROWS, Grid, Line
from tabmath.tables.quantities import Quantity

type Test = Callable[[Fraction, Fraction], bool]
type Summary = Callable[[Line, "Selection"], Quantity | None]
type Arithmetic = Callable[[Quantity, Quantity], Quantity | None]


class Selection(NamedTuple):
    """Some of a table's rows, or some of its columns."""

    grid: Grid
    along: str | None = None  # None selects all of either.
    places: frozenset[int] = frozenset()


def places(line: Line, selection: Selection) -> Sequence[int]:
    """Those of the line's places that are selected."""
    if selection.along is None:
        return line.body
    return sorted(selection.places & line.cells.keys()) if selection.along == line.along else ()


def _numbers(line: Line, selection: Selection) -> dict[int, Quantity]:
    chosen = places(line, selection)
    if not line.unreadable.isdisjoint(chosen):
        return {}
    return {place: line.numbers[place] for place in chosen if place in line.numbers}


def _texts(line: Line, selection: Selection) -> list[str]:
    """Texts that differ only in case are given one spelling."""
    spellings: dict[str, str] = {}
    found = (line.cells[place] for place in places(line, selection))
    return [spellings.setdefault(c.text.lower(), c.text) for c in found if not c.is_blank]


def summary(function: Callable[[list[Fraction]], Fraction | None]) -> Summary:
    """One number of the same kind, from the selected numbers of a line."""

    def summarize(line: Line, selection: Selection) -> Quantity | None:
        found = list(_numbers(line, selection).values())
        if not found or (function is sum and found[1:] and found[0].is_moment):
            return None
        value = function([each.value for each in found])
        return None if value is None else found[0]._replace(value=value)

    return summarize


total, least, greatest = summary(sum), summary(min), summary(max)  # type: ignore[arg-type]
mean = summary(lambda numbers: Fraction(sum(numbers), len(numbers)))


def only_mode(numbers: list[Fraction]) -> Fraction | None:
    first, *tied = statistics.multimode(numbers)
    return None if tied else first


def spread(line: Line, selection: Selection) -> Quantity | None:
    high, low = greatest(line, selection), least(line, selection)
    return high and low and quantities.subtract(high, low)


def slope(line: Line, selection: Selection) -> Quantity | None:
    """From the first selected place to the last, per unit of a numeric first column or per step."""
    found, grid = _numbers(line, selection), selection.grid
    if len(found) < 2:
        return None
    first, last = min(found), max(found)
    keys = grid.columns[0].numbers if line.along == ROWS else grid.header_numbers
    run = keys[last].value - keys[first].value if {first, last} <= keys.keys() else last - first
    rise = quantities.subtract(found[last], found[first])
    return rise._replace(value=rise.value / run) if rise and run else None


def count(first: Selection, second: Selection) -> Quantity | None:
    chosen = both(first, second)
    return chosen and Quantity(Fraction(len(_members(chosen))))


def distinct(line: Line, selection: Selection) -> Quantity:
    return Quantity(Fraction(len(set(_texts(line, selection)))))


def look_up(line: Line, selection: Selection) -> Quantity | str | None:
    texts = list(dict.fromkeys(_texts(line, selection)))
    found = list(_numbers(line, selection).values())
    return found[0] if len(texts) == 1 and found else ", ".join(texts) or None


def commonest(line: Line, selection: Selection) -> str | None:
    return ", ".join(statistics.multimode(_texts(line, selection))) or None


def _members(selection: Selection) -> frozenset[int]:
    return selection.places if selection.along else frozenset(selection.grid.body)


def _where(grid: Grid, line: Line, found: Iterable[int]) -> Selection | None:
    usable = line.numbers and line.unreadable.isdisjoint(line.body)
    return Selection(grid, line.along, frozenset(found).intersection(line.body)) if usable else None


def holds(test: Test, a: Quantity, b: Quantity) -> bool:
    return test(a.value, b.as_kind_of(a))


def passing(test: Test, grid: Grid, line: Line, limit: Quantity) -> Selection | None:
    moments = (quantities.DATE, quantities.TIME)
    if not line.sample or any((line.sample.kind == k) != (limit.kind == k) for k in moments):
        return None
    value = limit.as_kind_of(line.sample)
    if (limit.kind, line.sample.kind) == (quantities.PERCENT, quantities.NUMBER) and line.sizes[
        -1
    ] <= 1:
        value /= 100
    return _where(grid, line, (p for p, each in line.numbers.items() if test(each.value, value)))


def exceeding(grid: Grid, first: Line, second: Line) -> Selection | None:
    gaps = place_by_place(lambda a, b: Quantity(a.value - b.as_kind_of(a)), first, second)
    return passing(operator.gt, grid, gaps, Quantity(Fraction(0))) if gaps else None


def extreme(pick: Callable, line: Line, selection: Selection) -> Selection | None:
    if not (found := _numbers(line, selection)):
        return None
    best = pick(each.value for each in found.values())
    chosen = frozenset(place for place, each in found.items() if each.value == best)
    return Selection(selection.grid, line.along, chosen)


def leading(descending: bool, grid: Grid, line: Line, number: Quantity) -> Selection | None:
    found = _numbers(line, Selection(grid))
    if number.value.denominator > 1 or not 0 < number.value <= len(found):
        return None
    order = sorted(found, key=lambda place: found[place].value, reverse=descending)
    return _where(grid, line, order[: int(number.value)])


def _combined(function: Callable, first: Selection, second: Selection) -> Selection | None:
    if len(axes := {first.along, second.along} - {None}) > 1:
        return None
    along = axes.pop() if axes else ROWS
    everything = frozenset(first.grid.body if along == ROWS else first.grid.measures)
    ours, theirs = (each.places if each.along else everything for each in (first, second))
    return Selection(first.grid, along, frozenset(function(ours, theirs)))


def both(first: Selection, second: Selection) -> Selection | None:
    return _combined(frozenset.intersection, first, second)


def either(first: Selection, second: Selection) -> Selection | None:
    return _combined(frozenset.union, first, second)


def without(first: Selection, second: Selection) -> Selection | None:
    return _combined(frozenset.difference, first, second)


def through(first: Selection, second: Selection) -> Selection | None:
    def between(ours: frozenset[int], theirs: frozenset[int]) -> Iterable[int]:
        return range(min(ours | theirs), max(ours | theirs) + 1) if ours and theirs else ()

    span = _combined(between, first, second)
    return span and both(span, Selection(first.grid))


def after(first: Selection, second: Selection) -> Selection | None:
    def later(ours: frozenset[int], theirs: frozenset[int]) -> Iterable[int]:
        end = max(theirs, default=math.inf)
        return (place for place in ours if place > end)

    return _combined(later, first, second)


def before(first: Selection, second: Selection) -> Selection | None:
    def earlier(ours: frozenset[int], theirs: frozenset[int]) -> Iterable[int]:
        start = min(theirs, default=-math.inf)
        return (place for place in ours if place < start)

    return _combined(earlier, first, second)


def _derived(like: Line, found: dict[int, tuple[Quantity | None, Sequence[Cell]]]) -> Line:
    """A line of results, each with the cells that it comes from."""

    def cell(result: Quantity | None, sources: Sequence[Cell]) -> Cell:
        misread = any(not (each.quantity or each.is_blank) for each in sources)
        origins = tuple(place for each in sources for place in each.places)
        return Cell("worked out" if result or misread else "", result, origins)

    return Line(like.along, {place: cell(*each) for place, each in found.items()}, like.body)


def place_by_place(function: Arithmetic, first: Line, second: Line) -> Line | None:
    if first.along != second.along:
        return None
    pairs = {p: (first.cells[p], second.cells[p]) for p in first.cells if p in second.cells}
    return _derived(
        first,
        {
            place: (a.quantity and b.quantity and function(a.quantity, b.quantity), (a, b))
            for place, (a, b) in pairs.items()
        },
    )


def with_each(function: Arithmetic, line: Line, number: Quantity) -> Line:
    found = line.cells.items()
    return _derived(line, {p: (c.quantity and function(c.quantity, number), [c]) for p, c in found})


def by_group(summarize: Summary, grid: Grid, line: Line, keys: Line) -> Line | None:
    """At each place, the summary of all the places that have the same key."""
    if line.along != keys.along:
        return None
    groups = collections.defaultdict(list)
    for place in line.body:
        groups[keys.cells[place].text.lower()].append(place)
    found: dict[int, tuple[Quantity | None, Sequence[Cell]]] = {}
    for group in groups.values():
        result = summarize(line, Selection(grid, line.along, frozenset(group)))
        found |= {place: (result, [line.cells[place]]) for place in group}
    return _derived(line, found)


def margin(summarize: Summary, grid: Grid, along: str) -> Line:
    """The summary of each row, as a further column; or of each column, as a further row."""
    if along == ROWS:
        like, lines = grid.columns[0], {place: grid.row(place) for place in grid.columns[0].cells}
    else:
        like, lines = grid.row(0), {index: grid.columns[index] for index in grid.measures}
    return _derived(
        like,
        {
            place: (summarize(line, Selection(grid)), [line.cells[p] for p in line.body])
            for place, line in lines.items()
        },
    )


def _points(first: Line, second: Line) -> set[tuple]:
    pairs = ((first.cells[p], second.cells[p]) for p in first.body if p in second.cells)
    return {tuple(c.quantity.value if c.quantity else c.text for c in pair) for pair in pairs}


def determines(first: Line, second: Line) -> bool | None:
    points = _points(first, second)
    return len(points) == len(dict(points)) if first.along == second.along else None


def is_linear(first: Line, second: Line) -> bool | None:
    points = sorted(point for point in _points(first, second) if str not in map(type, point))
    if len(points) < 2 or first.along != second.along or first.unreadable or second.unreadable:
        return None
    (x0, y0), (x1, y1) = points[0], points[-1]
    return x0 != x1 and all((y - y0) * (x1 - x0) == (y1 - y0) * (x - x0) for x, y in points)
