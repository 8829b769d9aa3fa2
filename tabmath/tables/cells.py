"""What the cells of one column hold."""

import collections
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from tabmath import numerals
from tabmath.tables import quantities, words
from tabmath.tables.quantities import Quantity

_BLANKS = {"", "-", "--", "—", "–", "?", "n/a", "nan", "null", "tbd"}
_SLASHED = re.compile(r"(\d\d?)[./](\d\d?)(?:[./](\d{4}|\d\d))?")
_AFTER_A_NUMBER = re.compile(r"(?:/ ?|per |°|a )?[^\W\d_]{0,12}[²³23]?(?: ?/ ?\w+| ft)?\.?|[€$£]")
_PER = re.compile(
    r"(?:(?:/|per|an?) ?[^\W\d_]+(?: ft)?|each|ea|USD|EUR|GBP|dollars?|[€$£])?\.?", re.IGNORECASE
)
_PLAIN = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_LEAST_NUMERIC = 0.6  # The share of its filled cells that must be numbers, for a column to be.


class Cell(NamedTuple):
    text: str
    quantity: Quantity | None = None
    places: tuple[tuple[int, int], ...] = ()  # In `Problem.rows`, of the cells that it comes from.

    @property
    def is_blank(self) -> bool:
        return self.text.lower() in _BLANKS


def parse(text: str) -> Quantity | None:
    """The value of a text that is one number, time or date, perhaps with a unit.

    >>> [parse(text).shown for text in ("$3/kg", "(1,200.50)", "12 kg", "1 h 5 min", "7pm")]
    ['$3.00', '-1200.5', '12', '1 hour and 5 minutes', '7:00 P.M.']
    """
    if _PLAIN.fullmatch(text):  # Most cells are, and this is far quicker.
        return Quantity(Fraction(text))
    text = re.sub(r"^([$€£¥]?) ?\(([$€£¥]? ?[\d.,]+%?)\)$", r"-\1\2", text).removeprefix("+")
    text = numerals.join_groups(text)
    text = re.sub(r"^(-?)(?:USD ?|US\$|[AC]\$)(?=\d)", r"\1$", text)
    text = re.sub(r"^(?:₹|Rs\.? ?|EUR ?|GBP ?|CHF ?|kr ?)(?=\d)", "", text)
    split = words.split(re.sub(r"(?<=[$€£¥]) ", "", text))
    if [place for place, word in enumerate(split) if word.in_digits] != [0]:
        return None
    after = " ".join(word.text for word in split[1:]).replace("° ", "°")
    # What follows a sum of money may change it, as "CR" or "mil" does.
    allowed = _PER if re.match(r"-?[$€£¥]", text) else _AFTER_A_NUMBER
    return split[0].quantity if allowed.fullmatch(after) else None


def has_number(text: str) -> bool:
    return any(map(str.isdigit, text)) or any(word.quantity for word in words.split(text))


def parse_list(text: str) -> list[str]:
    """The items of a cell such as "3, 5, 12", or else the cell alone."""
    items = re.split(r"[,;] +", text)
    listed = len(items) > 1 and not parse(text) and all(map(parse, items))
    return items if listed else [text]


def read_column(header: str, texts: Sequence[str]) -> list[Quantity | None]:
    """All None, unless most of the texts are numbers of one kind and unit."""
    if any(re.fullmatch(r"0\d{2,}", text) for text in texts):  # Codes, whose zeros matter.
        return [None] * len(texts)
    read = _slashed_dates(header, texts) or [parse(text) for text in texts]
    if any(each and each.kind == quantities.MONEY for each in read):
        read = [
            Quantity(Fraction(0)) if t.lower() == "free" else r
            for t, r in zip(texts, read, strict=True)
        ]
    if {text.count(":") for text in texts} >= {1, 2}:  # Is 59:30 hours or minutes?
        return [None] * len(texts)
    filled = sum(not Cell(text).is_blank and text != "NA" for text in texts)
    found = [each for each in read if each]
    if any(each.kind == quantities.DURATION for each in found) or _units(found) == {
        "hour",
        "minut",
    }:
        read = [each and as_duration(each) for each in read]
        found = [each for each in read if each]
    styles = collections.Counter(map(_style, found))
    marked = styles.keys() - {(quantities.NUMBER, "")}
    if not found or len(found) < _LEAST_NUMERIC * filled or len(marked) > 1:
        return [None] * len(texts)
    kind, unit = marked.pop() if marked else _style_in(header)
    if (
        kind == quantities.PERCENT
        and (quantities.PERCENT, "") not in styles
        and max(found).value <= 1
    ):
        kind = quantities.NUMBER  # "Win pct" of .750
    if kind in (quantities.TIME, quantities.DATE):
        return [each if each and each.kind == kind else None for each in read]
    if kind == quantities.NUMBER:
        return [each and each._replace(unit=unit) for each in read]
    return [each and Quantity(each.value, kind, unit) for each in read]


def as_duration(quantity: Quantity) -> Quantity:
    """If it is a number of hours or minutes."""
    if quantity.kind != quantities.NUMBER or quantity.unit not in ("hour", "minut", "m"):
        return quantity
    minutes = Quantity(quantity.value, quantities.DURATION)
    return minutes._replace(value=quantity.as_kind_of(minutes))


def _units(found: Sequence[Quantity]) -> set[str]:
    return {each.unit for each in found}


def _style(quantity: Quantity) -> tuple[str, str]:
    kind = quantities.NUMBER if quantity.kind == quantities.FRACTION else quantity.kind
    return kind, "" if kind in (quantities.TIME, quantities.DATE) else quantity.unit


def _style_in(header: str) -> tuple[str, str]:
    """The kind and unit that a header gives to plain numbers."""
    if sign := re.search("[$€£¥]", header):
        return quantities.MONEY, sign[0]
    if re.search(r"%|percent(age)?\b|pct", header, re.IGNORECASE):
        return quantities.PERCENT, ""
    units = [word.key for word in words.split(header) if word.key in quantities.UNITS]
    return quantities.NUMBER, units[0] if len(units) == 1 else ""


def is_slashed(text: str) -> bool:
    return bool(_SLASHED.fullmatch(text))


def _slashed_dates(header: str, texts: Sequence[str]) -> list[Quantity | None] | None:
    """Dates such as 12/29 or 29.12.2025. With years, it must be plain which part is the month."""
    matches = [_SLASHED.fullmatch(text) for text in texts]
    found = [match for match in matches if match]
    with_years = any(match[3] for match in found)
    if not found or not (with_years or "date" in header.lower()):
        return None
    day_first, month_first = (any(int(match[part]) > 12 for match in found) for part in (1, 2))
    if with_years and day_first == month_first:
        return [None] * len(texts)

    def read(match: re.Match[str]) -> Quantity | None:
        year = words.whole_year(match[3]) if match[3] else None
        return words.date(year, int(match[1 + day_first]), int(match[2 - day_first]))

    return [read(match) if match else None for match in matches]
