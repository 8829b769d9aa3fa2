"""Exact arithmetic that keeps track of units, on single quantities and on whole lines alike."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from tabmath.tables import units
from tabmath.tables.products import divide, multiply
from tabmath.tables.quantity import (
    COLONS,
    DATE,
    DAY,
    DURATION,
    FRACTION,
    FULL_DATE,
    MONEY,
    MONTH,
    NUMBER,
    ONLY_YEAR,
    PERCENT,
    STOPWATCH,
    TIME,
    NoValue,
    Quantity,
    mismatch,
)

__all__ = [
    "COLONS",
    "DATE",
    "DAY",
    "DURATION",
    "FRACTION",
    "FULL_DATE",
    "MONEY",
    "MONTH",
    "NUMBER",
    "ONLY_YEAR",
    "PERCENT",
    "STOPWATCH",
    "TIME",
    "NoValue",
    "Quantity",
    "divide",
    "multiply",
]

_FIRST_YEAR, _LAST_YEAR = 1800, 2100
_DAYS = Quantity(0, NUMBER, "day")


def may_be_year(number: Fraction | int) -> bool:
    return number.denominator == 1 and _FIRST_YEAR <= number <= _LAST_YEAR


def are_years(sizes: np.ndarray) -> bool:
    in_range = len(sizes) > 0 and sizes.min() >= _FIRST_YEAR and sizes.max() <= _LAST_YEAR
    return bool(in_range and not (sizes % 1).any())


def shared_style(styles: Sequence[Quantity]) -> Quantity:
    """The first that says most, which all of them convert to."""
    best = max(
        styles,
        key=lambda s: (bool(s.measure), s.kind in (MONEY, FRACTION), s.per in units.KNOWN),
    )
    periods = {style.per for style in styles if style.kind == MONEY}
    if "hour" in periods and periods & {"day", "week", "month", "year"}:
        raise NoValue("Some amounts are per hour, and the table does not give the hours worked.")
    for style in styles:
        is_foreign = best.measure and style.is_plain and style.unit
        if is_foreign or (style.kind == best.kind == MONEY and style.unit != best.unit):
            raise NoValue(mismatch(style, best))
    return best


def in_unit(quantity: Quantity, unit: str) -> Quantity | None:
    """In a unit such as "gram" or "kilometer/hour", in a scale, or in a currency with no scale."""
    name, _, per = (units.spelt(part) for part in unit.partition("/"))
    if quantity.is_moment or quantity.kind == PERCENT:
        return None
    if name in units.SCALES and quantity.kind not in (TIME, DURATION):
        kind = NUMBER if quantity.kind == FRACTION else quantity.kind
        style = quantity._replace(kind=kind, scale=units.SCALES[name])
    elif sign := units.CURRENCIES.get(name, name if name in units.CURRENCIES.values() else ""):
        if not quantity.fits(Quantity(0, MONEY, sign)):
            return None
        style = quantity._replace(scale=1)
    elif quantity.measured_in and name in units.KNOWN and (quantity.per or not per):
        name = units.DELTA + name if quantity.unit.startswith(units.DELTA) else name
        style = Quantity(0, NUMBER, name, 1, per or quantity.per)
    else:
        return None
    return style._replace(value=quantity.as_kind_of(style)) if quantity.fits(style) else None


def _on_one_scale(a: Quantity, b: Quantity) -> tuple[Quantity, Quantity]:
    """A bare 5 that is added to 20 thousand is 5 thousand."""
    if a.scale == 1 < b.scale and a.is_plain:
        return a._replace(scale=b.scale), b
    return a, b._replace(scale=a.scale) if b.scale == 1 < a.scale and b.is_plain else b


def _sum(a: Quantity, b: Quantity, sign: int) -> Quantity | None:
    if a[1:] == b[1:]:
        return a._replace(value=a.value + b.value if sign > 0 else a.value - b.value)
    if {a.kind, b.kind} == {MONEY, PERCENT}:
        return None
    if a.kind == DATE:
        if b.measured_in in ("month", "year") or a.unit in (MONTH, ONLY_YEAR):
            return None  # These are no fixed number of days.
        return a._replace(value=a.value + sign * b.as_kind_of(_DAYS))
    a, b = _on_one_scale(a, b)
    says_less = a.kind == NUMBER != b.kind or (not a.measure and b.measure)
    style = b if says_less else a
    value = a.as_kind_of(style) + sign * b.as_kind_of(style)
    if a.kind == b.kind == MONEY and not (a.per and b.per):  # A fee and a rate make no rate.
        return style._replace(value=value, per="")
    return style._replace(value=value)


def add(a: Quantity, b: Quantity) -> Quantity | None:
    if b.is_moment:
        return None if a.is_moment else _sum(b, a, 1)
    return _sum(a, b, 1)


def _difference(a: Quantity, b: Quantity) -> Quantity | None:
    if a.kind == b.kind == TIME:
        return Quantity(a.value - b.value, DURATION, COLONS if a.unit == b.unit == COLONS else "")
    if a.kind == b.kind == DATE:
        if a.unit == b.unit == ONLY_YEAR:
            years = (a.value - b.value) / Fraction("365.2425")
            return Quantity(_floor(years + Fraction(1, 2)), NUMBER, "year")
        return _DAYS._replace(value=a.value - b.value)
    result = None if b.is_moment else _sum(a, b, -1)
    if result and a.measure == b.measure == "temperature" and units.DELTA not in a.unit + b.unit:
        return result._replace(unit=units.DELTA + result.unit)
    return result


def subtract(a: Quantity, b: Quantity) -> Quantity | None:
    result = _difference(a, b)
    if result and a.kind == b.kind == TIME:  # A time of day that is earlier is on the next day.
        return result._replace(value=result.value + DAY * ((a.value < b.value) & (b.value < DAY)))
    return result


def gap(a: Quantity, b: Quantity) -> Quantity | None:
    result = _difference(b, a) if b.is_moment else _difference(a, b)
    return result and result._replace(value=abs(result.value))


def _floor(value: Any) -> Any:
    return Fraction(0) + math.floor(value)


def whole_times(a: Quantity, b: Quantity) -> Quantity | None:
    return (ratio := divide(a, b)) and Quantity(_floor(ratio.value * ratio.scale))


def percent(part: Quantity | None, whole: Quantity) -> Quantity | None:
    if part is None or part.is_moment or whole.is_moment or not whole.value:
        return None
    return Quantity(100 * part.as_kind_of(whole) / whole.value, PERCENT)


def growth(old: Quantity, new: Quantity) -> Quantity | None:
    """A cost that goes from (20) to (30) has grown. So has a loss that turns into a profit."""
    old, new = _on_one_scale(old, new)
    are_negative = np.all(old.value <= 0) and np.all(new.value <= 0)
    base = old if are_negative else old._replace(value=abs(old.value))
    return percent(subtract(new, old), base)


def drop(old: Quantity, new: Quantity) -> Quantity | None:
    return (change := growth(old, new)) and change._replace(value=-change.value)


def raised(amount: Quantity, rate: Quantity) -> Quantity | None:
    return multiply(amount, Quantity(100 + rate.value, PERCENT))


def lowered(amount: Quantity, rate: Quantity) -> Quantity | None:
    return multiply(amount, Quantity(100 - rate.value, PERCENT))
