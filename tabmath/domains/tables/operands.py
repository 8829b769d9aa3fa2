"""The numbers, lines and named rows that the search starts from, chosen blind to the answer."""

import re
from itertools import permutations, product

from tabmath.domains.tables import links, profiles
from tabmath.domains.tables.operators import NUMBERS
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import Builder, Term, typed
from tabmath.tables.lines import Line

# These bound the work for any problem.
_MOST_NUMBERS, _MOST_NAMED, _MOST_MEASURES, _MOST_DERIVED = 5, 8, 9, 14
_MOST_LINE_PAIRS, _MOST_PARTS_AS_KEYS, _MOST_GROUPED, _MOST_SERIES = 6, 2, 3, 2
_GUESSED_MEASURES = 2  # How many stand in where the question names none.
_LARGEST_KEY = 2100  # Years, months and days make groups. Larger parts are amounts.
_NEARNESS = re.compile("clos|near")


class Operands:
    def __init__(self, terms: Builder) -> None:
        self.terms = terms
        self.numbers = terms.leaves(links.NUMBER)[:_MOST_NUMBERS]
        self.columns = terms.leaves(links.COLUMN)
        self.cells = terms.leaves(links.CELL)
        self.named_columns = [column for column in self.columns if column.covers]
        named_cells = terms.best((cell for cell in self.cells if cell.covers), _MOST_NAMED)
        self.named_cells = sorted(named_cells, key=lambda cell: cell.tree)
        self.measures = terms.best(typed(self.columns, NUMBERS), _MOST_MEASURES)
        self.parts = self._parts()
        self.derived = terms.best(self.parts + self._derived(), _MOST_DERIVED)
        self.rows = typed([*self.named_cells, *terms.constant("columntotals")], NUMBERS)
        self.margins = typed(terms.constant("rowtotals", "rowmeans", cued=True), NUMBERS)
        self.order = terms.constant("order", cued=True)

    def ranks(self, highest: int) -> list[Term]:
        """The question's numbers that may be the n of "top n" or "nth"."""
        return [each for each in self.numbers if each.number.value in range(2, highest + 1)]

    def is_named_or_first(self, column: Term) -> bool:
        """The first column labels the rows, so a question need not name it."""
        return bool(column.covers) or column is self.columns[0]

    def _parts(self) -> list[Term]:
        pairs = [
            (column, part)
            for column in self.columns
            for part in self.terms.constant(*self._part_names(column), cued=True)
        ]
        return self.terms.build(Step.PART, pairs)

    def _part_names(self, column: Term) -> tuple[str, ...]:
        line = column.line
        if line.holds_dates:
            return "year", "month", "day"
        if line.numbers and line.numbers.loose and profiles.has_pairs(line):
            return "second", "spread", "added"
        if not line.numbers and self.is_named_or_first(column):
            return "items", "length", "alphabet", "year"
        return ()

    def _derived(self) -> list[Term]:
        terms, keys, everything = self.terms, self._keys(), [self.terms.all]
        named = [each for each in self.measures if each.covers]
        named = named or self.measures[:_GUESSED_MEASURES]
        pairs = [pair for pair in permutations(self.measures, 2) if _go_together(*pair)]
        signed = [each for each in named if profiles.extent(each.line)[0] < 0]
        distances = [*product(signed, terms.constant("0"))]
        if _NEARNESS.search(terms.example.problem.question):
            distances += product(named, self.numbers)
        return [
            *terms.build(Step.LINE_PAIR, pairs[:_MOST_LINE_PAIRS], cued=True),
            *terms.build(Step.GROUPING, product(named[:_MOST_GROUPED], keys), cued=True),
            *terms.build(Step.TALLY, product(keys, everything), cued=True),
            *terms.build(Step.SERIES, product(named[:_MOST_SERIES], everything), cued=True),
            *terms.build(Step.MAGNITUDE, distances),
        ]

    def _keys(self) -> list[Term]:
        """The lines by which rows may be grouped."""
        columns = self.named_columns + self.columns[:1]
        repeating = [column for column in columns if profiles.repeats(column.line)]
        small = [p for p in self.parts if (first := p.line.sample) and first.value <= _LARGEST_KEY]
        return repeating + small[:_MOST_PARTS_AS_KEYS]


def _go_together(first: Term, second: Term) -> bool:
    """Both columns are named, or they stand side by side as an end and its start do."""
    if first.covers and second.covers:
        return True
    return first.tree[0] == second.tree[0] + 1 and _are_alike(first.line, second.line)


def _are_alike(first: Line, second: Line) -> bool:
    if first.holds_years or second.holds_years:
        return first.holds_years and second.holds_years
    return bool(
        first.sample and second.sample and first.sample.is_moment == second.sample.is_moment
    )
