"""A question's numbers and dates, read by the conventions of its table."""

import functools
import itertools
import math
import re
from collections.abc import Sequence
from fractions import Fraction

from tabmath.tables import cells, quantities, words
from tabmath.tables.grid import Grid
from tabmath.tables.quantities import Quantity
from tabmath.tables.words import Word

_SLASHED = re.compile(r"\d\d?[./]\d\d?[./]\d+|\d\d?/\d\d?")
_BEFORE_A_YEAR = {"in", "during", "since", "before", "after", "until", "year", "fy"}
_SCALES = {
    10**3: re.compile(r"(?i)thousand|[($€£]'?000s?\b|[($€£]k\)?$"),
    10**6: re.compile(r"(?i:million)|[($€£]Mn?\)?$|[$€£]mn?\b"),
    10**9: re.compile(r"(?i)billion|[($€£]bn?\)?$"),
}


def as_in_table(question: Sequence[Word], grid: Grid) -> tuple[Word, ...]:
    """A date takes the table's year or order, and "5 million" is 5 under "(millions)"."""
    pairs = itertools.pairwise([Word("", ""), *question])
    return tuple(_reread(word, previous, grid) for previous, word in pairs)


def _reread(word: Word, previous: Word, grid: Grid) -> Word:
    quantity = word.quantity
    if _SLASHED.fullmatch(word.text) and (dates := [c for c in grid.columns if c.holds_dates]):
        texts = [cell.text for cell in dates[0].cells.values() if cell.quantity]
        quantity = cells.read_column("date", [word.text, *filter(cells.is_slashed, texts)])[0]
    if quantity and quantity.kind == quantities.DATE:
        quantity = _in_year_of_table(quantity, grid) or quantity
    elif quantity and quantity.value >= 1000 and _is_amount(word, previous, grid):
        quantity = _on_scale_of_table(quantity, grid)
    return Word(word.text, words.key_of(quantity), quantity) if quantity else word


def _is_amount(word: Word, previous: Word, grid: Grid) -> bool:
    """As 2000 is in "over 2000", but not in "since 2000", nor where a row is called "FY 2000"."""
    if not word.text.isdecimal():
        return True
    is_year = previous.text.lower() in _BEFORE_A_YEAR and quantities.may_be_year(int(word.text))
    return not is_year and word.text not in _digits_in_names(grid)


@functools.lru_cache(64)
def _digits_in_names(grid: Grid) -> frozenset[str]:
    naming = [grid.columns[0], *(c for c in grid.columns[1:] if c.holds_dates or not c.numbers)]
    names = itertools.chain(grid.headers, *(line.cells.values() for line in naming))
    return frozenset(digits for cell in names for digits in re.findall(r"\d+", cell.text))


def _on_scale_of_table(number: Quantity, grid: Grid) -> Quantity:
    """By the column, with the scale that its header gives, whose numbers are most like it."""
    fits = []
    for header, line in zip(grid.headers, grid.columns, strict=True):
        scale = next((size for size, mark in _SCALES.items() if mark.search(header.text)), 1)
        if line.sizes and line.sizes[-1] > 0:
            fits.append((abs(math.log(number.value / scale / Fraction(line.sizes[-1]))), scale))
    return number._replace(value=number.value / min(fits, default=(0, 1))[1])


def _in_year_of_table(date: Quantity, grid: Grid) -> Quantity | None:
    dates = [n for line in grid.columns for n in line.numbers.values() if n.kind == quantities.DATE]
    if not dates or (date.unit and dates[0].unit):
        return None
    day, theirs = date.day, [each.day for each in dates]
    nearest = min(
        theirs,
        key=lambda other: abs(other.replace(year=words.NO_YEAR) - day.replace(words.NO_YEAR)),
    )
    return words.date(nearest.year if dates[0].unit else None, day.month, day.day)
