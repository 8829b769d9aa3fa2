"""What fills the blanks of the grammar's rules: a table's columns and cells, and numbers.

A blank such as {v.did} is a variable and one of its forms. questions.txt lists them.
"""

import functools
import random
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from tabmath.lbf.synthetic import lexicon
from tabmath.lbf.synthetic.columns import PERIODS, Column
from tabmath.lbf.synthetic.lexicon import Category, Measure
from tabmath.lbf.synthetic.sheets import Sheet, Value
from tabmath.lbf.tabular import cells, words

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_TENSES = ("do", "does", "did")
_PARTICIPLES = {"price": "priced costing", "fare": "costing", "age": "aged", "rating": "rated"}
_PARTICIPLES |= {"weight": "weighing", "score": "scoring", "salary": "earning making paid"}
_PARTICIPLES |= {"minutes": "lasting taking", "rent": "costing", "sold": "selling"}
_PRICES = ("price", "fare", "fee", "unitprice")
_BURDENS = (*_PRICES, "bigprice", "rent", "finish", "wait", "defects", "losses", "against")
_WHOLES = {"wins": "played", "losses": "played", "booked": "capacity", "defects": "output"}
_WHOLES |= {"paid": "due", "actual": "budget", "signups": "visitors"}
_CONDITIONS: dict[str, Callable[[Any], Any]] = {
    "money": lambda column: column.words.style == "money",
    "price": lambda column: column.key in _PRICES,
    "year": lambda column: column.key == "year",
    "age": lambda column: column.key == "age",
    "burden": lambda column: column.key in _BURDENS,
    "merit": lambda column: column.key not in _BURDENS,
    "plain": lambda column: not column.period,
    "stored": lambda column: column.cells,
    "amount": lambda column: column.words.style not in ("year", "percent"),
    "timed": lambda column: column.parts and column.parts[1].holds_times,
    "first": lambda column: column.key in ("start", "departs", "clockin"),
    "second": lambda column: column.key in ("end", "arrives", "clockout"),
    "person": lambda column: column.key in ("person", "firm"),
    "place": lambda column: column.key in ("place", "room", "country", "region"),
}


class Unsuited(Exception):
    """The table has nothing that the blank could stand for."""


class Blanks:
    """One question's choices. Each variable is drawn when it is first needed."""

    def __init__(self, draw: random.Random, sheet: Sheet) -> None:
        self.draw, self.sheet = draw, sheet
        self.bound: dict[Any, Any] = {}
        self.spoken: list[Column] = []  # The columns that the question names.
        self.shared = draw.random()  # Decides what must be alike throughout the question.

    def any(self, options: Any) -> Any:
        if not options:
            raise Unsuited
        return self.draw.choice(options)

    def need(self, condition: Any) -> str:
        return self.any([""] * bool(condition))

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
            return self._new(name, columns + sheet.derived * (name == "v"), self._holds("wide"))
        if name in ("G", "H", "F"):
            categories = [c for c in sheet.columns if isinstance(c.words, Category)]
            return self._new(
                name, [c for c in categories if bool(c.words.denials) == (name == "F")]
            )
        if name in ("a", "b", "c", "d"):
            column = self.thing("L", {})
            rows = [Value(column, text) for text in column.cells]
            return self._new(name, rows, self._holds("series"))
        if name in ("g", "h", "i"):
            column = self.thing("H" if name == "i" else "G", {})
            return self._new(name, [Value(column, text) for text in dict.fromkeys(column.cells)])
        if name in ("yes", "no"):
            column = self.thing("F", {})
            return Value(column, column.words.values[name == "no"], is_flag=True)
        if name == "L":
            return self.any([sheet.labels] * bool(sheet.labels))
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
            return draw.choice(["${:,}"] * 6 + ["${:,}.50", "{} dollars", "£{}", "€{}"]).format(
                size
            )
        if name == "pct":
            return f"{draw.choice([5, 8, 10, 15, 20, 25, 30])}{draw.choice(['%', '%', ' percent'])}"
        if name == "nth":
            return draw.choice(["second", "second", "third", "2nd", "3rd"])
        if name.startswith("part"):
            return draw.choice(["0.5", "1.5", "2.5", "1.2", "3.75", "2", "3", "1", "4"])
        count = draw.choice([2, 2, 3, 3] + [4, 5, 6, 7, 8, 10, 12, 25] * (name != "few"))
        return _NUMBER_WORDS.split()[count] if count < 13 and self.shared < 0.35 else str(count)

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
            size = (
                abs(size)
                + 2
                + Fraction(3, 2) * abs(_value(self.thing("n", {"v": self._name_of(column)})))
            )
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
        return (
            _NUMBER_WORDS.split()[int(size)]
            if size in range(2, 11) and self.shared < 0.1
            else digits
        )

    def _name_of(self, column: Column) -> str:
        return next(name for name, each in self.bound.items() if each is column)

    def items(self, name: str, scope: dict[str, str]) -> list[Any]:
        """What a variable puts in the tree."""
        thing = self.thing(name, scope)
        if isinstance(thing, Column) and thing.parts:
            return [f"each{thing.parts[0]}", *thing.parts[1:]]
        return [_value(thing) if isinstance(thing, str) else thing]

    def text(self, name: str, form: str, scope: dict[str, str]) -> str:
        if name in ("thing", "things"):
            return self._noun[name == "things"]
        if name == "if":
            return self.need(self._holds(form))
        if name == "any":
            return self.any(lexicon.names()[form])
        thing = self.thing(name, scope)
        if isinstance(thing, Value):
            return self._of_value(thing, form)
        if isinstance(thing, str):
            return self._with_unit(thing, self.thing("v", scope), form) if form else thing
        if form in _CONDITIONS:
            return self.need(_CONDITIONS[form](thing))
        if not isinstance(thing.words, Measure):
            self.spoken.append(thing)
            return self._cased(_plain(thing.header))
        return self._of_measure(thing, thing.words, form)

    @functools.cached_property
    def _noun(self) -> list[str]:
        general = ["one,ones", "row,rows", "entry,entries", "item,items"]
        return self.any(self.sheet.nouns if self.draw.random() < 0.9 else general).split(",")

    def _holds(self, condition: str) -> bool:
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

    def _cased(self, text: str) -> str:
        return text.lower() if self.draw.random() < 0.75 and not text.isupper() else text

    def _of_value(self, value: Value, form: str) -> str:
        column, text = value.column, value.text
        if value.is_flag:
            assert isinstance(column.words, Category)
            phrases = (
                column.words.denials if text == column.words.values[1] else column.words.frames
            )
            wanted = [
                each.strip("~") for each in phrases if each.startswith("~") == (form == "adj")
            ]
            return self.any(wanted).replace("_", _plain(column.header).lower())
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text) and self.draw.random() < 0.7:
            text = f"{lexicon.names()['months'][int(text[5:7]) - 1]} {int(text[8:])}"
        is_label, (first, *others) = column is self.sheet.labels, text.split()
        unique = sum(cell.split()[0] == first for cell in {*column.cells}) == 1
        if others and unique and len(first) > 3 and first.isalpha() and self.draw.random() < 0.1:
            text = first
        if is_label and self.sheet.kind in ("numbers", "tallies"):
            text = f"{column.header} {text}"
        is_name = is_label and not lexicon.names().get(self.sheet.kind, "A")[0].islower()
        if self.draw.random() < (0.1 if is_name else 0.65) and len(text) > 1:
            text = text.lower()
        if form == "s":
            return text if text[-1] in "s0123456789" or text.isupper() else _plural(text)
        if form == "at":
            if isinstance(column.words, Category):
                return self.any(column.words.frames).replace("_", text)
            usual = (
                [PERIODS[self.sheet.kind]] * 6
                if self.sheet.kind in PERIODS
                else ["on", "at", "in", "for"]
            )
            return f"{self.any([*usual, 'for'])} {text}"
        return f"the {text}" if is_label and not (form or is_name) and self.shared > 0.5 else text

    def _with_unit(self, number: str, column: Column, form: str) -> str:
        """With the form "alone", the unit is all that says which column is meant."""
        assert isinstance(column.words, Measure)
        others = [each for each in self.sheet.measures if each is not column]
        if re.search("[$€£%]|dollars|percent|m$", number) or column.holds_times:
            alike = [each for each in others if each.words.style == column.words.style]
            return number + self.need(form != "alone" or not alike)
        if form == "alone":
            self.need(column.words.style != "money" and not column.period)
        unit = column.words.unit
        if (
            unit
            and self.draw.random() < 0.5
            and not any(unit in each.words.values for each in others)
        ):
            return f"{number} {unit}"
        units = [
            each.split(" ", 1)[1]
            for each in self._own(column, "amounts")
            if each.startswith("many")
        ]
        return f"{number} {self.any(units)}" if units or form == "alone" else number

    def _own(self, column: Column, field: str) -> list[str]:
        """Its words of one kind, less those that another column has too."""
        others = [
            c for c in self.sheet.measures + self.sheet.derived if c.words is not column.words
        ]
        taken = {each for other in others for each in getattr(other.words, field)}
        return [each for each in getattr(column.words, field) if each not in taken]

    def _of_measure(self, column: Column, said: Measure, form: str) -> str:
        header = self._cased(_plain(column.header))
        when = self._cased(column.period)
        if form in ("at", "head"):
            self.need(column.period if form == "at" else column.header)
            return when if form == "at" else when.partition(" ")[2] or header
        if form == "when":
            return when
        if form == "all":  # The measure of a wide table, with no period.
            return self.any([each.split(" ", 1)[1] for each in said.amounts] * bool(column.period))
        if form == "ed":
            return self.any(_PARTICIPLES.get(column.key, "").split() * (not column.period))
        if form == "one":
            return re.sub(r"(?<=[^s])s$", "", self._of_measure(column, said, "")) + self.need(
                not column.period
            )
        if column not in self.spoken and not column.parts:
            self.spoken.append(column)
        if form in ("", "noun"):
            nouns = self._own(column, "nouns")
            if column.period:
                noun = self.any(nouns or said.nouns)
                return (
                    noun
                    if form
                    else self.any([f"{noun} {when}", f"{when.split(' ', 1)[1]} {noun}", header])
                )
            by_header = (
                column.header and self.sheet.has_header and (not nouns or self.draw.random() < 0.62)
            )
            return header if by_header else self.any(nouns)
        if form in ("many", "units", "many_more", "many_fewer"):
            amounts = self._own(column, "amounts")
            if (
                said.style == "whole"
                and not column.period
                and header.endswith("s")
                and "umber" not in header
            ):
                amounts = [*amounts, *[f"many {header}"] * len(amounts)]
            if not amounts and not column.period and column.header:
                amounts = [f"much {header}"] * (said.style == "money")
            many, units = self.any(amounts).split(" ", 1)
            than = form[5:].replace("fewer", "less" if many == "much" else "fewer")
            return units if form == "units" else f"{many} {than} {units}"
        if form.rstrip("?") in _TENSES:
            general = ["have,has,had", "get,gets,got"] * form.endswith("?")
            verbs = (said.verbs * 3 + general) if general else self._own(column, "verbs")
            return self.any(verbs).split(",")[_TENSES.index(form.rstrip("?"))]
        if form == "how":
            return self.any(self._own(column, "hows"))
        field, degree = {
            "er": ("upward", 0),
            "est": ("upward", 1),
            "less": ("downward", 0),
            "least": ("downward", 1),
        }[form]
        return self.any(self._own(column, field)).split(",")[degree]


def _plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("h", "x")) else "s")


def _plain(header: str) -> str:
    return re.sub(r" \(.*\)", "", header).replace("_", " ")


def _value(text: str) -> Fraction:
    quantity = words.split(text)[0].quantity
    assert quantity
    return quantity.value
