"""A table with its header found and its cells typed."""

import dataclasses
import functools
import re

import numpy as np
import pyarrow as pa

from tabmath.tables import cells, quantities, records, splitting, totals
from tabmath.tables.lines import COLUMNS, ROWS, Line
from tabmath.tables.numbers import Numbers
from tabmath.tables.records import Records
from tabmath.tables.sheet import SMALL, split, spread
from tabmath.tables.texts import Texts

_CHANGE = re.compile(
    r"(?i)\b(change|varia(nce|tion)|growth|diff(erence)?|increase|decrease|yoy)\b|Δ|\+/-"
    r"|\d{4} (vs\.?|over) \d{4}|\(dec\)"
)


@dataclasses.dataclass(frozen=True, eq=False)
class Grid:
    title: str
    headers: list[str]  # Blank where there are none.
    columns: list[Line]
    body: np.ndarray  # The rows that are no totals.
    sections: int | None  # The added column that names each row's section.
    has_stems: bool
    records: Records = dataclasses.field(repr=False)

    @property
    def height(self) -> int:
        return len(self.body)

    @functools.cached_property
    def header_line(self) -> Line:
        def read() -> Numbers | None:
            values = [_header_value(text) for text in self.headers]
            return Numbers.of(values) if any(values) else None

        texts = Texts.of(self.headers)
        return Line(COLUMNS, texts, self._is_measure, read, self.records.header_origins)

    @functools.cached_property
    def _numeric(self) -> dict[int, Numbers]:
        """The columns of numbers after the first, with some of their values if they are long."""
        places = spread(self.height, SMALL)
        found = {}
        for index in range(1, self.records.data.width):
            column = self.columns[index]
            if self.height <= SMALL:
                numbers = column.numbers
            else:
                numbers = cells.read_column(self.headers[index], column.texts.take(places))
            if numbers is not None and not numbers.loose:
                found[index] = numbers
        return found

    @functools.cached_property
    def measures(self) -> tuple[int, ...]:
        """The columns that a row's own total or mean is over."""
        kept = [i for i in self._numeric if not records.NAMING.search(self.headers[i])]
        kept = [i for i in kept if not self._holds_periods(i)] or kept
        steady = [i for i in kept if not _CHANGE.search(self.headers[i])]
        kept = steady if len(steady) > 1 else kept
        if len(kept) < 2:
            return tuple(kept)
        names = [self.headers[i] for i in kept]
        sizes = np.array([records.sizes(self._numeric[i])[:20] for i in kept]).T
        is_total = totals.find(totals.named(pa.array(names)), sizes, names.__getitem__, [])
        return tuple(i for i, left_out in zip(kept, is_total, strict=True) if not left_out)

    def _holds_periods(self, index: int) -> bool:
        dated = self._numeric[index].sample.kind == quantities.DATE
        return dated or self.records.holds_years(index)

    @functools.cached_property
    def _is_measure(self) -> np.ndarray:
        return np.isin(np.arange(len(self.columns)), self.measures)

    def row(self, place: int) -> Line:
        def read() -> Numbers | None:
            numeric = [
                line.numbers if index in self._numeric else None
                for index, line in enumerate(self.columns)
            ]
            return _across(numeric, place)

        texts = Texts.of([column.texts[place] for column in self.columns])
        return Line(
            COLUMNS, texts, self._is_measure, read, lambda i: self.columns[i].origins(place)
        )

    def describe(self, place: tuple[int, int]) -> str:
        """A cell of `Problem.rows`, by its column's and its row's names."""
        down, across = place
        data = self.records.data
        index = 0 if self.has_stems else data.acrosses.index(across)
        row = int(np.searchsorted(data.downs, down))
        if row == self.height or data.downs[row] != down:
            return self.name(COLUMNS, index)
        named = f" of {self.name(ROWS, row)}" if index else ""
        return f"{self.name(COLUMNS, index)}{named}: {self.columns[index].texts[row]}"

    def name(self, along: str, place: int) -> str:
        text = self.headers[place] if along == COLUMNS else self.columns[0].texts[place]
        return text or f"{along} {place + 1}"


def _across(columns: list[Numbers | None], place: int) -> Numbers | None:
    """One row of them, with its faulty cells still faulty."""
    faulty = np.array([bool(each and each.faulty[place]) for each in columns])
    pairs = zip(columns, faulty, strict=True)
    found = Numbers.of([each.at(place) if each and not fault else None for each, fault in pairs])
    if not (found.known | faulty).any():
        return None
    causes = {i: each.cause for i, each in enumerate(columns) if each}
    rough = np.array([bool(each and each.rough[place]) for each in columns])
    return dataclasses.replace(found, faulty=faulty, rough=rough, cause=lambda i: causes[i](place))


def _header_value(text: str) -> quantities.Quantity | None:
    """A header that is a value, or else the one year that it has in it, as "2019 Men" has."""
    years = re.findall(r"(?<![\d.,])(?:19|20)\d\d(?![\d%]|[.,]\d)", text)
    value = cells.parse(text)
    return cells.parse(years[0]) if len(years) == 1 and not (value and value.is_moment) else value


def read_all(table: str) -> tuple[Grid, ...]:
    """Each of the tables in a sheet.

    >>> [grid.headers for grid in read_all("Item | Price\\nPen | 1\\n | \\nStaff | Pay\\nAnn | 9")]
    [['Item', 'Price'], ['Staff', 'Pay']]
    """
    return (_read_large if len(table) > _MOST_KEPT else _read_small)(table)


def read(table: str) -> Grid:
    """
    >>> texts = read("Stem | Leaf\\n2 | 0, 5\\n3 |\\n4 | 1").columns[0].texts
    >>> [texts[place] for place in range(len(texts))]
    ['20', '25', '41']
    """
    return read_all(table)[0]


def _read(table: str) -> tuple[Grid, ...]:
    sheet = split(table)
    if not sheet.filled.any():
        raise ValueError("The table has no cells.")
    found = [each for each in map(records.Records.of, splitting.split(sheet)) if each]
    if not found:
        raise ValueError("The table has no rows below its header.")
    return tuple(map(_grid, found))


def _grid(found: Records) -> Grid:
    headers, columns = list(found.header.names), found.lines()
    sections = len(headers) if len(columns) > len(headers) else None
    headers += [] if sections is None else ["Section"]
    return Grid(found.header.title, headers, columns, found.body, sections, found.has_stems, found)


# A data set asks about its tables in any order. Only one large table is kept in memory.
_MOST_KEPT = 20_000  # Characters.
_read_small, _read_large = functools.lru_cache(2048)(_read), functools.lru_cache(1)(_read)
