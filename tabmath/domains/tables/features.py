"""What the encoder is told about the words and the leaves, and about how they relate."""

import collections
import datetime
import itertools
import sys
from collections.abc import Iterator

import numpy as np

from tabmath.domains import vocabulary
from tabmath.domains.tables import filters, mentions, operators, profiles
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import CELL, CLEAR_MENTION, COLUMN, NUMBER, Link
from tabmath.tables import quantities, words
from tabmath.tables.lines import Line

OF_A_WORD, OF_A_LEAF = 9, 22
OPTIONAL = "<+"  # Begins a feature that a solver which has not learned it is not given.

# A leaf's relations to a word. It has them to a leaf that is mentioned there too, which has them
# back in the next six bits.
MENTION, ECHO, KIN, IN_RANGE, EQUAL, ALIKE = (1 << bit for bit in range(6))
NEXT, PREVIOUS, SIBLING = (1 << bit for bit in range(12, 15))
_BACK = 6


def _names(*features: object) -> tuple[str, ...]:
    return tuple(sys.intern(f"<{feature}>") for feature in features if feature)


def _optional(*features: object) -> tuple[str, ...]:
    return _names(*(f"+{feature}" for feature in features if feature))


def general(row: tuple[str, ...]) -> tuple[str, ...]:
    """The features that are worth a place in a vocabulary, which a cell's own words are not."""
    if not any(name.startswith(("<in cell", "<cell ")) for name in row):
        return row
    return tuple(name for name in row if name[0] == "<" and "-" not in name)


def _level(score: float) -> str:
    return (
        "whole" if score == 1 else "most" if score > CLEAR_MENTION else "some" if score else "none"
    )


def of_words(reading: Reading) -> list[tuple[str, ...]]:
    """For a first place that stands for the whole table, and then for each word."""
    grid, split = reading.grid, reading.words
    roles: dict[int, str] = {}
    for link in sorted(reading.links, key=lambda link: link.score):
        if link.role != NUMBER:
            role = f"in {link.role} {_level(link.score)}"
            roles |= dict.fromkeys(link.mentioned_at, role)
    kinds = collections.defaultdict[int, dict[str, None]](dict)
    for link in (link for link in reading.links if link.kind):
        for position in link.positions:
            kinds[position][f"in {link.kind}"] = None
    in_title = {word.key for word in words.split(reading.title) if mentions.says_something(word)}
    ends = reading.sentence_ends
    described = [
        _names(
            "stems" if grid.has_stems else "header" if any(grid.headers) else "no header",
            f"{min(len(grid.measures), 3)} measures",
            f"{min(len(grid.columns) - len(grid.measures), 3)} other columns",
            f"rows by {_kind(grid.columns[0])}",
            np.count_nonzero(grid.body) == 2 and "two rows",
        )
        + _optional(*profiles.of_table(grid))
    ]
    for position, word in enumerate(split):
        lower = word.text.lower()
        last = position > ends[-1] and "last sentence"
        role = roles.get(position, "in title" if word.key in in_title else "")
        if word.quantity:
            name = vocabulary.NUMBER if word.in_digits else lower
            own = (
                word.quantity.kind,
                _size(word.quantity),
                lower.endswith(("th", "nd", "rd")) and "nth",
            )
        else:
            capital = word.text[0].isupper() and position - 1 not in ends
            name, own = lower, (f"{lower[:4]}-", f"-{lower[-3:]}", capital and "capital")
        described.append((name, *_names(*own, role, last), *_optional(*kinds[position])))
    return described


def _size(quantity: quantities.Quantity) -> str:
    if quantity.value.denominator > 1:
        return "part"
    if quantities.may_be_year(quantity.value):
        return "year"
    return "one" if quantity.value == 1 else "count"


def _kind(line: Line) -> str:
    if not (line.numbers and line.sample) or (line.numbers.loose and not line.holds_dates):
        return "text"
    return "year" if line.holds_years else line.sample.kind


def of_leaves(reading: Reading) -> list[tuple[str, ...]]:
    mentioned = collections.defaultdict(list)
    for link in sorted(reading.links, key=lambda link: link.positions):
        if link.matches:
            mentioned[link.role].append(link.leaf)
    described = []
    for link in reading.links:
        role, others = link.role, mentioned[link.role]
        turn = others.index(link.leaf) if link.matches else None
        shared = (
            f"{role} {_level(link.score)}{' echo' if link.echoes and not link.matches else ''}",
            turn is not None and f"{role} {min(turn, 4)}",
            turn is not None and f"{role} {min(len(others) - turn, 3)} from the end",
        )
        # "bears" fits "Brown bears" and "Polar bears" alike.
        tied = (
            link.matches
            and sum(e.matches == link.matches and e.role == role for e in reading.links) > 1
        )
        spelled = [w.text.lower() for w in words.split(link.leaf.name) if w.text.isalpha()]
        ends = [] if role == NUMBER else spelled[:1] + spelled[1:][-1:]
        names = _names(*shared, tied and "tied", *_of_leaf(link, reading))
        described.append((*names, *ends, *_optional(*profiles.of_link(link, reading)))[:OF_A_LEAF])
    return described


def _of_leaf(link: Link, reading: Reading) -> Iterator[object]:
    grid, leaf = reading.grid, link.leaf
    if link.column is None:
        yield f"leaf of {leaf.value.kind}"
        return
    line = grid.columns[link.column]
    yield f"{link.role} of {_kind(line)}"
    yield f"{link.role} in place {min(link.column, 4)}"
    if link.role == COLUMN:
        yield link.column == len(grid.columns) - 1 and "last column"
        yield profiles.extent(line)[0] < 0 and "negative"
        yield "blanks" if line.texts.blank.any() else profiles.repeats(line) and "repeats"
    else:
        rows = link.selection
        yield "several rows" if rows.size > 1 else "one row"
        last = len(grid.body) - 1 - grid.body[::-1].argmax()
        yield "top row" if rows.mask[0] else rows.mask[last] and "bottom row"


def relations(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """Bits: [leaves, 1 + words] and [leaves, leaves]."""
    links = reading.links
    to_words = np.zeros((len(links), 1 + len(reading.words)), np.int16)
    to_leaves = np.zeros((len(links), len(links)), np.int16)
    columns = {link.column: index for index, link in enumerate(links) if link.role == COLUMN}
    numbers = [(index, link) for index, link in enumerate(links) if link.role == NUMBER]

    def relate(ours: int, theirs: int, bits: int) -> None:
        to_leaves[ours, theirs] |= bits
        to_leaves[theirs, ours] |= bits << _BACK
        for position in links[theirs].positions:
            to_words[ours, 1 + position] |= bits & ~MENTION

    for index, link in enumerate(links):
        for bit, matches in ((MENTION, link.matches), (ECHO, link.echoes)):
            for position in (position for match in matches for position in match.positions):
                to_words[index, 1 + position] |= bit
        if link.role == CELL and link.column in columns:
            relate(index, columns[link.column], KIN)
            relate(columns[link.column], index, KIN)
        is_line = link.leaf.types & operators.NUMBERS and (link.role == COLUMN or link.matches)
        line = link.leaf.of_type(operators.NUMBERS) if is_line and numbers else None
        for other, number in numbers:
            twin = other != index and number.positions[0] in link.positions
            if bits := MENTION * twin | (_fit(number.leaf.value, line, link) if line else 0):
                relate(index, other, bits)

    order = sorted((link.positions, index) for index, link in enumerate(links) if link.matches)
    for (_, earlier), (_, later) in itertools.pairwise(order):
        to_leaves[earlier, later] |= NEXT
        to_leaves[later, earlier] |= PREVIOUS
    homes = np.array([link.column if link.role == CELL else np.nan for link in links])
    return to_words, to_leaves | np.int16(SIBLING) * (homes[:, None] == homes)


def _fit(number: quantities.Quantity, line: Line, link: Link) -> int:
    """How a question's number suits a line."""
    if not (line.numbers and line.sample):
        return 0
    low, high = profiles.extent(line)
    try:
        size = float(filters.limit_for(line.sample, number, max(low, 0)))
    except quantities.NoValue:
        return 0
    if line.holds_dates and filters.is_year(number):
        size = datetime.date(int(number.value), 7, 1).toordinal()
    inside = low <= size <= high
    equal = inside and bool((line.numbers.values.sizes[line.numbers.known] == size).any())
    units = {line.sample.unit, *(word.key for word in words.split(link.leaf.name))} - {""}
    marked = number.kind not in (quantities.NUMBER, quantities.FRACTION)
    alike = number.kind == line.sample.kind if marked else number.unit in units
    alike = alike or bool(number.unit and size != float(number.value) and not line.holds_dates)
    return IN_RANGE * inside | EQUAL * equal | ALIKE * alike
