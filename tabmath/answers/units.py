"""The unit beside an amount. pint knows the units, and is loaded only when two differ."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from tabmath.numerals import Number
from tabmath.tables.units import registry

_CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "₹": "rupee"}
_WORD = r"°?[^\W\d_]+"
_MEASURE = rf"(?:(?:square|sq\.?|cubic) )?{_WORD}(?:\^\{{?[23]\}}?)?"
_UNIT = re.compile(rf"[ -]?(?P<measure>{_MEASURE})(?:(?: ?/ ?| per | an? )(?P<per>{_MEASURE}))?")
# Ordinary words that pint would read as units, such as "in" for inches and "as" for attoseconds.
_NOT_UNITS = {
    *("a", "am", "are", "as", "at", "each", "has", "in", "is", "me", "my", "point", "points"),
    *("unit", "units", "degree", "degrees", "count", "counts", "turns", "us"),
}

# What follows the first number of "1 hour 30 minutes", by how many of the second make one of it.
_SMALLER_PARTS = {
    60: r" ?(?:(?:hours?|hrs?|h)(?=[^.]{,12}min)|min(?:ute)?s?(?=[^.]{,12}sec))"
    r",?(?: and)? (\d\d?) ?(?:min|sec)",
    12: r" ?(?:feet|foot|ft),?(?: and)? (\d\d?) ?(?:inch(?:es)?\b|in\b(?! \w))",
    16: r" ?(?:pounds?|lbs?),?(?: and)? (\d\d?) ?(?:ounces?|oz)\b",
}


class Unit(NamedTuple):
    measure: str
    per: str | None = None


def beside(text: str, number: Number) -> Unit | None:
    """The number's currency sign, or else the word after it."""
    amount, rest = text[max(number.start - 1, 0) : number.end], text[number.end :]
    if "$" in amount and rest.startswith("$"):  # These enclose a formula.
        amount, rest = "", rest[1:]
    if sign := re.match(" ?([€£¥₹])", rest) or re.search("([$€£¥₹])", amount):
        return Unit(_CURRENCIES[sign[1]])
    found = _UNIT.match(rest)
    if not found or found["measure"].lower() in _NOT_UNITS:
        return None
    return Unit(found["measure"], found["per"])


def with_smaller_part(text: str, number: Number) -> Number:
    """The number, with the 30 minutes of "1 hour 30 minutes" added to it."""
    for size, pattern in _SMALLER_PARTS.items():
        if part := re.match(pattern, text[number.end :]):
            value = number.value + Fraction(int(part[1]), size)
            return number._replace(value=value, bare_value=value)
    return number


def converted(number: Number, unit: Unit | None, wanted: Unit | None) -> Number | None:
    """The number in the wanted unit, or None if it measures something else.

    Where either has no unit that pint knows, as with "pens", the number stays as it is.
    """
    if not (unit and wanted) or unit == wanted:
        return number
    pairs = [(unit, wanted)]
    if not (unit.per and wanted.per):  # "$5 an hour" gives $5.
        pairs.append((Unit(unit.measure), Unit(wanted.measure)))
    for ours, theirs in pairs:
        source, target = _parse(ours), _parse(theirs)
        if source is None or target is None or source == target:
            return number
        try:
            magnitude = registry().Quantity(number.value, source).m_as(target)
        except TypeError:  # pint's errors for units that do not convert are of this kind.
            continue
        value = Fraction(f"{float(magnitude):.12g}")
        return number._replace(value=value, bare_value=value, places=0)
    return None


def _parse(unit: Unit) -> Any:
    measure = _parse_measure(unit.measure)
    per = _parse_measure(unit.per) if unit.per else None
    return measure if measure is None or per is None else measure / per


def _parse_measure(text: str) -> Any:
    power = 2 if re.search(r"^sq\S* |2", text) else 3 if re.search(r"^cubic |3", text) else 1
    word = re.findall(_WORD, text)[-1]
    for name in (word, word.lower()):
        if registry().parse_unit_name(name):
            return registry().Unit(registry().get_name(name)) ** power
    return None
