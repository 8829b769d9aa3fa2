"""Lines made of one part of each cell, such as a date's year or a score's second number."""

import datetime
import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from tabmath import limits
from tabmath.domains.tables.memo import kept_with_first
from tabmath.tables import cells, quantities, words
from tabmath.tables.lines import Line
from tabmath.tables.numbers import Numbers
from tabmath.tables.quantities import NoValue, Quantity
from tabmath.tables.rationals import Rationals
from tabmath.tables.texts import Texts

MONTHS = [name.capitalize() for name in words.MONTHS.split()]
_BETWEEN_ITEMS = re.compile(r", (?!\d{4})(?:and )?|; |(?<=\D\D)/| / | & | and ")
_YEAR = re.compile(r"(?<![\d,.])(?:1\d|20)\d\d(?![\d,]\d|\d)")
_EPOCH, _LAST_DAY = datetime.date(1970, 1, 1).toordinal(), datetime.date.max.toordinal()


class Part(NamedTuple):
    name: str  # As a constant of the language.
    wording: str
    of_text: Callable[[str], int | Quantity | None] | None = None
    of_days: Callable[[np.ndarray], np.ndarray] | None = None  # From NumPy's dates.


def _of_two(function: Callable[[Quantity, Quantity], Quantity | None]) -> Callable:
    def of_text(text: str) -> Quantity | None:
        found = cells.numbers_in(text)
        try:
            return function(*found[:2]) if found[1:] else None
        except NoValue:
            return None

    return of_text


def _year_in(text: str) -> int | None:
    return int(found[0]) if (found := _YEAR.search(text)) else None


def _months(days: np.ndarray) -> np.ndarray:
    return days.astype("datetime64[M]")


YEAR = Part("year", "the year", _year_in, lambda days: _months(days).astype(int) // 12 + 1970)
MONTH = Part("month", "the month", of_days=lambda days: _months(days).astype(int) % 12 + 1)
ALPHABET = Part("alphabet", "the alphabetical place")
PARTS = (
    Part("second", "the second number", _of_two(lambda _, second: second)),
    Part("spread", "the gap between the numbers", _of_two(quantities.gap)),
    Part("added", "the sum of the numbers", _of_two(quantities.add)),
    YEAR,
    MONTH,
    Part("day", "the day", of_days=lambda days: (days - _months(days)).astype(int) + 1),
    Part("items", "the count of items", lambda text: len(_BETWEEN_ITEMS.split(text))),
    Part("length", "the length", len),
    ALPHABET,
)


@kept_with_first
def of(line: Line, part: Part) -> Line | None:
    if part.of_days and line.holds_dates:
        return _of_dates(line, part)
    if part is ALPHABET:
        ranks = pc.rank(pc.utf8_lower(line.texts.distinct), tiebreaker="dense").to_numpy()
        return _of_whole_numbers(line, ranks[line.texts.codes], ~line.texts.blank)
    if not part.of_text:
        return None
    if len(line.texts.distinct) > limits.TAKEN_APART:
        raise NoValue(f"A column has over {limits.TAKEN_APART:,} different cells to take apart.")
    filled = np.zeros(len(line.texts.distinct), bool)
    filled[line.texts.codes] = ~line.texts.blank
    texts = zip(line.texts.distinct.to_pylist(), filled, strict=True)
    found = (part.of_text(text) if is_filled else None for text, is_filled in texts)
    values = [Quantity(Fraction(each)) if isinstance(each, int) else each for each in found]
    if not any(values):
        return None
    shown, codes = Texts.of([each.plain if each else "" for each in values]), line.texts.codes
    numbers = Numbers.of(values).take(codes)
    return Line(line.along, shown.take(codes), line.body, lambda: numbers, line.origins)


def _of_dates(line: Line, part: Part) -> Line | None:
    assert line.numbers and line.sample and part.of_days
    if part is YEAR and not line.sample.unit:
        return None
    known = line.numbers.known
    # A row may have huge amounts beside its dates, and each year up to the last is given a text.
    sizes = np.clip(line.numbers.common(known).value.sizes, 1, _LAST_DAY)
    ordinals = np.where(known, sizes, _EPOCH).astype(int)
    first, last = ordinals.min(), ordinals.max()
    if last - first < len(ordinals):  # A calendar is slow, so it is asked once for each day.
        values = part.of_days(_as_days(np.arange(first, last + 1)))[ordinals - first]
    else:
        values = part.of_days(_as_days(ordinals))
    return _of_whole_numbers(line, values, known, MONTHS if part is MONTH else None)


def _as_days(ordinals: np.ndarray) -> np.ndarray:
    return (ordinals - _EPOCH).astype("datetime64[D]")


def _of_whole_numbers(
    line: Line, values: np.ndarray, known: np.ndarray, names: list[str] | None = None
) -> Line:
    """They are above 0."""
    values = np.where(known, values, 0).astype(np.int64)
    texts = Texts.of(["", *(names or map(str, range(1, values.max() + 1)))]).take(values)
    numbers = Numbers.uniform(Quantity(Rationals.of(values)), known)
    return Line(line.along, texts, line.body, lambda: numbers, line.origins)
