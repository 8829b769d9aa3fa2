"""What each column of a real table holds, and the words that go with it."""

import collections
import dataclasses
import functools
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tabmath.domains.tables.synthetic import grammar
from tabmath.tables import grid as grids
from tabmath.tables import quantities
from tabmath.tables.lines import Line

MAX_ROWS = 300
TEXT, NUMBER, TIME, SCORE = "text", "number", "time", "score"
YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")

_SCORE = re.compile(r"\D{0,6}\d{1,3} ?[-–−] ?\d{1,3}\b(?![.,]\d)")
_WORDED = re.compile(r"^[^\W\d]|([^\W\d]{3,}\W+){2}")
_SPAN = re.compile(r"\d{4} ?[-–] ?\d{4}")
_ACCOUNTING = re.compile(r"[$€£].*|\([\d,. ]+\)")


@dataclasses.dataclass(frozen=True, eq=False)
class Field:
    """A column."""

    place: int
    header: str
    kind: str
    texts: dict[int, str]  # By row, for the body's cells that are not blank.
    sizes: dict[int, float]
    forms: dict[str, list[str]]  # As in headers.txt.

    def grouped(self, keys: Callable[[str], Iterable[str]]) -> list["Value"]:
        """The rows that share each key of a cell's text."""
        rows, spellings = collections.defaultdict(set), dict[str, str]()
        for row, text in self.texts.items():
            for key in keys(text):
                rows[spellings.setdefault(key.lower(), key)].add(row)
        return [Value(self, key, frozenset(each)) for key, each in rows.items()]

    @functools.cached_property
    def values(self) -> list["Value"]:
        return self.grouped(lambda text: [text])

    @functools.cached_property
    def names(self) -> list["Value"]:
        """The values that pick out one row, and are short enough to quote."""
        return [each for each in self.values if len(each.rows) == 1 and len(each.text) < 60]

    @functools.cached_property
    def is_key(self) -> bool:
        return len(self.names) > max(1, 0.6 * len(self.texts))


class Number(str):
    """As a question says it. "second" is also a constant, so a plain str would not do."""


class Value(NamedTuple):
    """Words that select some rows by one column."""

    field: Field
    text: str
    rows: frozenset[int]


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    text: str
    title: str | None
    fields: list[Field]
    body: list[int]
    labels: dict[int, str]  # The first column's, with those of the totals.
    sections: dict[int, str]
    filled: dict[int, set[int]]  # The rows that have a number, by column.
    measures: tuple[int, ...]
    found: dict = dataclasses.field(default_factory=dict)  # What its questions have worked out.

    @functools.cached_property
    def is_accounts(self) -> bool:
        """Whether it is line items and their amounts, with money or with no name for the items."""
        first, *rest = self.fields
        numeric = [field for field in rest if field.kind == NUMBER]
        money = sum(any(map(_ACCOUNTING.fullmatch, field.texts.values())) for field in numeric)
        is_numeric = first.kind != NUMBER and len(numeric) > (len(rest) - bool(self.sections)) / 2
        return is_numeric and (2 * money >= len(numeric) or not first.header)


def read(text: str, title: str | None) -> Table | None:
    """None if it is too long, or no single table."""
    if text.count("\n") > MAX_ROWS:
        return None
    try:
        grid, *others = grids.read_all(text)
    except ValueError:
        return None
    body = grid.body.nonzero()[0].tolist()
    if others or len(body) < 2 or grid.has_stems:
        return None
    lines = dict(enumerate(grid.columns))
    sections = {} if grid.sections is None else _texts(lines[grid.sections])
    filled = {
        place: set(line.numbers.known.nonzero()[0].tolist())
        for place, line in lines.items()
        if line.numbers is not None
    }
    columns = [_field(place, grid.headers[place], line, body) for place, line in lines.items()]
    return Table(text, title, columns, body, _texts(lines[0]), sections, filled, grid.measures)


def _texts(line: Line) -> dict[int, str]:
    return {row: line.texts[row] for row in (~line.texts.blank).nonzero()[0].tolist()}


def _field(place: int, header: str, line: Line, body: list[int]) -> Field:
    every, sizes = _texts(line), dict[int, float]()
    texts = {row: every[row] for row in body if row in every}
    if (numbers := line.numbers) is not None:
        known = (row for row in texts if numbers.known[row] and not numbers.faulty[row])
        sizes = {row: float(each.value) for row in known if (each := numbers.at(row))}

    def mostly(test: Callable[[str], object]) -> bool:
        return sum(bool(test(text)) for text in texts.values()) > 0.7 * len(texts)

    is_numeric = len(sizes) > 0.5 * len(texts)
    has_years = mostly(YEAR.search)
    if is_numeric and (line.holds_dates or line.holds_years or mostly(YEAR.match)):
        kind = TIME
    elif mostly(_SCORE.match):
        kind = SCORE
    else:
        is_worded = "label" in _forms(NUMBER, header.lower()) or mostly(_WORDED.search)
        kind = NUMBER if is_numeric and not is_worded else TEXT
    sample = line.sample
    traits = {
        "dated": line.holds_dates,
        "yearly": kind == TIME and has_years,
        "spans": mostly(_SPAN.fullmatch),
        "timed": sample is not None and sample.kind in (quantities.DURATION, quantities.TIME),
        "gappy": 0 < len(texts) < len(body),
        "listing": kind == TEXT and any(text.count(",") > 1 for text in texts.values()),
        "sorted": list(sizes.values()) == sorted(sizes.values()),
        "zeros": kind == NUMBER and 0 in sizes.values(),
        "signed": kind == NUMBER and min(sizes.values()) < 0,
    }
    forms = _forms(kind, header.lower()) | {name: [""] for name, has in traits.items() if has}
    return Field(place, header, kind, texts, sizes, forms)


@functools.lru_cache(4096)
def _forms(kind: str, header: str) -> dict[str, list[str]]:
    """Each form is from the first entry that fits the column and has it."""
    forms: dict[str, list[str]] = {}
    for entry, rules in grammar.rules("real/headers").items():
        kinds, pattern = entry.split(" ", 1)
        if kind in kinds.split(",") and re.search(rf"(?<!\w)(?:{pattern})s?(?!\w)", header):
            names = dict.fromkeys(name for rule in rules for name in rule.tree)
            forms = {name: [r.text for r in rules if name in r.tree] for name in names} | forms
    return forms
