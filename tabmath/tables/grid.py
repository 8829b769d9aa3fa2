"""A table with its header found and its cells typed."""

import dataclasses
import functools
import re
from collections.abc import Iterable

from tabmath import limits
from tabmath.tables import cells, outline, quantities
from tabmath.tables.cells import Cell
from tabmath.tables.quantities import Quantity
from tabmath.tables.text import to_rows

MAX_ROWS, MAX_COLUMNS = 2000, 50
ROWS, COLUMNS = "row", "column"

_RULE = re.compile(r"[-:= ]*|```\w*")
_STEMS = re.compile(r"(?i)stems?\b[^|]*\|lea(f|ves)\b[^|]*")
_NAMING = re.compile(r"(?i)(^|[\W_])(id|code|zip|year|rank|no|#)\W*$")  # Headers of no measure.


@dataclasses.dataclass(frozen=True)
class Line:
    """A column, which runs along the rows; or a row, which runs along the columns."""

    along: str
    cells: dict[int, Cell]
    body: tuple[int, ...]  # The places that "all" stands for. A total is not among them.

    @functools.cached_property
    def numbers(self) -> dict[int, Quantity]:
        return {place: cell.quantity for place, cell in self.cells.items() if cell.quantity}

    @functools.cached_property
    def unreadable(self) -> frozenset[int]:
        """Places that hold words. To pass over them would give a wrong total."""
        return frozenset(
            p for p, cell in self.cells.items() if not (cell.quantity or cell.is_blank)
        )

    @functools.cached_property
    def sample(self) -> Quantity | None:
        return next(iter(self.numbers.values()), None)

    @functools.cached_property
    def sizes(self) -> list[float]:
        """In order, for telling quickly how a question's number relates to the line."""
        return sorted(float(each.value) for each in self.numbers.values())

    @property
    def holds_dates(self) -> bool:
        return self.sample is not None and self.sample.kind == quantities.DATE

    @functools.cached_property
    def holds_years(self) -> bool:
        return bool(self.numbers) and all(map(outline.is_year, self.numbers.values()))


@dataclasses.dataclass(frozen=True, eq=False)
class Grid:
    title: str
    headers: list[Cell]  # Blank where there are none.
    columns: list[Line]
    has_stems: bool = False

    @property
    def body(self) -> tuple[int, ...]:
        return self.columns[0].body

    @functools.cached_property
    def measures(self) -> tuple[int, ...]:
        """The columns that a row's own total or mean is over."""
        numeric = [
            index
            for index, column in enumerate(self.columns)
            if index and column.numbers and not _NAMING.search(self.headers[index].text)
        ]
        labels = [self.headers[index].text or "-" for index in numeric]
        rows = [[self.columns[i].numbers.get(place) for i in numeric] for place in self.body[:20]]
        return tuple(numeric[place] for place in outline.data_places(labels, rows))

    @functools.cached_property
    def header_numbers(self) -> dict[int, Quantity]:
        return {i: each for i, cell in enumerate(self.headers) if (each := cells.parse(cell.text))}

    def row(self, place: int) -> Line:
        numeric = (index for index, column in enumerate(self.columns) if index and column.numbers)
        return Line(COLUMNS, {i: self.columns[i].cells[place] for i in numeric}, self.measures)

    def describe(self, place: tuple[int, int]) -> str:
        """A cell of `Problem.rows`, by its column's and its row's names."""
        for index, column in enumerate(self.columns):
            for row, cell in column.cells.items():
                if place in cell.places:
                    named = f" of {self.name(ROWS, row)}" if index else ""
                    return f"{self.name(COLUMNS, index)}{named}: {cell.text}"
        return next(header.text for header in self.headers if place in header.places)

    def name(self, along: str, place: int) -> str:
        text = (self.headers[place] if along == COLUMNS else self.columns[0].cells[place]).text
        return text or f"{along} {place + 1}"


@functools.lru_cache(64)
def read(table: str) -> Grid:
    """
    >>> grid = read("Stem | Leaf\\n2 | 0, 5\\n3 |\\n4 | 1")
    >>> [cell.text for cell in grid.columns[0].cells.values()]
    ['20', '25', '41']
    """
    limits.check(table.strip().count("\n"), MAX_ROWS, "rows below its first", "table")
    limits.check(
        max(row.count("|") + 1 for row in table.split("\n")), MAX_COLUMNS, "columns", "table"
    )
    rows = [
        [Cell(text, None, ((down, across),)) for across, text in enumerate(row)]
        for down, row in enumerate(to_rows(table))
        if not all(map(_RULE.fullmatch, row))
    ]
    rows = _transposed(column for column in _transposed(rows) if any(c.text for c in column))
    if not rows:
        raise ValueError("The table has no cells.")
    title, headers, rows = outline.split(rows)
    has_stems = bool(_STEMS.fullmatch("|".join(each.text for each in headers)))
    if has_stems:
        headers, rows = [headers[1]._replace(text="Value")], _stems_and_leaves(rows)
    rows = [each for row in rows for each in _one_item_each(row)]
    if not rows:
        raise ValueError("The table has no rows below its header.")
    return Grid(title, headers, _columns(headers, rows), has_stems)


def _transposed(lines: Iterable[list[Cell]]) -> list[list[Cell]]:
    return [list(line) for line in zip(*lines, strict=True)]


def _stems_and_leaves(rows: list[list[Cell]]) -> list[list[Cell]]:
    return [
        [Cell(re.sub(r"^0(?=\d)", "", stem.text + leaf), None, stem.places + leaves.places)]
        for stem, leaves in rows
        for leaf in re.findall(r"\d+", leaves.text)
    ]


def _one_item_each(row: list[Cell]) -> list[list[Cell]]:
    """A row with a list of numbers becomes a row for each. Its other numbers count once."""
    lists = [cells.parse_list(cell.text) for cell in row]
    count = max(map(len, lists))
    if count == 1:
        return [row]
    for index, items in enumerate(lists):
        repeated = len(items) == 1 and (index == 0 or not cells.parse(items[0]))
        items += [items[0] if repeated else ""] * (count - len(items))
    return _transposed(
        [cell._replace(text=item) for item in items] for cell, items in zip(row, lists, strict=True)
    )


def _columns(headers: list[Cell], rows: list[list[Cell]]) -> list[Line]:
    read = [
        cells.read_column(header.text, [cell.text for cell in column])
        for header, column in zip(headers, _transposed(rows), strict=True)
    ]
    numeric = [numbers for numbers in read if any(numbers)]
    worded = [index for index, numbers in enumerate(read) if not (index and any(numbers))]
    labels = [" ".join(row[index].text for index in worded).strip() for row in rows]
    body = outline.data_places(labels, [numbers for numbers in read[1:] if any(numbers)])
    columns: list[Line] = []
    for column, numbers in zip(_transposed(rows), read, strict=True):
        typed, is_measure = {}, bool(columns) and any(numbers)
        for place, (cell, number) in enumerate(zip(column, numbers, strict=True)):
            # "absent" says that there is no number, and so does any text in a row that has none.
            missing = is_measure and not (number or cells.has_number(cell.text))
            is_note = is_measure and len(numeric) > 1 and not any(each[place] for each in numeric)
            typed[place] = Cell("" if missing or is_note else cell.text, number, cell.places)
        columns.append(Line(ROWS, typed, body))
    return columns
