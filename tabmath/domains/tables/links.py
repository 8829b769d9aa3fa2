"""A leaf of the problem's own, with the places where the question mentions it."""

import functools
from typing import NamedTuple

from tabmath.domains.tables import mentions, operators
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.mentions import Match
from tabmath.domains.tables.selections import Selection

NUMBER, COLUMN, CELL = "number", "column", "cell"
# A cell's link selects the rows that have its text, or else:
FRAGMENT = "fragment"  # those whose cells contain the words;
PERIOD = "period"  # those in a month, a quarter, a year or a decade;
REPEAT = "repeat"  # one of the rows that have the same label.

CLEAR_MENTION = 0.6  # Of a link's score.
_LEAST_SCORE = 0.2


class Link(NamedTuple):
    leaf: Leaf
    role: str
    column: int | None
    matches: list[Match]  # Its mentions.
    echoes: list[Match]  # Lesser matches, and those that fit another leaf better.
    kind: str = ""

    @property
    def score(self) -> float:
        return self.matches[0].score if self.matches else 0

    @property
    def positions(self) -> tuple[int, ...]:
        """Of its last mention, which is in the question proper if a story comes first."""
        return self.matches[-1].positions if self.matches else ()

    @property
    def mentioned_at(self) -> set[int]:
        """The positions of all its mentions."""
        return {position for match in self.matches for position in match.positions}

    @property
    def coverage(self) -> float:
        """How much of it the question has in all, where its words lie apart."""
        return min(
            sum({match.score for match in self.matches + self.echoes}), max(self.score, 0.99)
        )

    @property
    def selection(self) -> Selection:
        """Of a column or a cell."""
        assert self.leaf.selection
        return self.leaf.selection


def rows_leaf(name: str, selection: Selection) -> Leaf:
    """One row is a line too."""
    grid = selection.grid
    is_line = selection.size == 1 and len(grid.measures) > 1
    types = operators.SELECTION | (operators.NUMBERS | operators.TEXTS) * is_line
    row = functools.cache(lambda: grid.row(int(selection.places[0])))
    return Leaf(name, types, row, selection)


def split_claims(found: list[list[Match]]) -> list[tuple[list[Match], list[Match]]]:
    """Each phrase's mentions and echoes."""
    own = [[m for m in each if m.score >= _LEAST_SCORE] for each in mentions.best_claims(found)]
    return [
        (ours, [m for m in each if m not in ours]) for ours, each in zip(own, found, strict=True)
    ]
