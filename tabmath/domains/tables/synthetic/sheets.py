"""Synthetic tables: lists whose rows have names, and logs in which names repeat."""

import dataclasses
import functools
import random
import re
from collections.abc import Callable
from typing import NamedTuple

from tabmath.domains.tables.synthetic import dates, layouts, lexicon
from tabmath.domains.tables.synthetic.columns import (
    PERIODS,
    Column,
    sample_category,
    sample_labels,
    sample_measures,
    sample_periods,
    sample_stacked,
)
from tabmath.domains.tables.synthetic.layouts import Layout
from tabmath.domains.tables.synthetic.lexicon import Category, Subject

_STYLES: list[Callable[[str], str]] = [str] * 8 + [str.title, str.lower]
_STYLES += [lambda text: re.sub(r"\W+", "_", text.lower()).strip("_")]
_SCALES = {1000: ["$ thousands", "in thousands", "$000", "$k"], 10**6: ["$m", "in millions"]}


class Value(NamedTuple):
    column: Column
    text: str
    is_flag: bool = False
    dates: frozenset[str] = frozenset()  # The cells that a period stands for.

    @property
    def cells(self) -> frozenset[str]:
        return self.dates or frozenset([self.text])


@dataclasses.dataclass(frozen=True)
class Sheet:
    nouns: list[str]  # For a row, as "singular,plural".
    kind: str  # The list that its labels are from, or "log".
    labels: Column | None  # The column that names the rows, if one does.
    columns: list[Column]
    derived: list[Column]
    title: str | None = None
    layout: Layout = Layout()

    @functools.cached_property
    def text(self) -> str:
        return layouts.write(self.columns, self.layout)

    @functools.cached_property
    def measures(self) -> list[Column]:
        return [column for column in self.columns[1:] if column.is_measure]

    @functools.cached_property
    def categories(self) -> list[Column]:
        return [column for column in self.columns if isinstance(column.words, Category)]


def sample(draw: random.Random) -> Sheet:
    sheet = _log(draw) if draw.random() < 0.22 else _list(draw)
    if len({column.header.lower() for column in sheet.columns}) < len(sheet.columns):
        return sample(draw)
    sheet, style = _laid_out(draw, _scaled(draw, sheet)), draw.choice(_STYLES)
    for place, column in enumerate(sheet.columns):
        column.place = place
        is_fixed = column.period or column.scale > 1 or column.unit
        column.header = column.header if is_fixed else style(column.header)
    by_key = {column.key: column for column in sheet.measures if not column.period}
    derived = [
        Column("", [], words, key, parts=(words.values[1], *map(by_key.get, words.values[2:])))
        for key, words in lexicon.measures().items()
        if words.style == "=" and by_key.keys() >= {*words.values[2:]}
    ]
    return dataclasses.replace(sheet, derived=derived)


def _log(draw: random.Random) -> Sheet:
    subject, rows = draw.choice(list(lexicon.logs().values())), draw.randint(8, 22)
    keys = _some(draw, subject.categories, draw.choice([2, 2, 3, 3, 4]))
    columns = [sample_category(draw, key, rows) for key in keys]
    if (when := draw.random()) < 0.6:
        columns.insert(0, dates.sample(draw, draw.choice(subject.headers), rows, when < 0.5))
    elif when < 0.9:
        periods = draw.choice([["fiscal", "quarter"]] * 3 + [["fiscal"], ["fiscal", "month"]])
        columns = [*(sample_category(draw, key, rows) for key in periods), *columns[:3]]
    if when < 0.15:
        columns.insert(0, Column("ID", sample_labels(draw, "codes", rows), key="codes"))
    columns += sample_measures(draw, _some(draw, subject.measures, draw.choice([1, 1, 2])), rows)
    return Sheet(subject.nouns, "log", None, columns, [])


def _some(draw: random.Random, keys: list[str], count: int) -> list[str]:
    """In their order. The first few go together."""
    chosen = sorted(draw.sample(range(len(keys)), min(count, len(keys))))
    return keys[:count] if draw.random() < 0.3 else [keys[index] for index in chosen]


def _list(draw: random.Random) -> Sheet:
    keys = lexicon.names()["favoured"] if draw.random() < 0.3 else list(lexicon.subjects())
    subject = lexicon.subjects()[draw.choice(keys)]
    kind, is_small = draw.choice(subject.labels), draw.random() < 0.12
    rows = draw.choice([2, 3, 4] if is_small else [2, 3, 4, 5, 6, 6, 7, 8, 8, 9, 10, 12, 14])
    names = Column(draw.choice(subject.headers), sample_labels(draw, kind, rows))
    rows = len(names.cells)
    if draw.random() < 0.2:  # Any columns at all, so that only the question can say which.
        subject = subject._replace(
            measures=[*draw.sample(list(lexicon.measures()), 3), "any", "any", "any"],
            categories=[*draw.sample(list(lexicon.categories()), 2), "any"],
        )
    count = 1 if is_small else draw.choice([1, 2, 2, 3, 3, 3, 4, 4, 5])
    may_be_wide = kind not in (*PERIODS, "tallies") and not is_small
    measures, title = _measures(draw, subject, count, rows, may_be_wide)
    wanted = 0 if is_small else draw.choice([0, 1, 1, 1, 2, 2, 3])
    categories = [sample_category(draw, k, rows) for k in _some(draw, subject.categories, wanted)]
    draw.shuffle(categories)
    rest = [*categories, *measures]
    if categories and draw.random() < 0.35:
        rest = [*categories[1:], *measures, categories[0]]
    columns, layout = [names, *rest], draw.random()
    if layout < 0.05 and categories:
        columns = [*categories, *measures]
    elif layout < 0.17 and categories:
        columns = [categories[0], names, *categories[1:], *measures]
    elif layout > 0.92 and kind not in (*PERIODS, "codes") and not is_small:
        header, lead = draw.choice([("ID", "codes"), ("Code", "codes"), ("Date", "dates")])
        columns = [Column(header, sample_labels(draw, lead, rows), key=lead), *columns]
    elif kind not in PERIODS and not (is_small or measures[0].period):
        place = draw.choice([1, len(columns)])
        columns[place:place] = _extras(draw, rows)
    has_header = len(columns) > 2 or kind in PERIODS or draw.random() < 0.85
    naming = names if names in columns else None
    return Sheet(subject.nouns, kind, naming, columns, [], title, Layout(has_header))


def _measures(
    draw: random.Random, subject: Subject, count: int, rows: int, may_be_wide: bool
) -> tuple[list[Column], str | None]:
    """With the title that a wide table may need."""
    stored = [k for k in subject.measures if k == "any" or lexicon.measures()[k].style != "="]
    measures, shape = sample_measures(draw, _some(draw, stored, count), rows), draw.random()
    if not may_be_wide or measures[0].words.style in ("time", "year", "rank"):
        return measures, None
    additive = [each for each in measures if each.adds_up and each.words.nouns]
    if shape < 0.2:
        title = measures[0].header if draw.random() < 0.3 else None
        return sample_periods(draw, measures[0], rows), title
    if shape < 0.4 and len(additive) > 1:
        return sample_stacked(draw, additive[:2], rows), None
    return measures, None


def _extras(draw: random.Random, rows: int) -> list[Column]:
    """Perhaps a column of dates, or one that only some rows fill."""
    names, chance = lexicon.names(), draw.random()
    if chance < 0.16:
        return [dates.sample(draw, draw.choice(names["deadlines"]), rows, chance < 0.04)]
    if chance < 0.22:
        header, kind = draw.choice(names["optional"]).split(",")
        empty, texts = draw.choice(["", "", "-", "n/a"]), names[kind]
        cells = [draw.choice(texts) if draw.random() < 0.6 else empty for _ in range(rows)]
        return [Column(header, cells, key="optional")]
    return []


def _scaled(draw: random.Random, sheet: Sheet) -> Sheet:
    """Large sums in thousands or millions, by their headers or by the title."""
    large = [each for each in sheet.measures if each.key in lexicon.names()["large"]]
    if not large or draw.random() < 0.55:
        return sheet
    scale = draw.choice(list(_SCALES))
    by_title = large == sheet.measures and (large[0].period or draw.random() < 0.3)
    if large[0].period and not by_title:
        return sheet
    note, form = draw.choice(_SCALES[scale]), draw.choice(["{:,.0f}", "{:,.1f}"])
    for column in large:
        column.cells = [form.format(draw.uniform(9, 4e6 / scale + 900)) for _ in column.cells]
        column.header += "" if by_title else f" ({note})"
        column.scale = scale
    title = f"{sheet.title or 'Figures'} ({note})" if by_title else sheet.title
    return dataclasses.replace(sheet, title=title)


def _laid_out(draw: random.Random, sheet: Sheet) -> Sheet:
    layout, columns, first = sheet.layout, sheet.columns, sheet.columns[0]
    groups = [c for c in sheet.categories if not c.words.denials and c.key != "fiscal"]
    adds_up = any(each.adds_up for each in sheet.measures)
    if adds_up and layout.has_header and draw.random() < 0.22:
        layout = layout._replace(total=draw.choice(lexicon.names()["totals"]))
    if first in groups and len(columns) > 2 and draw.random() < 0.4:
        first.cells.sort()
        layout = layout._replace(merged=True)
    elif groups and first is sheet.labels and sheet.kind not in PERIODS and draw.random() < 0.1:
        section = groups[0]
        section.cells.sort()
        section.header = draw.choice(["Section", "Category", "Group"])
        columns = [*(each for each in columns if each is not section), section]
        subtotal = draw.choice(["", "", "Subtotal", "Total {}"]) * adds_up
        layout = layout._replace(sections=True, subtotal=subtotal)
    return dataclasses.replace(sheet, columns=columns, layout=layout)
