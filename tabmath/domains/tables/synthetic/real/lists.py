"""The blanks of lists.txt, which says what each stands for."""

import re
from typing import Any

from tabmath.domains.tables.synthetic import grammar
from tabmath.domains.tables.synthetic.real import selections
from tabmath.domains.tables.synthetic.real.blanks import Blanks, bare, plural
from tabmath.domains.tables.synthetic.real.fields import (
    NUMBER,
    SCORE,
    TEXT,
    TIME,
    Field,
    Number,
    Value,
)

_FREE_FORMS = ("", "s", "head", "is")  # Every column has these.
_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NTH = {2: "second 2nd", 3: "third 3rd", 4: "fourth 4th", 5: "fifth 5th"}
_DROPPED = ("the", "a", "is", "was", "did", "of", "are", "in")
# The column of each variable that is a value.
_OWNERS = dict.fromkeys("abc", "L") | {"g": "G", "h": "G", "i": "H", "won": "O", "lost": "O"}
_OWNERS |= {"drew": "O", "home": "W", "away": "W", "mon": "t", "mon2": "t", "yr": "t", "era": "t"}
_OWNERS |= {"mate": "L", "mate2": "L", "lone": "G", "duo": "G", "usual": "G"}
_LIMITS = {"n": "v", "m": "v", "e": "v", "y": "t", "y2": "t"}


class ListBlanks(Blanks):
    FILE = "real/lists"

    def thing(self, name: str, form: str, scope: dict[str, str]) -> Any:
        if name == "time":
            return self.holds("reversed") or "order"
        if name in ("k", "nth"):
            sizes = [2, 2, 2, 3, 3, 4, 5] if name == "nth" else [2, 3, 3, 4, 5, 5, 10, 10]
            fitting = [size for size in sizes if size < len(self.table.body)]
            return self.bound(name, lambda: [Number(self._small(name, n)) for n in fitting])
        if owner := _OWNERS.get(name) or _LIMITS.get(name):
            field = self.thing(scope.get(owner, owner), "", scope)
            if name in _LIMITS:
                return self.bound((name, field), lambda: [*map(Number, self._limits(name, field))])
            values = selections.values(name, field)
            if name.startswith("mate"):
                rows = self.thing("duo", "", scope).rows
                values = [value for value in values if value.rows < rows]
            return self.bound((name, field), lambda: values)
        options = self.once((name, form), lambda: self._fields(name, form))
        return self.bound(name, lambda: options)

    def _fields(self, name: str, form: str) -> list[Field]:
        fitting = (field for field in self.table.fields if field.texts and _suits(name, field))
        found = [field for field in fitting if form in _FREE_FORMS or form in field.forms]
        if name == "L":  # People name a row by its first name, far more than by a later one.
            first = [field for field in self.table.fields if _suits("N", field)][:1]
            found += [field for field in first if field in found] * 2 * len(found)
        return found

    def _small(self, name: str, size: int) -> str:
        if name == "nth":
            return _NTH[size].split()[self.chance(0.2)]
        return _SMALL[size] if self.chance(0.5) else str(size)

    def _limits(self, name: str, field: Field) -> list[str]:
        if name in ("y", "y2"):
            years = [value.text for value in selections.values("yr", field)]
            start = self.bound(("y", field), lambda: years) if name == "y2" else ""
            rounded = [f"{year[:3]}0" for year in years[::2]]
            return [year for year in years + rounded if year > start]
        floor = dict(self.spoken).get(("n", field), "") if name == "m" else ""
        row = self.any(list(field.sizes))
        size = field.sizes[row]
        if "timed" in field.forms:
            return [field.texts[row]] * (name != "m")
        if name != "e" and abs(size) > 12:
            size = float(f"{size:.{self.draw.randint(1, 2)}g}")
        if floor:
            self.need(floor[0].isdigit() and size > float(floor.replace(",", "")))
        if size in range(1, 11) and self.chance(0.25):
            return [_SMALL[int(size)]]
        return [f"{size:{',' * (size > 2100 and self.chance(0.7))}.10g}"]

    def text(self, name: str, form: str, scope: dict[str, str]) -> str:
        if name not in ("thing", "things"):
            return super().text(name, form, scope)
        noun = self._row_noun()
        return plural(noun) if name == "things" else noun

    def _row_noun(self) -> str:
        fields = self.table.fields
        nouns = self.once("nouns", lambda: [n for f in fields for n in f.forms.get("row", ())])
        label = self.once("label", lambda: self._fields("N", "")[:1] or self._fields("L", "")[:1])
        if label and label[0].header and self.chance(0.4 if nouns else 0.75):
            return self._noun(label[0])
        if nouns and self.chance(0.9):
            return grammar.chosen(self.draw, self.any(nouns))
        return self.words("NOUN")

    def said(self, thing: Any, form: str) -> str:
        if isinstance(thing, str):
            return self._ordinal(thing) if form == "th" else thing
        if isinstance(thing, Value):
            return self._value(thing, form)
        if form in ("", "s"):
            return plural(self._noun(thing)) if form else self._noun(thing)
        if form in _FREE_FORMS:
            return self._header(thing) if form == "head" else ""
        return self._form(thing, form).replace("#", self._header(thing))

    def _ordinal(self, text: str) -> str:
        size = _SMALL.index(text) if text in _SMALL else int(text) if text.isdigit() else 0
        self.need(0 < size < 21)
        return self.any(_NTH.get(size, "1st" if size == 1 else f"{size}th").split())

    def _form(self, field: Field, form: str) -> str:
        return grammar.chosen(self.draw, self.any(field.forms.get(form, ())))

    def _header(self, field: Field) -> str:
        words = (bare(field.header) if self.chance(0.93) else field.header).split()
        if len(words) > 2 and self.chance(0.3):
            del words[self.draw.randrange(len(words))]
        return " ".join(words).replace("#", " number").rstrip(".") or self.words("NOUN")

    def _noun(self, field: Field) -> str:
        if "noun" in field.forms and self.chance(0.3 if len(field.header) > 4 else 0.6):
            return self._form(field, "noun").replace("#", self._header(field))
        return self._header(field)

    def _value(self, value: Value, form: str) -> str:
        if form == "is":
            return ""
        text = selections.spoken(self.draw, value)
        if form == "at":
            frame = self._form(value.field, "at") if value.field.header else "for _"
            return frame.replace("#", self._header(value.field)).replace("_", text)
        if form == "s":
            self.need(value.field.kind == TEXT and len(text.split()) < 3)
            return plural(text)
        if value.field.kind in (NUMBER, SCORE):
            return f"{self._header(value.field)} {text}"
        return text

    def holds(self, condition: str) -> Any:
        times = [field for field in self.table.fields if field.kind == TIME]
        if condition == "reversed":  # Gives the column that runs backwards.
            return self.once(condition, lambda: next(filter(_falls, times[:1]), None))
        if condition == "yearly":
            return any("yearly" in field.forms for field in times)
        return any(condition in field.forms for field in self.table.fields)

    def finished(self, text: str) -> str:
        words = f"{self.words('BEFORE')} {text} {self.words('AFTER')}".split()
        if self.chance(0.08):
            words = [word for word in words if word not in _DROPPED or self.chance(0.5)]
        if self.chance(0.03):  # A slip of the finger.
            place = self.draw.randrange(len(words))
            words[place] = re.sub(r"(?<=[a-z]{3})[a-z](?=[a-z]+$)", "", words[place], count=1)
        is_order = words[0] in ("name", "list", "tell", "give", "count")
        text = " ".join(words) + self.any(["." if is_order else "?"] * 9 + [""])
        return text.lower() if self.chance(0.9) else text[0].upper() + text[1:]


def _falls(field: Field) -> bool:
    sizes = list(field.sizes.values())
    return sizes[0] > sizes[-1] and sizes == sorted(sizes, reverse=True)


def _suits(variable: str, field: Field) -> bool:
    forms, kind = field.forms, field.kind
    is_measure = kind == NUMBER and not {"rank", "index"} & forms.keys()
    is_name = kind == TEXT and "remark" not in forms and field.is_key
    match variable:
        case "N":
            return is_name
        case "L" | "K":
            return is_name or (field.is_key and (kind == TIME or "index" in forms))
        case "C" | "D":
            return not is_measure and bool(field.header) and "remark" not in forms
        case "G" | "H":
            return kind == TEXT and bool(selections.values("g", field))
        case "v" | "w":
            return is_measure and bool(field.header) and len(set(field.sizes.values())) > 1
        case "r":
            return kind == NUMBER and "rank" in forms
        case "t" | "u":
            return kind == TIME
        case "z":
            return kind == SCORE
        case "O" | "W":
            return kind != NUMBER and bool(
                selections.values("won" if variable == "O" else "home", field)
            )
        case "X":
            return bool(field.header)
    raise KeyError(variable)
