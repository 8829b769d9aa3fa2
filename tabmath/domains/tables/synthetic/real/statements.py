"""The blanks of statements.txt, which says what each stands for."""

import collections
import re
from typing import Any, NamedTuple

from tabmath.domains.tables.synthetic.real.blanks import Blanks, bare
from tabmath.domains.tables.synthetic.real.fields import NUMBER, Field, Number, Table, Value
from tabmath.tables import words

_PERIOD = re.compile(r"\b(?:FY ?)?(?:19|20)\d\d(?:/\d{2,4})?\b|\bFY? ?\d\d\b")
_DAY = re.compile(rf"(?i)\b(\d\d? )?({'|'.join(words.MONTHS.split())})\b( \d\d?\b)?")
_FRAME = re.compile(r"(?i)\b(fiscal|years?|end(ed|ing)|as (of|at)|for the|in \w+(ions|ands))\b|,")
_CHANGE = re.compile(r"(?i)change|variance|increase|decrease|growth|\bvs\b")
_FOOTNOTE = re.compile(r"(?<=[a-z)]) ?\d(,\d)?$")

type Line = Field | Value


class Series(NamedTuple):
    """Columns, or rows, that differ only in their periods."""

    periods: list[Line]  # The earliest first.
    qualifier: str  # What tells it from the table's other series.


def _name(line: Line) -> str:
    return line.header if isinstance(line, Field) else line.text


def _place(line: Line) -> int:
    return line.place if isinstance(line, Field) else min(line.rows)


def _rows(table: Table) -> list[Line]:
    numbered = set().union(*(table.filled[field.place] for field in _columns(table)))
    labels = ((row, text) for row, text in table.labels.items() if row in numbered)
    return [Value(table.fields[0], text, frozenset([row])) for row, text in labels]


def _columns(table: Table) -> list[Any]:
    return [field for field in table.fields[1:] if field.kind == NUMBER]


def _series(lines: list[Line]) -> list[Series]:
    groups = collections.defaultdict[str, dict[int, Line]](dict)
    for line in lines:
        name = _name(line)
        if len(found := _PERIOD.findall(name)) == 1 and not _CHANGE.search(name):
            rest = _FRAME.sub("", _DAY.sub("", _PERIOD.sub("", bare(name))))
            year = int(re.sub(r"\D", "", found[0].split("/")[0]))
            groups[" ".join(rest.split())].setdefault(year, line)
    kept = {rest: group for rest, group in groups.items() if len(group) > 1}
    return [
        Series([group[year] for year in sorted(group)], _own_words(rest, list(kept)))
        for rest, group in kept.items()
    ]


def _own_words(text: str, texts: list[str]) -> str:
    return " ".join(word for word in text.split() if not all(word in t.split() for t in texts))


class StatementBlanks(Blanks):
    FILE = "real/statements"

    @staticmethod
    def suits(table: Table) -> bool:
        has_items = table.fields[0].kind != NUMBER
        return table.is_accounts or (has_items and bool(_series(_columns(table))))

    @property
    def rows(self) -> list[Any]:
        return self.once("rows", lambda: _rows(self.table))

    @property
    def columns(self) -> list[Any]:
        return self.once("columns", lambda: _columns(self.table))

    @property
    def series(self) -> Series:
        return self.bound("series", lambda: self._all_series[:1] + self._all_series)

    @property
    def _all_series(self) -> list[Series]:
        return self.once("series", lambda: _series(self.columns) or _series(self.rows))

    def thing(self, name: str, form: str, scope: dict[str, str]) -> Any:
        if name in ("a", "b", "c"):
            return self.bound(name, self._line_items)
        if name == "rate":
            return self.bound(name, self._rates)
        if name in ("v", "w"):
            return self.bound(name, lambda: [each for each in self.columns if each.header])
        if name == "its_total":
            return self.bound(name, lambda: self._totals(self.thing("a", "", scope))[:1])
        if name == "totals":
            return self.bound(name, lambda: [c for c in self.columns if "Total" in c.header])
        if name == "g":
            sections = self.table.fields[-1].values if self.table.sections else []
            return self.bound(name, lambda: [each for each in sections if len(each.rows) > 1])
        if name == "n":
            return self.bound(name, lambda: [Number(self._limit(self.thing("a", "", scope)))])
        if name == "L":
            return self.table.fields[0]
        return self.bound(name, lambda: self._periods(name), shared=True)

    def _periods(self, name: str) -> list[Line]:
        periods = self.series.periods
        if name == "new":
            return periods[1:] + periods[-1:] * 2
        if name == "y":
            return periods[-1:] + periods
        earlier = periods[: periods.index(self.thing("new", "", {}))]
        if name == "start":  # `through` would take in any column that lies between.
            places = sorted(map(_place, periods))
            self.need(places[-1] - places[0] == len(places) - 1)
        return {
            "old": earlier + earlier[-1:] * 3,
            "prior": earlier[-1:],
            "before_prior": earlier[-2:-1],
            "start": earlier[:-1],
        }[name]

    def _line_items(self) -> list[Line]:
        """They cross the periods, if the question has any."""
        series = dict(self.spoken).get("series")
        if series and isinstance(series.periods[0], Value):
            return [each for each in self.columns if each.header]
        return self.rows

    def _rates(self) -> list[Line]:
        latest = self.series.periods[-1]
        assert isinstance(latest, Field)
        said = f"{latest.header} {self.table.title}".lower()
        are_all = "%" in said or "percentage of" in said
        return [row for row in self.rows if are_all or "%" in latest.texts.get(_place(row), "")]

    def _totals(self, item: Line) -> list[Line]:
        if isinstance(item, Field):
            return [each for each in self.columns if "Total" in each.header]
        self.need(_place(item) in self.table.body)
        below = (row for row in self.rows if _place(row) > _place(item))
        return [r for r in below if _place(r) not in self.table.body or r.text.startswith("Total")]

    def _limit(self, item: Line) -> str:
        lines = [item] if isinstance(item, Field) else self.columns
        rows = self.table.body if isinstance(item, Field) else item.rows
        size = self.any([line.sizes[row] for line in lines for row in rows if row in line.sizes])
        return f"{self.any(['$', ''])}{float(f'{abs(size):.2g}'):,.10g}"

    def holds(self, condition: str) -> object:
        if not self._all_series:
            return False
        periods = self.series.periods
        if condition == "pair":
            return len(periods) == 2
        if condition == "complete":  # Whether "all" stands for just the periods.
            everything = self.table.measures if isinstance(periods[0], Field) else self.table.body
            return set(map(_place, periods)) == set(everything)
        return {"periods": True, "across": isinstance(periods[0], Field)}[condition]

    def text(self, name: str, form: str, scope: dict[str, str]) -> str:
        if name == "title":
            return " ".join(self.any([self.table.title] if self.table.title else []).split()[:5])
        if name == "qualifier":
            qualifier = self.series.qualifier
            return qualifier and f"{self.any(['for', 'in', 'under', 'of', ''])} {qualifier}"
        if name == "span":
            first, last = (self.thing(each, "", scope) for each in ("start", "new"))
            return str(abs(_place(last) - _place(first)) + 1)
        return super().text(name, form, scope)

    def said(self, thing: Any, form: str) -> str:
        if isinstance(thing, str):
            return thing
        name = _name(thing)
        if form == "is":
            return ""
        if form in ("year", "date"):
            day = _DAY.search(name) if form == "date" else None
            year = self.any(_PERIOD.findall(name))
            return f"{day[0]}, {year}" if day else year
        if isinstance(thing, Field):
            headers = [bare(each.header) for each in self.columns]
            return self._label(_own_words(bare(name), headers) or name)
        return self._in_section(thing, self._label(name))

    def _label(self, text: str) -> str:
        text = _FOOTNOTE.sub("", bare(text) if self.chance(0.75) else text).strip(" :")
        text = re.sub(r"(?i)^(less|add|plus):? ", "", text)
        if text.endswith(", net") and self.chance(0.4):
            text = self.any(["net ", ""]) + text.removesuffix(", net")
        if self.chance(0.3):
            text = re.sub(r"(?i)^balance,? .*?\b(beginning|end)\b.*", self._balance, text)
        split = text.split()
        if len(split) > 5 and self.chance(0.3):
            split = split[: self.draw.randint(4, len(split) - 1)]
        elif len(split) > 3 and self.chance(0.15):
            del split[self.draw.randrange(1, len(split))]
        text = " ".join(split)
        return text.lower() if self.chance(0.5) else text

    def _balance(self, found: re.Match[str]) -> str:
        sides = ["ending", "closing"] if found[1].lower() == "end" else ["beginning", "opening"]
        return f"{self.any(sides)} balance"

    def _in_section(self, row: Value, label: str) -> str:
        section = self.table.sections.get(_place(row), "") if row.field.place == 0 else ""
        repeated = sum(each.text.lower() == row.text.lower() for each in self.rows) > 1
        if not section or bare(section).lower() in label.lower():
            return label
        if not repeated and self.chance(0.85):
            return label
        section = self._label(section)
        word = self.any(["for", "under", "in", "of", "within", "from"])
        return self.any([f"{label} {word} {section}"] * 3 + [f"{section} {label}"] * 2)

    def finished(self, text: str) -> str:
        text = f"{text} {self.words('AFTER')}".strip() + self.any(["?"] * 30 + ["", "."])
        return text[0].upper() + text[1:]
