"""Which parts of a table are its title, its header, its data and its totals."""

import re
from collections.abc import Sequence
from fractions import Fraction

from tabmath.tables import cells, quantities
from tabmath.tables.cells import Cell
from tabmath.tables.quantities import Quantity

type Rows = list[list[Cell]]

_TOTAL = re.compile(r"\W*((grand |sub-?)?totals?|sum)\W*", re.IGNORECASE)
_PERHAPS_TOTAL = re.compile(r"total|\b(sum|all|overall|average|avg|mean)\b", re.IGNORECASE)
_PERHAPS_MEAN = re.compile(r"av|mean|overall", re.IGNORECASE)
_FOOTNOTE = re.compile(r"^[*†]|:|(\S+ ){4}|^(source|note)", re.IGNORECASE)
_MOST_TITLES = 8


def split(rows: Rows) -> tuple[str, list[Cell], Rows]:
    """The title, the header, which is blank if there is none, and the rows of data."""
    while (
        rows[1:] and rows[0][1:] and _filled(rows[-1]) == 1 and _FOOTNOTE.search(rows[-1][0].text)
    ):
        rows = rows[:-1]
    count = _title_rows(rows)
    title = " ".join(cell.text for row in rows[:count] for cell in row if cell.text)
    if has_header(rows[count:]):
        header, *data = rows[count:]
        if data[1:] and _holds_units(*data[:2]):
            pairs = zip(header, data.pop(0), strict=True)
            header = [
                cell._replace(text=f"{cell.text} {unit.text}".strip()) for cell, unit in pairs
            ]
        return title, header, data
    return title, [Cell("")] * len(rows[0]), rows[count:]


def _holds_units(row: list[Cell], below: list[Cell]) -> bool:
    """It has no label, and only words such as "(km)" that stand above numbers."""
    filled = [
        (ours.text, theirs.text) for ours, theirs in zip(row, below, strict=True) if ours.text
    ]
    fits = (cells.parse(theirs) and not cells.has_number(ours) for ours, theirs in filled)
    return not row[0].text and all(fits)


def _filled(row: list[Cell]) -> int:
    return sum(bool(cell.text) for cell in row)


def _title_rows(rows: Rows) -> int:
    """Those above a full row of words, which are narrower; or else those of a single cell."""
    for place, row in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        if _filled(row) == len(row):
            if place and rows[0][0].text and not any(cells.parse(cell.text) for cell in row):
                return place
            break
    return next((p for p, row in enumerate(rows) if _filled(row[1:])), 0)


def is_year(quantity: Quantity) -> bool:
    plain = quantity.kind == quantities.NUMBER and not quantity.unit
    return plain and quantities.may_be_year(quantity.value)


def has_header(rows: Rows) -> bool:
    """Unless the first row has a number like those below it. Years may head other numbers."""
    tops = [cells.parse(cell.text) for cell in rows[0]]
    if len(rows) == 1:
        return not any(tops)
    like_data, all_years = False, True
    for column, top in list(enumerate(tops))[len(tops) > 1 :]:
        if not top:
            continue
        below = [each for row in rows[1:21] if (each := cells.parse(row[column].text))]
        if any((each.kind, each.unit) == (top.kind, top.unit) for each in below):
            like_data = True
            all_years &= is_year(top) and not all(map(is_year, below))
    return not like_data or all_years or _counts_up(rows) or not (rows[0][0].text or all(tops[1:]))


def _counts_up(rows: Rows) -> bool:
    """As 2022 | 2023 does. Small numbers must start 1 | 2 | 3, above several rows."""
    texts = [cell.text for cell in rows[0][1:]]
    if len(texts) < 2 or not all(
        text.isascii() and text.isdigit() and len(text) < 5 for text in texts
    ):
        return False
    first = int(texts[0])
    in_order = list(map(int, texts)) == list(range(first, first + len(texts)))
    from_one = first == 1 and len(texts) > 2 and len(rows) > 2
    return in_order and (quantities.may_be_year(first) or from_one)


def data_places(
    labels: Sequence[str], lines: Sequence[Sequence[Quantity | None]]
) -> tuple[int, ...]:
    """The places that hold no total. Each of `lines` has a number or None for each of `labels`.

    "Total" is enough. "Total sales", "Average" or no label at all must also add up.
    """
    doubtful = [bool(_PERHAPS_TOTAL.search(label)) for label in labels]
    if labels and not labels[-1]:
        doubtful[-1] = True
    lines = lines if any(doubtful) else ()  # Most tables need no adding up.
    kept: list[int] = []
    # Of all the kept places, and of those after the last subtotal.
    overall, section = _Tally(lines), _Tally(lines)
    for place, label in enumerate(labels):
        if _TOTAL.fullmatch(label) or (
            doubtful[place] and any(each.comes_to(place, label) for each in (overall, section))
        ):
            section = _Tally(lines)
        else:
            kept.append(place)
            overall.add(place)
            section.add(place)
    return tuple(kept) or tuple(range(len(labels)))


class _Tally:
    """Each line's running sum, since every row of a long table may have to be checked."""

    def __init__(self, lines: Sequence[Sequence[Quantity | None]]) -> None:
        self.lines, self.places = lines, 0
        self.sums, self.counts = [Fraction(0)] * len(lines), [0] * len(lines)

    def add(self, place: int) -> None:
        self.places += 1
        for index, line in enumerate(self.lines):
            if number := line[place]:
                self.sums[index] += number.value
                self.counts[index] += 1

    def comes_to(self, place: int, label: str) -> bool:
        """Whether at least half of the lines have their sum there, or a mean that is so called."""
        may_be_mean = bool(_PERHAPS_MEAN.search(label))
        fits = []
        for line, total, count in zip(self.lines, self.sums, self.counts, strict=True):
            if (number := line[place]) and count:
                is_mean = (
                    may_be_mean and abs(number.value - total / count) <= abs(number.value) / 200
                )
                fits.append(number.value == total or is_mean)
        return self.places > 1 and 2 * sum(fits) >= len(fits) > 0
