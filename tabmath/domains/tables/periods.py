"""The months, quarters, years and decades that a question names, in a column of dates or years."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tabmath.domains.tables import links, parts
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.mentions import Match, Matcher
from tabmath.domains.tables.selections import Selection
from tabmath.tables import quantities, words
from tabmath.tables.grid import Grid
from tabmath.tables.lines import ROWS, Line
from tabmath.tables.words import Word

type _Period = tuple[str, tuple[int, ...], np.ndarray]  # Its name, its words and its rows.

_MONTHS = {word.key: number for number, word in enumerate(words.split(words.MONTHS), 1)}
_QUARTERS = {f"q{number}": number for number in range(1, 5)}


def in_column(grid: Grid, column: int, matcher: Matcher) -> list[Link]:
    """A month that the column lacks in that year selects no row, and so never another year's."""
    line, question = grid.columns[column], matcher.question
    if not any(map(_may_be_period, question, matcher.aliases)):
        return []  # Which spares taking a large column's dates apart.
    if line.holds_dates:
        years, months = (_values(parts.of(line, part)) for part in (parts.YEAR, parts.MONTH))
    else:
        years, months = _values(line) if line.holds_years else None, None
    found = [*_decades(question, years)] if years is not None else []
    if months is not None:
        found += _parts_of_years(matcher, months, years)
    if months is not None and years is not None and _are_several(years[years > 0]):
        taken = {position for _, positions, _ in found for position in positions}
        found += [
            (word.text, (position,), years == year)
            for position, word in enumerate(question)
            if (year := _year(word)) and position not in taken and year in years
        ]
    return [
        Link(leaf, links.CELL, column, [Match(1, positions)], [], links.PERIOD)
        for name, positions, rows in found
        for leaf in [links.rows_leaf(name, Selection(grid, ROWS, rows & grid.body))]
    ]


def _may_be_period(word: Word, aliases: Iterable[str]) -> bool:
    is_quarter = not _QUARTERS.keys().isdisjoint({word.key, *aliases})
    return is_quarter or word.key in _MONTHS or word.text.isdecimal()


def _values(line: Line | None) -> np.ndarray | None:
    if not (line and (numbers := line.numbers)):
        return None
    return np.where(numbers.known, numbers.common(numbers.known).value.sizes, 0)


def _are_several(years: np.ndarray) -> bool:
    return bool((years != years[:1]).any())


def _year(word: Word) -> int | None:
    is_year = word.text.isdecimal() and quantities.may_be_year(int(word.text))
    return int(word.text) if is_year else None


def _decades(question: Sequence[Word], years: np.ndarray) -> Iterator[_Period]:
    """The 1800s are a century, and the 2000s a decade."""
    for position, word in enumerate(question):
        ending = [each.text for each in question[position + 1 : position + 3]]
        if re.fullmatch(r"(\d\d)?\d0", word.text) and (ending[:1] == ["s"] or ending == ["'", "s"]):
            start = words.whole_year(word.text)
            end = start + (100 if start % 100 == 0 and start < 2000 else 10)
            yield f"{start}s", (position,), (years >= start) & (years < end)


def _parts_of_years(
    matcher: Matcher, months: np.ndarray, years: np.ndarray | None
) -> Iterator[_Period]:
    keys = [{word.key, *more} for word, more in zip(matcher.question, matcher.aliases, strict=True)]
    quarters = [next((_QUARTERS[k] for k in each if k in _QUARTERS), 0) for each in keys]
    spans: list[_Period] = [
        (parts.MONTHS[month - 1], (position,), months == month)
        for position, word in enumerate(matcher.question)
        if (month := _MONTHS.get(word.key))
    ]
    for quarter, run in itertools.groupby(range(len(keys)), quarters.__getitem__):
        spans += [(f"Q{quarter}", tuple(run), (months + 2) // 3 == quarter)] if quarter else []
    for name, positions, rows in spans:
        later = [p for p in matcher.positions if p > positions[-1]][:1]
        if later and years is not None and (year := _year(matcher.question[later[0]])):
            yield f"{name} {year}", (*positions, later[0]), rows & (years == year)
        elif rows.any():
            yield name, positions, rows
