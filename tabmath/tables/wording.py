"""How quantities are written."""

import datetime
from fractions import Fraction

from tabmath import equations, numerals


def money_text(value: Fraction, sign: str, plain: str) -> str:
    cents = numerals.rounded(abs(value), Fraction(1, 100))
    text = f"{'-' if value < 0 else ''}{sign}{int(cents):,}.{int(cents % 1 * 100):02}"
    return text if cents == abs(value) else f"{text} (exactly {plain})"


def number_text(value: Fraction, plain: str, after: str) -> str:
    """With a decimal beside a fraction."""
    if "/" not in plain:
        return plain + after
    near = numerals.rounded(value, Fraction(1, 100 if abs(value) >= 1 else 10_000))
    about = "" if near == value else "about "
    return f"{plain}{after} ({about}{equations.number_text(near)}{after})"


def date_text(ordinal: Fraction, unit: str) -> str:
    if not 1 <= ordinal <= datetime.date.max.toordinal():
        return f"day {equations.number_text(ordinal)}"
    day = datetime.date.fromordinal(int(ordinal))
    forms = {"": f"{day:%B} {day.day}", "month": f"{day:%B} {day.year}", "only year": day.year}
    return str(forms.get(unit, day))


def clock_text(value: Fraction, is_moment: bool) -> str:
    """From minutes to 14:30, or to 2:30 P.M. for a moment."""
    sign = "-" if value < 0 and not is_moment else ""
    hours, minutes = divmod(value % (24 * 60) if is_moment else abs(value), 60)
    seconds = minutes % 1 * 60
    if seconds.denominator > 1:
        return f"{sign}{hours}:{int(minutes):02} and {minutes % 1}"
    rest = f":{int(minutes):02}" + (f":{int(seconds):02}" if seconds else "")
    if is_moment:
        return f"{hours % 12 or 12}{rest} {'AP'[hours >= 12]}.M."
    return f"{sign}{hours}{rest}"


def stopwatch_text(value: Fraction) -> str:
    """From minutes to 3:45, 1:54.87 or 2:12:59."""
    minutes, seconds = divmod(abs(value) * 60, 60)
    part = equations.number_text(seconds % 1)
    rest = f" and {part}" if "/" in part else part[1:].ljust(3, "0") if seconds % 1 else ""
    front = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    text = f"{int(seconds)}" if rest and not minutes else f"{front}:{int(seconds):02}"
    return f"{'-' if value < 0 else ''}{text}{rest}"


def duration_text(value: Fraction) -> str:
    hours, minutes = divmod(abs(value), 60)
    parts = ((Fraction(hours), "hour"), (minutes, "minute"))
    texts = [f"{equations.number_text(n)} {unit}{'' if n == 1 else 's'}" for n, unit in parts if n]
    return ("-" if value < 0 else "") + (" and ".join(texts) or "0 minutes")
