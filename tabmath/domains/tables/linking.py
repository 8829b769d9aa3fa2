"""The leaves that a question's tree may use, and where the question mentions each."""

from typing import NamedTuple

from tabmath import limits
from tabmath.domains.tables import cell_links, conventions, links, mentions, operators
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.links import COLUMN, NUMBER, Link
from tabmath.domains.tables.memo import kept_with_first
from tabmath.domains.tables.mentions import Match, Phrase
from tabmath.domains.tables.selections import Selection
from tabmath.tables import grid as grids
from tabmath.tables import threads, words
from tabmath.tables.grid import Grid
from tabmath.tables.lines import COLUMNS
from tabmath.tables.words import Word

CELL = links.CELL
MAX_WORDS, MAX_NUMBERS = 160, 12
MAX_LEAVES = 44

_MOST_COLUMNS = 20
_NAMED_CELL = 0.5  # A link's score, above which the question is taken to name it.
_TITLES = ("Mr", "Mrs", "Ms", "Dr", "St")


class Reading(NamedTuple):
    words: tuple[Word, ...]
    grid: Grid
    links: list[Link]  # The numbers, the columns, and then the cells in the order of mention.
    title: str
    fault: str | None = None  # Why no tree's answer would hold.

    @property
    def named_cells(self) -> list[Link]:
        return [link for link in self.links if link.role == CELL and link.score > _NAMED_CELL]

    @property
    def sentence_ends(self) -> list[int]:
        """-1, and then the positions of the marks that come before the last question."""
        marks = [p for p, word in enumerate(self.words[:-2]) if word.text in ".?!"]
        asks = max((p for p, word in enumerate(self.words) if word.text == "?"), default=MAX_WORDS)
        titled = {p + 1 for p, word in enumerate(self.words) if word.text in _TITLES}
        return [-1, *(p for p in marks if p < asks and p not in titled)]


def read(question: str, table: str, title: str | None = None) -> Reading:
    """Of several tables in one sheet, that which has all that the question names.

    >>> found = read("Cost of 3 pears?", "Fruit | Cost\\nPear | $2\\nFig | $3")
    >>> [(link.leaf.name, link.positions) for link in found.links]
    [('3', (2,)), ('Fruit', ()), ('Cost', (0,)), ('Pear', (3,)), ('Fig', ())]
    """
    limits.check(len(question), limits.SOLVER_QUESTION_CHARACTERS, "characters")
    readings = [_read(question, grid, title) for grid in grids.read_all(table)]
    best, *others = sorted(readings, key=lambda reading: -len(_named_words(reading)))
    if all(_named_words(other) < _named_words(best) for other in others):
        return best
    fault = f"The sheet holds {len(readings)} tables, and the question is not about just one."
    return best._replace(fault=fault)


def _named_words(reading: Reading) -> set[int]:
    named = (x for x in reading.links if x.role != NUMBER and x.score >= links.CLEAR_MENTION)
    return {position for link in named for position in link.mentioned_at}


def _read(question: str, grid: Grid, title: str | None) -> Reading:
    split = conventions.as_in_table(words.split(question), grid)
    limits.check(len(split), MAX_WORDS, "words")
    numbers = [
        Link(Leaf(word.text, operators.NUMBER, word.quantity), NUMBER, None, [Match(1, (p,))], [])
        for p, word in enumerate(split)
        if word.quantity
    ]
    limits.check(len(numbers), MAX_NUMBERS, "numbers")
    matcher = mentions.Matcher(split)
    found = numbers + _columns(grid, matcher)
    found += cell_links.find(grid, question, matcher, found)[: MAX_LEAVES - len(found)]
    return Reading(split, grid, found, f"{title or ''} {grid.title}")


def _columns(grid: Grid, matcher: mentions.Matcher) -> list[Link]:
    claims = links.split_claims([*map(matcher.find, _headers(grid))])
    scores = [matches[0].score if matches else 0 for matches, _ in claims]
    kept = sorted(range(len(claims)), key=lambda index: (index != 0, -scores[index]))
    kept = sorted(kept[:_MOST_COLUMNS])
    if grid.height >= threads.LEAST_ROWS:
        list(threads.mapped(lambda index: grid.columns[index].numbers, kept))  # They are kept.
    return [Link(_column(grid, i), COLUMN, i, *claims[i]) for i in kept]


@kept_with_first
def _column(grid: Grid, index: int) -> Leaf:
    line = grid.columns[index]
    types = operators.TEXTS | operators.NUMBERS * bool(line.numbers)
    types |= operators.SELECTION * bool(line.numbers and index and len(grid.measures) > 1)
    return Leaf(grid.name(COLUMNS, index), types, line, Selection.of(grid, COLUMNS, [index]))


@kept_with_first
def _headers(grid: Grid) -> list[Phrase]:
    return mentions.phrases(grid.headers)
