"""Synthetic tables, and the ways to spoil one so that a question about it has no answer."""

import dataclasses
import functools
import random
import re
from collections.abc import Callable
from typing import NamedTuple

from tabmath.domains.tables.synthetic import lexicon
from tabmath.domains.tables.synthetic.columns import (
    PERIODS,
    Column,
    sample_category,
    sample_labels,
    sample_measures,
    sample_periods,
)
from tabmath.domains.tables.synthetic.lexicon import Measure

_STYLES: list[Callable[[str], str]] = [str] * 8 + [str.title, str.lower]
_STYLES += [lambda text: re.sub(r"\W+", "_", text.lower()).strip("_")]


class Value(NamedTuple):
    column: Column
    text: str
    is_flag: bool = False


@dataclasses.dataclass(frozen=True)
class Sheet:
    nouns: list[str]  # For a row, as "singular,plural".
    kind: str  # The list that its labels are from.
    labels: Column | None  # The column that names the rows, if one does.
    columns: list[Column]
    derived: list[Column]
    title: str | None = None
    has_header: bool = True

    @functools.cached_property
    def text(self) -> str:
        rows = [[column.header for column in self.columns]] * self.has_header
        rows += map(list, zip(*(column.cells for column in self.columns), strict=True))
        return "\n".join(map(" | ".join, rows))

    @property
    def measures(self) -> list[Column]:
        return [column for column in self.columns[1:] if isinstance(column.words, Measure)]

    def without_rows(self, value: Value) -> "Sheet | None":
        kept = [row for row, text in enumerate(value.column.cells) if text != value.text]
        if len(kept) < 2 or len(kept) == len(value.column.cells):
            return None
        columns = [Column(each.header, [each.cells[row] for row in kept]) for each in self.columns]
        return dataclasses.replace(self, columns=columns)

    def of_another_kind(self, column: Column) -> "Sheet | None":
        """Where only the cells say what a table measures: money for other numbers, or back."""
        was_money = column.words.style == "money"
        form = "{:.0f}%" if was_money else "${:.2f}"
        columns = [
            Column(c.header, [form.format(3 + 7 * row % 23) for row in range(len(c.cells))])
            if c.period
            else c
            for c in self.columns
        ]
        bare = column.period.partition(" ")[2] == column.header and not self.title
        return dataclasses.replace(self, columns=columns) if bare else None

    def without_column(self, column: Column) -> "Sheet | None":
        """With two columns left, a question may fairly call the second by any name."""
        kept = [each for each in self.columns if each is not column]
        return dataclasses.replace(self, columns=kept) if column.place and kept[2:] else None


def sample(draw: random.Random) -> Sheet:
    subject = draw.choice(list(lexicon.subjects().values()))
    kind, style = draw.choice(subject.labels), draw.choice(_STYLES)
    labels = sample_labels(draw, kind, draw.choice([3, 4, 5, 6, 6, 7, 8, 8, 9, 10, 12, 14]))
    keys, category_keys = subject.measures, subject.categories
    if draw.random() < 0.25:  # Any columns at all, so that only the question can say which.
        keys = [*draw.sample(list(lexicon.measures()), 3), "any", "any", "any"]
        category_keys = [*draw.sample(list(lexicon.categories()), 2), "any"]
    stored = [key for key in keys if key == "any" or lexicon.measures()[key].style != "="]
    count = min(draw.choice([1, 2, 2, 3, 3, 3, 4, 4, 5]), len(stored))
    chosen = sorted(draw.sample(range(len(stored)), count))
    if draw.random() < 0.3:  # The first few go together.
        chosen = list(range(count))
    measures = sample_measures(draw, [stored[index] for index in chosen], len(labels))
    title = None
    if draw.random() < 0.17 and kind not in PERIODS and not measures[0].holds_times:
        title = measures[0].header if draw.random() < 0.3 else None
        measures = sample_periods(draw, measures[0], len(labels))
    wanted = min(draw.choice([0, 1, 1, 1, 2, 2]), len(category_keys))
    categories = [
        sample_category(draw, key, len(labels)) for key in draw.sample(category_keys, wanted)
    ]
    rest = [*categories, *measures]
    if categories and draw.random() < 0.35:
        rest = [*categories[1:], *measures, categories[0]]
    names = Column(draw.choice(subject.headers), labels)
    columns, layout = [names, *rest], draw.random()
    if layout < 0.1 and categories:
        columns = [*categories, *measures]
    elif layout < 0.17 and categories:
        columns = [categories[0], names, *categories[1:], *measures]
    elif layout > 0.9 and kind not in (*PERIODS, "codes"):
        header, lead = draw.choice([("ID", "codes"), ("Code", "codes"), ("Date", "dates")])
        columns = [Column(header, sample_labels(draw, lead, len(labels)), key=lead), *columns]
    if len({column.header.lower() for column in columns}) < len(columns):
        return sample(draw)
    for place, column in enumerate(columns):
        column.place = place
        column.header = column.header if column.period else style(column.header)
    by_key = {column.key: column for column in measures if not column.period}
    derived = [
        Column("", [], words, key, parts=(words.values[1], *map(by_key.get, words.values[2:])))
        for key, words in lexicon.measures().items()
        if words.style == "=" and by_key.keys() >= {*words.values[2:]}
    ]
    has_header = len(columns) > 2 or kind in PERIODS or draw.random() < 0.85
    naming = names if names in columns else None
    return Sheet(subject.nouns, kind, naming, columns, derived, title, has_header)
