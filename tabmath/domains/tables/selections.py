"""Some of a table's rows or columns, and the operators that go from those to others."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from fractions import Fraction

import numpy as np

from tabmath.tables.grid import Grid
from tabmath.tables.lines import ROWS, Line
from tabmath.tables.quantities import Quantity

type Masks = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclasses.dataclass(frozen=True, eq=False)
class Selection:
    grid: Grid
    along: str | None  # None selects all of either.
    mask: np.ndarray  # By place; by row, if it selects all.
    named: bool = False  # Whether each place was asked for, so that none may be empty.

    @classmethod
    def everything(cls, grid: Grid) -> "Selection":
        return cls(grid, None, grid.body)

    @classmethod
    def of(cls, grid: Grid, along: str, places: Iterable[int]) -> "Selection":
        mask = np.zeros_like(_body(grid, along))
        mask[list(places)] = True
        return cls(grid, along, mask, named=bool(mask.sum() == 1))

    @functools.cached_property
    def key(self) -> tuple:
        return self.along, self.mask.tobytes(), self.named

    @functools.cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def places(self) -> np.ndarray:
        return self.mask.nonzero()[0]

    def on(self, line: Line) -> np.ndarray | None:
        """Which of the line's places are selected. None if it runs the other way."""
        if self.along is None:
            return line.body
        return self.mask if self.along == line.along else None


def _body(grid: Grid, along: str) -> np.ndarray:
    return grid.body if along == ROWS else grid.header_line.body


def _combined(function: Masks, first: Selection, second: Selection) -> Selection | None:
    along = first.along or second.along or ROWS
    if second.along not in (along, None):
        return None
    ours, theirs = (s.mask if s.along else _body(s.grid, along) for s in (first, second))
    return Selection(first.grid, along, function(ours, theirs))


def both(first: Selection, second: Selection) -> Selection | None:
    return _combined(np.logical_and, first, second)


def either(first: Selection, second: Selection) -> Selection | None:
    union = _combined(np.logical_or, first, second)
    return union and Selection(union.grid, union.along, union.mask, first.named and second.named)


def without(first: Selection, second: Selection) -> Selection | None:
    return _combined(lambda a, b: a & ~b, first, second)


def _from_first(mask: np.ndarray) -> np.ndarray:
    return np.logical_or.accumulate(mask)


def _up_to_last(mask: np.ndarray) -> np.ndarray:
    return _from_first(mask[::-1])[::-1]


def through(first: Selection, second: Selection) -> Selection | None:
    if not (first.size and second.size):
        return None
    span = _combined(lambda a, b: _from_first(a | b) & _up_to_last(a | b), first, second)
    return span and both(span, Selection.everything(first.grid))


def after(first: Selection, second: Selection) -> Selection | None:
    return _combined(lambda a, b: a & ~_up_to_last(b), first, second) if second.size else None


def before(first: Selection, second: Selection) -> Selection | None:
    return _combined(lambda a, b: a & ~_from_first(b), first, second) if second.size else None


def following(first: Selection, second: Selection) -> Selection | None:
    later = after(first, second)
    return Selection.of(later.grid, str(later.along), later.places[:1]) if later else None


def preceding(first: Selection, second: Selection) -> Selection | None:
    earlier = before(first, second)
    return Selection.of(earlier.grid, str(earlier.along), earlier.places[-1:]) if earlier else None


def count(first: Selection, second: Selection) -> Quantity | None:
    chosen = both(first, second)
    return Quantity(Fraction(chosen.size)) if chosen else None


def streak(first: Selection, second: Selection) -> Quantity | None:
    """The longest run of the first's places that are all in the second."""
    chosen = both(first, second)
    if not chosen:
        return None
    among = first.mask if first.along else _body(first.grid, str(chosen.along))
    breaks = np.flatnonzero(~np.concatenate([[False], chosen.mask[among], [False]]))
    return Quantity(Fraction(int(np.diff(breaks).max()) - 1))
