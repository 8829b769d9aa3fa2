"""Synthetic columns, each with the words by which a question can refer to it."""

import dataclasses
import datetime
import functools
import random
import re
from collections.abc import Callable
from typing import Any

from tabmath.domains.tables.synthetic import lexicon
from tabmath.domains.tables.synthetic.lexicon import Category, Measure

DIGITS = re.compile(r"-?\d(?:[\d,]*\d)?(?:\.\d+)?")
# Labels that come in order, and the preposition that goes with each.
PERIODS = {"months": "in", "weekdays": "on", "years": "in", "dates": "on", "weeks": "in"}
PERIODS |= {"quarters": "in", "rounds": "in", "numbers": "in"}
_ACROSS = ["months", "weekdays", "years", "years", "weeks", "quarters", "rounds", *["variants"] * 2]
_RATES = {"permass": ["/kg", "/lb", " per kg", " per pound"], "permonth": ["/month", " per month"]}
_RATES |= {"perhour": ["/hr", " per hour"]}
_CASES: list[Callable[[str], str]] = [str.capitalize, str.capitalize, str.title, str]


@dataclasses.dataclass(eq=False)
class Column:
    header: str
    cells: list[str]
    words: Any = None  # A Measure or a Category, except for the first column.
    key: str = ""
    place: int = 0
    period: str = ""  # Such as "in 2020", where the column is one of several for its measure.
    parts: tuple = ()  # A measure that is worked out has no cells, but an operator and two columns.
    across: str = ""  # What its period is one of, such as "year".
    above: str = ""  # The upper row of its header, if that has two.
    unit: str = ""  # If its header or its cells give one.
    scale: int = 1
    days: list[datetime.date] = dataclasses.field(default_factory=list)

    @property
    def is_measure(self) -> bool:
        return isinstance(self.words, Measure)

    @property
    def holds_times(self) -> bool:
        return self.is_measure and self.words.style == "time"

    @property
    def adds_up(self) -> bool:
        return self.is_measure and self.key in lexicon.names()["additive"]

    @property
    def period_name(self) -> str:
        return self.period.partition(" ")[2].lower()


def sample_labels(draw: random.Random, kind: str, count: int) -> list[str]:
    start = draw.randrange(1, 9)
    if kind == "codes":
        letters = "".join(draw.choices("ABCDHKNPRST", k=draw.randint(1, 3)))
        code = letters + draw.choice(["", "-", " "])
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


def sample_measures(draw: random.Random, keys: list[str], rows: int) -> list[Column]:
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
        header, unit = draw.choice(words.headers), words.unit
        cells = _cells(draw, words, rows)
        if len(header) > 5 and draw.random() < 0.2:
            unit = draw.choice(lexicon.other_units(unit, 4) or [unit])
        if unit and draw.random() < 0.4:
            cells = [f"{cell} {unit}" for cell in cells]
        elif unit and unit.lower() != header.lower() and draw.random() < 0.8:
            header += f" ({unit})"
        else:
            unit = "min" if words.style == "span" else ""
        if key in _RATES and draw.random() < 0.4:
            per = draw.choice(_RATES[key])
            header, cells = draw.choice(["Price", "Cost"]), [cell + per for cell in cells]
        if words.style == "time" and columns and columns[-1].holds_times:
            cells = _later(draw, columns[-1].cells)
        columns.append(Column(header, cells, words, key, unit=unit))
    return columns


def _cells(draw: random.Random, words: Measure, rows: int) -> list[str]:
    style, low, high = words.values[:3]
    sizes = [draw.uniform(float(low), float(high)) for _ in range(rows)]
    if draw.random() < 0.2:  # A tie.
        sizes[draw.randrange(rows)] = draw.choice([max(sizes), draw.choice(sizes)])
    if style == "time":
        return list(map(functools.partial(_clock, draw.random() < 0.6), sizes))
    if style == "span":
        return [f"{int(size)}:{int(size % 1 * 60):02}" for size in sizes]
    if style == "rank":
        return [str(1 + place) for place in draw.sample(range(rows), rows)]
    if low == "0":  # So that "with none" selects something.
        sizes = [size * (draw.random() > 0.15) for size in sizes]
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


def sample_periods(draw: random.Random, like: Column, rows: int) -> list[Column]:
    """One measure in several columns: for each year, say, or each size."""
    kind = draw.choice(_ACROSS)
    count = draw.randint(2, 5)
    if draw.random() < 0.2:
        kind = draw.choice(["weeks", "weeks", "months", "years", "rounds"])
        count = draw.choice([7, 8, 10, 12, 12, draw.randint(13, 40)])
    if kind == "variants":
        headers = draw.choice(lexicon.names()[kind]).split(",")[:count]
    else:
        headers = sample_labels(draw, kind, count)
    if kind in ("years", "variants", "quarters") and draw.random() < 0.45:
        units = [f"{{}} {each.split(' ', 1)[1]}" for each in like.words.amounts]
        form = draw.choice([f"{like.header} {{}}", f"{{}} {like.header.lower()}", *units, *units])
    else:
        form = "{}"
    cells = _cells(draw, like.words, rows * len(headers))
    period = f"{PERIODS.get(kind, 'for')} {{}}"
    across = {"variants": "", "weekdays": "day", "rounds": headers[0].split()[0].lower()}
    return [
        Column(
            form.format(name),
            cells[place :: len(headers)],
            like.words,
            like.key,
            period=period.format(name),
            across=across.get(kind, kind[:-1]),
        )
        for place, name in enumerate(headers)
    ]


def sample_stacked(draw: random.Random, like: list[Column], rows: int) -> list[Column]:
    """Each measure under each of two periods."""
    kind = draw.choice(["years", "years", "years", "quarters", "months"])
    return [
        Column(
            f"{name} {each.header}",
            _cells(draw, each.words, rows),
            each.words,
            each.key,
            period=f"in {name}",
            above=name,
        )
        for name in sample_labels(draw, kind, 2)
        for each in like
    ]


def sample_category(draw: random.Random, key: str, rows: int) -> Column:
    if key == "any":
        header = draw.choice(["Type", "Group", "Kind", "Category", "Tag", "Class", "Section"])
        words = Category([header], lexicon.names()["tags"], ["in _", "marked _", "under _"], [])
    else:
        words = lexicon.categories()[key]
    values = words.values
    if values[0].startswith("@"):
        values = sample_labels(draw, values[0][1:], 5)
    if key == "fiscal":
        first = draw.randrange(2012, 2026)
        values = [str(first + year) for year in range(3)]
    values = values if words.denials else draw.sample(values, min(draw.randint(2, 4), len(values)))
    cells = draw.choices(values, k=rows)
    return Column(
        draw.choice(words.headers), sorted(cells) if key == "fiscal" else cells, words, key
    )
