"""The words that fill the blanks of the grammar's rules.

A blank such as {v.did} is a variable and one of its forms. questions.txt lists them.
"""

import datetime
import functools
import random
import re
from collections.abc import Callable
from typing import Any

from tabmath.domains.tables.synthetic import dates, lexicon
from tabmath.domains.tables.synthetic.columns import PERIODS, Column
from tabmath.domains.tables.synthetic.lexicon import Category, Measure
from tabmath.domains.tables.synthetic.sheets import Sheet, Value
from tabmath.domains.tables.synthetic.variables import Variables

_TENSES = ("do", "does", "did")
_DEGREES = {"er": ("upward", 0), "est": ("upward", 1)}
_DEGREES |= {"less": ("downward", 0), "least": ("downward", 1)}
_PARTICIPLES = {"price": "priced costing", "fare": "costing", "age": "aged", "rating": "rated"}
_PARTICIPLES |= {"weight": "weighing", "score": "scoring", "salary": "earning making paid"}
_PARTICIPLES |= {"minutes": "lasting taking", "rent": "costing", "sold": "selling"}
_ORDINALS = {"Q1": "first", "Q2": "second", "Q3": "third", "Q4": "fourth"}


def _among(name: str) -> Callable[[Column], bool]:
    return lambda column: column.key in lexicon.names()[name]


_CONDITIONS: dict[str, Callable[[Any], Any]] = {
    "money": lambda column: column.words.style == "money",
    "percent": lambda column: column.words.style == "percent",
    "price": _among("prices"),
    "burden": _among("burdens"),
    "merit": lambda column: not _among("burdens")(column) and column.words.style != "year",
    "grade": _among("grades"),
    "sums": lambda column: column.adds_up,
    "year": lambda column: column.key == "year",
    "age": lambda column: column.key == "age",
    "exam": lambda column: column.key == "passed",
    "born": lambda column: column.key == "born",
    "joined": lambda column: column.key == "joined",
    "rate": lambda column: column.key in ("permass", "pervolume"),
    "recurring": lambda column: column.key in ("permonth", "perhour"),
    "plain": lambda column: not column.period,
    "stored": lambda column: column.cells,
    "scaled": lambda column: column.scale > 1,
    "convertible": lambda column: column.unit in lexicon.units(),
    "countable": lambda column: column.words.values[:2] == ["whole", "0"],
    "amount": lambda column: column.words.style not in ("year", "percent"),
    "timed": lambda column: column.parts and column.parts[1].holds_times,
    "first": lambda column: column.key in ("start", "departs", "clockin"),
    "second": lambda column: column.key in ("end", "arrives", "clockout"),
    "person": _among("agents"),
    "place": lambda column: column.key in ("place", "room", "country", "region"),
}


class Blanks(Variables):
    def __init__(self, draw: random.Random, sheet: Sheet) -> None:
        super().__init__(draw, sheet)
        self.spoken: list[Column] = []  # The columns that the question names.

    def text(self, name: str, form: str, scope: dict[str, str]) -> str:
        if name in ("thing", "things"):
            return self._noun[name == "things"]
        if name == "if" and form == "countable":  # "The most sales" would be a sum of money.
            said = {noun for each in self.sheet.measures for noun in each.words.nouns}
            return self.need(self._noun[1] not in said)
        if name == "if":
            return self.need(self.holds(form))
        if name == "any":
            return self.any(lexicon.names()[form])
        if name == "lacked":
            text = self.sheet.text.lower()
            return self.any([each for each in lexicon.names()[form] if each[:5] not in text])
        thing = self.thing(name, scope, _CONDITIONS.get(form))
        if isinstance(thing, datetime.date):
            return dates.said(self.draw, thing, self.thing("D", {}))
        if isinstance(thing, Value):
            return self._of_value(thing, form)
        if isinstance(thing, str):
            return self._with_unit(thing, self.thing("v", scope), form) if form else thing
        if form in _CONDITIONS:
            return self.need(_CONDITIONS[form](thing))
        if form == "sole":
            alike = [each for each in self.sheet.measures if _CONDITIONS["grade"](each)]
            return self.need(alike == [thing])
        if not isinstance(thing.words, Measure):
            self.spoken.append(thing)
            return self._of_texts(thing, form)
        return self._of_measure(thing, thing.words, form)

    @functools.cached_property
    def _noun(self) -> list[str]:
        general = ["one,ones", "row,rows", "entry,entries", "item,items"]
        return self.any(self.sheet.nouns if self.draw.random() < 0.9 else general).split(",")

    def _cased(self, text: str) -> str:
        return text.lower() if self.draw.random() < 0.75 and not text.isupper() else text

    def _of_texts(self, column: Column, form: str) -> str:
        others = lexicon.names().get(f"called_{column.key}", [])
        text = self._cased(_plain(column.header))
        text = self.any(others) if others and self.draw.random() < 0.25 else text
        return _plural(text).replace("persons", "people") if form == "s" else text

    def _of_value(self, value: Value, form: str) -> str:
        column, text = value.column, value.text
        if text in _ORDINALS and self.draw.random() < 0.5:
            text = self.any([f"the {_ORDINALS[text]} quarter"] * 4 + [f"quarter {text[1]}"])
            return f"{self.any(['in', 'in', 'for', 'during'])} {text}" if form == "at" else text
        if value.dates:
            return f"{self.any(['in', 'in', 'in', 'for', 'during'])} {text}" if form else text
        if value.is_flag:
            assert isinstance(column.words, Category)
            phrases = (
                column.words.denials if text == column.words.values[1] else column.words.frames
            )
            wanted = [
                each.strip("~") for each in phrases if each.startswith("~") == (form == "adj")
            ]
            if form == "does":
                wanted = [each.split(" ", 1)[1] for each in wanted if re.match("that |who ", each)]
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
        if re.search("[$€£%:]|dollars|percent|minutes|m$", number) or column.holds_times:
            alike = [each for each in others if each.words.style == column.words.style]
            return number + self.need(form != "alone" or not alike)
        if form == "alone":
            self.need(column.words.style != "money" and not column.period)
        unit = column.unit or column.words.unit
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
        fields = ("upward", "downward") if field.endswith("ward") else (field,)
        taken = {each for other in others for name in fields for each in getattr(other.words, name)}
        return [each for each in getattr(column.words, field) if each not in taken]

    def _of_measure(self, column: Column, said: Measure, form: str) -> str:
        header = self._cased(_plain(column.header))
        when = self._cased(column.period)
        if form in ("at", "head"):
            self.need(column.period if form == "at" else column.header)
            return when if form == "at" else when.partition(" ")[2] or header
        if form == "when":
            return when
        if form == "across":
            return self.any([column.across] * bool(column.across))
        if form == "other":
            return self.any(lexicon.units()[self.other_unit(column)].names)
        if form == "all":  # The measure of a wide table, with no period.
            self.need(not column.above)
            return self.any([each.split(" ", 1)[1] for each in said.amounts] * bool(column.period))
        if form == "ed":
            return self.any(_PARTICIPLES.get(column.key, "").split() * (not column.period))
        if form == "one":
            singular = re.sub(r"(?<=[^s])s$", "", self._of_measure(column, said, ""))
            return singular + self.need(not column.period)
        if column not in self.spoken and not column.parts:
            self.spoken.append(column)
        if form in ("", "noun"):
            return self._noun_for(column, header, when, form)
        if form in ("many", "units", "many_more", "many_fewer"):
            return self._amount_of(column, header, form)
        if form.rstrip("?") in _TENSES:
            general = ["have,has,had", "get,gets,got"] * form.endswith("?")
            verbs = (said.verbs * 3 + general) if general else self._own(column, "verbs")
            return self.any(verbs).split(",")[_TENSES.index(form.rstrip("?"))]
        if form == "how":
            return self.any(self._own(column, "hows"))
        field, degree = _DEGREES[form]
        return self.any(self._own(column, field)).split(",")[degree]

    def _noun_for(self, column: Column, header: str, when: str, form: str) -> str:
        nouns = self._own(column, "nouns")
        if column.period:
            noun = self.any(nouns or column.words.nouns)
            if column.above and self.draw.random() < 0.7:
                noun = header[len(column.above) + 1 :]
            if form == "noun":
                return noun
            return self.any([f"{noun} {when}", f"{when.split(' ', 1)[1]} {noun}", header])
        is_headed = column.header and self.sheet.layout.has_header
        return header if is_headed and (not nouns or self.draw.random() < 0.62) else self.any(nouns)

    def _amount_of(self, column: Column, header: str, form: str) -> str:
        """What follows "how", as "many more tickets" does."""
        amounts, style = self._own(column, "amounts"), column.words.style
        is_plural = header.endswith("s") and "umber" not in header
        if style == "whole" and not column.period and is_plural:
            amounts += [f"many {header}"] * len(amounts)
        if not amounts and not column.period and column.header and style == "money":
            amounts = [f"much {header}"]
        many, units = self.any(amounts).split(" ", 1)
        than = form[len("many_") :].replace("fewer", "less" if many == "much" else "fewer")
        return units if form == "units" else f"{many} {than} {units}"


def _plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("h", "x")) else "s")


def _plain(header: str) -> str:
    return re.sub(r" \(.*\)", "", header).replace("_", " ")
