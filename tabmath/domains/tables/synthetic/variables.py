"""What the grammar's variables stand for: a table's columns and cells, and numbers."""

import functools
import random
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from tabmath.domains.tables.synthetic import amounts, dates, lexicon
from tabmath.domains.tables.synthetic.columns import PERIODS, Column
from tabmath.domains.tables.synthetic.sheets import Sheet, Value
from tabmath.tables import words

_CATEGORIES = {"g": "G", "h": "G", "i": "H", "j": "J", "l": "K"}
_APART = {"t": "time", "u": "time", "r": "rank"}  # Styles that v, w and x never have.
_KEYED = {"I": "codes", "D": "dated", "N": "optional"}
_WHOLES = {"wins": "played", "losses": "played", "booked": "capacity", "defects": "output"}
_WHOLES |= {"paid": "due", "actual": "budget", "signups": "visitors"}
_CONDITIONS: dict[str, Callable[[Sheet], Any]] = {
    "people": lambda sheet: sheet.kind in ("people", "surnames", "teams"),
    "series": lambda sheet: sheet.kind in PERIODS,
    "things": lambda sheet: sheet.kind not in PERIODS,
    "tallies": lambda sheet: sheet.kind == "tallies",
    "log": lambda sheet: sheet.kind == "log",
    "several": lambda sheet: len(sheet.measures) > 1,
    "lone": lambda sheet: len(sheet.measures) == 1 and sheet.kind != "tallies",
    "unowned": lambda sheet: not any(c.key in lexicon.names()["agents"] for c in sheet.columns),
    "wide": lambda sheet: sheet.measures[0].period,
    "stacked": lambda sheet: sheet.measures[0].above,
    "totalled": lambda sheet: sheet.layout.total,
    "alike": lambda sheet: (
        len(sheet.measures) > 1
        and len({(*c.words.values[:3],) for c in sheet.measures}) == 1
        and not sheet.measures[0].above
    ),
}


class Unsuited(Exception):
    """The table has nothing that the blank could stand for."""


class Variables:
    """One question's choices. Each variable is drawn when it is first needed."""

    def __init__(self, draw: random.Random, sheet: Sheet) -> None:
        self.draw, self.sheet = draw, sheet
        self.bound: dict[Any, Any] = {}
        self.shared = draw.random()  # Decides what must be alike throughout the question.
        # Filters mostly take their values from one row, so that together they select something.
        self.row = draw.randrange(len(sheet.columns[0].cells))

    def any(self, options: Any) -> Any:
        if not options:
            raise Unsuited
        return self.draw.choice(options)

    def need(self, condition: Any) -> str:
        return self.any([""] if condition else [])

    def _new(self, name: str, options: list, in_order: bool = False) -> Any:
        if name not in self.bound:
            free = [option for option in options if option not in self.bound.values()]
            if in_order and self.draw.random() < 0.75:  # People mostly go from earlier to later.
                taken = [place for place, option in enumerate(options) if option not in free]
                free = (options[taken[-1] + 1 :] if taken else options[:-1]) or free
            self.bound[name] = self.any(free)
        return self.bound[name]

    def thing(
        self, name: str, scope: dict[str, str], suits: Callable[[Column], Any] | None = None
    ) -> Any:
        """What a variable stands for: a Column, a Value, a date, or the text of a number."""
        name = scope.get(name, name)
        if name in self.bound:
            return self.bound[name]
        if (columns := self._columns(name, scope)) is not None:
            return self._new(name, list(filter(suits, columns)), self.holds("wide"))
        if (values := self._values(name)) is not None:
            return self._new(name, values, self.holds("series") and name in ("a", "b", "c", "d"))
        if name in ("dt", "dt2"):
            days = self.thing("D", {}).days
            later = [day for day in days if name == "dt" or day > self.thing("dt", {})]
            day = self.any(later)
            return self._new(name, [day, day.replace(day=1)] if name == "dt" else [day])
        column = self.thing("v", scope) if name in ("n", "m", "e", "o", "lot", "lot2") else None
        if (name, column) not in self.bound:
            self.bound[name, column] = (
                self._limit(name, column)
                if column
                else amounts.free(self.draw, name, self.shared < 0.35)
            )
        return self.bound[name, column]

    def _columns(self, name: str, scope: dict[str, str]) -> list[Column] | None:
        """Those that a variable may stand for, if it stands for a column."""
        sheet = self.sheet
        if name in _APART:
            return [each for each in sheet.measures if each.words.style == _APART[name]]
        if name in ("v", "w", "x"):
            # Under a header of two rows, a question keeps to one measure.
            taken = [c.words for c in self.bound.values() if isinstance(c, Column) and c.above]
            columns = [c for c in sheet.measures if c.words.style not in _APART.values()]
            return [c for c in columns if not taken or c.words is taken[0]] + sheet.derived * (
                name == "v"
            )
        if name in ("G", "H", "J", "K", "F"):
            return [c for c in sheet.categories if bool(c.words.denials) == (name == "F")]
        if name in _KEYED:
            return [each for each in sheet.columns if each.key == _KEYED[name]]
        if name == "whole_of":
            key = _WHOLES.get(self.thing("v", scope).key)
            return [each for each in sheet.measures if each.key == key and not each.period]
        return [each for each in sheet.columns if each is sheet.labels] if name == "L" else None

    def _values(self, name: str) -> list[Value] | None:
        """The same, if it stands for rows."""
        if name in ("a", "b", "c", "d", "id"):
            column = self.thing("I" if name == "id" else "L", {})
            return [Value(column, text) for text in column.cells]
        if name in ("yes", "no"):
            column = self.thing("F", {})
            return [Value(column, column.words.values[name == "no"], is_flag=True)]
        if name == "sumrow":
            return [Value(self.sheet.columns[0], self.sheet.layout.total)] * self.holds("totalled")
        if name in _CATEGORIES:
            column = self.thing(_CATEGORIES[name], {})
            return [Value(column, text) for text in self._likely(column.cells)]
        if (period := name.rstrip("2")) not in dates.PERIOD_NAMES:
            return None
        column = self.thing("D", {})
        names = dates.periods(column, period)
        self.need(len({*names}) > 1)
        pairs = list(zip(names, column.cells, strict=True))
        return [
            Value(column, text, dates=frozenset(cell for each, cell in pairs if each == text))
            for text in self._likely(names)
        ]

    def _likely(self, texts: list[str]) -> list[str]:
        return [*dict.fromkeys(texts), *[texts[self.row]] * 12]

    def _limit(self, name: str, column: Column) -> str:
        draw, cell = self.draw, self.any(column.cells)
        if name.startswith("lot"):
            return self.any(lexicon.names().get(f"lots_{column.key}"))
        if name == "o":
            return amounts.converted(draw, cell, column.unit, self.other_unit(column))
        if column.holds_times:
            return cell if name == "e" else amounts.hour(draw, cell)
        size = amounts.size_of(cell)
        if name == "m":
            self.thing("n", {"v": next(k for k, each in self.bound.items() if each is column)})
            lower = self.bound["size", column]
            above = [each for each in map(amounts.size_of, column.cells) if each > lower]
            size = draw.choice([*above, lower + 2 + abs(lower) * (column.words.style != "year")])
        if name != "e" and column.words.style not in ("year", "rank"):
            near = amounts.rounded(draw, size)
            size = near if name == "n" or near > lower else size
        if name == "n":
            self.bound["size", column] = size
        return amounts.limit(draw, size, column, self.shared < 0.1)

    def other_unit(self, column: Column) -> str:
        return self.any(lexicon.other_units(column.unit, 1100))

    def items(self, name: str, scope: dict[str, str]) -> list[Any]:
        """What a variable puts in the tree."""
        thing = self.thing(name, scope)
        if isinstance(thing, Column) and thing.parts:
            return [f"each{thing.parts[0]}", *thing.parts[1:]]
        if isinstance(thing, str) and (thing := value_of(thing)) is None:
            raise Unsuited
        return [thing]

    def holds(self, condition: str) -> bool:
        return bool(_CONDITIONS[condition](self.sheet))


@functools.lru_cache(4096)
def value_of(text: str) -> Fraction | None:
    return next((word.quantity.value for word in words.split(text) if word.quantity), None)
