"""The ways that people lay out one table: totals, sections, merged cells and stacked headers."""

import itertools
import re
from decimal import Decimal
from typing import NamedTuple

from tabmath.domains.tables.synthetic.columns import DIGITS, Column


class Layout(NamedTuple):
    has_header: bool = True
    total: str = ""  # The label of a last row of totals.
    merged: bool = False  # The first column gives each of its texts once.
    sections: bool = False  # The last column is written as rows that head their groups.
    subtotal: str = ""  # The label of each section's row of totals, with {} for its name.


def write(columns: list[Column], layout: Layout) -> str:
    shown = columns[:-1] if layout.sections else columns
    places = range(len(columns[0].cells))
    rows = _header(shown) * layout.has_header
    if layout.sections:
        for name, group in itertools.groupby(places, columns[-1].cells.__getitem__):
            members = list(group)
            rows += [[name] + [""] * (len(shown) - 1), *_rows(shown, members)]
            rows += _totals(shown, members, layout.subtotal.format(name))
    else:
        body = _rows(shown, list(places))
        if layout.merged:
            for row, name in zip(body, _once(shown[0].cells), strict=True):
                row[0] = name
        rows += body
    return "\n".join(map(" | ".join, rows + _totals(shown, list(places), layout.total)))


def _header(columns: list[Column]) -> list[list[str]]:
    lower = [each.header.removeprefix(f"{each.above} ") for each in columns]
    upper = [each.above for each in columns]
    return [_once(upper), lower] if any(upper) else [lower]


def _once(texts: list[str]) -> list[str]:
    return ["" if text == last else text for last, text in itertools.pairwise(["", *texts])]


def _rows(columns: list[Column], places: list[int]) -> list[list[str]]:
    return [[column.cells[place] for column in columns] for place in places]


def _totals(columns: list[Column], places: list[int], label: str) -> list[list[str]]:
    def total(column: Column) -> str:
        cells = [column.cells[place] for place in places]
        size = sum(Decimal(DIGITS.findall(cell)[0].replace(",", "")) for cell in cells)
        return re.sub(DIGITS, f"{size:,}", cells[0], count=1)

    return [[label, *(total(c) if c.adds_up else "" for c in columns[1:])]] if label else []
