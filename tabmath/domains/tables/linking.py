"""The leaves that a question's tree may use, and where the question mentions each."""

import collections
import functools
from typing import NamedTuple

from tabmath import limits
from tabmath.domains.tables import conventions, mentions, operators
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.mentions import Match, Phrase
from tabmath.domains.tables.operations import Selection
from tabmath.tables import grid as grids
from tabmath.tables import words
from tabmath.tables.grid import COLUMNS, ROWS, Grid, Line
from tabmath.tables.words import Word

MAX_WORDS, MAX_NUMBERS = 160, 12
MAX_LEAVES = 44
NUMBER, COLUMN, CELL = "number", "column", "cell"

_MOST_COLUMNS, _MOST_CELLS = 20, 12
_FEW = 7  # Up to this many rows, or half as many values, need no mention to be leaves.
_LEAST_SCORE = 0.2
_TITLES = ("Mr", "Mrs", "Ms", "Dr", "St")


class Link(NamedTuple):
    """A leaf of the problem's own. A cell selects every row in which its column has its text."""

    leaf: Leaf
    role: str
    column: int | None
    matches: list[Match]  # Its mentions.
    echoes: list[Match]  # Lesser matches, and those that fit another leaf better.

    @property
    def score(self) -> float:
        return self.matches[0].score if self.matches else 0

    @property
    def positions(self) -> tuple[int, ...]:
        """Of its last mention, which is in the question proper if a story comes first."""
        return self.matches[-1].positions if self.matches else ()


class Reading(NamedTuple):
    words: tuple[Word, ...]
    grid: Grid
    links: list[Link]  # The numbers, the columns, and then the cells in the order of mention.
    title: str

    @property
    def sentence_ends(self) -> list[int]:
        """-1, and then the positions of the marks that come before the last question."""
        marks = [p for p, word in enumerate(self.words[:-2]) if word.text in ".?!"]
        asks = max((p for p, word in enumerate(self.words) if word.text == "?"), default=MAX_WORDS)
        titled = {p + 1 for p, word in enumerate(self.words) if word.text in _TITLES}
        return [-1, *(p for p in marks if p < asks and p not in titled)]


class _Group(NamedTuple):
    column: int
    text: str
    rows: frozenset[int]
    phrase: Phrase


def read(question: str, table: str, title: str | None = None) -> Reading:
    """
    >>> found = read("Cost of 3 pears?", "Fruit | Cost\\nPear | $2\\nFig | $3")
    >>> [(link.leaf.name, link.positions) for link in found.links]
    [('3', (2,)), ('Fruit', ()), ('Cost', (0,)), ('Pear', (3,)), ('Fig', ())]
    """
    limits.check(len(question), limits.SOLVER_QUESTION_CHARACTERS, "characters")
    grid = grids.read(table)
    split = conventions.as_in_table(words.split(question), grid)
    limits.check(len(split), MAX_WORDS, "words")
    numbers = [
        Link(Leaf(word.text, operators.NUMBER, word.quantity), NUMBER, None, [Match(1, (p,))], [])
        for p, word in enumerate(split)
        if word.quantity
    ]
    limits.check(len(numbers), MAX_NUMBERS, "numbers")
    matcher = mentions.Matcher(split)
    links = numbers + _columns(grid, matcher)
    links += _cells(grid, matcher, links)[: MAX_LEAVES - len(links)]
    return Reading(split, grid, links, f"{title or ''} {grid.title}")


def _split_claims(found: list[list[Match]]) -> list[tuple[list[Match], list[Match]]]:
    own = [[m for m in each if m.score >= _LEAST_SCORE] for each in mentions.best_claims(found)]
    return [
        (ours, [m for m in each if m not in ours]) for ours, each in zip(own, found, strict=True)
    ]


def _columns(grid: Grid, matcher: mentions.Matcher) -> list[Link]:
    links = []
    for index, claims in enumerate(_split_claims([*map(matcher.find, _headers(grid))])):
        line = grid.columns[index]
        types = operators.TEXTS | operators.NUMBERS * bool(line.numbers)
        types |= operators.SELECTION * bool(line.numbers and index and len(grid.measures) > 1)
        selection = Selection(grid, COLUMNS, frozenset([index]))
        leaf = Leaf(grid.name(COLUMNS, index), types, line, selection)
        links.append(Link(leaf, COLUMN, index, *claims))
    kept = sorted(links, key=lambda link: (link.column != 0, -link.score))[:_MOST_COLUMNS]
    return sorted(kept, key=lambda link: link.column or 0)


@functools.lru_cache(64)
def _headers(grid: Grid) -> list[Phrase]:
    return mentions.phrases([header.text for header in grid.headers])


def _cells(grid: Grid, matcher: mentions.Matcher, others: list[Link]) -> list[Link]:
    groups = _groups(grid)
    sizes = collections.Counter(group.column for group in groups)
    named = {link.column for link in others if link.matches}
    # A cell such as "Total sales" must not claim words that a header has in full.
    rivals = [link.matches for link in others if link.role == COLUMN and link.score == 1]
    claims = _split_claims([matcher.find(group.phrase) for group in groups] + rivals)
    links = []
    for group, (matches, echoes) in zip(groups, claims, strict=False):
        column = group.column
        few = sizes[column] <= (_FEW if column == 0 else _FEW // 2 * (column in named))
        if matches or (few and not grid.columns[column].numbers):
            links.append(Link(_cell_leaf(grid, group), CELL, column, matches, echoes))
    kept = sorted(links, key=lambda link: -link.score)[:_MOST_CELLS]
    return sorted(kept, key=lambda link: link.positions or (MAX_WORDS,))


def _cell_leaf(grid: Grid, group: _Group) -> Leaf:
    is_line = len(group.rows) == 1 and len(grid.measures) > 1
    types = operators.SELECTION | (operators.NUMBERS if is_line else 0)
    line = functools.partial(grid.row, min(group.rows))
    return Leaf(group.text, types, line, Selection(grid, ROWS, group.rows))


def unlinked(reading: Reading) -> list[Link]:
    """The cells that are no leaf of the question's, though a program may still name them."""
    linked = {(link.column, link.leaf.name) for link in reading.links if link.role == CELL}
    others = (g for g in _groups(reading.grid) if (g.column, g.text) not in linked)
    return [Link(_cell_leaf(reading.grid, g), CELL, g.column, [], []) for g in others]


@functools.lru_cache(64)
def _groups(grid: Grid) -> list[_Group]:
    """The texts by which a question can name rows. Dates give their months and years too."""
    groups: list[_Group] = []
    for index, line in enumerate(grid.columns):
        is_measure = line.numbers and index and not (line.holds_dates or line.holds_years)
        if grid.has_stems or is_measure:
            continue
        rows = collections.defaultdict(list)
        for place, cell in line.cells.items():
            if not cell.is_blank:
                rows[cell.text.lower()].append(place)
        firsts = [line.cells[places[0]] for places in rows.values()]
        phrases = mentions.phrases([cell.text for cell in firsts])
        for cell, places, phrase in zip(firsts, rows.values(), phrases, strict=True):
            if cell.quantity:
                phrase = Phrase((key := words.key_of(cell.quantity),), {key: 1})
            groups.append(_Group(index, cell.text, frozenset(places), phrase))
        periods = _periods(line) if line.holds_dates else {}
        for name, phrase in zip(periods, mentions.phrases([*periods]), strict=True):
            groups.append(_Group(index, name, frozenset(periods[name]), phrase))
    return groups


def _periods(dates: Line) -> dict[str, list[int]]:
    """The places in each month. If there are several years, those in each year's too."""
    days = {place: date.day for place, date in dates.numbers.items()}
    several_years = len({day.year for day in days.values()}) > 1
    periods = collections.defaultdict(list)
    for place, day in days.items():
        month = words.MONTHS.split()[day.month - 1].capitalize()
        for name in [month, f"{month} {day.year}", str(day.year)] if several_years else [month]:
            periods[name].append(place)
    return periods
