"""A number with its kind, unit and scale."""

import datetime
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tabmath import equations
from tabmath.tables import units, wording

NUMBER, MONEY, PERCENT, FRACTION = "number", "money", "percent", "fraction"
TIME, DURATION, DATE = "time", "duration", "date"
COLONS = ":"  # The unit of 14:30, which may also be a length in minutes and seconds.
STOPWATCH = "m:ss"  # The unit of a duration that is known to be written so.
FULL_DATE, MONTH, ONLY_YEAR = "year", "month", "only year"  # A date with no year has no unit.
DAY = 24 * 60
_SCALE_NAMES = {size: f" {name}" for name, size in units.SCALES.items()}


class NoValue(ValueError):  # noqa: N818
    """There is no right answer to give. The message tells the user why."""


class Quantity(NamedTuple):
    # Minutes for a time or duration, a day's ordinal for a date, and 35 for 35%.
    value: Any  # A Fraction, or a line's `Rationals`.
    kind: str = NUMBER
    unit: str = ""  # A currency sign, one of `units.KNOWN`, or the word after the number.
    scale: int = 1  # 1000 under "in thousands", where the value stays as written.
    per: str = ""  # "kilogram" in $3/kg, and "hour" in 60 mph.

    def as_kind_of(self, other: "Quantity") -> Any:
        """The value in the other's unit and scale: 2 hours beside minutes, or 35% as a fraction."""
        value = self.value
        if self[1:] == other[1:]:
            return value
        if self.is_moment and other.unit == STOPWATCH:
            raise NoValue("A time of day or a date does not compare with a length of time.")
        if not self.fits(other):
            raise NoValue(mismatch(self, other))
        if PERCENT in (self.kind, other.kind):
            if FRACTION in (self.kind, other.kind):
                return value / 100 if self.kind == PERCENT else value * 100
            return value
        if (self.unit, other.unit) == (COLONS, STOPWATCH) and _is_in_seconds(self, other):
            return value / 60
        if self.scale != other.scale:
            value = value * Fraction(self.scale, other.scale)
        if (ours := self.measured_in) and (theirs := other.measured_in) and ours != theirs:
            factor, offset = units.conversion(ours, theirs)
            value = value * factor + offset
        if self.per != other.per and units.measure(self.per) and units.measure(other.per):
            value = value / units.conversion(self.per, other.per)[0]
        return value

    def fits(self, other: "Quantity") -> bool:
        """Whether they measure the same thing. A plain number fits anything."""
        if len({units.measure(self.per), units.measure(other.per)} - {None}) > 1:
            return False
        if self.kind == other.kind == MONEY:  # People say $ for whichever dollars the table has.
            signs = {self.unit, other.unit} - {""}
            return len(signs) < 2 or ("$" in signs and all("$" in sign for sign in signs))
        ours, theirs = self.measure, other.measure
        return not ours or not theirs or ours == theirs or {self.unit, other.unit} == {"£", "pound"}

    @property
    def measured_in(self) -> str:
        """Its unit, if that converts to others."""
        if self.kind in (TIME, DURATION):
            return "minute"
        return self.unit if self.kind != DATE and self.unit in units.KNOWN else ""

    @property
    def measure(self) -> str | None:
        """What it measures, such as mass or money."""
        return self.kind if self.kind in (MONEY, PERCENT, DATE) else units.measure(self.measured_in)

    @property
    def is_plain(self) -> bool:
        return self.kind == NUMBER and self.unit not in units.KNOWN

    @property
    def is_moment(self) -> bool:
        return self.kind == DATE or (self.kind == TIME and self.unit != COLONS)

    @property
    def day(self) -> datetime.date:
        """Of a date."""
        return datetime.date.fromordinal(int(self.value))

    @property
    def plain(self) -> str:
        """Unrounded, and with no unit or scale: 9.60, 2/5 or 3:15 P.M."""
        if self.kind == DATE:
            return wording.date_text(self.value, self.unit)
        if self.kind in (TIME, DURATION):
            if self.unit == COLONS or self.is_moment:
                return wording.clock_text(self.value, self.is_moment)
            write = wording.stopwatch_text if self.unit == STOPWATCH else wording.duration_text
            return write(self.value)
        text = equations.number_text(self.value, as_fraction=self.kind == FRACTION)
        return text + "0" if self.kind == MONEY and text[-2:-1] == "." else text

    @property
    def shown(self) -> str:
        """For people: $9.60, 12.5%, 3 kg, $1.20 million, or 100/3 (about 33.33)."""
        if self.kind in (TIME, DURATION, DATE):
            return self.plain
        if self.scale > 1 and self.scale not in _SCALE_NAMES:
            return self._replace(value=self.value * self.scale, scale=1).shown
        after = _SCALE_NAMES.get(self.scale, "")
        if self.measured_in:
            after += f" {units.symbol(self.unit, self.value == self.scale == 1)}"
        if units.measure(self.per) or self.per == units.DOZEN:
            after += f" per {units.symbol(self.per, is_one=True)}"
        if self.kind != MONEY:
            return wording.number_text(
                self.value, self.plain, "%" if self.kind == PERCENT else after
            )
        amount, opening, exactly = wording.money_text(self.value, self.unit, self.plain).partition(
            " ("
        )
        return (
            (amount.removesuffix(".00") if self.scale > 1 else amount) + after + opening + exactly
        )


def _is_in_seconds(colons: Quantity, stopwatch: Quantity) -> bool:
    """3:30 is minutes and seconds beside 4:10, but hours and minutes beside 2:12:59."""
    is_whole = isinstance(colons.value, Fraction) and colons.value.denominator == 1
    return is_whole and bool(np.all(stopwatch.value < 60))


def mismatch(a: Quantity, b: Quantity) -> str:
    if a.kind == b.kind == MONEY and a.unit != b.unit:
        signs = " and ".join(sign.strip() for sign in (b.unit, a.unit))
        return f"The amounts are in different currencies, {signs}, and no exchange rate is given."
    return f"The units do not match: {described(b)} and {described(a)} measure different things."


def described(quantity: Quantity) -> str:
    """Its unit, for a message."""
    names = {DATE: "a date", PERCENT: "a percentage", TIME: "a time", DURATION: "a time"}
    name = names.get(quantity.kind) or units.symbol(quantity.unit).strip() or "a number"
    return f"{name} per {units.symbol(quantity.per, True)}" if units.measure(quantity.per) else name
