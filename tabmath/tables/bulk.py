"""Reading a large column with Arrow.

Arrow casts the digits. What stands around them is read as in a small column, once for each form.
"""

import dataclasses
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabmath.tables import entries, habits, quantities
from tabmath.tables.entries import Entry, Reader
from tabmath.tables.integers import Integers
from tabmath.tables.numbers import Numbers
from tabmath.tables.quantities import Quantity
from tabmath.tables.rationals import Rationals
from tabmath.tables.sheet import as_mask
from tabmath.tables.texts import Texts

_PLAIN = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$"
_GROUPED = r"^(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?$"
_FORM = r"^(?P<before>[^0-9]*)(?P<digits>[0-9][0-9,.]*)(?P<after>(?:[^0-9,.][^0-9]*)?)$"
_ISO = rf"^[1-9][0-9]{{3}}-[0-9][0-9]-[0-9][0-9](?:{habits.TIME_OF_DAY})?$"
_CLOCK = r"^[0-9]{1,3}:[0-5][0-9]:[0-5][0-9]$"
_MOST_DIGITS = 18  # That int64 holds.
_PROBES = ("7", "300", "2000", "1,234.5")
_SWAPPED = str.maketrans(",.", ".,")
_EPOCH = 719_163  # The ordinal of Arrow's day 0.


class _Column:
    """At each place, a number that multiplies the value of one of a few entries."""

    def __init__(self, texts: pa.Array):
        self.entries: list[Entry] = []
        self.codes = np.zeros(len(texts), np.int32)
        self.digits = np.ones(len(texts), np.int64)
        self.decimals = np.zeros(len(texts), np.int8)
        self.unread, self.places = texts, np.arange(len(texts), dtype=np.int32)

    def settle(self, mask: np.ndarray, found: list[Entry], codes: np.ndarray | int) -> np.ndarray:
        """Gives entries to the masked texts of those unread, and returns their places."""
        places = self.places[mask]
        self.codes[places] = codes + len(self.entries)
        self.entries += found
        self.unread, self.places = self.unread.filter(~mask), self.places[~mask]
        return places

    def cast(self, places: np.ndarray, numbers: pa.Array) -> None:
        point = pc.find_substring(numbers, ".").to_numpy()
        if (point >= 0).any():
            after = pc.binary_length(numbers).to_numpy() - point - 1
            self.decimals[places] = np.where(point < 0, 0, after)
            numbers = pc.replace_substring(numbers, ".", "")
        self.digits[places] = numbers.cast(pa.int64()).to_numpy()

    def numbers(self) -> Numbers:
        numbers = entries.numbers_of(self.entries).take(self.codes)
        most = int(self.decimals.max())
        tops = Integers.of(self.digits) * Integers.of(10 ** (most - self.decimals).astype(np.int64))
        factors = Rationals(Integers.of(tops.values), Integers.of(10**most))
        return dataclasses.replace(numbers, values=numbers.values * factors)


def read(texts: pa.Array, reader: Reader) -> Numbers | None:
    """None if some text is a code."""
    column = _Column(texts)
    if reader.usual.kind == quantities.DATE:
        _read_dates(column, reader)
    elif reader.usual.unit in (quantities.COLONS, quantities.STOPWATCH):
        _read_clocks(column, reader)
    if reader.usual.kind not in (quantities.DATE, quantities.TIME):
        _read_plain(column, reader)
        _read_decorated(column, reader)
    rest = Texts.of(column.unread)
    if any(map(entries.CODE.fullmatch, rest.unique)):
        return None
    column.settle(np.ones(len(rest), bool), list(map(reader.entry, rest.unique)), rest.codes)
    return column.numbers()


def _matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(texts, pattern))


def _fit_int64(numbers: pa.Array) -> np.ndarray:
    lengths = pc.binary_length(numbers).to_numpy()
    if lengths.max(initial=0) > _MOST_DIGITS:
        lengths = pc.binary_length(pc.replace_substring(numbers, ".", "")).to_numpy()
    return lengths <= _MOST_DIGITS


def _entry_for_one(reader: Reader, before: str, after: str) -> Entry | None:
    """The entry for a 1 in this form, if that of any other number is a multiple of it."""
    found = set()
    for probe in _PROBES:
        entry = reader.entry(
            before + (probe.translate(_SWAPPED) if reader.ways.dots else probe) + after
        )
        if quantity := entry.quantity:
            value = quantity.value / Fraction(probe.replace(",", ""))
            entry = entry._replace(quantity=quantity._replace(value=value))
        found.add(entry)
    return found.pop() if len(found) == 1 else None


def _read_plain(column: _Column, reader: Reader) -> None:
    if not reader.ways.dots and (entry := _entry_for_one(reader, "", "")):
        texts = column.unread
        mask = _matching(texts, _PLAIN) & _fit_int64(texts)
        column.cast(column.settle(mask, [entry], 0), texts if mask.all() else texts.filter(mask))


def _read_decorated(column: _Column, reader: Reader) -> None:
    if not len(column.unread):
        return
    before, digits, after = (
        f.fill_null("") for f in pc.extract_regex(column.unread, _FORM).flatten()
    )
    if reader.ways.dots:
        for old, new in ((".", " "), (",", "."), (" ", ",")):
            digits = pc.replace_substring(digits, old, new)
    forms = Texts.of(pc.binary_join_element_wise(before, after, "0"))
    found = [_entry_for_one(reader, *form.split("0")) for form in forms.unique]
    mask = _matching(digits, _GROUPED) & np.array([e is not None for e in found])[forms.codes]
    digits = pc.replace_substring(digits, ",", "")
    mask &= _fit_int64(digits)
    places = column.settle(mask, [entry or Entry() for entry in found], forms.codes[mask])
    column.cast(places, digits.filter(mask))


def _read_clocks(column: _Column, reader: Reader) -> None:
    mask = _matching(column.unread, _CLOCK)
    digits = pc.replace_substring(column.unread.filter(mask), ":", "").cast(pa.int64()).to_numpy()
    places = column.settle(mask, [reader.entry("0:00:01")], 0)
    column.digits[places] = digits // 10_000 * 3600 + digits // 100 % 100 * 60 + digits % 100


def _read_dates(column: _Column, reader: Reader) -> None:
    mask = _matching(column.unread, _ISO)
    texts = column.unread.filter(mask)
    try:
        days = pc.binary_slice(texts.cast(pa.binary()), 0, 10).cast(pa.string()).cast(pa.date32())
    except pa.ArrowInvalid:  # Some day does not exist.
        pass
    else:
        day = reader.entry("2000-01-01")._replace(
            quantity=Quantity(Fraction(1), quantities.DATE, quantities.FULL_DATE)
        )
        at_midnight = as_mask(pc.ends_with(texts, "00:00:00"))
        is_stamp = (pc.binary_length(texts).to_numpy() > 10) & ~at_midnight
        places = column.settle(mask, [day, day._replace(rough=True)], is_stamp.astype(np.int32))
        column.digits[places] = days.cast(pa.int32()).to_numpy() + _EPOCH
    # The time of day is not read, and without it few texts are distinct.
    midnight = pc.replace_substring_regex(column.unread, "[ T]00:00:00$", "")
    column.unread = pc.replace_substring_regex(midnight, f"{habits.TIME_OF_DAY}$", " 12:00")
