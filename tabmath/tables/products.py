"""Products and quotients, and the units that they have."""

from fractions import Fraction
from typing import Any

import numpy as np

from tabmath.tables import units
from tabmath.tables.quantity import (
    DURATION,
    FRACTION,
    MONEY,
    NUMBER,
    PERCENT,
    TIME,
    NoValue,
    Quantity,
    described,
)

_TOO_SMALL_TO_PRICE = {"gram", "milligram", "milliliter"}


def _in(amount: Quantity, unit: str) -> Any:
    return amount.value * units.conversion(amount.measured_in, unit)[0]


def _at_rate(rate: Quantity, amount: Quantity) -> Quantity | None:
    """What an amount comes to, if the rate is for such amounts."""
    if rate.per == units.DOZEN == amount.unit:
        count = amount.value / 12
    elif amount.measured_in and amount.measure == units.measure(rate.per):
        count = _in(amount, rate.per)
    elif rate.kind == MONEY and amount.kind in (TIME, DURATION) and not units.measure(rate.per):
        count = amount.value / 60  # Pay is by the hour.
    else:
        return None
    return rate._replace(value=rate.value * count, scale=rate.scale * amount.scale, per=amount.per)


def _of_measures(a: Quantity, b: Quantity) -> Quantity:
    """The product of two that have units, which only some pairs give one to."""
    for ours, theirs in ((a, b), (b, a)):
        if ours.measure == "power" and theirs.measure == "time":
            unit, by = f"{ours.unit}_hour", "hour"
        elif ours.measure == theirs.measure == "length":
            unit, by = f"square_{ours.unit}", ours.unit
        elif ours.unit.startswith("square_") and theirs.measure == "length":
            unit, by = ours.unit.replace("square", "cubic"), ours.unit.removeprefix("square_")
        else:
            continue
        if unit in units.KNOWN:
            return Quantity(ours.value * _in(theirs, by), NUMBER, unit, 1, ours.per or theirs.per)
    return Quantity(a.value * b.value)


def multiply(a: Quantity, b: Quantity) -> Quantity | None:
    if a.is_moment or b.is_moment:
        return None
    if a.kind == PERCENT or b.kind == PERCENT:
        return (b if a.kind == PERCENT else a)._replace(value=a.value * b.value / 100)
    if product := _at_rate(a, b) or _at_rate(b, a):
        return product
    scale = a.scale * b.scale
    if a.measured_in and b.measured_in and (product := _of_measures(a, b)).unit:
        return product._replace(scale=scale)
    for rate, amount in ((a, b), (b, a)):
        if amount.measured_in and units.measure(rate.per):
            raise NoValue(f"A rate in {described(rate)} does not apply to {described(amount)}.")
        is_price = rate.kind == MONEY or rate.per == units.EACH
        if is_price and amount.unit in _TOO_SMALL_TO_PRICE:
            raise NoValue(f"The table does not say how many {amount.unit}s a price is for.")
    value = a.value * b.value
    for kind in (MONEY, DURATION):
        if kind in (a.kind, b.kind):
            return Quantity(value, kind, (a if a.kind == kind else b).unit, scale)
    measured = [each.unit for each in (a, b) if each.measured_in and each.kind != TIME]
    # 60 mph times a bare 2 may be miles or mph, and hours times a bare price are no hours.
    unit = measured[0] if len(measured) == 1 and not (a.per or b.per) else ""
    return Quantity(value, NUMBER, unit, scale)


def divide(a: Quantity, b: Quantity) -> Quantity | None:
    if a.is_moment or b.is_moment or not b.value:
        return None
    if b.kind == PERCENT != a.kind:
        return _quotient(a.value / b.value * 100, a, a.scale, a.per)
    if a.measure and a.measure == b.measure:
        if units.measure(b.per) and not units.measure(a.per):  # $6 buys 2 kg at $3/kg.
            count, _, unit = b.per.rpartition(" ")
            return Quantity(a.as_kind_of(b) / b.value * int(count or 1), NUMBER, unit)
        return _ratio(a.as_kind_of(b) / b.value)
    value, scale = a.value / b.value, a.scale
    if b.scale > 1:
        value, scale = value * Fraction(a.scale, b.scale), 1
        if a.kind == MONEY and a.scale == b.scale and b.is_plain:  # Accounts sign only some rows.
            return _ratio(value)
    if b.kind in (TIME, DURATION) and a.measure in (MONEY, "length"):
        return _quotient(value * 60, a, scale, "hour")
    if b.kind == MONEY or b.per or (a.per and a.kind != MONEY):
        return _quotient(value, a if a.kind == MONEY else Quantity(0), scale, "")
    return _quotient(value, a, scale, b.measured_in)


def _quotient(value: Any, like: Quantity, scale: int, per: str) -> Quantity:
    if like.kind in (MONEY, DURATION, PERCENT):
        return Quantity(value, like.kind, like.unit, scale, per if like.kind == MONEY else "")
    unit = like.unit if like.unit in units.KNOWN else ""
    return _ratio(value)._replace(unit=unit, scale=scale, per=per)


def _ratio(value: Any) -> Quantity:
    if isinstance(value, Fraction):
        return Quantity(value, FRACTION if abs(value) < 1 else NUMBER)
    sizes = abs(value.sizes)
    are_small = np.count_nonzero(sizes) > 2 * np.count_nonzero(sizes >= 1)
    return Quantity(value, FRACTION if are_small else NUMBER)
