"""Why a table cannot answer a question in the way that a tree asks it."""

import re
from collections.abc import Iterator

from tabmath.domains.tables import conventions, filters, links, matching, omissions, parts, profiles
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.traces import Node
from tabmath.tables import quantities, units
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
_SLASHED_DATE = re.compile(r"\d\d?[./]\d\d?[./]\d+")


def of(reading: Reading, question: str, root: Node) -> str | None:
    """The first cause, if there is one."""
    return reading.fault or next(_causes(reading, question, root), None)


def _causes(reading: Reading, question: str, root: Node) -> Iterator[str]:
    by_leaf: dict[object, Link] = {link.leaf: link for link in reading.links}
    used = [by_leaf[item] for item in root.items if item in by_leaf]
    for node in root.branches():
        if node.fault:
            yield node.fault
        if root.result is None and _is_empty(node.result):
            yield _no_rows(node)
        rows = by_leaf.get(node.items[-1]) if len(node.items) == 3 else None
        if rows and node.name == "total" and not _ADDING.search(question):
            yield from _several_rows(reading, node, rows)
    for link in (link for link in used if link.role == links.CELL):
        if root.result is None and not link.selection.size:
            yield f"The table has no row for {link.leaf.name}."
        yield from _namesakes(reading, link, used)
    yield from _other_currency(reading, root)
    yield from _unread_dates(reading, used)
    if root.name and len(reading.sentence_ends) == 1:  # A story may name anything.
        yield from (f"The table has no {name}." for name in _absent(reading, used))


def _other_currency(reading: Reading, root: Node) -> Iterator[str]:
    amount = matching.as_number(root.result)
    if not amount or amount.kind != quantities.MONEY:
        return
    asked = conventions.asked_unit(reading.words)
    if asked and asked in units.CURRENCIES.values() and asked != amount.unit:
        yield f"The table is in {amount.unit.strip()}, and gives no rate for {asked.strip()}."


def _unread_dates(reading: Reading, used: list[Link]) -> Iterator[str]:
    """A column that the question names, and that the tree passes over as it cannot be ordered."""
    for link in omissions.left_out(reading, used):
        line = link.leaf.value
        is_unread = link.role == links.COLUMN and link.score == 1 and not line.numbers
        if is_unread and _SLASHED_DATE.fullmatch(line.texts[0]):
            yield f"Under {link.leaf.name}, it is not clear whether the day or the month is first."


def _absent(reading: Reading, used: list[Link]) -> Iterator[str]:
    """Names and years that the question asks about, for which the tree would take other rows."""
    grid, said = reading.grid, reading.words
    if not grid.header_line.numbers and all(link.role == links.COLUMN for link in used):
        unit = conventions.asked_unit_words(said)
        yield from (name for name in omissions.unknown_names(reading) if name not in unit)
    times = [line for line in grid.columns if line.holds_dates or line.holds_years]
    years = [*filter(None, (parts.of(line, parts.YEAR) for line in times))]
    for link in omissions.left_out(reading, used) if years else ():
        is_year = link.role == links.NUMBER and filters.is_year(link.leaf.value)
        if (
            is_year
            and said[link.positions[0] - 1].key == "in"
            and link.leaf.name not in reading.title
        ):
            yield from [link.leaf.name] * all(link.leaf.name not in y.texts.unique for y in years)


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
