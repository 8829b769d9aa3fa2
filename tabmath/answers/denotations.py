"""WikiTableQuestions' rule for matching, as its authors' evaluator (version 1.0.2) has it.

An item is a number, a date or a string. Two match if their normalised texts do, or their values.
An answer is right if it has as many distinct items as are wanted, and matches each of those.
"""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tabmath.answers import canonical

TOLERANCE = 1e-6
_PLAIN_MARKS = str.maketrans("‘’`“”‐‑‒–—−", "'''\"\"------")
_CITATIONS = re.compile(r"(?:(?!^)\[[^\]]*\]|^\[[0-9]+\]|[•♦†‡*#+])+$")
_DETAILS = re.compile(r"(?!^)(?: \([^)]*\))+$")
_QUOTED = re.compile(r'^"([^"]*)"$')
_DATE = re.compile(r"\s*(\d+|xx|xxxx)\s*-\s*(\d+|xx)\s*-\s*(\d+|xx)\s*")
_FRACTION = re.compile(r"(-?[1-9]\d{0,99})/([1-9]\d{0,99})")

type Date = tuple[int | None, int | None, int | None]


class Item(NamedTuple):
    text: str  # Normalised.
    value: float | Date | str  # A string's value is its text.

    def matches(self, other: "Item") -> bool:
        if self.text == other.text or self.value == other.value:
            return True
        ours, theirs = self.value, other.value
        return (
            isinstance(ours, float) and isinstance(theirs, float) and abs(ours - theirs) < TOLERANCE
        )


class Denotation:
    """The wanted items. Without their `canonical_forms`, these are worked out."""

    tolerance = TOLERANCE

    def __init__(self, items: Sequence[str], canonical_forms: Sequence[str] | None = None) -> None:
        forms = canonical_forms or list(map(canonical.form, items))
        if len(forms) != len(items):
            raise ValueError(f"The answer {list(items)} does not fit its canonical form {forms}.")
        self._wanted = _distinct(map(_item, items, forms))
        self.size = len(self._wanted)
        # The text of "5 (2 away)" is "5", which a computed 5 matches whatever the canonical form.
        values = [self._wanted[0].value, _alone(self._wanted[0].text).value] * (self.size == 1)
        self.numbers = tuple(dict.fromkeys(each for each in values if isinstance(each, float)))

    def accepts(self, items: Sequence[str]) -> bool:
        if len(items) == 1:
            return self.size == 1 and self._wanted[0].matches(_alone(items[0]))
        if len(items) < self.size:
            return False
        given = _distinct(map(_item, items))
        return len(given) == self.size and all(
            any(map(wanted.matches, given)) for wanted in self._wanted
        )


def normalized(text: str) -> str:
    """Without accents, case, and what trails: citations, details in brackets and a full stop.

    >>> normalized('"Café  Noir" (live)[3]†'), normalized("[a]"), normalized("1990–91.")
    ('cafe noir', '[a]', '1990-91')
    """
    letters = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) != "Mn")
    text, before = "".join(letters).translate(_PLAIN_MARKS), None
    while text != before:
        before = text
        text = _CITATIONS.sub("", text.strip())
        text = _DETAILS.sub("", text.strip())
        text = _QUOTED.sub(r"\1", text.strip())
    return " ".join(text.removesuffix(".").lower().split())


def _distinct(items: Iterable[Item]) -> list[Item]:
    """The first of each value."""
    first: dict[object, Item] = {}
    for item in items:
        first.setdefault(item.value, item)
    return list(first.values())


@functools.lru_cache(1 << 16)
def _alone(text: str) -> Item:
    """A fraction in lowest terms is how an exact result is written, so it is a number too."""
    if (found := _FRACTION.fullmatch(text)) and found[2] != "1":
        above, below = int(found[1]), int(found[2])
        if math.gcd(above, below) == 1:
            return Item(text, above / below)
    return _item(text)


@functools.lru_cache(1 << 16)
def _item(text: str, canonical_form: str = "") -> Item:
    plain, source = normalized(text), canonical_form or text
    if (number := _number(source)) is not None:
        return Item(plain, number)
    match _date(source):
        case (int(year), None, None):
            return Item(plain, float(year))
        case None:
            return Item(plain, plain)
        case date:
            return Item(plain, date)


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    if "_" in text or not math.isfinite(number):
        return None
    # The evaluator cuts a nearly whole number off, where one would expect it to round.
    return float(int(number)) if abs(number - round(number)) < TOLERANCE else number


def _date(text: str) -> Date | None:
    """As in 1790-12-21, with xx for a part that is not known."""
    if len(text) > 40 or not (found := _DATE.fullmatch(text.lower())):
        return None
    year, month, day = (None if "x" in part else int(part) for part in found.groups())
    if (year, month, day) == (None, None, None) or 0 in (month, day):
        return None
    return (year, month, day) if (month or 1) <= 12 and (day or 1) <= 31 else None
