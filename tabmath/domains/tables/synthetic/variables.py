"""What the grammar's variables stand for: a table's columns and cells, and numbers."""

import random
from fractions import Fraction
from typing import Any

from tabmath import numerals
from tabmath.domains.tables.synthetic.columns import PERIODS, Column
from tabmath.domains.tables.synthetic.lexicon import Category
from tabmath.domains.tables.synthetic.sheets import Sheet, Value
from tabmath.tables import cells, words

_WHOLES = {"wins": "played", "losses": "played", "booked": "capacity", "defects": "output"}
_WHOLES |= {"paid": "due", "actual": "budget", "signups": "visitors"}


class Unsuited(Exception):
    """The table has nothing that the blank could stand for."""


class Variables:
    """One question's choices. Each variable is drawn when it is first needed."""

    def __init__(self, draw: random.Random, sheet: Sheet) -> None:
        self.draw, self.sheet = draw, sheet
        self.bound: dict[Any, Any] = {}
        self.shared = draw.random()  # Decides what must be alike throughout the question.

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

    def thing(self, name: str, scope: dict[str, str]) -> Any:
        """What a variable stands for: a Column, a Value, or the text of a number."""
        name, sheet = scope.get(name, name), self.sheet
        if name in ("v", "w", "x", "t", "u"):
            columns = [c for c in sheet.measures if c.holds_times == (name in "tu")]
            return self._new(name, columns + sheet.derived * (name == "v"), self.holds("wide"))
        if name in ("G", "H", "F"):
            categories = [c for c in sheet.columns if isinstance(c.words, Category)]
            return self._new(
                name, [c for c in categories if bool(c.words.denials) == (name == "F")]
            )
        if name in ("a", "b", "c", "d"):
            column = self.thing("L", {})
            rows = [Value(column, text) for text in column.cells]
            return self._new(name, rows, self.holds("series"))
        if name in ("g", "h", "i"):
            column = self.thing("H" if name == "i" else "G", {})
            return self._new(name, [Value(column, text) for text in dict.fromkeys(column.cells)])
        if name in ("yes", "no"):
            column = self.thing("F", {})
            return Value(column, column.words.values[name == "no"], is_flag=True)
        if name == "L":
            return self.any([sheet.labels] if sheet.labels else [])
        if name == "whole_of":
            key = _WHOLES.get(self.thing("v", scope).key)
            return self.any(
                [each for each in sheet.measures if each.key == key and not each.period]
            )
        if name in ("I", "id"):
            column = self.any([each for each in sheet.columns if each.key == "codes"])
            return (
                column if name == "I" else self._new(name, [Value(column, t) for t in column.cells])
            )
        column = self.thing("v", scope) if name in ("n", "m", "e") else None
        if (name, column) not in self.bound:
            self.bound[name, column] = self._number(name, column)
        return self.bound[name, column]

    def _number(self, name: str, column: Column | None) -> str:
        draw = self.draw
        if column:
            return self._limit(name, column)
        if name == "cash":
            size = draw.choice([5, 10, 20, 25, 50, 100, 200, 500, 2500, draw.randint(6, 99)])
            form = draw.choice(["${:,}"] * 6 + ["${:,}.50", "{} dollars", "£{}", "€{}"])
            return form.format(size)
        if name == "pct":
            return f"{draw.choice([5, 8, 10, 15, 20, 25, 30])}{draw.choice(['%', '%', ' percent'])}"
        if name == "nth":
            return draw.choice(["second", "second", "third", "2nd", "3rd"])
        if name.startswith("part"):
            return draw.choice(["0.5", "1.5", "2.5", "1.2", "3.75", "2", "3", "1", "4"])
        count = draw.choice([2, 2, 3, 3] + [4, 5, 6, 7, 8, 10, 12, 25] * (name != "few"))
        return numerals.SMALL_WORDS[count] if count < 13 and self.shared < 0.35 else str(count)

    def _limit(self, name: str, column: Column) -> str:
        """n and m are round limits, with n the lower; e is one of the cells."""
        self.need(column.cells)
        text = self.any(column.cells)
        number = cells.parse(text)
        assert number
        if column.holds_times:
            hour = int(number.value // 60)
            rounded = [f"{hour % 12 or 12}{gap}{'ap'[hour >= 12]}m" for gap in ("", " ")]
            return text if name == "e" else self.any([text, *rounded, f"{hour}:00"])
        size = number.value
        if name == "m":
            lower = _value(self.thing("n", {"v": self._name_of(column)}))
            size = abs(size) + 2 + Fraction(3, 2) * abs(lower)
        if name != "e" and column.words.style != "year":
            size = Fraction(f"{float(size):.{self.draw.randint(1, 2)}g}")
        digits = (
            f"{int(size):{self.any([',', '']) * (size > 2100)}}"
            if size.denominator == 1
            else f"{float(size)}"
        )
        if number.kind == "money":
            return self.any([number.unit + digits] * 5 + [digits, f"{digits} dollars"])
        if number.kind == "percent":
            return digits + self.any(["%", "%", "%", " percent", ""])
        in_words = size in range(2, 11) and self.shared < 0.1
        return numerals.SMALL_WORDS[int(size)] if in_words else digits

    def _name_of(self, column: Column) -> str:
        return next(name for name, each in self.bound.items() if each is column)

    def items(self, name: str, scope: dict[str, str]) -> list[Any]:
        """What a variable puts in the tree."""
        thing = self.thing(name, scope)
        if isinstance(thing, Column) and thing.parts:
            return [f"each{thing.parts[0]}", *thing.parts[1:]]
        return [_value(thing) if isinstance(thing, str) else thing]

    def holds(self, condition: str) -> bool:
        measures, kind = self.sheet.measures, self.sheet.kind
        return {
            "people": kind in ("people", "surnames", "teams"),
            "series": kind in PERIODS,
            "several": len(measures) > 1,
            "unowned": not any(column.key in ("person", "firm") for column in self.sheet.columns),
            "things": kind not in PERIODS,
            "tallies": kind == "tallies",
            "wide": bool(measures[0].period),
            "alike": len(measures) > 1 and len({(*c.words.values[:3],) for c in measures}) == 1,
        }[condition]


def _value(text: str) -> Fraction:
    quantity = words.split(text)[0].quantity
    assert quantity
    return quantity.value
