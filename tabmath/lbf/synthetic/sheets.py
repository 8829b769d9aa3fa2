"""Synthetic tables, each column with the words by which a question can refer to it."""

import dataclasses
import datetime
import functools
import random
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from tabmath.lbf.synthetic import lexicon
from tabmath.lbf.synthetic.lexicon import Category, Measure

# Labels that come in order, and the preposition that goes with each.
PERIODS = {"months": "in", "weekdays": "on", "years": "in", "dates": "on", "weeks": "in"}
PERIODS |= {"quarters": "in", "rounds": "in", "numbers": "in"}
_CASES: list[Callable[[str], str]] = [str.capitalize, str.capitalize, str.title, str]
_STYLES: list[Callable[[str], str]] = [str] * 8 + [str.title, str.lower]
_STYLES += [lambda text: re.sub(r"\W+", "_", text.lower()).strip("_")]


@dataclasses.dataclass(eq=False)
class Column:
    header: str
    cells: list[str]
    words: Any = None  # A Measure or a Category, except for the first column.
    key: str = ""
    place: int = 0
    period: str = ""  # Such as "in 2020", where the column is one of several for its measure.
    parts: tuple = ()  # A measure that is worked out has no cells, but an operator and two columns.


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
        was_money = column.words.values[0] == "money"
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
    labels = _labels(draw, kind, draw.choice([3, 4, 5, 6, 6, 7, 8, 8, 9, 10, 12, 14]))
    keys, category_keys = subject.measures, subject.categories
    if draw.random() < 0.25:  # Any columns at all, so that only the question can say which.
        keys = [*draw.sample(list(lexicon.measures()), 3), "any", "any", "any"]
        category_keys = [*draw.sample(list(lexicon.categories()), 2), "any"]
    stored = [key for key in keys if key == "any" or lexicon.measures()[key].values[0] != "="]
    count = min(draw.choice([1, 2, 2, 3, 3, 3, 4, 4, 5]), len(stored))
    chosen = sorted(draw.sample(range(len(stored)), count))
    if draw.random() < 0.3:  # The first few go together.
        chosen = list(range(count))
    measures = _measures(draw, [stored[index] for index in chosen], len(labels))
    title = None
    if draw.random() < 0.17 and kind not in PERIODS and measures[0].words.values[0] != "time":
        title = measures[0].header if draw.random() < 0.3 else None
        measures = _periods(draw, measures[0], len(labels))
    wanted = min(draw.choice([0, 1, 1, 1, 2, 2]), len(category_keys))
    categories = [_category(draw, key, len(labels)) for key in draw.sample(category_keys, wanted)]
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
        columns = [Column(header, _labels(draw, lead, len(labels)), key=lead), *columns]
    if len({column.header.lower() for column in columns}) < len(columns):
        return sample(draw)
    for place, column in enumerate(columns):
        column.place, column.header = (
            place,
            column.header if column.period else style(column.header),
        )
    by_key = {column.key: column for column in measures if not column.period}
    derived = [
        Column("", [], words, key, parts=(words.values[1], *map(by_key.get, words.values[2:])))
        for key, words in lexicon.measures().items()
        if words.values[0] == "=" and by_key.keys() >= {*words.values[2:]}
    ]
    has_header = len(columns) > 2 or kind in PERIODS or draw.random() < 0.85
    return Sheet(
        subject.nouns,
        kind,
        names if names in columns else None,
        columns,
        derived,
        title,
        has_header,
    )


def _labels(draw: random.Random, kind: str, count: int) -> list[str]:
    start = draw.randrange(1, 9)
    if kind == "codes":
        code = "".join(draw.choices("ABCDHKNPRST", k=draw.randint(1, 3))) + draw.choice(
            ["", "-", " "]
        )
        return [f"{code}{number}" for number in draw.sample(range(100, 999), count)]
    if kind == "numbers":
        return [str(1 + place) for place in range(count)]
    if kind == "tallies":
        return [str(start % 2 + place) for place in range(min(count, 7))]
    if kind == "years":
        return [str(2012 - 2 * start + place * (1 + 4 * (start == 8))) for place in range(count)]
    if kind == "dates":
        first = datetime.date(draw.randrange(2019, 2028), draw.randint(1, 11), start)
        step, form = draw.choice([1, 1, 3, 7]), draw.choice(["{:%b} {}", "{:%B} {}", "{}", "{}"])
        days = (first + datetime.timedelta(step * place) for place in range(count))
        return [form.format(day, day.day) for day in days]
    if kind in ("weeks", "quarters", "rounds"):
        forms = {
            "weeks": ["Week "],
            "quarters": ["Q"],
            "rounds": ["Round ", "Test ", "Day ", "Term ", "Grade "],
        }
        form = draw.choice(forms[kind])
        return [f"{form}{1 + place}" for place in range(min(count, 4 if form == "Q" else count))]
    names = lexicon.names()[kind]
    if kind in PERIODS:
        first_place, length = draw.randint(0, max(len(names) - count, 0)), draw.choice([3, 9, 9])
        return [name[:length] for name in names[first_place : first_place + count]]
    style = draw.choice(_CASES) if names[0].islower() else str
    return [style(name) for name in draw.sample(names, min(count, len(names)))]


def _measures(draw: random.Random, keys: list[str], rows: int) -> list[Column]:
    columns: list[Column] = []
    for key in keys:
        if key == "any":
            noun = draw.choice(lexicon.names()["countables"])
            headers = [noun.capitalize()] * 3 + [f"Number of {noun}", f"Total {noun}"]
            values = ["whole", "0", draw.choice(["9", "30", "200", "5000"])]
            verbs = draw.sample(lexicon.names()["verbs"], 1)
            words = Measure(
                headers, values, [noun, f"number of {noun}"], [f"many {noun}"], verbs, [], [], []
            )
        else:
            words = lexicon.measures()[key]
        header, unit = draw.choice(words.headers), "".join(words.values[3:])
        cells = _cells(draw, words, rows)
        if unit and draw.random() < 0.45:
            cells = [f"{cell} {unit}" for cell in cells]
        elif unit and unit.lower() != header.lower() and draw.random() < 0.7:
            header += f" ({unit})"
        if words.values[0] == "time" and columns and columns[-1].words.values[0] == "time":
            cells = _later(draw, columns[-1].cells)
        columns.append(Column(header, cells, words, key))
    return columns


def _cells(draw: random.Random, words: Measure, rows: int) -> list[str]:
    style, low, high = words.values[:3]
    sizes = [draw.uniform(float(low), float(high)) for _ in range(rows)]
    if style == "time":
        return list(map(functools.partial(_clock, draw.random() < 0.6), sizes))
    sign = draw.choice(["$"] * 6 + ["€", "£", ""])
    forms = {
        "whole": ["{:,.0f}", "{:.0f}"],
        "year": ["{:.0f}"],
        "decimal": ["{:.1f}", "{:.1f}", "{:.2f}"],
        "percent": ["{:.0f}%", "{:.1f}%"],
        "money": [sign + "{:,.2f}", sign + "{:,.2f}", sign + "{:,.0f}"],
    }
    return list(map(draw.choice(forms[style]).format, sizes))


def _clock(halves: bool, hours: float) -> str:
    hour, minute = divmod(round(hours * 12) * 5, 60)
    if halves:
        return f"{hour % 12 or 12}:{minute:02} {'AP'[hour >= 12]}M"
    return f"{hour:02}:{minute:02}"


def _later(draw: random.Random, times: list[str]) -> list[str]:
    halves = times[0].endswith("M")
    read = (datetime.datetime.strptime(time, "%I:%M %p" if halves else "%H:%M") for time in times)
    return [_clock(halves, each.hour + each.minute / 60 + draw.uniform(0.3, 3)) for each in read]


def _periods(draw: random.Random, like: Column, rows: int) -> list[Column]:
    """One measure in several columns: for each year, say, or each size."""
    kind = draw.choice(
        [
            "months",
            "weekdays",
            "years",
            "years",
            "weeks",
            "quarters",
            "rounds",
            "variants",
            "variants",
        ]
    )
    count = draw.randint(2, 5)
    if kind == "variants":
        headers = draw.choice(lexicon.names()[kind]).split(",")[:count]
    else:
        headers = _labels(draw, kind, count)
    if kind in ("years", "variants", "quarters") and draw.random() < 0.45:
        units = [f"{{}} {each.split(' ', 1)[1]}" for each in like.words.amounts]
        form = draw.choice([f"{like.header} {{}}", f"{{}} {like.header.lower()}", *units, *units])
    else:
        form = "{}"
    cells = _cells(draw, like.words, rows * len(headers))
    period = f"{PERIODS.get(kind, 'for')} {{}}"
    return [
        Column(
            form.format(name),
            cells[place :: len(headers)],
            like.words,
            like.key,
            period=period.format(name),
        )
        for place, name in enumerate(headers)
    ]


def _category(draw: random.Random, key: str, rows: int) -> Column:
    if key == "any":
        header = draw.choice(["Type", "Group", "Kind", "Category", "Tag", "Class", "Section"])
        words = Category([header], lexicon.names()["tags"], ["in _", "marked _", "under _"], [])
    else:
        words = lexicon.categories()[key]
    values = words.values
    if values[0].startswith("@"):
        values = _labels(draw, values[0][1:], 5)
    values = values if words.denials else draw.sample(values, min(draw.randint(2, 4), len(values)))
    return Column(draw.choice(words.headers), draw.choices(values, k=rows), words, key)
