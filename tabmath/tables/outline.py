"""Which rows of a table are its title, its header, its data and its footnotes."""

import re
from typing import NamedTuple

from tabmath.tables import cells, headers, looks, quantities, totals
from tabmath.tables.headers import Rows
from tabmath.tables.quantities import Quantity
from tabmath.tables.sheet import Sheet

_FOOTNOTE = re.compile(r"^[*†]|^\(\w\) |:|(\S+ ){4}|^(source|note)", re.IGNORECASE)
_MOST_TITLES, _MOST_FOOTNOTES, _TOP = 8, 20, 30


class Outline(NamedTuple):
    header: headers.Header
    top: Rows  # All that stands above the data.
    header_downs: list[int]  # The header's rows in `Problem.rows`.
    data: Sheet


def split(sheet: Sheet) -> Outline:
    sheet, footnotes = _without_footnotes(sheet)
    rows = sheet.rows(slice(_TOP))
    start = _title_rows(rows)
    start -= bool(start) and _opens_section(rows[start - 1], rows[start:])
    titles = [text for row in rows[:start] for text in looks.entries(row)]
    titles += [text for text in footnotes if looks.of(text) == looks.NOTE]
    if start and not sheet.filled[start:, 0].any():  # Markdown's first bar, below a title.
        sheet = sheet.take_columns(range(1, sheet.width))
        rows = sheet.rows(slice(_TOP))
    is_headed = has_header(rows[start:]) and not _opens_section(rows[start], rows[start + 1 :])
    end = start + (headers.depth(rows[start:]) if is_headed else 0)
    header = headers.join(titles, rows[start:end], rows[end:] or [[""] * sheet.width])
    return Outline(
        header, rows[:end], sheet.downs[start:end].tolist(), sheet.take(slice(end, None))
    )


def _without_footnotes(sheet: Sheet) -> tuple[Sheet, list[str]]:
    found: list[str] = []
    for row in reversed(sheet.rows(slice(max(1, len(sheet) - _MOST_FOOTNOTES), None))):
        is_lone = len(row) > 1 == len(looks.entries(row)) and looks.of(row[0]) != looks.FIGURE
        if not (is_lone and (_FOOTNOTE.search(row[0]) or looks.of(row[0]) == looks.NOTE)):
            break
        found.append(row[0])
    return sheet.take(slice(len(sheet) - len(found))) if found else sheet, found


def _title_rows(rows: Rows) -> int:
    """Those of one text, or of a name and a value such as "Exported: | 2024-01-05"."""
    for place, row in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        if all(row):
            if place and _are_titles(rows[:place], row, rows[place + 1 :]):
                return place
            break
    lone = (not any(row[1:]) or _is_banner(row, rows[p + 1 :]) for p, row in enumerate(rows))
    return next((place for place, is_lone in enumerate(lone) if not is_lone), 0)


def _opens_section(row: list[str], below: Rows) -> bool:
    """A lone "Income" right above its rows, with "Total income" and more further down."""
    if len(row) < 2 or any(row[1:]) or not below or has_header(below):
        return False
    return any(totals.is_of(each[0], row[0]) for each in below[:-1])


def _is_banner(row: list[str], below: Rows) -> bool:
    """One text in every cell, above a header."""
    repeated = len(set(row)) == 1 and looks.of(row[0]) != looks.FIGURE
    return repeated and len(below) > 1 and looks.FIGURE not in map(looks.of, below[0])


def _are_titles(above: Rows, row: list[str], below: Rows) -> bool:
    """Whether a full row is a header by itself, with nothing but remarks above it."""
    if len(set(row)) < len(row) or any(looks.of(text) == looks.FIGURE for text in row):
        return False
    # Figures above it may be a narrower table's.
    heads_figures = looks.FIGURE in looks.of_columns(below) and not any(
        looks.FIGURE in map(looks.of, each) for each in above[1:]
    )
    return all(
        each[0] and not any(each[2:]) and (heads_figures or each[0][-1] == ":") for each in above
    )


def _is_year(quantity: Quantity) -> bool:
    plain = quantity.kind == quantities.NUMBER and not quantity.unit
    return plain and quantities.may_be_year(quantity.value)


def has_header(rows: Rows) -> bool:
    """Unless the first row has numbers like those below it. Years may head other numbers."""
    if not any(looks.of(text) in (looks.FIGURE, looks.PERIOD) for text in rows[0]):
        return True
    tops = [cells.parse(text) for text in rows[0]]
    if len(rows) == 1:
        return not any(tops)
    if _are_pairs(rows[:21]):
        return False
    like_data, all_years = 0, True
    for column, top in list(enumerate(tops))[len(tops) > 1 :]:
        if not top:
            continue
        below = [each for row in rows[1:21] if (each := cells.parse(row[column]))]
        if any((each.kind, each.unit) == (top.kind, top.unit) for each in below):
            like_data += 1
            all_years &= _is_year(top) and not all(map(_is_year, below))
    if not like_data or all_years or _counts_up(rows):
        return True
    named = sum(
        looks.of(text) == looks.WORDS and look in (looks.FIGURE, looks.PERIOD)
        for text, look in zip(rows[0], looks.of_columns(rows[1:21]), strict=True)
    )
    return named > min(like_data, 2) or not (rows[0][0] or all(tops[1:]))


def _are_pairs(rows: Rows) -> bool:
    """Names and values of any kind, such as "Hourly rate | 45" above "Tax rate | 20%"."""
    if len(rows[0]) != 2 or list(map(looks.of, rows[0])) != [looks.WORDS, looks.FIGURE]:
        return False
    top = cells.parse(rows[0][1])
    measures = {each.measure for row in rows[1:] if (each := cells.parse(row[1]))}
    # "12 oz" may head a column of prices.
    return bool(top and measures) and not (top and top.measured_in and len(measures) == 1)


def _counts_up(rows: Rows) -> bool:
    """As 2022 | 2023 does. Small numbers must start 1 | 2 | 3, above several rows."""
    texts = [text for text in rows[0][1:] if looks.of(text) != looks.WORDS]
    if len(texts) < 2 or not all(re.fullmatch(r"[0-9]{1,4}", text) for text in texts):
        return False
    first = int(texts[0])
    in_order = list(map(int, texts)) == list(range(first, first + len(texts)))
    from_one = first == 1 and len(texts) > 2 and len(rows) > 2
    return in_order and (quantities.may_be_year(first) or from_one)
