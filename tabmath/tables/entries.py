"""Reading each cell of a column in the light of the others."""

import collections
import dataclasses
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tabmath.tables import captions, habits, notation, quantities, units
from tabmath.tables.habits import Habits
from tabmath.tables.numbers import Numbers
from tabmath.tables.quantities import DATE, DURATION, MONEY, NUMBER, PERCENT, TIME, Quantity
from tabmath.tables.texts import BLANKS

CODE = re.compile(r"0\d{2,}")  # Its zeros matter, so it is no number.
_SHEET_ERROR = re.compile(
    r"(?i)#(?:[¡¿]?[a-z]+(?:/0)?[!?]|ref|value|name|error|n/a|div/0|##+)|Err:\d+"
)
# The others are faults only among numbers.
ERROR = re.compile(rf"{_SHEET_ERROR.pattern}|err(?:or)?|-?inf(?:inity)?|=[a-z(].*[\d)]")
_MISSING = BLANKS | {"n.a.", "..", "tbc", "missing", "pending"}
_ASIDES = ("each", "ea", "approx", "est")  # Words after a number that are no unit.
_UNCLEAR = ("cr", "dr", "k")  # A credit or a debit may be the negative, and 10 K may be kelvins.
_BOUND = re.compile(r"(?i)(?:[<>≤≥]|(?:under|over|up to|at least|\w+ than) ).*|.*\d\+")
_PLACING = re.compile(r"\d+(?:st|nd|rd|th|\.)(?![\d.]).*")
_SEASON = re.compile(r"(?:1[4-9]|20)\d\d/(?:\d\d){1,2}")
_LEAST_VALUED = 0.5  # The share of its filled cells that must hold values, for a column to.
_LEAST_STRICT = 0.6  # The share of those that must be nothing else, for it not to be loose.


class Entry(NamedTuple):
    quantity: Quantity | None = None
    rough: bool = False
    faulty: bool = False


def numbers_of(entries: Sequence[Entry]) -> Numbers:
    numbers = Numbers.of([entry.quantity for entry in entries])
    numbers.rough = np.array([entry.rough for entry in entries], bool)
    numbers.faulty = np.array([entry.faulty for entry in entries], bool)
    return numbers


def _seen(text: str, ways: Habits) -> tuple[Quantity | None, bool]:
    """A cell's value or else its first, and whether that is the whole cell."""
    if ERROR.fullmatch(text):
        return None, False
    if not _SEASON.fullmatch(text) and (quantity := ways.parse(text)):
        return quantity, not _PLACING.fullmatch(text)
    if re.match(r"\d\d?([-./])\d\d?\1\d{4}", text):  # A date that cannot be read.
        return None, False
    found = notation.numbers_in(ways.rewritten(text))
    if not found:
        return None, False
    first = next((each for each in found if each.kind == DATE), found[0])
    return ways.timed(first, text), False


def _family(quantity: Quantity) -> str:
    return quantity.kind if quantity.kind in (DATE, TIME) else NUMBER


def _is_dated(quantity: Quantity) -> bool:
    return quantity.kind == DATE or (quantity.is_plain and quantities.may_be_year(quantity.value))


@dataclasses.dataclass(frozen=True)
class Reader:
    ways: Habits
    style: Quantity  # What the header gives to bare numbers.
    usual: Quantity  # The style of most cells that show one.
    loose: bool
    has_durations: bool

    @classmethod
    def of(
        cls, header: str, texts: Sequence[str], scale: int, commas: bool = False
    ) -> "Reader | None":
        """From all of a column's texts or a sample. None if they are not mostly values."""
        filled = [text for text in texts if text.lower() not in _MISSING and text != "NA"]
        if not filled or any(map(CODE.fullmatch, filled)):
            return None
        ways = Habits.of(header, filled, commas)
        each_once = {text: _seen(text, ways) for text in set(filled)}
        seen = [(q, whole) for q, whole in map(each_once.__getitem__, filled) if q]
        errors = sum(bool(_SHEET_ERROR.fullmatch(text)) for text in filled)
        if len(seen) + errors < _LEAST_VALUED * len(filled):
            return None
        found = [quantity for quantity, _ in seen]
        loose = sum(whole for _, whole in seen) < _LEAST_STRICT * len(seen)
        usual = _usual(found, loose)
        if loose and usual.kind == DATE and len(filled) > 1 == sum(map(_is_dated, found)):
            return None  # One remark such as "May 20-26" makes no column of dates.
        kinds, spans = {each.kind for each in found}, {each.unit for each in found}
        has_durations = DURATION in kinds or spans == {"hour", "minute"}
        style = _checked(captions.style_in(header, scale), header, found)
        if loose and scale > 1:
            style = style._replace(scale=captions.scale_in(header))
        return cls(ways, style, usual, loose, has_durations)

    def entry(self, text: str) -> Entry:
        quantity, is_whole = _seen(text, self.ways)
        if not quantity:
            is_date = self.usual.kind == DATE and re.fullmatch(r"\d+([-./])\d+\1\d+", text)
            return Entry(faulty=bool(ERROR.fullmatch(text) or (is_date and not self.loose)))
        if not (is_whole or self.loose) and _BOUND.fullmatch(text):
            return Entry(faulty=True)
        if is_whole and self._is_foreign(quantity, text):
            return Entry(faulty=True) if quantity.unit in _UNCLEAR else Entry(quantity)
        quantity = self._styled(quantity, text)
        if not self._belongs(quantity, is_whole):
            is_remark = quantity.kind == DATE and not is_whole  # A pay stub's "May 20-26".
            return Entry(
                faulty=not (self.loose or is_remark or self.usual.measure in (DATE, "time"))
            )
        if quantity.kind == DATE:  # A bare year among days is rough, as is a timestamp's day.
            return Entry(quantity, quantity.unit != self.usual.unit or habits.is_stamp(text))
        return Entry(quantity, rough=not (is_whole or self.loose))

    def _is_foreign(self, quantity: Quantity, text: str) -> bool:
        """As "3 boxes" is among kilograms, whose unit it must not be given."""
        if self.loose or self.ways.stopwatch or self.usual.kind in (DATE, TIME, PERCENT):
            return False
        is_other = quantity.is_plain and quantity.unit not in ("", self.usual.unit, *_ASIDES)
        measure = self.usual.measure or self.style.measure
        is_mark = measure != MONEY and re.search("[A-Z]{2}", text)  # As in "2.06 NR", a record.
        return is_other and (
            (measure not in (None, PERCENT) and not is_mark) or quantity.unit in _UNCLEAR
        )

    def _belongs(self, quantity: Quantity, is_whole: bool) -> bool:
        if self.ways.stopwatch and self.usual.unit == quantities.STOPWATCH:
            return quantity.measure == "time"  # Not "+1 lap".
        if _family(quantity) != _family(self.usual):
            return False
        # A whole cell keeps its style, and it is for a sum to refuse it.
        return (is_whole and not self.loose) or quantity.fits(self.usual) or quantity.kind == MONEY

    def _styled(self, quantity: Quantity, text: str) -> Quantity:
        style, value = self.style, quantity.value
        if self.usual.kind == DATE and quantity.is_plain and 1000 <= value <= 2100:
            first = notation.month_of(int(value), 1)
            return first._replace(unit=quantities.ONLY_YEAR) if first else quantity
        if self.has_durations and quantity.kind == NUMBER:
            minutes = Quantity(0, DURATION)
            if quantity.unit in ("hour", "minute", "second"):
                return minutes._replace(value=quantity.as_kind_of(minutes))
            if quantity.unit == "meter":  # 45m beside 1h 5m
                return minutes._replace(value=value)
        if quantity.kind in (DATE, TIME, DURATION, PERCENT):
            return quantity
        if style.scale > 1 and re.search(r"\d ?(?:[kKmMbB]n?\b|[mb]illion|thousand)", text):
            is_spelt_out = not quantity.measured_in
            value = value / style.scale if is_spelt_out else value
        if quantity.measure:
            per = quantity.per or (style.per if style.measure in (None, quantity.measure) else "")
            per = "" if per == units.EACH else per
            return Quantity(value, quantity.kind, quantity.unit, style.scale, per)
        kind = quantity.kind if style.kind == NUMBER else style.kind
        word = self.usual.unit if self.usual.is_plain and not self.loose else ""
        if self.ways.stopwatch:
            word = quantity.unit
        return Quantity(value, kind, style.unit or word, style.scale, quantity.per or style.per)


def _usual(found: Sequence[Quantity], loose: bool) -> Quantity:
    if not found:
        return Quantity(0)
    counts = collections.Counter(map(_family, found))
    if counts[DATE]:  # Bare years among dates are dates.
        counts[DATE] = sum(map(_is_dated, found))
    family = max((DATE, TIME, NUMBER), key=counts.__getitem__)
    styles = collections.Counter(each[1:] for each in found if _family(each) == family)
    common = [Quantity(0, *style) for style, _ in styles.most_common()]
    return next((each for each in common if each.measure), common[0])


def _checked(style: Quantity, header: str, found: Sequence[Quantity]) -> Quantity:
    """The header's style, less what the cells contradict."""
    if style.kind == PERCENT and all(each.kind != PERCENT and each.value <= 1 for each in found):
        return Quantity(0)  # "Win pct" of .750
    if style.kind == NUMBER and (style.scale > 1 or style.unit == "year"):
        are_years = all(each.is_plain and quantities.may_be_year(each.value) for each in found)
        has_own_scale = captions.scale_in(header) > 1 or re.search(r"\d{4}", header)
        if are_years and not has_own_scale:
            return Quantity(0)
    return style
