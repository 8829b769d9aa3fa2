"""Columns such as "Currency" and "Unit", which say what the numbers beside them are in."""

import dataclasses
import re

import numpy as np

from tabmath.tables import quantities, units
from tabmath.tables.numbers import Numbers
from tabmath.tables.quantities import Quantity
from tabmath.tables.texts import Texts

_CURRENCY = re.compile(r"(?i)(\w+[ _])?(currency|ccy|curr?\.?)([ _]code)?")
_UNIT = re.compile(r"(?i)units?([ _]of[ _]measure(ment)?)?|uom")
_MONEY = re.compile(r"(?i)price|cost|amount|total|value|pay|salary|fee|revenue|sales|balance")
_PRICE = re.compile(r"(?i)price|cost|\brate|[$€£¥]")
_MOST_UNITS = 300


def naming(index: int, names: list[str], measures: list[int]) -> int | None:
    """The column that gives a measure its currency or unit."""
    for other in (index + 1, index - 1):
        if not 0 <= other < len(names) or other in measures:
            continue
        sides = [each for each in (other - 1, other + 1) if each in measures]
        if _CURRENCY.fullmatch(names[other]):
            sides.sort(key=lambda each: not _MONEY.search(names[each]))
        elif _UNIT.fullmatch(names[other]):  # A price beside "kg" is no mass.
            sides = [each for each in sides if not _PRICE.search(names[each])]
        else:
            continue
        if sides[:1] == [index]:
            return other
    return None


def applied(numbers: Numbers, name: str, texts: Texts) -> Numbers:
    """Each number in the unit of its row."""
    if len(texts.unique) > _MOST_UNITS:
        return numbers
    in_unit = _in_currency if _CURRENCY.fullmatch(name) else _in_unit
    styles: dict[Quantity, int] = {}
    table = [
        [styles.setdefault(in_unit(style, text), len(styles)) for text in texts.unique]
        for style in numbers.styles
    ]
    if list(styles) == list(numbers.styles):
        return numbers
    codes = np.array(table, np.int32)[numbers.codes, texts.codes]
    return dataclasses.replace(numbers, styles=list(styles), codes=codes)


def _in_currency(style: Quantity, text: str) -> Quantity:
    if not text:
        return style
    sign = units.currency(text) or f"{text.upper()} "
    return style._replace(kind=quantities.MONEY, unit=sign)


def _in_unit(style: Quantity, text: str) -> Quantity:
    if units.currency(text):
        return _in_currency(style, text)
    if text == "%":
        return style._replace(kind=quantities.PERCENT)
    unit = units.spelt(text)
    return style._replace(unit=unit) if unit in units.KNOWN and not style.unit else style
