"""The operators that make one answer of some places of a line.

None stands for no value. Where the table is at fault, they raise `NoValue` with the cause.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tabmath import limits
from tabmath.domains.tables.selections import Selection
from tabmath.tables import quantities
from tabmath.tables.lines import ROWS, Line
from tabmath.tables.quantities import NoValue, Quantity
from tabmath.tables.rationals import Rationals

type Summary = Callable[[Line, Selection], Quantity | None]


class Chosen(NamedTuple):
    """A line's numbers in one unit, and the places of those that are selected."""

    line: Line
    style: Quantity
    values: Rationals
    mask: np.ndarray

    def with_value(self, value: Fraction) -> Quantity:
        return self.style._replace(value=value)

    @property
    def ascending(self) -> np.ndarray:
        places = self.mask.nonzero()[0]
        return places[self.values.ranks[places].argsort(kind="stable")]


class Listing(str):
    """Cells as an answer. It is their texts joined by commas."""

    items: tuple[str, ...]
    quantity: Quantity | None  # Of a lone cell that is a number.

    def __new__(cls, items: Iterable[str], quantity: Quantity | None = None) -> "Listing":
        listing = super().__new__(cls, ", ".join(items := tuple(items)))
        listing.items, listing.quantity = items, quantity
        return listing


def chosen(line: Line, selection: Selection) -> Chosen | None:
    """None if no selected place has a number."""
    mask, numbers = selection.on(line), line.numbers
    if mask is None or numbers is None:
        return None
    style: Any = numbers.common(mask)
    known = mask & numbers.known
    count = np.count_nonzero(known)
    if selection.named and count < selection.size:
        name = selection.grid.name(line.along, int((mask & ~known).argmax()))
        raise NoValue(f"The table gives no number for {name}.")
    return Chosen(line, style, style.value, known) if count else None


def _summary(function: Callable[[Chosen], Fraction | None]) -> Summary:
    """One number of the same kind."""

    def summarize(line: Line, selection: Selection) -> Quantity | None:
        found = chosen(line, selection)
        value = function(found) if found else None
        return None if not found or value is None else found.with_value(value)

    return summarize


def _sum(found: Chosen) -> Fraction | None:
    """A range such as 800-1000 can be ordered, but not added."""
    assert found.line.numbers
    rough = found.line.numbers.rough & found.mask
    if found.style.is_moment or not np.count_nonzero(rough):
        return found.values.sum(found.mask)
    if np.count_nonzero(found.mask) > 1:
        raise NoValue(f"The cell {found.line.texts[int(rough.argmax())]} is not one number.")
    return None


@_summary
def total(found: Chosen) -> Fraction | None:
    if found.style.is_moment and np.count_nonzero(found.mask) > 1:
        return None
    return _sum(found)


@_summary
def mean(found: Chosen) -> Fraction | None:
    whole = _sum(found)
    return None if whole is None else whole / int(np.count_nonzero(found.mask))


@_summary
def least(found: Chosen) -> Fraction:
    return found.values[found.ascending[0]]


@_summary
def greatest(found: Chosen) -> Fraction:
    return found.values[found.ascending[-1]]


@_summary
def median(found: Chosen) -> Fraction:
    order = found.ascending
    return (found.values[order[len(order) // 2]] + found.values[order[(len(order) - 1) // 2]]) / 2


@_summary
def mode(found: Chosen) -> Fraction | None:
    places = _by_frequency(np.max, found.values.ranks, found.mask)
    return found.values[places[0]] if len(places) == 1 else None


def spread(line: Line, selection: Selection) -> Quantity | None:
    high, low = greatest(line, selection), least(line, selection)
    return high and low and quantities.subtract(high, low)


def slope(line: Line, selection: Selection) -> Quantity | None:
    """From the first selected place to the last, per unit of a numeric first column or per step."""
    if not (found := chosen(line, selection)):
        return None
    grid, ends = selection.grid, found.mask.nonzero()[0][[0, -1]].tolist()
    keys = (grid.columns[0] if line.along == ROWS else grid.header_line).numbers
    start, end = (keys.at(place) if keys and not keys.loose else None for place in ends)
    run = end.value - start.value if start and end else ends[1] - ends[0]
    rise = quantities.subtract(*(found.with_value(found.values[p]) for p in reversed(ends)))
    return rise._replace(value=rise.value / run) if rise and run else None


def filled_places(line: Line, selection: Selection) -> np.ndarray | None:
    mask = selection.on(line)
    return None if mask is None else mask & ~line.texts.blank


def _firsts(groups: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The first selected place of each group, in order."""
    places = mask.nonzero()[0]
    if len(places) < 2:
        return places
    selected = groups[places]
    firsts = np.full(selected.max() + 1, len(mask))
    np.minimum.at(firsts, selected, places)
    return places[firsts[selected] == places]


def _by_frequency(pick: Callable, groups: np.ndarray, mask: np.ndarray) -> np.ndarray:
    firsts = _firsts(groups, mask)
    counts = np.bincount(groups[mask])[groups[firsts]]
    return firsts[counts == pick(counts)] if len(firsts) else firsts


def _listing(line: Line, places: np.ndarray) -> Listing | None:
    if len(places) > limits.LISTED_CELLS:
        raise NoValue(f"The answer would list {len(places):,} cells.")
    if not len(places):
        return None
    number = line.numbers.at(int(places[0])) if line.numbers and len(places) == 1 else None
    return Listing((line.texts[place] for place in places.tolist()), number)


def distinct(line: Line, selection: Selection) -> Quantity | None:
    mask = filled_places(line, selection)
    return None if mask is None else Quantity(Fraction(len(_firsts(line.texts.groups, mask))))


def look_up(line: Line, selection: Selection) -> Listing | None:
    mask = filled_places(line, selection)
    if mask is None:
        return None
    if selection.named and not mask.any():
        name = selection.grid.name(line.along, int(selection.places[0]))
        raise NoValue(f"The table's cell for {name} is empty.")
    return _listing(line, _firsts(line.texts.groups, mask))


def by_frequency(pick: Callable, line: Line, selection: Selection) -> Listing | None:
    mask = filled_places(line, selection)
    return None if mask is None else _listing(line, _by_frequency(pick, line.texts.groups, mask))


def determines(first: Line, second: Line) -> bool | None:
    if first.along != second.along:
        return None
    ours, theirs = (line.texts.groups[first.body].astype(np.int64) for line in (first, second))
    return len(np.unique(ours << 32 | theirs)) == len(np.unique(ours))


def is_linear(first: Line, second: Line) -> bool | None:
    if first.along != second.along or not (first.numbers and second.numbers):
        return None
    mask = first.body & first.numbers.known & second.numbers.known
    if np.count_nonzero(mask) < 2:
        return None
    xs, ys = (n.common(mask).value.take(mask.nonzero()[0]) for n in (first.numbers, second.numbers))
    low, high = int(xs.ranks.argmin()), int(xs.ranks.argmax())
    run, rise = xs[high] - xs[low], ys[high] - ys[low]
    return bool(run and ((ys - ys[low]) * run).equals((xs - xs[low]) * rise).all())
