"""The numbers that synthetic questions say: limits for a column, counts and prices."""

import random
import re
from fractions import Fraction

from tabmath import numerals
from tabmath.domains.tables.synthetic import lexicon
from tabmath.domains.tables.synthetic.columns import DIGITS, Column


def free(draw: random.Random, name: str, in_words: bool) -> str:
    """For a variable that depends on no column."""
    if name == "cash":
        size = draw.choice([5, 10, 20, 25, 50, 100, 200, 500, 2500, draw.randint(6, 99)])
        form = draw.choice(["${:,}"] * 6 + ["${:,}.50", "{} dollars", "£{}", "€{}"])
        return form.format(size)
    if name.startswith("pct"):
        share = draw.choice([5, 6, 7.5, 8, 8.25, 10, 10, 12, 15, 18, 20, 25, 30, 40])
        return f"{share}{draw.choice(['%', '%', '%', ' percent'])}"
    if (listed := name.rstrip("23")) in ("nth", "bit", "dozens"):
        return draw.choice(lexicon.names()[listed])
    count = draw.choice(
        [2, 2, 3, 3] + ([3, 4, 5] if name == "few" else [4, 5, 6, 7, 8, 10, 12, 25])
    )
    return numerals.SMALL_WORDS[count] if count < 13 and in_words else str(count)


def size_of(cell: str) -> Fraction:
    """As it is written; in minutes for a time of day, or for minutes and seconds."""
    first, *rest = (Fraction(each.replace(",", "")) for each in DIGITS.findall(cell))
    return first + rest[0] / 60 if ":" in cell else first


def rounded(draw: random.Random, size: Fraction | float) -> Fraction:
    return Fraction(f"{float(size):.{draw.randint(1, 2)}g}")


def hour(draw: random.Random, cell: str) -> str:
    """A time of day near the cell's."""
    hours = int(size_of(cell))
    hours = hours % 12 + 12 * ("P" in cell) if cell.endswith("M") else hours
    halves = [f"{hours % 12 or 12}{gap}{'ap'[hours >= 12]}m" for gap in ("", " ")]
    return draw.choice([cell, *halves, f"{hours}:00"])


def limit(draw: random.Random, size: Fraction, column: Column, in_words: bool) -> str:
    """A size in the column's own terms, as a question says it."""
    style, digits = column.words.style, _digits(draw, size)
    if style == "span":
        seconds = int(size * 60)
        return draw.choice([f"{seconds // 60}:{seconds % 60:02}", f"{round(size)} minutes"])
    if style == "percent":
        return digits + draw.choice(["%", "%", "%", " percent", ""])
    sign = re.sub("[^$€£]", "", column.cells[0] + column.header)[:1]
    if column.scale > 1:
        return (sign or "$") + _large(draw, size * column.scale)
    if sign:
        return draw.choice([sign + digits] * 5 + [digits] + [f"{digits} dollars"] * (sign == "$"))
    return numerals.SMALL_WORDS[int(size)] if in_words and size in range(2, 11) else digits


def converted(draw: random.Random, cell: str, ours: str, theirs: str) -> str:
    """A round limit near the cell, in another unit."""
    old, new = lexicon.units()[ours], lexicon.units()[theirs]
    size = rounded(draw, (float(size_of(cell)) * old.size + old.zero - new.zero) / new.size)
    name = draw.choice(new.names)
    return f"{_digits(draw, size)}{'' if len(name) < 3 and draw.random() < 0.3 else ' '}{name}"


def _digits(draw: random.Random, size: Fraction) -> str:
    if size.denominator > 1:
        return f"{float(size):f}".rstrip("0")
    return f"{int(size):{draw.choice([',', '']) * (size > 2100)}}"


def _large(draw: random.Random, size: Fraction) -> str:
    for scale, names in ((10**9, [" billion", "bn"]), (10**6, [" million", " million", "m"])):
        if size >= scale:
            return _digits(draw, size / scale) + draw.choice(names)
    return draw.choice([f"{int(size):,}", f"{_digits(draw, size / 1000)}k"])
