"""Why a table cannot answer a question in the way that a tree asks it."""

import functools
import re
from collections.abc import Iterator

from tabmath.domains.tables import conventions, filters, links, matching, omissions, parts, profiles
from tabmath.domains.tables.lacks import Lacks
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.traces import Node
from tabmath.tables import habits, quantities, units
from tabmath.tables.lines import ROWS

_ADDING = re.compile(
    r"(?i)total|\bsum\b|\badd|together|combined|\ball\b|overall|each|every|both|between them|tally"
)
_ADDED = re.compile(
    r"(?i)amount|sold|sales|qty|quantity|count|units|total|spen|hours|points|goals|revenue|paid"
)
# Headers of numbers that describe one thing, and make no sense added up for it.
_NOT_ADDED = re.compile(
    r"(?i)\b(price|age|rate|rating|grade|rank|year|born|temp\w*|height|salary|wage|per|average)\b"
)


class Faults:
    """Of one question's trees. What the question alone decides is worked out once."""

    def __init__(self, reading: Reading, question: str) -> None:
        self.reading = reading
        self._by_leaf: dict[object, Link] = {link.leaf: link for link in reading.links}
        self._is_adding = bool(_ADDING.search(question))

    def of(self, root: Node) -> str | None:
        """The first cause, if there is one."""
        return self.reading.fault or next(self._causes(root), None)

    def _causes(self, root: Node) -> Iterator[str]:
        reading, by_leaf = self.reading, self._by_leaf
        used = [by_leaf[item] for item in root.items if item in by_leaf]
        for node in root.branches():
            if node.fault:
                yield node.fault
            if root.result is None and _is_empty(node.result):
                yield _no_rows(node)
            rows = by_leaf.get(node.items[-1]) if len(node.items) == 3 else None
            if rows and node.name == "total" and not self._is_adding:
                yield from _several_rows(reading, node, rows)
        for link in (link for link in used if link.role == links.CELL):
            if root.result is None and not link.selection.size:
                yield f"The table has no row for {link.leaf.name}."
            yield from _namesakes(reading, link, used)
        yield from self._other_currency(root)
        for link in self._left_out(self._unread_dates, used):
            yield f"Under {link.leaf.name}, it is not clear whether the day or the month is first."
        if root.name and len(reading.sentence_ends) == 1:  # A story may name anything.
            yield from (f"The table has no {name}." for name in self._absent(used))

    def _other_currency(self, root: Node) -> Iterator[str]:
        amount = matching.as_number(root.result)
        if amount and amount.kind == quantities.MONEY:
            asked = self.asked_unit
            if asked and asked in units.CURRENCIES.values() and asked != amount.unit:
                ours, theirs = amount.unit.strip(), asked.strip()
                yield f"The table is in {ours}, and gives no rate for {theirs}."

    def _absent(self, used: list[Link]) -> Iterator[str]:
        """What the question asks about, for which the tree would take other rows or columns."""
        if all(link.role == links.COLUMN for link in used):
            yield from self._absent_names
        yield from (link.leaf.name for link in self._left_out(self._absent_years, used))
        yield from self.lacks.absent(used)

    def _left_out(self, among: list[Link], used: list[Link]) -> list[Link]:
        left_out = omissions.left_out(self.reading, used) if among else ()
        return [link for link in left_out if link in among]

    @functools.cached_property
    def lacks(self) -> Lacks:
        return Lacks(self.reading)

    @functools.cached_property
    def asked_unit(self) -> str | None:
        return conventions.asked_unit(self.reading.words)

    @functools.cached_property
    def _unread_dates(self) -> list[Link]:
        """Columns that the question names, and that cannot be ordered."""
        named = (x for x in self.reading.links if x.role == links.COLUMN and x.score == 1)
        unread = (link for link in named if not link.leaf.value.numbers)
        return [link for link in unread if habits.is_slashed(link.leaf.value.texts[0])]

    @functools.cached_property
    def _absent_names(self) -> list[str]:
        names = omissions.unknown_names(self.reading)
        if not names or self.reading.grid.header_line.numbers:
            return []
        unit = conventions.asked_unit_words(self.reading.words)
        return [name for name in names if name not in unit]

    @functools.cached_property
    def _absent_years(self) -> list[Link]:
        """Those after "in" that no column of dates or years has."""
        reading = self.reading
        asked = [
            link
            for link in reading.links
            if link.role == links.NUMBER and filters.is_year(link.leaf.value)
            if reading.words[link.positions[0] - 1].key == "in"
            if link.leaf.name not in reading.title
        ]
        times = (line for line in reading.grid.columns if line.holds_dates or line.holds_years)
        years = [*filter(None, (parts.of(line, parts.YEAR) for line in times))] if asked else []
        return [x for x in asked if years and all(x.leaf.name not in y.texts.unique for y in years)]


def _is_empty(result: object) -> bool:
    return isinstance(result, Selection) and not result.size


def _no_rows(node: Node) -> str:
    names = [getattr(item, "name", None) for item in node.items]
    if node.name == "where=" and len(names) == 3:
        return f"The table has no {names[2]} under {names[1]}."
    return "No row of the table meets the conditions."


def _several_rows(reading: Reading, node: Node, rows: Link) -> Iterator[str]:
    """A price, say, is asked of a label that two rows have."""
    line, selection = node.operands()
    if rows.role != links.CELL or node.result is None or line.along != ROWS or selection.size < 2:
        return
    header, grid = getattr(node.items[1], "name", ""), reading.grid
    is_log = profiles.time_trend(grid) or grid.sections is not None or _ADDED.search(header)
    is_list = (
        not is_log and 2 * selection.size <= grid.height <= len(grid.columns[0].texts.unique) + 2
    )
    is_single = is_list or _NOT_ADDED.search(header) or node.result.kind == quantities.PERCENT
    is_name = rows.kind == links.FRAGMENT and _is_name(reading, rows)
    if (is_single and rows.column == 0 and not rows.kind) or is_name:
        yield f"{rows.leaf.name} names {selection.size} rows, and the question does not say which."


def _is_name(reading: Reading, link: Link) -> bool:
    """One capitalised word that begins some cell, as a first name does."""
    if len(link.positions) != 1 or not link.positions[0] or reading.grid.header_line.numbers:
        return False
    said = reading.words[link.positions[0]].text
    texts = reading.grid.columns[link.column or 0].texts
    cells = [texts[int(place)].split() for place in link.selection.places[:20]]
    return said.istitle() and all(cell[0] == said and cell[-1].istitle() for cell in cells)


def _namesakes(reading: Reading, link: Link, used: list[Link]) -> Iterator[str]:
    if link.kind or link.score == 1 or not _is_name(reading, link):
        return
    for other in reading.links:
        is_rival = (other.column, other.matches, other.kind) == (link.column, link.matches, "")
        if is_rival and other.role == links.CELL and other not in used:
            yield f"The question may mean {link.leaf.name} or {other.leaf.name}."
