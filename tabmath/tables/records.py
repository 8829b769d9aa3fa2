"""A table's rows of data, made into columns."""

import dataclasses
import functools
import re
from typing import Self

import numpy as np

from tabmath.tables import (
    cells,
    footers,
    habits,
    labels,
    lists,
    looks,
    sections,
    subtotals,
    totals,
    unit_columns,
)
from tabmath.tables.headers import Header
from tabmath.tables.lines import ROWS, Line
from tabmath.tables.numbers import Numbers
from tabmath.tables.outline import Outline
from tabmath.tables.quantities import NoValue
from tabmath.tables.sections import Sections
from tabmath.tables.sheet import Sheet, spread
from tabmath.tables.texts import FEW, Texts

# Headers of no measure.
NAMING = re.compile(r"(?i)((^|[\W_])(id|code|zip|rank|no|#)|^(year|notes?))\W*$")

_SAMPLE, _MOST_ADDED_UP = 24, 8


def sizes(numbers: Numbers) -> np.ndarray:
    """With NaN where there is no number, or none that can be added to the others."""
    usable = numbers.known & ~numbers.faulty
    try:
        return np.where(usable, numbers.common(usable).value.sizes, np.nan)
    except NoValue:
        return np.full(len(usable), np.nan)


def _is_amount(kind: str, name: str) -> bool:
    return kind == looks.FIGURE and not NAMING.search(name)


def _with_nils(texts: Texts) -> Texts:
    """Accountants write a dash for 0."""
    if len(texts) > FEW or not texts.blank.any() or texts.blank.all():
        return texts
    return Texts.of([re.sub(r"^(\$ ?)?[-–—]( ?%)?$", r"\g<1>0\2", text) for text in texts])


@dataclasses.dataclass(eq=False)
class Records:
    header: Header
    header_downs: list[int]
    data: Sheet
    kinds: list[str]  # What each column looks like.
    sections: Sections | None = None
    has_stems: bool = False
    listed: list[int] = dataclasses.field(default_factory=list)  # Columns of lists of numbers.
    repeats: np.ndarray | None = None  # Rows that only carry a list's later items.
    _numbers: dict[int, Numbers | None] = dataclasses.field(default_factory=dict)
    _texts: dict[int, Texts] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, outline: Outline) -> Self | None:
        """None if there are no rows."""
        header, downs, data = outline.header, outline.header_downs, outline.data
        if not len(data):
            return None
        if lists.STEMS.fullmatch("|".join(header.names)):
            data, header = lists.leaves(data), header._replace(names=["Value"])
            return cls(header, downs, data, [looks.FIGURE], has_stems=True) if len(data) else None
        kinds = looks.of_columns(data.rows(spread(len(data), _SAMPLE)))
        data, found = sections.split(outline, kinds)
        if not len(data):
            return None
        if found and (first := sections.block_titles(outline).get(-1)):
            header = header._replace(title=header.title.replace(first, "", 1).strip())
        data = labels.moved(data)
        if data is not outline.data:
            kinds = looks.of_columns(data.rows(spread(len(data), _SAMPLE)))
        repeats, listed = None, lists.listing(data, header.names)
        if listed:
            kinds = [looks.FIGURE if i in listed else kind for i, kind in enumerate(kinds)]
            others = [i for i, k in enumerate(kinds) if i and k == looks.FIGURE and i not in listed]
            data, sources = lists.one_each(data, listed, others)
            found = found and found._replace(codes=found.codes[sources])
            repeats = np.diff(sources, prepend=-1) == 0 if others else None
        return cls(header, downs, data, kinds, found, False, listed, repeats)

    def texts(self, index: int) -> Texts:
        if index not in self._texts:
            self._texts[index] = Texts.of(self.data.column(index))
        return self._texts[index]

    def numbers(self, index: int) -> Numbers | None:
        if index not in self._numbers:
            name, texts = self.header.names[index], self.texts(index)
            is_measure = index > 0 and not (NAMING.search(name) or self.holds_years(index))
            if is_measure and not (cells.scale_in(name) > 1 or "%" in name):
                name = " ".join([name, *re.findall("[$€£¥]", self.header.note)[:1]]).strip()
            scale = self.header.scale if is_measure else 1
            texts = _with_nils(texts) if is_measure and self._is_statement else texts
            found = cells.read_column(name, texts, scale, self._has_decimal_commas)
            other = unit_columns.naming(index, self.header.names, self._measures)
            if found and other is not None:
                found = unit_columns.applied(found, self.header.names[other], self.texts(other))
            self._numbers[index] = found
        return self._numbers[index]

    @functools.cached_property
    def _has_decimal_commas(self) -> bool:
        rows = self.data.rows(spread(len(self.data), _SAMPLE))
        return habits.has_decimal_commas(row[index] for row in rows for index in self._measures)

    @functools.cached_property
    def _is_statement(self) -> bool:
        """As in a financial report, which has years as columns or a scale in its title."""
        years = sum(bool(re.search(r"\b(19|20)\d\d\b", name)) for name in self.header.names)
        return years > 1 or self.header.scale > 1

    def holds_years(self, index: int) -> bool:
        """Or dates. 1950 is an amount if its header is 2022."""
        is_dated = looks.of(self.header.names[index]) == looks.PERIOD
        return self.kinds[index] == looks.PERIOD and not is_dated

    @functools.cached_property
    def _measures(self) -> list[int]:
        """The columns that look like amounts, which is known without reading their numbers."""
        pairs = enumerate(zip(self.kinds, self.header.names, strict=True))
        return [i for i, (kind, name) in pairs if i and _is_amount(kind, name)]

    @functools.cached_property
    def is_total(self) -> np.ndarray:
        data = self.data
        worded = labels.columns(data, self.kinds)
        measures = self._measures[:_MOST_ADDED_UP]
        said = labels.said(data, {index: self.texts(index) for index in worded}, measures)
        is_certain = said == totals.CERTAIN
        is_doubtful = (
            subtotals.LEAST_ROWS <= len(data) <= subtotals.MOST_ROWS or said[~is_certain].any()
        )

        def measured() -> np.ndarray:
            return np.array([sizes(each) for each in map(self.numbers, measures) if each])

        is_doubtful = is_doubtful or labels.may_end_in_sum(data, measures, is_certain)
        # Without doubt, a large table's numbers are not read yet.
        lines = measured() if is_doubtful else np.zeros(0)
        opens = [labels.groups(data, self.texts(0))] if len(lines) else []
        if self.sections:
            opens.append(np.diff(self.sections.codes, prepend=-1) != 0)

        def label(place: int) -> str:
            return " ".join(self.texts(index)[place] for index in worded).strip()

        found = totals.find(said, lines, label, opens)
        return found | footers.find(data, said, found, measured, label)

    @functools.cached_property
    def body(self) -> np.ndarray:
        return ~self.is_total if self.repeats is None else ~(self.is_total | self.repeats)

    def lines(self) -> list[Line]:
        """The columns, and then the sections if there are any."""
        is_total = self.is_total
        overall = labels.overall(is_total, self.sections)
        found = self.sections and sections.closed(self.sections, is_total, overall, self.data)
        data = labels.filled_down(self.data, self.header.names, self.kinds, overall)
        data = labels.with_totals_named(data, is_total, found)
        if data is not self.data:
            self.data, self._texts = data, {}
        lines = [
            Line(
                ROWS,
                self.texts(index),
                ~is_total if index in self.listed else self.body,
                functools.partial(self.numbers, index),
                functools.partial(self._origins, index),
            )
            for index in range(data.width)
        ]
        if found:
            texts = Texts.of(found.names.take(found.codes))
            read = functools.partial(cells.read_column, "Section", texts)
            lines.append(Line(ROWS, texts, self.body, read, lambda _: ()))
        return lines

    def _origins(self, index: int, place: int) -> tuple[tuple[int, int], ...]:
        down, across = int(self.data.downs[place]), self.data.acrosses[index]
        return ((down, across - 1), (down, across)) if self.has_stems else ((down, across),)

    def header_origins(self, index: int) -> tuple[tuple[int, int], ...]:
        acrosses = self.data.acrosses[index : index + 1]
        return tuple((down, across) for down in self.header_downs[-1:] for across in acrosses)
