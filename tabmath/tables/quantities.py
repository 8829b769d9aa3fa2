"""Numbers with a kind, and their arithmetic in exact fractions."""

import datetime
import math
from fractions import Fraction
from typing import NamedTuple

from tabmath import equations, numerals

NUMBER, MONEY, PERCENT, FRACTION = "number", "money", "percent", "fraction"
TIME, DURATION, DATE = "time", "duration", "date"
COLONS = ":"  # The unit of 14:30, which may also be a length in minutes and seconds.
DAY = 24 * 60
# By their stems: what each measures, and its size.
UNITS = {"minut": (TIME, 1), "hour": (TIME, 60), "day": (TIME, DAY), "week": (TIME, 7 * DAY)}
UNITS |= {"gram": ("mass", 1), "kilogram": ("mass", 1000), "ml": ("volume", 1)}
UNITS |= {"liter": ("volume", 1000), "mm": ("length", 1), "cm": ("length", 10)}
UNITS |= {"meter": ("length", 1000), "kilometer": ("length", 10**6), "mil": ("length", 1_609_344)}


class Quantity(NamedTuple):
    # Minutes for a time or duration, a day's ordinal for a date, and 35 for 35%.
    value: Fraction
    kind: str = NUMBER
    unit: str = ""  # A currency sign, or the word after the number.

    def as_kind_of(self, other: "Quantity") -> Fraction:
        """The value on the other's scale: 2 hours beside minutes, or 35% beside a fraction."""
        ours, theirs = self._measure, other._measure
        if ours and theirs and ours[0] == theirs[0]:
            return self.value * ours[1] / theirs[1]
        if (self.kind, other.kind) == (PERCENT, FRACTION):
            return self.value / 100
        if (self.kind, other.kind) == (FRACTION, PERCENT):
            return self.value * 100
        return self.value

    @property
    def _measure(self) -> tuple[str, int] | None:
        return (TIME, 1) if self.kind in (TIME, DURATION) else UNITS.get(self.unit)

    @property
    def is_moment(self) -> bool:
        return self.kind == DATE or (self.kind == TIME and self.unit != COLONS)

    @property
    def day(self) -> datetime.date:
        """Of a date."""
        return datetime.date.fromordinal(int(self.value))

    @property
    def plain(self) -> str:
        """Unrounded, and with no sign of money or percent: 9.60, 2/5 or 3:15 P.M."""
        if self.kind == DATE:
            return _date_text(self)
        if self.kind in (TIME, DURATION):
            return _time_text(self)
        text = equations.number_text(self.value, as_fraction=self.kind == FRACTION)
        return text + "0" if self.kind == MONEY and text[-2:-1] == "." else text

    @property
    def shown(self) -> str:
        """For people: $9.60, 12.5%, or 100/3 (about 33.33)."""
        plain = self.plain
        if self.kind == MONEY:
            cents = numerals.rounded(abs(self.value), Fraction(1, 100))
            minus = "-" if self.value < 0 else ""
            text = f"{minus}{self.unit}{int(cents):,}.{int(cents % 1 * 100):02}"
            return text if cents == abs(self.value) else f"{text} (exactly {plain})"
        if self.kind in (TIME, DURATION, DATE):
            return plain
        sign = "%" if self.kind == PERCENT else ""
        near = numerals.rounded(self.value, Fraction(1, 100 if abs(self.value) >= 1 else 10_000))
        if "/" not in plain:
            return plain + sign
        about = "" if near == self.value else "about "
        return f"{plain}{sign} ({about}{equations.number_text(near)}{sign})"


def may_be_year(number: Fraction | int) -> bool:
    return number.denominator == 1 and 1800 <= number <= 2100


def add(a: Quantity, b: Quantity) -> Quantity | None:
    if b.is_moment:
        return None if a.is_moment else add(b, a)
    if {a.kind, b.kind} == {MONEY, PERCENT}:
        return None
    if a.kind == NUMBER != b.kind:
        a, b = b, a
    return a._replace(value=a.value + b.as_kind_of(a))


def subtract(a: Quantity, b: Quantity) -> Quantity | None:
    if a.kind == b.kind == TIME:  # A time of day that is earlier belongs to the next day.
        minutes = a.value - b.value + DAY * (a.value < b.value < DAY)
        return Quantity(minutes, DURATION, COLONS if a.unit == b.unit == COLONS else "")
    if a.kind == b.kind == DATE:
        return Quantity(a.value - b.value)
    return None if b.is_moment else add(a, b._replace(value=-b.value))


def gap(a: Quantity, b: Quantity) -> Quantity | None:
    return subtract(a, b) if a.value >= b.as_kind_of(a) else subtract(b, a)


def multiply(a: Quantity, b: Quantity) -> Quantity | None:
    if a.is_moment or b.is_moment:
        return None
    if a.kind == PERCENT or b.kind == PERCENT:
        return (b if a.kind == PERCENT else a)._replace(value=a.value * b.value / 100)
    like = next((each for each in (a, b) if each.kind == MONEY), None)
    if like and {a.kind, b.kind} & {TIME, DURATION}:  # Pay is by the hour.
        return like._replace(value=a.value * b.value / 60)
    like = like or next((each for each in (a, b) if each.kind == DURATION), None)
    return like._replace(value=a.value * b.value) if like else Quantity(a.value * b.value)


def divide(a: Quantity, b: Quantity) -> Quantity | None:
    if a.is_moment or b.is_moment or not b.value:
        return None
    value = a.value / b.value * (100 if b.kind == PERCENT != a.kind else 1)
    value *= 60 if (a.kind, b.kind) == (MONEY, DURATION) else 1
    if a.kind in (MONEY, DURATION, PERCENT) and b.kind != a.kind:
        return a._replace(value=value)
    return Quantity(value, FRACTION if abs(value) < 1 else NUMBER)


def whole_times(a: Quantity, b: Quantity) -> Quantity | None:
    return (ratio := divide(a, b)) and Quantity(Fraction(math.floor(ratio.value)))


def percent(part: Quantity | None, whole: Quantity) -> Quantity | None:
    if part is None or part.is_moment or whole.is_moment or not whole.value:
        return None
    return Quantity(100 * part.as_kind_of(whole) / whole.value, PERCENT)


def growth(old: Quantity, new: Quantity) -> Quantity | None:
    return percent(subtract(new, old), old._replace(value=abs(old.value)))


def drop(old: Quantity, new: Quantity) -> Quantity | None:
    return (change := growth(old, new)) and change._replace(value=-change.value)


def raised(amount: Quantity, rate: Quantity) -> Quantity | None:
    return multiply(amount, Quantity(100 + rate.value, PERCENT))


def lowered(amount: Quantity, rate: Quantity) -> Quantity | None:
    return multiply(amount, Quantity(100 - rate.value, PERCENT))


def _date_text(date: Quantity) -> str:
    if not 1 <= date.value <= datetime.date.max.toordinal():
        return f"day {equations.number_text(date.value)}"
    day = date.day
    return day.isoformat() if date.unit else f"{day:%B} {day.day}"


def _time_text(time: Quantity) -> str:
    sign = "-" if time.value < 0 and not time.is_moment else ""
    hours, minutes = divmod(time.value % DAY if time.is_moment else abs(time.value), 60)
    seconds = minutes % 1 * 60
    if (time.unit == COLONS or time.is_moment) and seconds.denominator == 1:
        rest = f":{int(minutes):02}" + (f":{int(seconds):02}" if seconds else "")
        if time.is_moment:
            return f"{hours % 12 or 12}{rest} {'AP'[hours >= 12]}.M."
        return f"{sign}{hours}{rest}"
    if time.unit == COLONS or time.is_moment:
        return f"{sign}{hours}:{int(minutes):02} and {minutes % 1}"
    parts = ((Fraction(hours), "hour"), (minutes, "minute"))
    texts = [f"{equations.number_text(n)} {unit}{'' if n == 1 else 's'}" for n, unit in parts if n]
    return sign + (" and ".join(texts) or "0 minutes")
